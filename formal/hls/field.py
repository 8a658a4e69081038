"""The field kernel as the subject of the proof."""

from pathlib import Path
from random import Random

from bluespec.field import PARAMETERS
from extracted.curves import SECP256K1
from extracted.frontend.flatten import inlined
from extracted.frontend.program import Port
from extracted.frontend.reader import Source
from formal.hls.subject import Case, Division, Subject

P = SECP256K1.p
STATUS, OPERATION = Port(1, 0), Port(2, 0)
OPERATIONS = ["multiply", "square", "add", "subtract"]
SAMPLES = 128
# The top limbs, from bit 234 up, multiply to 2^32 - 1. Dettman's product adds a small carry to
# that, which for random operands hardly ever reaches the upper word.
_TOP_LIMBS_CARRY = (2**16 << 234) - 1, (2**16 + 2 << 234) - 1


def _ragged(random: Random) -> int:
    """Near 0, p or 2^256 up to some bit. Random words would never carry across a whole word."""
    near = random.choice([0, P, P, 2**256]) + random.randint(-2, 2) * random.getrandbits(11)
    low, high = sorted(random.choices(range(0, 257, 16), k=2))
    flipped = random.choice([0, 2**high - 2**low, random.getrandbits(256) >> high << high])
    return (near ^ flipped) % 2**256


def _words(operation: int, a: int, b: int) -> list[int]:
    return [operation, *(x >> shift & 2**32 - 1 for x in (a, b) for shift in range(0, 256, 32))]


def _sample(random: Random, operation: int, *, in_range: bool) -> list[int]:
    a, b = (random.choice([random.getrandbits(256), *[_ragged(random)] * 2]) for _ in range(2))
    if random.random() < 0.5:
        # A ragged result brings out the final reduction.
        result = _ragged(random) >> random.choice([0, 0, random.randrange(256)])
        quotient = result * pow(a, P - 2, P)
        b = [quotient, b, result - a, a - result][operation % 4] % P
    if in_range:
        a, b = a % P, b % P
    return _words(operation, a, b)


def field_subject(kernel: Path) -> Subject:
    random = Random(1)
    codes = [random.choice([0, 0, 0, 1, 2, 2, 3, 3]) for _ in range(SAMPLES - 16)]
    codes += [random.getrandbits(32) >> random.randrange(30) for _ in range(16)]
    samples = [_sample(random, code, in_range=False) for code in codes]
    everything = Case("all inputs", [*samples, _words(0, *_TOP_LIMBS_CARRY)])
    each_operation = [
        Case(
            name,
            [_sample(random, code, in_range=True) for _ in range(SAMPLES)],
            {OPERATION: code, STATUS: 0},
        )
        for code, name in enumerate(OPERATIONS)
    ]
    return Subject(
        inlined(Source(kernel).function("k1_field")),
        PARAMETERS,
        [
            Division("All inputs, unknown codes and operands of p or more included.", [everything]),
            Division(
                "The four operations, on all operands below p; not the errors.", each_operation
            ),
        ],
    )
