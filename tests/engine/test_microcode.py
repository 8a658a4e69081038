"""The ROM's bits on the sequencer model, which also checks hazards and operand bounds."""

import ctypes
import hashlib
import struct
from ctypes.util import find_library
from dataclasses import replace

import k1core
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bluespec.microcode import isa, sha256
from bluespec.microcode.endomorphism import short_basis
from bluespec.microcode.image import link, read_image
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.model import Hazard, Model, arithmetic, trace
from bluespec.microcode.points import scales
from bluespec.microcode.table import comb_offset
from bluespec.regmap import COMMANDS, OPERANDS, OUTCOMES, offered
from extracted.curves import SECP256K1
from tests import reference
from tests.reference import G, N, P, x_of, y_of
from tests.strategies import EDGE_DIGESTS, EDGE_KEYS, TOP, examples, numbers, points, scalars

LAMBDA, (_, B1, _, B2) = SECP256K1.endomorphism, short_basis(SECP256K1)
COMB_OFFSET, (X_SCALE, Y_SCALE) = comb_offset(SECP256K1), scales(SECP256K1)
ARITHMETIC = arithmetic(SECP256K1)
# Admitting, the two stages between fetch and execute, and finishing.
OVERHEAD = 4
_crypto = ctypes.CDLL(find_library("crypto"))


def compress(state, first, second):
    """OpenSSL's. Its SHA256_CTX begins with the eight words of the state."""
    context = ctypes.create_string_buffer(
        struct.pack("=8I", *struct.unpack(">8I", state.to_bytes(32))), 128
    )
    _crypto.SHA256_Transform(context, first.to_bytes(32) + second.to_bytes(32))
    return int.from_bytes(struct.pack(">8I", *struct.unpack_from("=8I", context)))


@pytest.fixture(scope="module")
def image():
    return read_image(SECP256K1)


def run(image, command, key=1, nonce=None, checked=False, **operands):
    """A nonce is forced by making it the value of every hash."""
    inputs = {isa.SLOT_KEY: key} | {OPERANDS[name]: value for name, value in operands.items()}
    hashing = compress if nonce is None else lambda *_: nonce
    return Model(image, inputs, hashing).run(COMMANDS[command] + isa.CHECKED_ENTRIES * checked)


def signature(model):
    assert model.outcome == OUTCOMES["OK"]
    return model.results[0], model.results[1], model.results[isa.RECOVERY_ID]


@examples(15)
@given(
    d=scalars | st.sampled_from(EDGE_KEYS), z=numbers | st.sampled_from(EDGE_DIGESTS), extra=numbers
)
def test_signing(image, d, z, extra):
    assert signature(run(image, "SIGN", d, DIGEST=z)) == reference.sign(d, z)
    with_entropy = run(image, "SIGN_WITH_ENTROPY", d, DIGEST=z, ENTROPY=extra)
    assert signature(with_entropy) == reference.sign(d, z, extra.to_bytes(32))


@examples(15)
@given(d=scalars | st.sampled_from(EDGE_KEYS), peer=points)
def test_public_key_and_exchange(image, d, peer):
    assert reference.point(*run(image, "PUBLIC_KEY", d).results.values()) == reference.public_key(d)
    shared = run(image, "EXCHANGE", d, POINT_X=x_of(peer), POINT_Y=y_of(peer))
    assert shared.results == {0: int.from_bytes(reference.exchange(d, peer))}


@pytest.mark.parametrize(
    ("x", "y"), [(0, 0), (TOP, TOP), (x_of(G), y_of(G) ^ 1)], ids=["zeros", "ones", "near-g"]
)
def test_a_key_meets_g_instead_of_a_bad_point(image, x, y):
    """The core withholds this result, so only the model can show it."""
    d = pow(3, 1000, N)
    model = run(image, "EXCHANGE", d, POINT_X=x, POINT_Y=y)
    assert model.outcome == OUTCOMES["BAD_POINT"]
    assert model.results == {0: x_of(reference.public_key(d))}


@pytest.mark.parametrize("command", [x.name for x in offered(SECP256K1)])
@pytest.mark.parametrize("fill", [0, N, P, TOP], ids=["0", "n", "p", "ones"])
def test_no_input_leaves_the_proved_bounds_and_all_is_wiped(image, command, fill):
    model = run(image, command, N - 1, **dict.fromkeys(OPERANDS, fill))
    assert model.registers == image.registers


@examples(4)
@given(d=scalars, z=numbers)
def test_verification(image, d, z):
    def outcome(command, r, s):
        point = {"POINT_X": x_of(public), "POINT_Y": y_of(public)}
        return run(image, command, DIGEST=z, SIGNATURE_R=r, SIGNATURE_S=s, **point).outcome

    public, (r, s, _) = reference.public_key(d), reference.sign(d, z)
    assert outcome("VERIFY", r, N - s) == outcome("VERIFY_LOW_S", r, s) == OUTCOMES["OK"]
    assert outcome("VERIFY", r ^ 1, s) == outcome("VERIFY_LOW_S", r, N - s) == OUTCOMES["NOT_VALID"]


