"""A planted bug for each Coq proof. Each is named with the one lemma that must then fail."""

import shutil
from pathlib import Path

from bluespec.memories import MEMORIES, VERILOG
from evidence.bugs import Bug, Trial, c_function, trials
from extracted import FOLDER
from extracted.fiat import PROVED, prefix_of
from proofs import build
from proofs.microcode_bugs import REFERENCE_BUGS, memory_bugs
from proofs.report import unlisted_assumptions

_LAST_CARRY = r"(addcarryx_u\d+\(&x\d+, &x\d+,) x\d+,"


def _fiat_bugs(modulus: str) -> list[Bug]:
    file = f"fiat_{modulus}.c"
    prefix = prefix_of((FOLDER / file).read_text(encoding="utf-8"))
    return [
        Bug(
            f"a carry dropped in {name}",
            file,
            _LAST_CARRY,
            r"\1 0x0,",
            f"Fiat{modulus.upper()}Correct.{name}_correct",
            c_function(prefix + name),
        )
        for name in PROVED
    ]


def _kernel_bug(description: str, function: str, pattern: str, replacement: str, lemma: str) -> Bug:
    return Bug(description, "kernels.c", pattern, replacement, lemma, c_function(f"k1_{function}"))


_KERNEL_BUGS = [
    _kernel_bug(*row)
    for row in [
        (
            "a sum that passes p without a carry is kept",
            "add_high",
            r"(\? x\d+ :) x\d+;(?=\n.*\?)",
            r"\1 0;",
            "AdderCorrect.fp_add_correct",
        ),
        ("the wrong modulus", "fp_sub", "scalar = 0", "scalar = 1", "AdderCorrect.fp_sub_correct"),
        ("the wrong modulus", "fn_add", "scalar = 1", "scalar = 0", "AdderCorrect.fn_add_correct"),
        (
            "n off by two",
            "add_middle",
            "0xbfd25e8cd0364141",
            "0xbfd25e8cd0364143",
            "AdderCorrect.fn_sub_correct",
        ),
        (
            "operands swapped",
            "less",
            r"a = \*a;(\s+request.b =) \*b",
            r"a = *b;\1 *a",
            "AdderCorrect.less_correct",
        ),
        (
            "a wrong constant in the last fold",
            "mul_merge",
            "0x3d1u",
            "0x3d0u",
            "MultiplierCorrect.fp_mul_correct",
        ),
        (
            "a product just above p is kept",
            "mul_merge",
            r"\)0x1u",
            ")0x0u",
            "MultiplierCorrect.fp_mul_correct",
        ),
        (
            "the lower half twice",
            "mul_upper",
            "upper = 1",
            "upper = 0",
            "MultiplierCorrect.mul_wide_correct",
        ),
        (
            "a wrong inverse of n",
            "fn_mul",
            r"(?<=x\d = \()\(k1_u256\)0x2",
            "(k1_u256)0x3",
            "ScalarProduct.fn_mul_correct",
        ),
        ("a carry lost", "inv_lane", r"lane->m_carry", "lane->m_carry & 0", "Parts.lane_correct"),
        ("zeta's sign misread", "inv_decide", ">> 11", ">> 10", "Parts.decide_correct"),
        ("n off by two", "inv_start", "d0364141", "d0364143", "Correct.start_correct"),
        ("the sign bit misread", "inv_step", ">> 65", ">> 64", "Correct.step_correct"),
        ("the sign of f misread", "inv_read", r">> 1\)", ">> 2)", "Correct.read_correct"),
    ]
]

_HLS_BUGS = [
    Bug(description, file, pattern, replacement, lemma, c_function(function))
    for description, file, function, pattern, replacement, lemma in [
        (
            "a wrong constant in Dettman's fold",
            *("fiat_dettman_32.c", r"\w*mul", "0x3d1(?!0)", "0x3d3"),
            "HlsParts.product_correct",
        ),
        (
            "a bit lost in unpacking",
            *("k1_field.c", "k1_field_unpack", "0x3fffu", "0x1fffu"),
            "HlsParts.product_correct",
        ),
        (
            "the last limb's odd bit lost",
            *("k1_field.c", "k1_field_reduce", "& 1u", "& 0u"),
            "HlsParts.reduce_correct",
        ),
        (
            "p itself taken as in range",
            *("k1_field.c", "k1_field_out_of_range", "977u", "976u"),
            "HlsParts.out_of_range_correct",
        ),
        *(
            (
                f"a carry dropped in {name}",
                *("fiat_p_32.c", rf"\w*_{name}", _LAST_CARRY, r"\1 0x0,"),
                f"HlsParts.{name}_correct",
            )
            for name in ("add", "sub")
        ),
        (
            "codes 4 to 7 accepted",
            *("k1_field.c", "k1_field", "operation >> 2", "operation >> 3"),
            "HlsCorrect.kernel_runs",
        ),
    ]
]

