"""`make ip`, and its kits in the tools that a hardware engineer has."""

import json
import re
import shutil

import pytest
import yaml
from cmsis_svd.parser import SVDParser
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256

from board.kit import headers
from tests.audit.conftest import checkout, source_names  # noqa: F401
from tests.host.installing import CHECKOUT
from tests.kit.conftest import fresh_checkout, run

BLOCKS = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/kit.md").read_text(), re.S)
LIST = "bluespec,p256,wide"
KITS = {"p256": LIST, "wide": LIST, "b233": "b233", "hls": "hls", "field": "field"}


def bench(core, folder, succeeds=True):
    top = f"k1core_{core}_bench"
    command = f"iverilog -g2012 -s {top} -o bench.vvp -f k1core.f bench/{top}.v && vvp bench.vvp"
    return run(command, folder, succeeds)


def test_the_page_works_as_printed_and_make_installs_nothing(tmp_path, kit):
    making, checking, fusesoc, litex = BLOCKS
    run(making, fresh_checkout(tmp_path))
    assert [x.name for x in (tmp_path / "build").iterdir()] == ["ip"]
    assert not (tmp_path / "no tools").exists()
    folder = tmp_path / "build/ip/k1core-bluespec"
    run(f"diff -r . {kit('bluespec')} && sha256sum --quiet -c SHA256SUMS", folder)
    assert "PASS: k1core_bluespec" in run(checking, tmp_path)
    assert "PASS: k1core_bluespec" in run(fusesoc, kit("bluespec"))

    said = run(litex, kit("bluespec"))
    assert "interrupt: seen\nstatus: success" in said
    found = {x: bytes.fromhex(y) for x, y in re.findall(r"^(.*): ([0-9a-f]+)$", said, re.M)}
    r, s = divmod(int.from_bytes(found["signature"]), 2**256)
    key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), found["public key"])
    key.verify(
        utils.encode_dss_signature(r, s), found["digest"], ec.ECDSA(utils.Prehashed(SHA256()))
    )


@pytest.mark.parametrize("core", KITS)
def test_each_further_core_passes_its_bench_and_verilator(kit, core, tmp_path):
    folder = kit(KITS[core])
    assert f"PASS: k1core_{core}" in bench(core, folder)
    run(f"verilator --lint-only -F {folder}/k1core.f --top-module k1core_{core}", tmp_path)


@pytest.mark.parametrize("cores", dict.fromkeys(KITS.values()))
def test_yosys_reads_each_kit_and_its_driver_is_whole(kit, cores, tmp_path):
    # Calyx leaves a multiplexer's spare inputs open.
    spare = "setundef -undriven -undef;" * (cores == "hls")
    run(f"yosys -q -p 'hierarchy -check; proc; {spare} check -assert' {kit(cores)}/rtl/*", tmp_path)
    run(f"gcc -std=c99 -shared -fPIC -nostdlib -Wl,-z,defs {kit(cores)}/driver/*.c", tmp_path)


def test_the_bench_runs_in_verilator_and_fails_on_a_wrong_answer(kit, tmp_path):
    folder = shutil.copytree(kit("field"), tmp_path / "kit")
    command = "verilator --binary -F k1core.f bench/*.v --top-module k1core_field_bench"
    assert "PASS" in run(
        f"{command} -MAKEFLAGS OPT_FAST=-O0 && obj_dir/Vk1core_field_bench", folder
    )
    block = folder / "rtl/k1_field_axi.v"
    block.write_text(block.read_text().replace("REG_B = 12'h080", "REG_B = 12'h0a0"))
    assert "FAIL: 0c0 holds" in bench("field", folder, succeeds=False)


def test_a_users_fusesoc_core_depends_on_the_kit(kit, tmp_path):
    core = {
        "name": "::mine:1",
        "filesets": {"rtl": {"depend": ["k1core:ip:field"]}},
        "targets": {
            "default": {"filesets": ["rtl"], "toplevel": "k1core_field", "flow": "lint"}
            | {"flow_options": {"tool": "verilator"}}
        },
    }
    (tmp_path / "mine.core").write_text(f"CAPI=2:\n{yaml.safe_dump(core)}\n")
    fusesoc = f"fusesoc --cores-root . --cores-root {kit('field')} run"
    run(f"{fusesoc} mine && {fusesoc} --target lint k1core:ip:field", tmp_path)


@pytest.mark.parametrize(
    ("core", "prefixes"),
    [("p256", ["K1CORE"]), ("wide", ["K1CORE", "K1WIDE"]), ("field", ["K1FIELD"])],
)
def test_the_svd_meets_its_schema_and_agrees_with_the_driver(kit, core, prefixes):
    parser = SVDParser.for_xml_file(str(kit(KITS[core]) / f"k1core_{core}.svd"))
    [peripheral] = parser.get_device(xml_validation=True).get_peripherals()
    registers = {x.name.removesuffix("[0]"): x for x in peripheral.get_registers()}
    wanted = headers.constants(f"{prefixes[-1]}_REG")
    assert {name: registers[name].address_offset for name in wanted} == wanted
    masks = headers.constants(prefixes[0])
    for name in ("CONTROL", *["STATUS", "COMMAND"] * (core != "field")):
        fields = {x.name: 2**x.bit_width - 1 << x.bit_offset for x in registers[name].get_fields()}
        ending = "_MASK" * (core != "field")
        assert fields and fields == {x: masks[f"{name}_{x}{ending}"] for x in fields}


def test_a_core_without_a_kit_is_refused(tmp_path):
    fresh_checkout(tmp_path)
    assert "has no kit" in run("make ip CORE=isolated", tmp_path, succeeds=False)
    assert "the choices are" in run("make ip CORE=chisel", tmp_path, succeeds=False)


def test_the_kit_matches_only_a_report_that_proves_its_files(kit, checkout, tmp_path):  # noqa: F811
    folder = shutil.copytree(kit(LIST), tmp_path / "kit")
    check = f"python3 check.py {tmp_path}/checkout/build/audit/report.json"
    origins = json.loads((folder / "kit.json").read_text())["origins"].values()
    checkout.audit()
    assert "unproved: no proof in the report holds for rtl/mkK1Core_p256.v" in run(
        check, folder, False
    )
    checkout.record("formal.axi", reads=[x["source"] for x in origins])
    lacking = [x["id"] for x in checkout.audit()["claims"] if x["status"] == "not-run"]
    assert "unproved: 'formal.wide.timing' is 'not-run'" in run(check, folder, succeeds=False)
    for claim in lacking:
        checkout.record(claim)
    checkout.audit()
    assert run(check, folder).startswith("MATCH")
    for path in (folder / "rtl").iterdir():  # As Git on Windows may leave them.
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run(check, folder).startswith("MATCH")

    checkout.edit(folder / "rtl/mkAdder_p256.v")
    assert "differs: rtl/mkAdder_p256.v" in run(check, folder, succeeds=False)
    assert "is not an audit's report.json" in run("python3 check.py kit.json", folder, False)
