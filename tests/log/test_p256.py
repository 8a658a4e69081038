"""A log that is signed with a key on P-256."""

import json
from pathlib import Path

from tests import p256
from tests.log.conftest import NAMES, SECRET, content, lines_of, records_of, write_finished
from tests.reference import to_bytes


def test_it_is_signed_resumed_verified_and_proved_and_has_one_valid_form(k1core, openssl):
    openssl("genpkey -algorithm EC -pkeyopt group:P-256 -out p256 -outpubkey p256.pub")
    for number, name in enumerate(NAMES):
        write_finished(Path("frames", name), content(number))
    k1core("sign --key p256 -o log --batch-frames 1 frames")
    write_finished("frames/last", content(99))
    k1core("sign --key p256 -o log --append frames")
    k1core("verify --pub p256.pub log frames")
    k1core("head log")
    k1core("prove log last -o proof")
    k1core("check --pub p256.pub proof frames/last")
    assert all(int(x["signature"][64:], 16) <= p256.N // 2 for x in records_of("signature"))

    *earlier, last = lines_of()
    seal = json.loads(last)
    r, s = seal["signature"][:64], int(seal["signature"][64:], 16)
    seal["signature"] = r + to_bytes(p256.N - s).hex()
    Path("log").write_bytes(b"".join([*earlier, json.dumps(seal).encode(), b"\n"]))
    k1core("verify --pub p256.pub log frames", status=1)


def test_the_same_number_on_the_other_curve_is_another_key(k1core):
    write_finished("frames/only", content(0))
    k1core("sign --key key --curve P-256 -o log frames")
    assert records_of("public_key")[0]["public_key"] == p256.public_key(SECRET).hex()
    k1core("verify --pub pub log frames", status=1)
    k1core("sign --key key -o log --append frames", status=2)
