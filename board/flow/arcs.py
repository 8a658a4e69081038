"""The timing arcs of each kind of placed cell, from prjxray's database. Times are in ns.

Where the database has several entries that could apply, the slowest is taken.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache

from board.flow import FlowError, sdf


class Kind(StrEnum):
    FABRIC = "fabric"
    DSP = "dsp"
    LUT_RAM = "lut_ram"
    BLOCK_RAM = "block_ram"
    PS7 = "ps7"


def _keep_slowest(table: dict[str, float], key: str, ns: float) -> None:
    table[key] = max(ns, table.get(key, ns))


@dataclass
class Arcs:
    """The tables are keyed by the database's names; `port_of` gives that of a nextpnr pin."""

    kind: Kind
    port_of: Callable[[str], str] = str
    clocks: str = "CLK"  # a pattern of ports
    asynchronous: str = ""  # a pattern of ports that no clock governs
    through: dict[str, dict[str, float]] = field(default_factory=dict)  # by output, then input
    clock_to_out: dict[str, float] = field(default_factory=dict)
    setup: dict[str, float] = field(default_factory=dict)
    between_own_registers: float = 0.0

    def is_clock(self, pin: str) -> bool:
        return bool(re.fullmatch(self.clocks, self.port_of(pin)))

    def is_asynchronous(self, pin: str) -> bool:
        return bool(re.fullmatch(self.asynchronous, self.port_of(pin)))

    def including(self, entries: Iterable[sdf.Entry]) -> "Arcs":
        for entry in entries:
            for source, sink, ns in entry.delays:
                if re.fullmatch(self.clocks, source):
                    _keep_slowest(self.clock_to_out, sink, ns)
                else:
                    _keep_slowest(self.through.setdefault(sink, {}), source, ns)
            for port, ns in entry.setups:
                _keep_slowest(self.setup, port, ns)
        return self


def _named(file_stem: str, pattern: str) -> list[sdf.Entry]:
    return [entry for entry in sdf.entries(file_stem) if re.fullmatch(pattern, entry.name)]


@cache
def _in_slice(pattern: str, kind: Kind = Kind.FABRIC) -> Arcs:
    """A CLBLM tile has a slice of each sort."""
    return Arcs(kind).including(_named("CLBLM_L", pattern))


def _bus(pin: str) -> str:
    return pin.rstrip("0123456789")


@cache
def _slice_wiring(source_pattern: str, sink_pattern: str) -> float:
    """The multiplexers inside a slice, for which nextpnr has only a nominal 0.02 ns."""
    return max(
        ns
        for file_stem in ("slicel", "slicem")
        for entry in _named(file_stem, "ROUTING_BEL")
        for source, sink, ns in entry.delays
        if re.fullmatch(source_pattern, source) and re.fullmatch(sink_pattern, sink)
    )


def output_multiplexer(driving_pin: str) -> float:
    """The delay of leaving a slice by its AMUX to DMUX pins."""
    sources = {"O5": "o5|.5lut", "O6": "o6|.6lut", "Q": ".5ff", "OUT": "f[78].?mux"}
    return _slice_wiring(sources.get(driving_pin, f"carry4_{driving_pin.lower()}"), "[a-d]mux")


@cache
def _flip_flop() -> Arcs:
    bare = _in_slice("(FF_INIT|REG_INIT_FF)(_Q[HL])?")
    flip_flops = "[a-d]5?ff"
    clock = _slice_wiring("clk", flip_flops)
    # The database has no setup time for a synchronous reset: its recovery time stands in.
    wiring = {"DIN": "[a-d](x|.lut)|o[56]|carry4_.*|f[78].?mux", "CE": "ce", "SR": "sr"}
    return Arcs(
        Kind.FABRIC,
        port_of=lambda pin: {"CK": "CLK", "D": "DIN"}.get(pin, pin),
        clock_to_out={"Q": clock + bare.clock_to_out["Q"]},
        setup={
            port: _slice_wiring(sources, flip_flops) + bare.setup[port] - clock
            for port, sources in wiring.items()
        },
    )


# The name of a DSP entry lists the parameter values under which it applies.
_DSP_CONDITION = re.compile(
    r"([A-Z]+REG|[AB]_INPUT|USE_DPORT|USE_MULT|USE_PATTERN_DETECT)_(NO_PATDET|[A-Z]+|\d)"
)