def test_an_abort_wipes_every_register(image):
    model = Model(image, {}, compress)
    model.registers[: isa.WRITABLE_REGISTERS] = [TOP] * isa.WRITABLE_REGISTERS
    assert model.run(0).registers == image.registers


def test_the_model_keeps_the_rtls_time(image):
    with k1core.open("sim") as core, core.load_key((1).to_bytes(32), checked=False) as key:
        overheads = set()
        for command, operation in {
            "SIGN": lambda: key.sign(hashlib.sha256().digest()),
            "PUBLIC_KEY": lambda: key.public_key,
            "EXCHANGE": lambda: key.exchange(G),
            "VERIFY": lambda: core.verify(G, bytes(32), k1core.Signature(1, 1)),
        }.items():
            operation()
            overheads.add(core.last_cycles - run(image, command).cycle)
    assert overheads == {OVERHEAD}


def test_s_of_zero_is_never_emitted(image):
    assert run(image, "SIGN", 1, nonce=1, DIGEST=N - x_of(G)).outcome == OUTCOMES["BAD_NONCE"]
    assert signature(run(image, "SIGN", 1, nonce=1, DIGEST=N - x_of(G) + 1))[:2] == (x_of(G), 1)


@pytest.mark.parametrize("k", [0, N, N + 1, TOP], ids=["0", "n", "n+1", "ones"])
def test_a_nonce_out_of_range_is_an_error(image, k):
    assert run(image, "SIGN", 5, nonce=k, DIGEST=7).outcome == OUTCOMES["BAD_NONCE"]