_COQ_BUGS = [
    Bug("p made composite", "Spec/Secp256k1.v", "- 977", "- 975", "Moduli.p_is_prime"),
    Bug("n made composite", "Spec/Secp256k1.v", "D0364141", "D0364143", "Moduli.n_is_prime"),
    Bug(
        "a step too few",
        "Inverter/Termination.v",
        r"(?s)\(627 <=(.*)567 627",
        r"(626 <=\g<1>567 626",
        "Termination.enough_steps",
    ),
    *(
        Bug(description, "Field/Replacement.v", pattern, replacement, f"Replacement.{lemma}")
        for description, pattern, replacement, lemma in [
            (
                "the inverse for the other modulus",
                "R_inverse n mod n",
                "R_inverse p mod n",
                "radix_inverts",
            ),
            (
                "no representation map",
                r"\(montgomery p\) k1_fp_mul",
                "(fun a => a) k1_fp_mul",
                "fp_mul_replaces",
            ),
            ("the wrong Fiat-Crypto function", r"FiatN\.mul\.", "FiatN.add.", "fn_mul_replaces"),
        ]
    ),
]

_SPECIFICATION_BUGS = [
    Bug("a wrong tangent", "Spec/Curve.v", r"3 \* x1", "2 * x1", "Group.to_point_plus"),
    Bug("G off the curve", "Spec/Curve.v", "FB10D4B8", "FB10D4B9", "Order.G_on_curve"),
    Bug(
        "a wrong lambda",
        "Spec/Curve.v",
        r"(lambda : Z := )",
        r"\g<1>1 + ",
        "Endomorphism.rotated_by_beta",
    ),
    Bug("a wrong sign in s", "Spec/Ecdsa.v", r"z \+ r", "z - r", "Schemes.signatures_verify"),
    Bug("the peer ignored", "Spec/Ecdsa.v", "times d Q", "times d G", "Schemes.exchanges_agree"),
    Bug("the digest unreduced", "Spec/Ecdsa.v", r"\(z mod n\)", "z", "Answers.signature_known"),
]

_COMMAND_BUGS = [
    Bug(description, f"Spec/{module}.v", pattern, replacement, lemma)
    for description, module, pattern, replacement, lemma in [
        ("a refused key kept", "Slots", r"\(outcome =\? 0\)", "true", "Loading.slot_stays_valid"),
        ("an empty slot used", "Slots", "then SLOT_EMPTY", "then 0", "Loading.admitted_key"),
        ("a wrong y", "Recovery", r"=\? parity", "=? 1 - parity", "Recovering.decompress_correct"),
        ("x never r + n", "Recovery", r" \+ id / 2 \* n", "", "Recovering.recover_correct"),
        ("s held against r", "Checked", "output_1 first", "output_0 first", "Repeating.runs_agree"),
        ("a stale outcome", "History", ":= 0;", ":= outcome d;", "Repeating.check_repeats"),
    ]
]  # fmt: skip

_UNPROVED = Bug(
    "a theorem left unproved", "Theorems.v", r"exact \(conj Moduli.*Qed", "Admitted", "primes"
)


def _attempt(bug: Bug, work: Path) -> list[str]:
    """In a copy of the compiled proofs, which stays only if the bug is missed."""
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(build.COMPILED, work)
    if bug.file in MEMORIES:
        shutil.copy(VERILOG / bug.file, work)
        bug.plant_in(work)
        build.import_memory(work / bug.file, work)
    elif bug.file.endswith(".c"):
        bug.plant_in(shutil.copytree(FOLDER, work / "c"))
        # The HLS kernel includes the files that have no module of their own.
        build.import_c(work / "c" / (bug.file if bug.file in build.MODULES else "k1_field.c"), work)
    else:
        bug.plant_in(work / "K1")

    if bug is _UNPROVED:
        failure = build.compile_module("Theorems", work)
        by = [] if failure else unlisted_assumptions(bug.caught_by, [], work)[2]
    else:
        (module,) = (work / "K1").glob(f"*/{bug.caught_by.partition('.')[0]}.v")
        failure = build.compile_module(f"{module.parent.name}/{module.stem}", work, alone=True)
        by = [failure.lemma] if failure and failure.lemma else []
    if by == [bug.caught_by]:
        shutil.rmtree(work)
    return by


def all_trials(work: Path) -> list[Trial]:
    bugs = [*memory_bugs(), *REFERENCE_BUGS, *_fiat_bugs("p"), *_fiat_bugs("n"), *_KERNEL_BUGS]
    bugs += _COMMAND_BUGS
    return trials([*bugs, *_HLS_BUGS, *_COQ_BUGS, *_SPECIFICATION_BUGS, _UNPROVED], _attempt, work)
