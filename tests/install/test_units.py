"""The systemd units that follow a camera's folder."""

import configparser
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.host.installing import CHECKOUT
from tests.host.standin import designs
from tests.log.conftest import signed_names, until, write_finished


def test_the_units_of_the_wheel_run_as_the_manual_sets_them_up(board, k1core, cli):
    """With this folder as the root, and this test in the place of systemd."""

    def here(text):
        text = text.replace("/usr/local/bin/k1core", "k1core")
        text = re.sub(r"(?<![\w/])/(etc|opt|var)/", rf"{Path.cwd()}/\1/", text)
        return re.sub(r"^k1core", f"{sys.executable} -m k1core", text, flags=re.M)

    def service(name):
        unit = configparser.ConfigParser()
        unit.read_string(Path("etc/systemd/system", name).read_text())
        return unit["Unit"], unit["Service"]

    with zipfile.ZipFile(next(CHECKOUT.glob("build/wheels/k1core-*.whl"))) as wheel:
        for name in wheel.namelist():
            if installed := name.partition(".data/data/")[2]:
                write_finished(f"opt/k1core/{installed}", wheel.read(name))
    designs.write(Path("pynq-z2"))
    Path("etc/systemd/system").mkdir(parents=True)
    block = re.search(r"```console\n(.*?)```", (CHECKOUT / "docs/log.md").read_text(), re.S)[1]
    *commands, enable = re.findall(r"^# (.*)", block, re.M)
    subprocess.run(["sh", "-ec", here("\n".join(commands))], check=True)

    needs, signing = service(enable.split()[-1])
    subprocess.run(shlex.split(here(service(needs["Requires"])[1]["ExecStart"])), check=True)
    Path("var/lib", signing["StateDirectory"]).mkdir()
    with subprocess.Popen(shlex.split(here(signing["ExecStart"]))) as following:
        try:
            Path("var/lib/camera/1.jpg").write_text("picture")
            until(lambda: signed_names("var/lib/k1core-log/camera.jsonl"))
        finally:
            following.terminate()
    assert following.returncode == 0 and board.interrupts > 0
    cli("pubkey --key etc/k1core/key.pem -o public.pem")
    k1core("verify --pub public.pem var/lib/k1core-log/camera.jsonl var/lib/camera")