@pytest.mark.parametrize("k", [1, N - 1, (N + 1) // 2], ids=["1", "n-1", "half"])
@pytest.mark.parametrize("s", [1, N // 2, N // 2 + 1, N - 1], ids=["1", "low", "high", "n-1"])
def test_s_at_the_edge_of_low(image, k, s):
    d, r = 5, x_of(reference.public_key(k))
    z = (s * k - r * d) % N
    result = signature(run(image, "SIGN", d, nonce=k, DIGEST=z))
    assert result[:2] == (r, min(s, N - s))
    assert reference.recover(z, *result) == reference.public_key(d)


@pytest.mark.parametrize("k", [0, N], ids=["0", "n"])
def test_a_schnorr_nonce_of_zero_is_an_error(image, k):
    assert run(image, "SIGN_SCHNORR", 5, nonce=k).outcome == OUTCOMES["BAD_NONCE"]


def test_a_schnorr_nonce_is_reduced(image):
    """The challenge is 3 as well, and both points have an even y."""
    r, s, zero = signature(run(image, "SIGN_SCHNORR", 1, nonce=N + 3))
    assert (r, s, zero) == (x_of(reference.public_key(3)), 6, 0)


def test_every_table_entry(image):
    for entry in range(isa.TABLE_POINTS):
        block, teeth = divmod(entry, 128)
        signs = [2 * (teeth >> i & 1) - 1 for i in range(7)] + [1]
        twice = sum(sign << 32 * block + 4 * i for i, sign in enumerate(signs))
        point = reference.public_key(twice * pow(2, -1, N) % N)
        assert image.table[entry :: isa.TABLE_POINTS] == [
            x_of(point) * X_SCALE % P,
            y_of(point) * Y_SCALE % P,
        ]


@examples(20)
@given(words=st.tuples(numbers, numbers, numbers))
def test_the_generators_sha256(words):
    assert sha256.compress(*words) == compress(*words)


def _repeated_windows(window):
    return sum(window << 5 * i for i in range(25)) % 2**125


# Sums that meet infinity or double a point: one half is zero, or the halves' terms are equal or
# opposite. Then the quotients' edges, and windows and teeth that are all alike.
AWKWARD_SCALARS = [
    *(
        sign * k % N
        for k in (1, 16, 17, 2**127, LAMBDA, LAMBDA + 1, LAMBDA - 1)
        for sign in (1, -1)
    ),
    *(k + step for k in (N // B2, N // -B1, N - N // B2, N - N // -B1) for step in (0, 1)),
    *(_repeated_windows(window) * (1 + LAMBDA) % N for window in (15, 16, 31)),
    *((bits - COMB_OFFSET) % N for bits in (0, N - 1, TOP // 15, TOP // 255, 2**128 - 1)),
]


@pytest.mark.parametrize("k", AWKWARD_SCALARS, ids=range(len(AWKWARD_SCALARS)))
def test_awkward_scalars_on_the_model_and_the_rtl(image, k):
    public, shared = reference.public_key(k), reference.exchange(k, G)
    assert reference.point(*run(image, "PUBLIC_KEY", k).results.values()) == public
    exchanged = run(image, "EXCHANGE", k, POINT_X=x_of(G), POINT_Y=y_of(G))
    assert exchanged.results == {0: int.from_bytes(shared)}
    # u1 = u2 = k under the key G, so the last addition is a doubling.
    r = x_of(reference.public_key(2 * k % N)) % N
    s = r * pow(k, -1, N) % N
    with k1core.open("sim") as core, core.load_key(k.to_bytes(32)) as key:
        assert (key.public_key, key.exchange(G)) == (public, shared)
        assert core.verify(G, r.to_bytes(32), k1core.Signature(r, s))
        assert not core.verify(G, (N - r).to_bytes(32), k1core.Signature(r, s))


@pytest.mark.parametrize(
    ("command", "checked", "limit"),
    [
        ("SIGN", True, 4700),
        ("SIGN_WITH_ENTROPY", True, 4700),
        ("SIGN", False, 3300),
        ("EXCHANGE", True, 8500),
        ("VERIFY_LOW_S", False, 9000),
        ("SIGN_SCHNORR", True, 6600),
        ("SIGN_SCHNORR", False, 4500),
        ("VERIFY_SCHNORR", False, 12100),
    ],
)
def test_a_command_keeps_to_its_cycles(image, command, checked, limit):
    assert run(image, command, checked=checked).cycle + OVERHEAD <= limit


@pytest.mark.parametrize("command", [x.name for x in offered(SECP256K1) if x.checked])
@pytest.mark.parametrize("nonce", [None, 0, N + 1], ids=["hashed", "0", "n+1"])
def test_a_checked_command_ends_alike_and_confirms_even_a_refusal(image, command, nonce):
    """The point is bad, and so is the tweak."""
    plain, checked = (run(image, command, 5, nonce, mode, DIGEST=N) for mode in (False, True))
    given = [plain.results.get(number, 0) for number in range(isa.OUTPUTS)]
    assert (checked.outcome, checked.registers) == (plain.outcome, image.registers)
    assert [value for _, value in sorted(checked.results.items())] == given * 2


def test_a_loop_may_end_before_its_last_write_lands(image):
    issued = list(trace(image.microcode, COMMANDS["EXCHANGE"]))
    assert any(x.opcode == Opcode.CALL and x.pause for x in issued)
    hurried = [
        replace(x, pause=0).encode() if x.opcode == Opcode.CALL else x.encode()
        for x in map(Instruction.decode, image.microcode)
    ]
    with pytest.raises(Hazard, match="is not ready"):
        run(replace(image, microcode=hurried), "EXCHANGE")


@pytest.mark.parametrize(("waits", "breach"), [(4, "is not ready"), (30, "has expired")])
def test_the_model_notices_an_inverse_taken_early_or_late(waits, breach):
    def start(block):
        block.start_inverter(Opcode.FP_INVERT, 1)

    def pause(block):
        block.output(0, block.compress(0, [0, 0]))

    def take(block):
        block.output(0, block.inverter_word(0))

    with pytest.raises(Hazard, match=breach):
        run(link(SECP256K1, {COMMANDS["SIGN"]: [(start, 1), (pause, waits), (take, 1)]}), "SIGN")


@pytest.mark.parametrize(
    ("opcode", "breach"),
    [(Opcode.FP_MUL, "is not ready"), (Opcode.HASH_BLOCK, "hash unit is not ready")],
)
def test_the_model_notices_a_schedule_that_is_too_tight(image, opcode, breach):
    def hurried(word):
        x = Instruction.decode(word)
        return replace(x, pause=max(0, x.pause - (x.opcode == opcode))).encode()

    with pytest.raises(Hazard, match=f"{breach}|land together"):
        run(replace(image, microcode=[hurried(word) for word in image.microcode]), "SIGN")


def test_the_model_notices_an_unreduced_operand():
    def unreduced(block):
        block.output(0, block.operand("DIGEST") + 1)

    with pytest.raises(Hazard, match="not reduced"):
        run(link(SECP256K1, {COMMANDS["SIGN"]: [(unreduced, 1)]}), "SIGN", DIGEST=P)


OPCODES = [Opcode.FP_MUL, Opcode.MUL_LOWER, Opcode.MUL_UPPER, Opcode.LESS, Opcode.XOR, Opcode.AND]


@examples(60)
@given(
    first=st.lists(numbers, min_size=2, max_size=2),
    steps=st.lists(
        st.tuples(st.sampled_from(OPCODES), st.integers(0, 99), st.integers(0, 99)),
        min_size=1,
        max_size=40,
    ),
)
def test_any_dataflow_keeps_its_meaning_when_scheduled(first, steps):
    def evaluate(values, apply):
        for opcode, i, j in steps:
            values.append(apply(opcode, values[i % len(values)], values[-1 - j % len(values)]))
        return values

    def routine(block):
        values = evaluate([block.operand("DIGEST"), block.operand("ENTROPY")], block.emit)
        for result, value in enumerate(values):
            block.output(result, value)

    model = run(
        link(SECP256K1, {COMMANDS["SIGN"]: [(routine, 1)]}),
        "SIGN",
        DIGEST=first[0],
        ENTROPY=first[1],
    )
    expected = evaluate(list(first), lambda opcode, a, b: ARITHMETIC[opcode](a, b))
    assert model.results == dict(enumerate(expected))
