"""What the campaign flips, and how it judges."""

import re
from collections import Counter
from random import Random

import pytest
from k1core._abi import Status

from bluespec.regmap import DECLARED
from board.cores import SIGNER
from extracted.curves import SECP256K1
from tests import reference
from tests.host.test_driver import STATUSES
from tools.faults import plan, verdict
from tools.faults.bench import Answer, Transcript
from tools.faults.verdict import OK, Verdict, judge

NAMED = {command.name: command for command in DECLARED}
SIGNING = plan.draw_call(Random(1), SECP256K1, NAMED["SIGN"], checked=True)


def signed(entropy=None):
    d, z = SIGNING.secret, int.from_bytes(SIGNING.digest)
    r, s, recovery_id = reference.sign(d, z, entropy)
    return r.to_bytes(32) + s.to_bytes(32) + bytes([recovery_id])


def flipped(data, at, mask=1):
    return data[:at] + bytes([data[at] ^ mask]) + data[at + 1 :]


RIGHT, OTHER_NONCE, NOTHING = signed(), signed(bytes(32)), bytes(65)


@pytest.mark.parametrize(
    ("status", "signature", "reads", "expected"),
    [
        (OK, RIGHT, RIGHT, Verdict.SAME),
        (OK, NOTHING, NOTHING, Verdict.INVALID),
        (OK, flipped(RIGHT, 64), RIGHT, Verdict.INVALID),
        (OK, flipped(RIGHT, 40), flipped(RIGHT, 40), Verdict.INVALID),
        (OK, OTHER_NONCE, OTHER_NONCE, Verdict.WRONG_NONCE),
        (Status.ERROR_FAULT, NOTHING, NOTHING, Verdict.FAULT),
        (Status.ERROR_FAULT, NOTHING, flipped(RIGHT, 3)[:8] + bytes(56), Verdict.FAULT),
        (Status.ERROR_FAULT, NOTHING, flipped(RIGHT, 3, 3), Verdict.INVALID),
        (Status.ERROR_FAULT, NOTHING, OTHER_NONCE, Verdict.WRONG_NONCE),
        (Status.ERROR_TIMEOUT, NOTHING, NOTHING, Verdict.HANG),
        (STATUSES["ERROR_PROTOCOL"], NOTHING, NOTHING, Verdict.ERROR),
    ],
)
def test_verdicts(status, signature, reads, expected):
    fault_free = Answer(OK, 1, RIGHT, RIGHT[:64])
    assert judge(SIGNING, fault_free, Answer(status, 1, signature, reads[:64])) == expected


def test_the_statuses_are_the_driver_s():
    wanted = [STATUSES[name] for name in ("OK", "ERROR_TIMEOUT", "ERROR_FAULT")]
    assert wanted == [verdict.OK, *sorted(verdict._WITHHELD)]


def test_the_state_is_all_that_a_clock_edge_assigns(state):
    text = "".join(path.read_text() for path in SIGNER.files)
    assigned = set(re.findall(r"(\w+) <=\s+[^;?]*;", text)) | {"data", "memory"}
    assert {element.name.rpartition(".")[2] for element in state} == assigned
    assert sum(element.is_memory for element in state) == 4


@pytest.fixture
def planner(state):
    changes = {name: {0: 3, 9: 5} for name in plan.watched(state)}
    changes |= {plan.PHASE: {0: 2, 40: 3, 500: 4, 900: 2}}
    return plan.Planner(state, Transcript([], Answer(OK, 1000, b"", b""), changes), Random(1))


def test_a_sample_reaches_every_element_and_spares_only_the_bus_at_rest(state, planner):
    flips, strata = zip(*planner.sample(6000), strict=True)
    assert {flip.name for flip in flips} == {element.name for element in state}
    assert set(Counter(strata).values()) == {1000}
    at_rest = {flip.name for flip in flips if not 40 <= flip.cycle < 900}
    assert "rg_phase" in at_rest
    assert not any(name.startswith("bus_") for name in at_rest)


def test_a_sweep_takes_each_bit_in_each_cycle_near_a_change(planner):
    found = {(x.cycle, x.bit) for x, _ in planner.sweep() if x.name == "rg_phase"}
    cycles = [change + offset for change in (40, 500, 900) for offset in range(-3, 4)]
    assert found == {(cycle, bit) for cycle in cycles for bit in range(3)}
