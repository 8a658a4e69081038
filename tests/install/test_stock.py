"""The manual's way to a first signature, on a stand-in for PYNQ's stock image for the PYNQ-Z2."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.host.conftest import standing_in
from tests.host.installing import CHECKOUT, copy_package
from tests.host.standin import designs
from tests.host.standin.board import build_shim
from tests.host.standin.process import Process
from tests.host.standin.stock import PYNQ_PYTHON, StockBoard
from tools.wheel import cross_compiler

STOCK = Path(os.environ["K1CORE_STOCK"])
ARM = STOCK / "armhf"
DEPLOY = "deploy pynq-z2/manifest.json"
NOBODY = 65534


@pytest.fixture
def board(shim, monkeypatch, tmp_path):
    """The current folder is the home of the image's user, once the design has been copied."""
    monkeypatch.chdir(tmp_path)
    designs.write(tmp_path / "pynq-z2")
    Path("report.pdf").write_text("a report")
    yield from standing_in(StockBoard, shim, monkeypatch)


def follow(script, tools, **variables):
    """With no program on PATH but `tools`, and the image's /opt and /usr/local in this folder."""
    for folder in ("tools", "usr/local/bin"):
        Path(folder).mkdir(parents=True, exist_ok=True)
    for name, path in ({tool: shutil.which(tool) for tool in ("ln", "cat")} | tools).items():
        Path("tools", name).unlink(missing_ok=True)
        Path("tools", name).symlink_to(path)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PATH": f"{Path.cwd()}/usr/local/bin:{Path.cwd()}/tools", **variables}
    script = re.sub(r"(?<![\w/])/(opt|usr/local)/", rf"{Path.cwd()}/\1/", script)
    done = subprocess.run(
        ["/bin/sh", "-ec", script], env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_root_on_the_board(page):
    text = (CHECKOUT / "docs" / page).read_text()
    blocks = re.findall(r"^ *```console\n(.*?)```", text, re.M | re.S)
    return "".join(re.findall(r"^ *# (.*\n)", "".join(blocks), re.M))


def assert_signed_by_the_core(board, openssl):
    openssl("dgst -sha256 -prverify key.pem -signature report.sig report.pdf")
    assert board.interrupts > 0 and board.loaded_slots() == 0


def test_the_board_page_with_the_arm_wheel_and_no_compiler(board, shim, openssl, tmp_path):
    """Debian 12's programs for armhf run in QEMU. Its Python is 3.11."""
    shutil.copytree(CHECKOUT / "build/wheels", "wheels")
    Path("emulated").mkdir()
    Path("lib").symlink_to(ARM / "usr/lib")  # Python looks for it above its command.
    build_shim(tmp_path / "emulated", *cross_compiler())
    tools = {}
    for name, program in {"python3": "python3.11", "openssl": "openssl"}.items():
        qemu = shlex.join(
            map(str, (STOCK / "qemu/usr/bin/qemu-arm", "-cpu", "cortex-a9", "-L", ARM))
        )
        tools[name] = tmp_path / "emulated" / name
        tools[name].write_text(f'#!/bin/sh\nexec {qemu} -0 "$0" "{ARM}/usr/bin/{program}" "$@"\n')
        tools[name].chmod(0o755)
    # Each loader passes over the other processor's libraries.
    libraries = [shim.parent, tmp_path / "emulated", *ARM.glob("**/lib/arm-linux-gnueabihf")]
    shims = {"LD_PRELOAD": "shim.so", "LD_LIBRARY_PATH": ":".join(map(str, libraries))}
    variables = shims | {"K1CORE_NATIVE_CACHE": str(tmp_path / "never"), "PIP_NO_INDEX": "1"}

    said = follow(as_root_on_the_board("board.md"), tools, **variables)
    assert "loaded through pynq" in said and said.endswith("Verified OK\n")
    assert_signed_by_the_core(board, openssl)

    others = """
        k1core log sign --key key.pem -o log --frame-size 4 report.pdf
        k1core log verify --pub public.pem log report.pdf
        eval "$(k1core provider provider)"
        export K1CORE_COUNTERS=counters
        openssl dgst -sha256 -sign k1core:key.pem -out report.sig report.pdf
    """
    assert "valid: 2 frames" in follow(others, tools, **variables)
    assert '"sign":{"commands":1,' in Path("counters").read_text()
    assert_signed_by_the_core(board, openssl)
    assert not Path("never").exists()


def test_the_board_page_from_source_on_python_3_10(board, openssl, offline_pip, tmp_path):
    python = STOCK / "python3.10/bin/python3.10"
    if not python.exists() and not os.environ.get("CI"):
        pytest.skip("Python 3.10 comes from conda-forge, and that needs micromamba on PATH")
    copy_package(tmp_path / "checkout")
    tools = {name: shutil.which(name) for name in ("cc", "as", "ld", "openssl")}
    script = as_root_on_the_board("board.md").replace("--no-index wheels/*.whl", "./checkout")
    script += """
        /opt/k1core/bin/python3 --version
        k1core verify --pub public.pem --signature report.sig report.pdf
        k1core ecdh --key key.pem --peer public.pem -o secret
        openssl pkey -in key.pem -aes128 -passout file:report.pdf -out locked.pem
        k1core log sign --key locked.pem --passphrase-file report.pdf -o log pynq-z2
        k1core log verify --pub public.pem log pynq-z2
        k1core log prove log k1core.bin -o proof
        k1core log check --pub public.pem proof pynq-z2/k1core.bin
        k1core bench --seconds 0
    """
    variables = {"K1CORE_NATIVE_CACHE": str(tmp_path / "compiled")}
    assert "Python 3.10." in follow(script, tools | {"python3": python}, **variables)
    assert_signed_by_the_core(board, openssl)


def test_pynq_goes_on_working_after_a_deployment(board, cli):
    overlay = [
        board.root / PYNQ_PYTHON,
        "-c",
        f"import pynq; pynq.Overlay('{board.root}/base.bit')",
    ]
    cli(DEPLOY)
    cli(DEPLOY)
    shutil.move("pynq-z2", "moved")
    subprocess.run(overlay, check=True)
    assert board.runs_base and b"not a k1core" in cli("selftest", status=3).stderr
    cli("deploy moved/manifest.json")
    cli("selftest")


@pytest.mark.parametrize("loader", ["pynq", "overlay", "sysfs"])
def test_neither_stock_node_is_taken_for_the_core(board, cli, loader):
    assert b"no core is loaded" in cli("selftest", status=3).stderr
    assert b"not a k1core" in cli("selftest --device mem:0x43c00000", status=3).stderr
    assert b"device: uio:/dev/uio2 or" in cli(f"{DEPLOY} --loader {loader}").stdout
    for number, name in enumerate((b"'audio-codec-ctrl'", b"'fabric'")):
        assert name in cli(f"info --device uio:/dev/uio{number}", status=3).stderr
    board.interrupts = 0
    cli("selftest")
    assert board.interrupts > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.parametrize("deployed_first", [False, True])
def test_the_recipe_for_other_users(board, cli, deployed_first):
    group = 4321
    board.root.chmod(0o755)
    (board.root / "socket").chmod(0o777)
    steps = [
        lambda: board.apply_rules((CHECKOUT / "docs/deploy.md").read_text(), group),
        lambda: cli(DEPLOY, umask=0o077),
    ]
    for step in steps[:: -1 if deployed_first else 1]:
        step()

    def signs(groups, device):
        process = Process()
        process.do("k1core.open().close()")  # The checkout's libraries may be root's alone.
        process.do(f"os.setgroups({groups}); os.setgid({NOBODY}); os.setuid({NOBODY})")
        result = process.value(f"k1core.open({device!r}).load_key(b'5' * 32).sign(bytes(32)).r > 0")
        process.kill()
        return result

    for device in (None, "uio:/dev/k1core"):
        board.interrupts = 0
        assert signs([group], device) is True and board.interrupts > 0
        assert "Permission denied" in signs([], device)
