"""What a recipient's `make audit-check` says, and the releaser's signatures."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from evidence import shape
from evidence.shape import Malformed
from tools.audit import signatures, tree
from tools.audit.delivery import Delivery

# Neither make nor a shell may find anything to do in it.
ODD = 'it\'s $(shell touch ran) `touch ran` "a" #;b'


def make(*arguments, **variables):
    """As a recipient runs it, with no tools installed."""
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    done = subprocess.run(
        ["make", *arguments],
        env=environment | {"K1CORE_CACHE": str(Path("../no-tools").absolute())} | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,  # so that OpenSSL finds no terminal to ask on
    )
    return done.returncode == 0, done.stdout + done.stderr


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], capture_output=True, check=True).stdout


def key_pair(name, *options, curve="secp256k1"):
    kind = ("-algorithm", "EC", "-pkeyopt", f"ec_paramgen_curve:{curve}")
    openssl("genpkey", *kind, "-out", name, "-outpubkey", f"{name}.pub", *options)


def faults():
    found = Delivery(Path("build/audit"), Path(), None).faults()
    return {f"{kind}: {path}" for kind, path in found}


@pytest.fixture
def audited(checkout):
    checkout.build_bitstream()
    checkout.audit("--release")
    return checkout


def test_every_file_that_differs_is_named(audited):
    for junk in ("key.pem", "make.log", ".git/HEAD", ".venv/a.py", "tools/__pycache__/a.pyc"):
        audited.write(junk, "no source")
    assert not faults()
    edited = ["host/driver/k1core.c", ".ci/run", audited.C, audited.BOARD / "manifest.json"]
    edited += [audited.BOARD / "k1core.bin", "build/audit/report.html", "build/audit/bom.cdx.json"]
    removed = ["proofs/Theorems.v", audited.BOARD / "k1core.bit"]
    added = ["GNUmakefile", "bluespec/verilog/extra.v", "click/__init__.py"]
    for path in edited:
        audited.edit(path)
    for path in removed:
        Path(path).unlink()
    for path in added:
        audited.write(path, "new")
    os.mkfifo("tools/pipe")
    Path("tools/loop").symlink_to(".")
    kinds = {"differs": edited, "missing": removed, "added": [*added, "tools/pipe", "tools/loop"]}
    assert faults() == {f"{kind}: {path}" for kind, paths in kinds.items() for path in paths}


def test_a_report_is_signed_with_a_key_on_p256(audited):
    key_pair("../p256.pem", curve="P-256")
    assert make("audit-sign", "KEY=../p256.pem")[0]
    signed = Delivery(Path("build/audit"), Path(), None).signed
    assert not signatures.faults(signed, Path("build/audit"), Path("../p256.pem.pub"))
    audited.edit("build/audit/report.html")
    found = signatures.faults(signed, Path("build/audit"), Path("../p256.pem.pub"))
    assert [(kind, path.name) for kind, path in found] == [("bad signature", "report.html")]


def test_a_report_is_untrusted(audited):
    path = Path("build/audit/report.json")
    text = path.read_text()
    sound, digest = json.loads(text), "0" * 64
    path.write_text(json.dumps(sound, sort_keys=True, indent="\t"), "utf-8-sig", newline="\r\n")
    assert not faults()
    path.write_text(text.replace('"status": "tested"', '"status": "proved"', 1))
    assert faults() == {f"differs: {path}"}

    changes = [
        ({"format": 2}, "format 1"),
        ({"verdict": []}, "verdict cannot be"),
        ({"sources": {"../outside": digest}}, "plain relative path"),
        ({"products": {"/outside": digest}}, "plain relative path"),
        ({"board": "a/../.."}, "plain relative path"),
        ({"bitstream": {"files": {"manifest.json": digest, "..": digest}}}, "plain relative path"),
        ({"bitstream": {"files": {}}}, "has no 'manifest.json'"),
        ({"sources": {"LICENSE": ""}}, "no SHA-256"),
        ({"files": {}}, "has no 'report.html'"),
    ]
    for damaged, said in [
        *((json.dumps(sound | change), said) for change, said in changes),
        (text[:999], "not usable JSON"),
        ("[" * 100_000, "not usable JSON"),
        ('{"a": 1, "a": 2}', "appears twice"),
        ("[]", "cannot be"),
        (" " * (shape.SIZE_LIMIT + 1), "larger than"),
    ]:
        path.write_text(damaged)
        with pytest.raises(Malformed, match=said):
            faults()


def test_a_recipient_needs_no_build_tools_or_git(audited):
    key_pair(key := f"../{ODD}.pem", "-aes256", "-pass", "pass:sesame$(x)")
    key_pair("../other.pem")
    for passphrase in ({}, {"KEY_PASSPHRASE": "wrong"}):
        assert "OpenSSL cannot sign" in make("audit-sign", f"KEY={key}", **passphrase)[1]
    assert "export" in make("audit-sign", f"KEY={key}", "KEY_PASSPHRASE=sesame")[1]
    succeeded, output = make("audit-sign", KEY=Path(key).read_text() * 20)
    assert not succeeded
    assert "PRIVATE" not in output
    assert not list(Path("build/audit").glob("*.sig"))
    succeeded, output = make("audit-sign", f"KEY={key}", KEY_PASSPHRASE="sesame$(x)")
    assert succeeded
    assert "sesame" not in output

    received = Path(ODD)
    shutil.move("build/audit", received)
    shutil.move(audited.BOARD, received / "board")
    shutil.rmtree("build")
    for name in ("report.json", "report.html", "board/manifest.json"):
        signature = received / f"{Path(name).name}.sig"
        openssl(
            "dgst", "-sha256", "-verify", f"{key}.pub", "-signature", signature, received / name
        )

    check = ("audit-check", f"REPORT={received}/report.json", f"MANIFEST={received}/board")
    succeeded, output = make(*check, f"PUB={key}.pub")
    assert succeeded, output
    assert "are good" in output
    assert "No signature was checked" in make(*check)[1]
    (received / "report.html.sig").unlink()
    succeeded, output = make(*check, "PUB=../other.pem.pub")
    assert not succeeded
    assert f"bad signature: {received}/report.json" in output
    assert f"missing: {received}/report.html.sig" in output

    shutil.copytree(".", "../elsewhere", ignore=lambda *_: [ODD, "LICENSE"])
    assert "missing: ../elsewhere/LICENSE\nNO MATCH" in make(*check, "SOURCES=../elsewhere")[1]
    assert not any(map(os.path.exists, ["ran", "build", "../no-tools"]))


def test_only_a_current_report_bears_a_signature(audited):
    key_pair("key.pem")
    assert make("audit-sign", "KEY=key.pem")[0]
    assert len(list(Path("build/audit").glob("*.sig"))) == 3
    audited.audit()
    audited.edit("LICENSE")
    assert "nothing was signed" in make("audit-sign", "KEY=key.pem")[1]
    assert not list(Path("build/audit").glob("*.sig"))


def test_checking_needs_only_the_standard_library():
    subprocess.run(["python3", "-S", "-c", "import tools.audit.check"], check=True)


@pytest.mark.skipif(not Path(".git").exists(), reason="these sources came without git")
def test_every_committed_file_counts_as_a_source():
    committed = subprocess.check_output(["git", "ls-files"], text=True).splitlines()
    assert set(filter(os.path.exists, committed)) <= set(tree.sources(Path()))
