"""Bugs planted in the drivers. Each must break the named property of one function's proof."""

from typing import NamedTuple

from evidence.bugs import Bug
from formal.driver.prover import ARM, ENDS, HOST, DataModel

OUT_OF_BOUNDS = "pointer outside object bounds"


class Planted(NamedTuple):
    function: str
    bug: Bug
    model: DataModel = ARM


def _polling(file: str) -> list[Planted]:
    edits = [
        ("a poll loop that never gives up", r"poll\+\+", "poll += poll == 0", ENDS),
        ("a poll loop that is endless at the largest limit", "poll < ", "poll <= ", ENDS),
        ("a missing wait is called", r"\w+->wait && ", "", "dereferenced function pointer"),
    ]
    return [Planted("await", Bug(description, file, *edit)) for description, *edit in edits]


_CORE = [
    *_polling("k1core_job.c"),
    Planted(
        "k1core_wipe",
        Bug("a wipe one byte too long", "k1core_job.c", "i < length", "i <= length", OUT_OF_BOUNDS),
    ),
    Planted(
        "k1core_wipe",
        Bug("a wipe that counts in 16 bits", "k1core_job.c", "size_t i", "uint16_t i", ENDS),
    ),
    Planted(
        "read_number",
        Bug("a result one byte too long", "k1core_job.c", r"bytes\[3\]", "bytes[4]", OUT_OF_BOUNDS),
    ),
    Planted(
        "write_number",
        Bug("a misaligned word", "k1core_job.c", r"->offset \+ at", "->offset + at / 2", "aligned"),
    ),
    Planted(
        "k1core_run_job",
        Bug(
            "a job that changes more than its stand-in",
            "k1core_job.c",
            "device->last_cycles = cycles",
            "device->slots = cycles",
            "changes only as in the stand-in",
        ),
    ),
    Planted(
        "k1core_init",
        Bug(
            "a slot count trusted from the device",
            "k1core.c",
            " && device->slots <= K1CORE_MAX_SLOTS",
            "",
            "the device stays sound",
        ),
    ),
    Planted(
        "k1core_init",
        Bug(
            "a refused device keeps a wild pointer",
            "k1core.c",
            r"device->transport = NULL; /\*",
            "/*",
            "the device stays sound",
        ),
    ),
    Planted(
        "k1core_get_info",
        Bug("a shift by too much", "k1core_slots.c", "1u << ", "1u << 4 * ", "shift distance"),
    ),
    Planted(
        "k1core_get_info",
        Bug(
            "a lock that is never given back",
            "k1core.c",
            r"(k1core_find_free_slots\(.*\s+)k1core_unlock\(device\);",
            r"\1",
            "the lock is free",
        ),
    ),
    Planted(
        "k1core_get_info",
        Bug(
            "a wait for the device with no limit",
            "k1core_slots.c",
            r"if (\(status == K1CORE_OK)(\) \{\s+status = k1core_read_register)",
            r"while \1 && !slots\2",
            "unwinding assertion",
        ),
    ),
    Planted(
        "k1core_verify",
        Bug(
            "an operand one byte past its buffer",
            "k1core.c",
            r"signature \+ ",
            "signature + 1 + ",
            "an operand can be read",
        ),
    ),
    Planted(
        "k1core_fit_digest",
        Bug(
            "a digest's length cut to 32 bits",
            "k1core.c",
            "length > K1CORE_MAX",
            "(uint32_t)length > K1CORE_MAX",
            OUT_OF_BOUNDS,
        ),
        HOST,
    ),
    Planted(
        "k1core_verify",
        Bug(
            "a short digest is read as a whole one",
            "k1core.c",
            r"digest_length == (K1CORE_NUMBER_BYTES \? run_locked)",
            r"digest_length <= \1",
            "an operand can be read",
        ),
    ),
    Planted(
        "k1core_self_test",
        Bug("a null is written", "k1core_self_test.c", r"if \(failed_step\)", "", "pointer NULL"),
    ),
]
_FIELD = [
    *_polling("k1field.c"),
    Planted(
        "k1field_compute",
        Bug("a word past the result", "k1field.c", r"words\[word", "words[word + 1", OUT_OF_BOUNDS),
    ),
    Planted(
        "k1field_init",
        Bug(
            "a register outside the window",
            "k1field.c",
            r"\(transport, &identity, K1FIELD_REG_IDENTITY",
            r"\g<0> + 4096",
            "inside the window",
        ),
    ),
    Planted(
        "k1field_init",
        Bug("a lock with no unlock", "k1field.c", r"!transport->lock != .*lock", "0", "is sound"),
    ),
]
BUGS = {"driver": _CORE, "field-driver": _FIELD}
