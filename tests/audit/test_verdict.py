"""The report says what the records support, and no more."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from evidence import RECORDS
from evidence.inputs import sha256
from evidence.status import Reader
from tools import generated
from tools.audit import soundness
from tools.audit.report import DRAWN, gather


def judge(*, for_release=False):
    return gather("pynq-z2", for_release=for_release)


def claim(report, claim_id):
    return next(row for row in report["claims"] if row["id"] == claim_id)


def links(report):
    return {
        "-".join(link["ends"]) + str(link["column"]): link["status"]
        for link in report["chain"]["links"]
    }


def test_a_pass_leaves_the_unbuilt_as_it_is(checkout):
    checkout.record("board.readback")  # of some other board
    checkout.record("vitis.csim", status="failed")
    report = judge()
    assert report["verdict"] == "pass"
    assert [claim(report, "vitis.csim")[key] for key in ("status", "required")] == ["failed", False]
    assert claim(report, "board.readback")["status"] == "tested"
    drawn = links(report)
    assert drawn["kernels-verilog0"] == drawn["standard-microcode3"] == "proved"
    assert drawn["verilog-netlist0"] == drawn["routed-bitstream3"] == "not-run"
    assert [bool(figure["rows"]) for figure in report["figures"]] == [True, False, False]
    assert judge(for_release=True)["verdict"] == "fail"


def test_a_link_is_proved_only_once_all_its_claims_are(checkout):
    seen, missing = [], ("coq.ecdsa.sign", "coq.ecdsa.verify", "coq.ecdh")
    for claim_id in missing:
        (RECORDS / f"{claim_id}.json").unlink()
    for claim_id in missing:
        checkout.record(claim_id)
        seen.append(links(judge())["standard-microcode3"])
    assert seen == ["not-run", "not-run", "proved"]


def test_every_proof_in_ci_is_on_the_chain_and_every_gap_exists(checkout):
    report = judge()
    chained = {name for link in report["chain"]["links"] for name in link["claims"]}
    assert {row["id"] for row in report["claims"] if row["status"] == "proved"} <= chained
    cited = {gap for link in report["chain"]["links"] for gap in link["gaps"]}
    assert cited <= {gap["id"] for gap in report["gaps"]}


def test_each_kind_of_lapse_fails_and_is_named_at_the_top(checkout):
    checkout.record("equiv.bluespec.adder", status="failed")
    checkout.record("cbmc.kernels", status="unknown")
    (RECORDS / "formal.axi.json").unlink()
    (RECORDS / "cbmc.fiat_p.json").write_text("{")
    checkout.edit(checkout.C)
    report = checkout.audit()
    assert report["verdict"] == "fail"
    top = checkout.page.partition('<section id="chain">')[0]
    for claim_id, status in {
        "equiv.bluespec.adder": "failed",
        "cbmc.kernels": "unknown",
        "formal.axi": "not-run",
        "cbmc.fiat_p": "unknown",
        "coq.recheck": "stale",
    }.items():
        assert claim(report, claim_id)["status"] == status
        assert f">{claim_id}<" in top
    assert str(checkout.C) in top
    assert ">cbmc.fiat_n<" not in top
    assert links(report)["kernels-verilog0"] == "failed"


def test_a_proof_that_was_only_tested_does_not_hold(checkout):
    checkout.record("coq.ecdh", status="tested")
    report = checkout.audit()
    (claim,) = (claim for claim in report["claims"] if claim["id"] == "coq.ecdh")
    assert (report["verdict"], claim["status"]) == ("fail", "unknown")
    assert "must be proved" in claim["reason"]
    assert Reader().status("coq.ecdh") == "unknown"


def test_a_damaged_record_never_holds(checkout):
    path = RECORDS / "sim.cycles.json"
    sound = json.loads(path.read_bytes())
    changes = [
        {"status": "PROVED"},
        {"id": "coq.recheck"},
        {"inputs": {}},
        {"inputs": ["LICENSE"]},
        {"seconds": float("nan")},
        {"finished": "soon"},
        {"evidence": {"cycles": {"sign": "few"}}},
    ]
    for text in ["", "[]", '{"status": "proved"}', *(json.dumps(sound | x) for x in changes)]:
        path.write_text(text)
        found = Reader(DRAWN).claim("sim.cycles")
        assert found["status"] == "unknown", text
        assert "unreadable" in found["reason"]


def test_a_changed_generator_spoils_the_claims_about_its_old_output(checkout):
    checkout.edit(checkout.GENERATOR)
    report = judge()
    assert report["verdict"] == "fail"
    assert claim(report, "coq.recheck")["status"] == "stale"
    assert str(checkout.GENERATOR) in claim(report, "coq.recheck")["reason"]
    assert claim(report, "formal.axi")["status"] == "proved"


def test_cycle_counts_go_stale_with_the_verilog(checkout):
    checkout.edit(checkout.VERILOG)
    cycles = judge()["figures"][0]
    assert cycles["status"] == "stale"
    assert cycles["rows"][0] == {"label": "Sign", "value": 12345}


@pytest.mark.parametrize(
    ("core", "flow", "own", "foreign"),
    [
        ("bluespec", "open", "board.netlist.known-answers", "board.netlist.known-answers.hls"),
        ("p256", "open", "board.netlist.known-answers.p256", "board.netlist.known-answers"),
        ("hls", "open", "board.netlist.known-answers.hls", "vivado.timing"),
        ("bluespec", "vivado", "vivado.timing", "board.timing"),
    ],
)
def test_a_release_takes_its_own_cores_and_flows_records(checkout, core, flow, own, foreign):
    checkout.build_bitstream(core, flow)
    checkout.record(foreign, status="failed")
    report = judge(for_release=True)
    assert report["verdict"] == "pass"
    assert links(report)["netlist-routed1"] == "tested"
    assert report["figures"][2]["rows"] == [{"label": "Any path", "value": 8, "limit": 10}]
    shutil.move(checkout.BOARD / f"claims/{own}.json", RECORDS)
    assert claim(judge(for_release=True), own)["status"] == "not-run"


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda tree: tree.edit(tree.BOARD / "k1core.bit"), "k1core.bit does not match"),
        (lambda tree: tree.edit("board/rtl/k1_board.v"), "k1_board.v"),
        (lambda tree: tree.write(tree.BOARD / "manifest.json", "{}"), "unreadable"),
    ],
)
def test_a_spoiled_bitstream_bars_only_a_release(checkout, spoil, said):
    checkout.build_bitstream()
    spoil(checkout)
    release, ci = judge(for_release=True), judge()
    assert (release["verdict"], ci["verdict"]) == ("fail", "pass")
    assert said in " ".join(release["problems"])
    assert ci["warnings"] == release["problems"]
    assert links(ci)["routed-bitstream3"] in ("stale", "not-run")


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("mkK1Core.v", "pass"), ("p256/mkK1Core.v", "fail"), ("p256/mkFetch.v", "fail")],
)
def test_a_curves_bitstream_follows_the_files_that_its_core_takes(checkout, name, verdict):
    checkout.build_bitstream("p256")
    checkout.write(f"bluespec/verilog/{name}", "changed, or new")
    assert judge(for_release=True)["verdict"] == verdict


def test_a_manifest_that_deploy_would_refuse_is_no_release(checkout):
    checkout.build_bitstream(claims={"coq.recheck": "not-run"})
    assert judge(for_release=True)["verdict"] == "fail"


def test_a_bitstream_swapped_together_with_its_manifest_is_not_the_one_checked(checkout):
    checkout.build_bitstream()
    manifest = json.loads((checkout.BOARD / "manifest.json").read_bytes())
    checkout.edit(bit := checkout.BOARD / "k1core.bit")
    manifest["outputs"][bit.name] = sha256(bit)
    checkout.write(checkout.BOARD / "manifest.json", json.dumps(manifest))
    assert claim(judge(for_release=True), "board.readback")["status"] == "stale"


def test_the_generated_files_follow_their_sources(checkout):
    def lint():
        return CliRunner().invoke(generated.main, ["--check"])

    assert lint().exit_code == 0
    written = soundness.SOURCE.read_text()
    checkout.write(soundness.SOURCE, written.replace("a probe", "a \\\\1 probe"))
    assert "soundness.md is out of date" in lint().output
    header = Path("host/driver/k1core.h")
    checkout.write(header, header.read_text().replace("uint8_t slot;", "uint16_t slot;"))
    CliRunner().invoke(generated.main)
    assert r"a \1 probe" in generated.SOUNDNESS.read_text()
    assert '("slot", ctypes.c_uint16)' in (generated.PACKAGE / "_abi.py").read_text()
    assert any(r"a \1 probe" in gap["remains"] for gap in judge()["gaps"])


def test_the_trusted_base_follows_the_specification_and_the_imports(checkout):
    def trusted():
        return {x["path"]: x["lines"] for part in judge()["trusted"] for x in part["files"]}

    expected = ["formal/sby/__init__.py", "extracted/frontend/reader.py", "bluespec/memories.py"]
    expected += ["evidence/status.py", "board/bus/templates/axi.sv.j2", "board/flow/timing.py"]
    assert trusted().keys() >= {*expected, "bluespec/regmap/registers.toml"}
    checkout.write("proofs/Spec/New.v", "one\ntwo\nthree\n")
    checkout.write("formal/helper.py", "one = 1\n")
    checkout.write(sby := "formal/sby/__init__.py", f"{Path(sby).read_text()}import formal.helper")
    assert trusted().items() >= {("proofs/Spec/New.v", 3), ("formal/helper.py", 1)}
