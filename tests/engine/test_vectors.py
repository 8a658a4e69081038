"""The public vectors of tiny-secp256k1, from the folder that K1CORE_VECTORS names."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import k1core
import pytest
from k1core import Signature

from tests import reference
from tests.reference import N, to_bytes

# The file gives the signatures for these, but the values are in its project's test code.
ENTROPY = {
    "0": 0,
    "1": 1,
    "Rand": 0x6E723D3FD94ED5D2B6BDD4F123364B0F3CA52AF829988A63F8AFE91D29DB1C33,
    "N": N,
    "Max": 2**256 - 1,
}


@pytest.fixture(scope="module")
def vectors():
    folder = os.environ.get("K1CORE_VECTORS")
    if not folder:
        pytest.skip("K1CORE_VECTORS does not name the public vectors")
    return json.loads(Path(folder, "tiny-secp256k1/ecdsa.json").read_text())


def parse(pair, recovery_id=None):
    return Signature(int(pair[:64], 16), int(pair[64:], 16), recovery_id)


def on_every_processor(check, cases):
    """Simulators run outside the interpreter's lock, so threads are enough."""

    def run(share):
        with k1core.open("sim") as core:
            for case in share:
                check(core, case)

    assert cases
    workers = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(run, [cases[start::workers] for start in range(workers)]))


def test_valid_signatures_are_made(vectors):
    def check(core, case):
        with core.load_key(bytes.fromhex(case["d"])) as key:
            made = key.sign(bytes.fromhex(case["m"]))
        assert made == parse(case["signature"], case["recoveryId"]), case

    on_every_processor(check, vectors["valid"])


def test_valid_signatures_are_accepted(vectors):
    def check(core, case):
        public = reference.public_key(int(case["d"], 16))
        digest = bytes.fromhex(case["m"])
        assert core.verify(public, digest, parse(case["signature"]), strict=True), case

    on_every_processor(check, vectors["valid"])


def test_extra_entropy(core, vectors):
    for case in vectors["extraEntropy"]:
        digest = bytes.fromhex(case["m"])
        with core.load_key(bytes.fromhex(case["d"])) as key:
            assert key.sign(digest) == parse(case["signature"], case["recoveryId"])
            for name, entropy in ENTROPY.items():
                wanted = parse(case[f"extraEntropy{name}"], case[f"recoveryId{name}"])
                assert key.sign(digest, entropy=to_bytes(entropy)) == wanted


def test_invalid_private_keys(core, vectors):
    for case in vectors["invalid"]["sign"]:
        with pytest.raises(k1core.BadKeyError):
            core.load_key(bytes.fromhex(case["d"]))


def test_invalid_verifications(core, vectors):
    for case in vectors["invalid"]["verify"]:
        arguments = bytes.fromhex(case["Q"]), bytes.fromhex(case["m"]), parse(case["signature"])
        if case.get("exception") == "Expected Point":
            with pytest.raises(k1core.BadKeyError):
                core.verify(*arguments)
        else:
            assert core.verify(*arguments, strict=case.get("strict", False)) is False, case


def test_signatures_that_recover_no_key_are_not_valid(core, vectors):
    """The core has no recovery, so of these cases only those with a bad signature apply."""
    for case in vectors["invalid"]["recover"]:
        if case["exception"] == "Expected Signature":
            assert not core.verify(reference.G, bytes.fromhex(case["m"]), parse(case["signature"]))