def _dsp_entries(parameters: Mapping[str, str]) -> list[sdf.Entry]:
    def applies(entry: sdf.Entry) -> bool:
        # Two names give DREG twice. The first value is the one that their arcs, from CLK, fit.
        conditions = dict(reversed(_DSP_CONDITION.findall(entry.name.removeprefix("DSP48E1"))))
        return all(parameters[name] == value for name, value in conditions.items())

    return list(filter(applies, sdf.entries("DSP_R")))


def dsp(parameters: Mapping[str, str]) -> Arcs:
    """The arcs for the registers that these parameters, all of them set, enable."""
    arcs = Arcs(Kind.DSP, port_of=lambda pin: pin if pin.startswith("CE") else _bus(pin))
    arcs.including(_dsp_entries(parameters))
    # The database has no arcs between a DSP's own registers. A path that ends at MREG or PREG is
    # part of the one that would go on to P without them, which therefore bounds it.
    if "1" in (parameters["MREG"], parameters["PREG"]):
        unregistered = _dsp_entries({**parameters, "MREG": "0", "PREG": "0"})
        unregistered += _dsp_entries({**parameters, "PREG": "0"})
        arcs.between_own_registers = Arcs(Kind.DSP).including(unregistered).clock_to_out.get("P", 0)
    return arcs


def _block_ram_port(pin: str) -> str:
    """The database describes the upper half, which stands for both, under shorter names."""
    port = re.sub("[LU]$", "", _bus(pin))
    shorter = {
        "ADDRARDADDR": "ADDRA",
        "ADDRBWRADDR": "ADDRB",
        "WEBWE": "WEB",
        "RSTRAMARSTRAM": "RSTRAMA",
        "RSTREGARSTREG": "RSTREGA",
        "REGCEAREGCE": "REGCEB",  # only port B's is listed for the upper half
    }
    return shorter.get(port, port) + "U"


@cache
def _block_ram(registered: bool) -> Arcs:
    pattern = (
        "RAMBFIFO36E1(|_ISFIFO_FALSE|_DO[AB]_REG_U_1|RAM_MODE_RAMB18.*"
        f"|RAM_MODE_U_RAMB18.*_REG_U_{int(registered)}_.*)"
    )
    arcs = Arcs(Kind.BLOCK_RAM, _block_ram_port, clocks="(REG)?CLK.*")
    return arcs.including(_named("BRAM_L", pattern))


@cache
def ps7() -> Arcs:
    arcs = Arcs(Kind.PS7, _bus, clocks=".*(ACLK|[RT]XCLK)", asynchronous="FCLK.*|IRQ(F2P|P2F)")
    return arcs.including(sdf.entries("PSS2"))


def arcs_of(cell_type: str, primitive: str, parameters: Mapping[str, str]) -> Arcs:
    """`cell_type` is nextpnr's, and `primitive` is what the cell was before packing."""
    if any(
        re.fullmatch(r"IS_(C|\w*CLK\w*)_INVERTED", name) and value != "0"
        for name, value in parameters.items()
    ):
        raise FlowError(f"no timing arcs for a {primitive} on the falling edge")
    match cell_type:
        case "SLICE_LUTX" if primitive.startswith("LUT"):
            return _in_slice("LUT[56]")
        case "SLICE_LUTX" if primitive.startswith("RAM"):
            return _in_slice("LUT_OR_MEM[56]LRAM", Kind.LUT_RAM)
        case "SLICE_FFX" if re.fullmatch("FD[RSCP]E", primitive):
            return _flip_flop()
        case "CARRY4":
            return _in_slice("CARRY4.*")
        case "SELMUX2_1":
            return _in_slice("SELMUX2_1")
        case "DSP48E1_DSP48E1":
            return dsp(parameters)
        case "RAMB18E1_RAMB18E1" | "RAMB36E1_RAMB36E1" if "TRUE" not in (
            parameters.get("EN_ECC_READ"),
            parameters.get("EN_ECC_WRITE"),
        ):
            return _block_ram(parameters.get("DOA_REG") == parameters.get("DOB_REG") == "1")
        case "PS7_PS7":
            return ps7()
        case "BUFGCTRL":
            return Arcs(Kind.FABRIC, asynchronous="I[01]")
        case _ if re.fullmatch("PAD|IOB33[MS]?_(INBUF_EN|OUTBUF)", cell_type):
            # When a signal reaches or must leave a package pin is a fact about the board.
            return Arcs(Kind.FABRIC, asynchronous=".*")
    raise FlowError(f"no timing arcs for a {primitive} (placed as {cell_type})")
