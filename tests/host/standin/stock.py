"""The stand-in as PYNQ's image for the PYNQ-Z2 boots, after that image's sources."""

import fnmatch
import os
import re
import sys
from pathlib import Path

from tests.host.standin.board import CORE, CORE_INTERRUPT, FCLK0, GATE, Board, Node, divisors

PYNQ_PYTHON = "usr/local/share/pynq-venv/bin/python3"
BASE_DESIGN = b"PYNQ's base overlay"


def install_pynq(board):
    board.put("site/pynq.py", Path(__file__).with_name("pynq.py").read_bytes())
    script = f'#!/bin/sh\nPYTHONPATH="{board.root}/site" exec "{sys.executable}" "$@"\n'
    board.put(PYNQ_PYTHON, script.encode())
    (board.root / PYNQ_PYTHON).chmod(0o755)


class AudioCodec:
    """What the base overlay has at the core's address."""

    def __init__(self, harm):
        self.bus, self._harm = self, harm

    def read(self, _offset):
        return 0

    def write(self, _offset, _value):
        self._harm.append("wrote to the audio codec")

    def shows_busy(self, _offset, _value):
        return False

    def close(self):
        pass


class StockBoard(Board):
    def __init__(self, root):
        super().__init__(root)
        self._rules, signer = [], self.make_core
        self.make_core = lambda: AudioCodec(self.harm) if self.runs_base else signer()
        self.add_uio(Node("audio-codec-ctrl", CORE, 0x10000))
        self.add_uio(Node("fabric", 0x4000_0000, 0x10000, CORE_INTERRUPT))
        install_pynq(self)
        self.put("base.bit", BASE_DESIGN)
        self.put("usr/local/share/pynq-venv/global_pl_state", bytes(root / "base.bit"))
        self.slcr |= {FCLK0: divisors(10), GATE: 0}
        self.loaded.append(BASE_DESIGN)
        self._configure()

    @property
    def runs_base(self):
        return self.loaded[-1] == BASE_DESIGN

    def apply_rules(self, text, group):
        """Those of udev and tmpfiles.d in `text`, where the group k1core has that number."""
        self._group = group
        self._rules = re.findall(
            r'^SUBSYSTEM=="uio", ATTR\{name\}=="(.*?)", GROUP="k1core", MODE="(\d+)"'
            r'(?:, SYMLINK\+="(\w+)")?$',
            text,
            re.M,
        )
        for number in self.uio:
            self.on_uio(number)
        for kind, name, mode in re.findall(r"^([dZ]) /(\S+) (\S+) root k1core$", text, re.M):
            folder = self.root / name
            if kind == "d":
                folder.mkdir(exist_ok=True)
            for path in [folder, *(folder.rglob("*") if kind == "Z" else [])]:
                os.chown(path, 0, group)
                if mode != "-":
                    path.chmod(int(mode, 8))

    def on_uio(self, number):
        device = self.root / f"dev/uio{number}"
        for pattern, mode, link in self._rules:
            if fnmatch.fnmatch(self.uio[number].name, pattern):
                os.chown(device, 0, self._group)
                device.chmod(int(mode, 8))
                if link:
                    device.with_name(link).unlink(missing_ok=True)
                    device.with_name(link).symlink_to(device.name)
