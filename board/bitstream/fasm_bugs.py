"""The bugs planted in the FASM and the netlist, for their comparison to refuse."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from board.bitstream.agreement import Agreement
from board.bitstream.block import Block
from board.bitstream.wiring import Settings


def _toggles(block: Block) -> Iterator[tuple[str, list[str]]]:
    """Bugs, each with the features that it turns on or off."""
    if block.primitive == "DSP48E1":
        prefix, side = f"DSP48.DSP_{block.half}.", block.tile_type[-1]
        ground, supply = (f"DSP_{block.half}_OPMODE6.DSP_{tie}_{side}" for tie in ("GND", "VCC"))
        yield "its multiplier's register switched", [f"{prefix}ZMREG"]
        yield "its A register's depth unsettled", [f"{prefix}ZAREG_2_ACASCREG_1"]
        yield "its A input's cascade switched", [f"{prefix}A_INPUT"]
        yield "its adder split", [f"{prefix}USE_SIMD_FOUR12_TWO24"]
        yield "an OPMODE bit inverted", [f"{prefix}ZIS_OPMODE_INVERTED"]
        yield "its clock inverted", [f"{prefix}ZIS_CLK_INVERTED"]
        yield "a tie-off of the wrong value", [ground, supply]
    else:
        prefix = f"RAMB18_Y{block.half}."
        yield "a data bit flipped", [f"{prefix}INIT_3F"]
        yield "a parity bit flipped", [f"{prefix}INITP_00"]
        yield "another read width", [f"{prefix}READ_WIDTH_A_2"]
        yield "another write mode", [f"{prefix}WRITE_MODE_A_READ_FIRST"]
        yield "its output register switched", [f"{prefix}DOA_REG"]
        yield "its enable inverted", [f"{prefix}ZINV_ENARDEN"]


def bugs(agreement: Agreement, settings: Settings) -> Iterator[tuple[str, Callable[[], object]]]:
    def check_toggled(tile: str, names: Iterable[str]) -> None:
        damaged = set(settings[tile]) ^ {(name, 0) for name in names}
        agreement.check({**settings, tile: damaged}, tile)

    def check_twisted(block: Block) -> None:
        twisted = replace(block, inputs=block.inputs | {"PCIN": block.inputs["PCIN"][::-1]})
        damaged = [twisted if other is block else other for other in blocks]
        Agreement(damaged, agreement.die).check(settings, block.tile)

    blocks = [block for block, _ in agreement.blocks]
    for primitive, block in {block.primitive: block for block in blocks}.items():
        for bug, names in _toggles(block):
            yield f"a {primitive} with {bug}", partial(check_toggled, block.tile, names)
        if primitive == "DSP48E1":
            pin = f"DSP_{block.half}_INMODE0."
            tie_offs = [name for name, _ in settings[block.tile] if name.startswith(pin)]
            yield "a DSP48E1 without a tie-off", partial(check_toggled, block.tile, tie_offs)
    cascaded = [block for block in blocks if isinstance(block.inputs.get("PCIN", "0")[0], int)]
    if cascaded:
        yield "a cascade with its bits reversed", partial(check_twisted, cascaded[0])
