"""A planted bug for each Coq proof. Each is named with the one lemma that must then fail."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from bluespec.engines import path_of
from bluespec.memories import MEMORIES
from evidence.bugs import Bug, Trial, c_function, trials
from extracted.curves import P256, Curve
from extracted.each_curve import some_bugs
from extracted.fiat import PROVED, prefix_of
from proofs import build
from proofs.microcode_bugs import REFERENCE_BUGS, memory_bugs
from proofs.report import unlisted_assumptions

_DROPPED_CARRY = r"(addcarryx_u\d+\(&x\d+, &x\d+,) x\d+,", r"\1 0x0,"

# By file, and by the lemma that must fail. A bug is its description, a pattern and its replacement,
# and in C the function that they apply to.
type Edits = dict[str, dict[str, list[tuple[str, ...]]]]
_EDITS: Edits = {
    "kernels.c": {
        "AdderCorrect.fp_add_correct": [
            (
                "a sum that passes p without a carry is kept",
                r"(\? x\d+ :) x\d+;(?=\n.*\?)",
                r"\1 0;",
                "k1_add_high",
            )
        ],
        "AdderCorrect.fp_sub_correct": [
            ("the wrong modulus", "scalar = 0", "scalar = 1", "k1_fp_sub")
        ],
        "AdderCorrect.fn_add_correct": [
            ("the wrong modulus", "scalar = 1", "scalar = 0", "k1_fn_add")
        ],
        "AdderCorrect.fn_sub_correct": [
            ("n off by two", "0xbfd25e8cd0364141", "0xbfd25e8cd0364143", "k1_add_middle")
        ],
        "AdderCorrect.less_correct": [
            ("operands swapped", r"a = \*a;(\s+request.b =) \*b", r"a = *b;\1 *a", "k1_less")
        ],
        "MultiplierCorrect.fp_mul_correct": [
            ("a wrong constant in the last fold", "0x3d1u", "0x3d0u", "k1_mul_merge"),
            ("a product just above p is kept", r"\)0x1u", ")0x0u", "k1_mul_merge"),
        ],
        "MultiplierCorrect.mul_wide_correct": [
            ("the lower half twice", "upper = 1", "upper = 0", "k1_mul_upper")
        ],
        "ScalarProduct.fn_mul_correct": [
            ("a wrong inverse of n", r"(?<=x\d = \()\(k1_u256\)0x2", "(k1_u256)0x3", "k1_fn_mul")
        ],
        "Parts.lane_correct": [
            ("a carry lost", "lane->m_carry", "lane->m_carry & 0", "k1_inv_lane")
        ],
        "Parts.factors_correct": [("a bit of f misread", r">> 1\)", ">> 0)", "k1_inv_factors")],
        "Parts.decide_correct": [("delta's sign misread", ">> 12", ">> 11", "k1_inv_decide")],
        "Correct.start_correct": [("n off by two", "d0364141", "d0364143", "k1_inv_start")],
        "Correct.step_correct": [
            ("the sign bit misread", ">> 36", ">> 35", "k1_inv_step"),
            ("a multiple chosen by the wrong bit", "choice->k2", "choice->k1", "k1_inv_pick"),
        ],
        "Correct.read_correct": [("the sign of f misread", r">> 1\)", ">> 2)", "k1_inv_read")],
    },
    "fiat_dettman_32.c": {
        "HlsParts.product_correct": [
            ("a wrong constant in Dettman's fold", "0x3d1(?!0)", "0x3d3", r"\w*mul")
        ],
    },
    "fiat_p_32.c": {
        "HlsParts.add_correct": [("a carry dropped in add", *_DROPPED_CARRY, r"\w*_add")],
        "HlsParts.sub_correct": [("a carry dropped in sub", *_DROPPED_CARRY, r"\w*_sub")],
    },
    "k1_field.c": {
        "HlsParts.product_correct": [
            ("a bit lost in unpacking", "0x3fffu", "0x1fffu", "k1_field_unpack")
        ],
        "HlsParts.reduce_correct": [
            ("the last limb's odd bit lost", "& 1u", "& 0u", "k1_field_reduce")
        ],
        "HlsParts.out_of_range_correct": [
            ("p itself taken as in range", "977u", "976u", "k1_field_out_of_range")
        ],
        "HlsCorrect.kernel_runs": [
            ("codes 4 to 7 accepted", "operation >> 2", "operation >> 3", "k1_field")
        ],
    },
    "Inverter/Termination.v": {
        "Termination.enough_steps": [("a step too few", r"\(414 <=", "(413 <=")],
    },
    "Field/Replacement.v": {
        "Replacement.radix_inverts": [
            ("the inverse for the other modulus", "R_inverse n mod n", "R_inverse p mod n")
        ],
        "Replacement.fp_mul_replaces": [
            ("no representation map", r"\(montgomery p\) k1_fp_mul", "(fun a => a) k1_fp_mul")
        ],
        "Replacement.fn_mul_replaces": [
            ("the wrong Fiat-Crypto function", r"FiatN\.mul\.", "FiatN.add.")
        ],
    },
    "Spec/Cycle.v": {
        "Repeating.check_checked_sound": [("a stale outcome", ":= 0;", ":= outcome d;")],
        "Cycles.runs_by_steps": [("an output twice", "outputs d 1", "outputs d 0")],
        "Cycles.steps_follow_trace": [("a hazard passed over", "is_safe && negb", "negb")],
        "Cycles.answers_by_steps": [("the outcome kept", "outcome := 0", "outcome := outcome d")],
    },
    "Spec/Slots.v": {
        "Loading.slot_stays_valid": [("a refused key kept", r"\(outcome =\? 0\)", "true")],
        "Loading.admitted_key": [("an empty slot used", "then SLOT_EMPTY", "then 0")],
        "Offered.inherits": [("a child left unchecked", r" \|\| inherits && checked parent", "")],
        "Wrapping.permissions_are_bound": [("a permission unbound", r"tweak c\) 8", "tweak c) 0")],
    },
    "Spec/Held.v": {
        "Wrapping.unwraps_exactly": [("any tag taken", r"=\? tag w", "<=? tag w")],
        "Wrapping.kdf_known": [("a counter from zero", "digits 8 4 1", "digits 8 4 0")],
    },
    "Spec/Recovery.v": {
        "Recovering.decompress_correct": [("a wrong y", r"=\? parity", "=? 1 - parity")],
        "Recovering.recover_correct": [("x never r + n", r" \+ id / 2 \* n", "")],
    },
    "Spec/Checked.v": {
        "Repeating.check_checked_sound": [("s held against r", "output_1 first", "output_0 first")],
    },
    "Spec/Secp256k1/Parameters.v": {
        "Moduli.p_is_prime": [("p made composite", "- 977", "- 975")],
        "Moduli.n_is_prime": [("n made composite", "D0364141", "D0364143")],
        "Order.G_on_curve": [("G off the curve", "FB10D4B8", "FB10D4B9")],
        "Cubic.no_common_root": [("a point of order two", "curve_b : Z := 7", "curve_b : Z := 8")],
    },
    "Spec/Weierstrass.v": {
        "Group.to_point_plus": [("a wrong tangent", r"3 \* x1", "2 * x1")],
        "Schemes.exchanges_agree": [("the peer added", "times d Q", "add (times d Q) Q")],
    },
    "Spec/Secp256k1/Endomorphism.v": {
        "Rotation.rotated_by_beta": [("a wrong lambda", r"(lambda : Z := )", r"\g<1>1 + ")],
    },
    "Spec/Secp256k1/Bip340.v": {
        "Schnorr.even_point": [("an odd y kept", "then k else n - k", "then k else k")],
        "Schnorr.even_verifies": [("the challenge not negated", r"\(- challenge", "(challenge")],
        "Schnorr.tweak_is_public": [("the tweak subtracted", r"\+ tweak", "- tweak")],
        "Tagged.nonce_of_correct": [("the key not masked", "BIP0340/aux", "BIP0340/nonce")],
        "SchnorrAnswers.schnorr_known": [("a tag hashed once", r"tag \+\+ tag", "tag")],
    },
    "Spec/Ecdsa.v": {
        "Schemes.signatures_verify": [("a wrong sign in s", r"z \+ r", "z - r")],
        "Answers.signature_known": [("the digest unreduced", r"\(z mod n\)", "z")],
    },
}
# The files that all curves share have their bugs above.
_OF_OTHER_CURVES: dict[Curve, Edits] = {
    P256: {
        "kernels.c": {
            "MultiplierCorrect.fp_mul_correct": [
                ("a column not complemented", r" \^ ", " | ", "k1_mul_fold"),
                ("the overflow dropped", r"(\? x\d+ :) x\d+;", r"\1 0;", "k1_mul_gather"),
            ],
            "AdderCorrect.fn_sub_correct": [
                ("n off by two", "0xf3b9cac2fc632551", "0xf3b9cac2fc632553", "k1_add_middle")
            ],
            "Correct.start_correct": [("n off by two", "fc632551", "fc632553", "k1_inv_start")],
        },
        "Spec/P256/Parameters.v": {
            "Moduli.p_is_prime": [("p made composite", "96 - 1", "96 - 3")],
            "Order.G_on_curve": [("G off the curve", "37BF51F5", "37BF51F4")],
            "Answers.signature_known": [("s made low", "bool := false", "bool := true")],
        },
        "P256/Formulas.v": {
            "Formulas.factored_correct": [("a wrong sum", r"xx \+ thrice zz", "xx + twice zz")]
        },
        "P256/Jacobian.v": {
            "Jacobian.double_correct": [("a wrong doubling", r"slope_term \* yyyy", "slope_term")],
            "Jacobian.at_zero_mask": [
                (
                    "infinity with a Y of zero",
                    r"less \(constant 0\) \(Y P\)",
                    "less (Y P) (constant 1)",
                )
            ],
            "Jacobian.add_any_correct": [
                (
                    "infinity added as a point",
                    r"\(either \(at_zero P\) \(at_zero Q\)\)",
                    "(at_zero P)",
                )
            ],
        },
        "P256/Windows.v": {
            "Windows.halves_value": [("a carry lost", r" \+ above \(low_half k\)", "")],
        },
    }
}
_UNPROVED = Bug(
    "a theorem left unproved", "Theorems.v", r"exact \(conj Moduli.*Qed", "Admitted", "primes"
)


def _fiat_edits(curve: Curve, modulus: str) -> dict[str, list[tuple[str, ...]]]:
    prefix = prefix_of((curve.extracted / f"fiat_{modulus}.c").read_text(encoding="utf-8"))
    return {
        f"Fiat{modulus.upper()}Correct.{name}_correct": [
            (f"a carry dropped in {name}", *_DROPPED_CARRY, prefix + name)
        ]
        for name in some_bugs(curve, list(PROVED))
    }


def _attempt(curve: Curve, bug: Bug, work: Path) -> list[str]:
    """In a copy of the compiled proofs, which stays only if the bug is missed."""
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(build.compiled(curve), work)
    if bug.file in MEMORIES:
        shutil.copy(path_of(curve, bug.file), work)
        bug.plant_in(work)
        build.import_memory(work / bug.file, work)
    elif bug.file.endswith(".c"):
        bug.plant_in(shutil.copytree(curve.extracted, work / "c"))
        # The HLS kernel includes the files that have no module of their own.
        build.import_c(work / "c" / (bug.file if bug.file in build.MODULES else "k1_field.c"), work)
    else:
        replace(bug, file=str(build.laid_out(curve, bug.file))).plant_in(work)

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


def all_trials(curve: Curve, work: Path) -> list[Trial]:
    edits = {f"fiat_{name}.c": _fiat_edits(curve, name) for name in curve.moduli}
    edits |= _OF_OTHER_CURVES.get(curve, _EDITS)
    edited = [
        Bug(description, file, pattern, replacement, lemma, *map(c_function, function))
        for file, lemmas in edits.items()
        for lemma, rows in lemmas.items()
        for description, pattern, replacement, *function in rows
    ]
    shared = [*REFERENCE_BUGS, _UNPROVED] * curve.is_default
    return trials([*memory_bugs(curve), *edited, *shared], partial(_attempt, curve), work)
