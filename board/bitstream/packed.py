"""The open flow's last step: the FASM is completed and packed, and both are checked."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from board.bitstream import fasm, fasm_bugs, frames, packing, readback, remedies
from board.bitstream.agreement import Agreement, by_tile, placed_blocks
from board.bitstream.block import Block
from board.bitstream.build import OUTPUTS, Build
from board.bitstream.database import Part
from board.bitstream.wiring import Die
from board.design import TOP
from board.flow import FlowError
from board.flow.netlist import Netlist
from evidence import Finding
from evidence.bugs import Trial
from evidence.files import read_json, write_if_changed
from evidence.inputs import hashes


def read_blocks(build: Build, die: Die) -> list[Block]:
    cells = read_json(build.work / "routing.json")["cells"]
    sites = {name: cell["site"] for name, cell in cells.items()}
    return list(placed_blocks(Netlist.read(build.netlist, TOP), sites, die))


def _refusal(check: Callable[[], object]) -> list[str]:
    try:
        check()
    except FlowError as refusal:
        return [str(refusal)]
    return []


def _refusals(file: str, bugs: Iterable[tuple[str, Callable[[], object]]]) -> list[Trial]:
    return [Trial(description, file, partial(_refusal, check)) for description, check in bugs]


class Packed:
    def __init__(self, build: Build, work: Path) -> None:
        part, self._work = Part(build.board.part), work
        die = Die(part)
        blocks = read_blocks(build, die)
        added = {*part.required_features(), *remedies.dsp_input_registers(blocks)}
        write_if_changed(work / "added.fasm", "".join(f"{each}\n" for each in sorted(added)))
        features = fasm.parse((work / "design.fasm").read_text(encoding="utf-8")) | added
        bit_file = packing.frames_to_bit(frames.assemble(features, part), part, work)
        packing.write_outputs(bit_file, build, work)
        self._agreement, self._settings = Agreement(blocks, die), by_tile(features)
        bit, bin_ = ((work / name).read_bytes() for name in ("k1core.bit", "k1core.bin"))
        self._written = bit, bin_, build.board.idcode, part, features

    def compare(self) -> Finding:
        found = self._agreement.check(self._settings)
        return Finding("tested", dict(found), hashes=hashes([self._work / "added.fasm"]))

    def read_back(self) -> Finding:
        files = [self._work / name for name in ("added.fasm", *OUTPUTS)]
        return Finding("tested", readback.check(*self._written), hashes=hashes(files))

    def fasm_bugs(self) -> list[Trial]:
        return _refusals("design.fasm", fasm_bugs.bugs(self._agreement, self._settings))

    def readback_bugs(self) -> list[Trial]:
        return _refusals("k1core.bit", readback.bugs(*self._written).items())
