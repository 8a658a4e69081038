"""What can affect what inside the enclave, however many cycles it takes, by following the wires."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from board.enclave import ENCLAVE
from evidence import Finding, Json, Refuted, yosys
from evidence.elaboration import Verilog, lay_out

# Their outputs count as sources, and their inputs as sinks.
_BOXES = "k1_soft_core k1_firmware k1_words mkK1Core mkSha256"
_MASTER = r"cpu\..*|core\.s_axi_\w+(valid|ready)|reset_n"


@dataclass(frozen=True)
class Rule:
    name: str
    sinks: str
    sources: str
    """Both are patterns of pins. No other source may reach one of these sinks."""


RULES = [
    Rule("the soft core alone drives the signing core", r"core\.(?!aclk).*", _MASTER),
    Rule("it alone chooses where to write its memory", r"ram\.write(_address)?", _MASTER),
    Rule("nothing else delays its bus", r"cpu\.(mem_ready|resetn)", _MASTER),
    Rule("it alone speaks to the mailbox", r"message_\w+|post|state", _MASTER),
    Rule("the stream's pace is its own", "stream_(aclk|tready)", "locked|stream_t(valid|last)"),
    Rule(
        "the frames alone are hashed",
        r"frames\.hasher\.sha256\.(?!CLK).*",
        r"locked|stream_\w+",
    ),
    Rule(
        "the frames go only to their hash",
        r"(?!frames\.hasher\.sha256\.compress_).*",
        r"(?!stream_tdata).*",
    ),
]


def _flat(verilog: Verilog, folder: Path) -> Json:
    script = [lay_out(verilog, folder), f"blackbox {_BOXES}", f"hierarchy -top {ENCLAVE}"]
    script += ["flatten", "delete t:$scopeinfo", f"select {ENCLAVE}", "json -o flat.json"]
    yosys.run(script, folder, "the enclave")
    return dict(json.loads((folder / "flat.json").read_bytes())["modules"][ENCLAVE])


def _edges(name: str, cell: Json) -> Iterator[tuple[int, list[int]]]:
    """Each output bit, with the input bits that can affect it. The clock is formal.clocking's."""
    pins, kind = cell["connections"], cell["type"]
    if kind == "$dff":
        yield from zip(pins["Q"], ([bit] for bit in pins["D"]), strict=True)
    elif kind == "$mux":
        yield from ((y, [a, b, *pins["S"]]) for y, a, b in zip(*map(pins.get, "YAB"), strict=True))
    elif re.fullmatch(rf"{yosys.LOGIC}|\$shiftx", kind):
        inputs = [bit for pin, bits in pins.items() if pin != "Y" for bit in bits]
        yield from ((bit, inputs) for bit in pins["Y"])
    else:
        raise Refuted(f"{name} is a {kind}, which is neither logic nor a plain register")


def _sources_of_sinks(module: Json) -> dict[str, set[str]]:
    pins = [(x, port["direction"] == "input", port["bits"]) for x, port in module["ports"].items()]
    behind: dict[int, list[int]] = {}
    for name, cell in module["cells"].items():
        if cell["type"] in _BOXES.split():
            for pin, bits in cell["connections"].items():
                pins.append((f"{name}.{pin}", cell["port_directions"][pin] == "output", bits))
        else:
            for bit, inputs in _edges(name, cell):
                behind.setdefault(bit, []).extend(inputs)

    def sources(bits: list[int]) -> set[str]:
        waiting, seen = list(bits), set(bits)
        while waiting:
            waiting += (new := {*behind.get(waiting.pop(), [])} - seen)
            seen |= new
        return {name for name, is_source, own in pins if is_source and seen & {*own}}

    return {name: sources(bits) for name, is_source, bits in pins if not is_source}


def objections(verilog: Verilog, folder: Path) -> list[str]:
    """Each begins with the name of the rule that is broken."""
    reached, found = _sources_of_sinks(_flat(verilog, folder)), []
    for rule in RULES:
        sinks = [sink for sink in reached if re.fullmatch(rule.sinks, sink)]
        found += [f"{rule.name}: there is no such pin"] * (not sinks)
        for sink in sinks:
            if strays := sorted(x for x in reached[sink] if not re.fullmatch(rule.sources, x)):
                found.append(f"{rule.name}: {', '.join(strays)} can affect {sink}")
    return found


def decide(verilog: Verilog, folder: Path) -> Finding:
    failures = objections(verilog, folder)
    print(*failures, sep="\n")
    evidence = {"rules": list(map(vars, RULES)), "failures": failures}
    return Finding("failed" if failures else "proved", evidence)
