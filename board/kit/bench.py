"""Each core's self-checking test bench: its identity, and one operation on a known answer."""

from collections.abc import Iterator

from board.cores import B233, CALCULATORS, WIDE, Core
from board.kit import filled, top
from board.kit.headers import constants, known

Steps = Iterator[str]
_SIGNER, _WIDE, _FIELD = map(constants, ("K1CORE", "K1WIDE", "K1FIELD"))
_NUMBER_BITS, _WIDE_BITS = 256, 8 * _WIDE["LAYOUT_WORD_BYTES"]


def _write(offset: int, number: int, bits: int = 32) -> Steps:
    for low in range(0, bits, 32):
        yield f"write(12'h{offset + low // 8:03x}, 32'h{number >> low & 0xFFFFFFFF:08x});"


def _check(offset: int, number: int, bits: int = 32, mask: int = 0xFFFFFFFF) -> Steps:
    for low in range(0, bits, 32):
        yield f"check(12'h{offset + low // 8:03x}, 32'h{mask:08x}, 32'h{number >> low & mask:08x});"


def _start(identity: int) -> Steps:
    yield from _check(_SIGNER["REG_IDENTITY"], identity)
    yield "// A reset starts a wipe."
    yield f"poll(12'h{_SIGNER['REG_STATUS']:03x}, 32'h{_SIGNER['STATUS_BUSY_MASK']:08x}, 32'h0);"
    yield from _write(_SIGNER["REG_INTERRUPT"], _SIGNER["INTERRUPT_ENABLE_MASK"])


def _run(command: int) -> Steps:
    yield from _write(_SIGNER["REG_COMMAND"], command)
    yield "await_interrupt;"
    done = _SIGNER["STATUS_DONE_MASK"]
    yield from _check(_SIGNER["REG_STATUS"], done, mask=done | _SIGNER["STATUS_OUTCOME_MASK"])


def _signature(core: Core) -> Steps:
    label = core.curve.label
    yield from _start(_SIGNER.get(f"IDENTITY_{label.upper()}", _SIGNER["IDENTITY"]))
    yield "// Load a published key, and sign a digest with it."
    yield from _write(_SIGNER["REG_KEY"], int.from_bytes(known("secret")), _NUMBER_BITS)
    rights = _SIGNER["COMMAND_MAY_SIGN_MASK"] | _SIGNER["COMMAND_CHECKED_MASK"]
    yield from _run(_SIGNER["CODE_LOAD_KEY"] | rights)
    yield from _write(_SIGNER["REG_DIGEST"], int.from_bytes(known("digest")), _NUMBER_BITS)
    yield from _run(_SIGNER["CODE_SIGN"])
    for half in (0, 1):
        wanted = int.from_bytes(known(label, "signature")[32 * half :][:32])
        yield from _check(_SIGNER[f"REG_RESULT_{half}"], wanted, _NUMBER_BITS)


def _put(place: str, number: int) -> Steps:
    yield from _write(_WIDE["REG_INCOMING"], number, _WIDE_BITS)
    yield from _write(_WIDE["REG_PUT"], _WIDE[f"AT_{place}"])


def _lengths(**counts: int) -> Steps:
    for name, count in counts.items():
        yield from _write(_WIDE["REG_LENGTH"] + 4 * _WIDE[f"OF_{name}"], count)


def _result(number: int) -> Steps:
    yield from _write(_WIDE["REG_GET"], _WIDE["LAYOUT_RESULTS"])
    yield from _check(_WIDE["REG_OUTGOING"], number, _WIDE_BITS)


def _power(core: Core) -> Steps:
    numbers = int.from_bytes(known("secret")), 0x10001, core.curve.p
    yield from _start(_WIDE["IDENTITY"])
    yield "// Raise a number to a power, modulo a prime."
    for place, number in zip(("BASE", "EXPONENT", "MODULUS"), numbers, strict=True):
        yield from _put(place, number)
    yield from _lengths(MODULUS=32, EXPONENT=3)
    yield from _run(_WIDE["CODE_MODEXP"])
    yield from _result(pow(*numbers))


def _public_key(_: Core) -> Steps:
    secret = known("b233", "secret")
    yield from _start(_WIDE["IDENTITY_B233"])
    yield "// Load a published key, and ask for the x of its public key."
    yield from _put("SECRET", int.from_bytes(secret))
    yield from _lengths(PRIME=len(secret), ORDER=len(secret))
    yield from _run(_WIDE["CODE_LOAD_CURVE_KEY"])
    yield from _run(_WIDE["CODE_CURVE_PUBLIC_KEY"])
    yield from _result(int.from_bytes(known("b233", "public_key")[1:][: len(secret)]))


def _product(core: Core) -> Steps:
    a, b = (int.from_bytes(known(name)) for name in ("secret", "digest"))
    yield from _check(_FIELD["REG_IDENTITY"], _FIELD["IDENTITY"])
    yield from _write(_FIELD["REG_IER"], _FIELD["INTERRUPT_DONE"])
    yield from _write(_FIELD["REG_GIE"], _FIELD["GIE_ENABLE"])
    yield "// Multiply two numbers modulo p."
    yield from _write(_FIELD["REG_OPERATION"], constants("K1_FIELD")["MULTIPLY"])
    yield from _write(_FIELD["REG_A"], a, _NUMBER_BITS)
    yield from _write(_FIELD["REG_B"], b, _NUMBER_BITS)
    yield from _write(_FIELD["REG_CONTROL"], _FIELD["CONTROL_START"])
    yield "await_interrupt;"
    yield from _check(_FIELD["REG_RESULT"], a * b % core.curve.p, _NUMBER_BITS)


def verilog(core: Core, name: str) -> str:
    """`name` is that of its top level."""
    own = {WIDE: _power, B233: _public_key} | dict.fromkeys(CALCULATORS, _product)
    wires = (
        f"  {'reg' if way == 'input' else 'wire'} [{width - 1}:0] {pin}{' = 0' * (way == 'input')};"
        for way, width, pin in top.BUS
    )
    return filled(
        "bench.v",
        name=name,
        wires="\n".join(wires),
        connections="\n".join(f"      .s_axi_{pin}({pin})," for *_, pin in top.BUS),
        steps="\n".join(f"    {step}" for step in own.get(core, _signature)(core)),
    )
