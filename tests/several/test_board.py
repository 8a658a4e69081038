"""Deploying and sharing a design with several cores, on the stand-in board."""

import json
from collections import Counter
from pathlib import Path

import pytest
from k1core._curves import P256

from tests import reference
from tests.host.conftest import standing_in
from tests.host.registers import R
from tests.host.standin import designs
from tests.host.standin.board import CORE, OVERLAYS, PAGE, Signer
from tests.host.standin.stock import StockBoard

PAIR = "bluespec,bluespec"
UIO, MEM = "uio:/dev/uio0,uio:/dev/uio1", "mem:0x43c00000,mem:0x43c01000"
SIGN = "[(x.r, x.s, x.recovery_id) for x in key.sign_many(bytes([n] * 32) for n in range(4))]"
WANTED = [reference.sign(7, int.from_bytes(bytes([n] * 32))) for n in range(4)]


def deploy(board, cli, name=PAIR, status=0, **fields):
    board.make_further = [Signer]
    return cli(f"deploy {designs.write_list(Path('design'), name, **fields)}", status=status)


def signatures_by_core(board):
    counts = Counter()

    def note(_process, offset, value):
        counts[offset // PAGE] += offset % PAGE == R.REG_COMMAND and value & 0xFF == R.CODE_SIGN

    board.on_access = note
    return counts


@pytest.mark.parametrize("device", [UIO, MEM])
def test_every_core_is_tested_and_then_used_by_default(board, cli, user, device):
    if device == MEM:
        (board.root / OVERLAYS).rmdir()
    counts = signatures_by_core(board)
    assert f"device: {device}" in deploy(board, cli).stdout.decode()
    assert counts[0] == counts[1] > 0
    assert "cores: bluespec, bluespec\n" in cli("info").stdout.decode()
    process = user(None)
    process.do("key = core.load_key((7).to_bytes(32, 'big'))")
    counts.clear()
    assert list(map(tuple, process.value(SIGN))) == WANTED and counts == {0: 2, 1: 2}
    assert bool(board.interrupts) == (device == UIO)


def test_batches_of_two_processes_end_whichever_core_each_takes_first(board, cli, user):
    deploy(board, cli)
    processes = [user(UIO), user(",".join(reversed(MEM.split(","))))]
    for process in processes:
        process.do("key = core.load_key((7).to_bytes(32, 'big'))")
    for process in processes:
        process.start(f"made = {SIGN}")
    for process in processes:
        process.finish()
        assert list(map(tuple, process.value("made"))) == WANTED
    processes[0].kill()
    processes[1].do("core.load_key(bytes([1] * 32)).erase(); core.close()")
    assert [board.loaded_slots(core) for core in (0, 1)] == [0, 0]


@pytest.fixture
def stock(shim, monkeypatch):
    yield from standing_in(StockBoard, shim, monkeypatch)


def test_on_the_stock_image_each_core_gets_a_device_of_its_own(stock, cli):
    said = deploy(stock, cli).stdout.decode()
    names = said.split("device: ")[1].split(" or ")[0].split(",")
    nodes = [stock.uio[int(name.removeprefix("uio:/dev/uio"))] for name in names]
    assert [node.address for node in nodes] == [CORE, CORE + PAGE]


def test_a_design_with_other_cores_than_its_manifest_is_closed(board, cli):
    said = deploy(board, cli, "bluespec,p256", status=3).stderr.decode()
    assert "holds the bluespec and bluespec cores, not the bluespec and p256 cores" in said
    board.make_further = [lambda: Signer(P256)]
    cli("deploy design/manifest.json")
    assert "curves: secp256k1, P-256" in cli("info").stdout.decode()


def window(core="bluespec", address=CORE):
    return {"core": core, "address": address, "interrupt": 61}


@pytest.mark.parametrize(
    ("cores", "cause"),
    [
        ([], "must list 1 to 8 cores"),
        ([window(), window()], "each at its own address"),
        ([window(), "p256"], "must be an object"),
        ([window(), window(address=PAGE)], "not a page of the fabric"),
        ([window(), window("hls", CORE + PAGE)], "always alone"),
        ([window()], "do not agree"),
        (json.dumps([window()]), "must be a list"),
    ],
)
def test_a_list_that_makes_no_sense_is_refused_before_the_load(board, cli, cores, cause):
    assert cause in deploy(board, cli, status=2, cores=cores).stderr.decode()
    assert board.loaded == []
