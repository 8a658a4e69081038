"""The cells of a packed or routed design and their connections, as `routing.py` reads them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

CONSTANT_NETS = ("$PACKER_GND_NET", "$PACKER_VCC_NET")
SITE_TYPES = ("CARRY4", "DSP48E1_DSP48E1", "RAMB36E1_RAMB36E1", "PS7_PS7")

Json = dict[str, Any]


def _table(pairs: Any) -> Json:
    """nextpnr's maps iterate over pairs, but `dict` does not accept them."""
    return {pair.first: pair.second for pair in pairs}


def _describe(cell: Any) -> Json:
    primitive = _table(cell.attrs).get("X_ORIG_TYPE", cell.type)
    parameters = {k: v for k, v in _table(cell.params).items() if not k.startswith("INIT")}
    return {"type": cell.type, "primitive": primitive, "site": "", "parameters": parameters}


def _design(context: Any, delays: Callable[[Any], Iterable[tuple[Any, Json]]]) -> Json:
    """`delays` gives the users of a net, each with the delay of reaching it."""
    cells = {
        name: _describe(cell) for name, cell in context.cells if not cell.type.startswith("PSEUDO_")
    }
    connections = [
        {
            "net": name,
            "source": [net.driver.cell.name, net.driver.port],
            "sink": [user.cell.name, user.port],
            **delay,
        }
        for name, net in context.nets
        if name not in CONSTANT_NETS and net.driver.cell is not None
        for user, delay in delays(net)
    ]
    return {"cells": cells, "connections": connections}


def _is_logic_lut_input(cell: Any, pin: str) -> bool:
    return cell.type == "SLICE_LUTX" and pin[0] == "A" and "X_LUT_AS_DRAM" not in cell.attrs


def _logical_inputs(cell: Any, pin: str) -> list[str]:
    name = f"X_ORIG_PORT_{pin}"
    return re.findall(r"I\d", cell.attrs[name]) if name in cell.attrs else []


def _routes(context: Any, net: Any) -> Iterator[tuple[Any, Json]]:
    """The delays are summed from the route itself. By now nextpnr has renamed the inputs of
    permuted LUTs, and its own queries and its SDF give only an estimate for those."""
    pip_into = {wire: entry.pip for wire, entry in _table(net.wires).items()}
    source = context.getBelPinWire(net.driver.cell.bel, net.driver.port)
    reached = {source: (0.0, False)}

    def trace(wire: str) -> tuple[float, bool]:
        if wire not in reached:
            pip = pip_into[wire]
            ns, multiplexed = trace(context.getPipSrcWire(pip))
            ns += context.getDelayNS(context.getPipDelay(pip).maxDelay())
            reached[wire] = ns, multiplexed or bool(re.search(r"\.[A-D]MUX$", wire))
        return reached[wire]

    for user in net.users:
        cell, pins = user.cell, [user.port]
        if _is_logic_lut_input(cell, user.port):
            # The two LUTs of a pair are wired to each other's inputs, which they ignore.
            if not _logical_inputs(cell, user.port):
                continue
            # The route ends on the pin's name before permutation.
            pins = [f"A{index}" for index in range(1, 6 if cell.bel.endswith("5LUT") else 7)]
        wires = [context.getBelPinWire(cell.bel, pin) for pin in pins]
        routes = [trace(wire) for wire in wires if wire in pip_into or wire == source]
        if not routes:
            raise ValueError(f"{net.name} is not routed to {cell.name}.{user.port}")
        ns, multiplexed = max(routes)
        yield user, {"ns": ns, "through_output_multiplexer": multiplexed}


def _entry_into_fabric(context: Any, bel: str, pin: str, is_output: bool) -> tuple[int, int]:
    """The PS7's pins are far from its nominal place. Follow one's wiring to where it branches."""
    wire = context.getBelPinWire(bel, pin)
    while True:
        pips = list(context.getPipsDownhill(wire) if is_output else context.getPipsUphill(wire))
        wire = context.getPipDstWire(pips[0]) if is_output else context.getPipSrcWire(pips[0])
        if len(pips) > 1:
            location = context.getPipLocation(pips[0])
            return location.x, location.y


def _note_tied_controls(context: Any, cells: Json) -> None:
    """No connection shows a constant, yet a slice's flip-flops must agree on those too."""
    for name, net in context.nets:
        for user in net.users if name in CONSTANT_NETS else []:
            if user.cell.type == "SLICE_FFX" and user.port in ("CE", "SR"):
                cells[user.cell.name]["parameters"][f"TIED_{user.port}"] = name


def packing(context: Any) -> None:
    """Packs the design, and writes it to packing.json and the device's sites to device.json."""
    context.pack()
    design = _design(context, lambda net: ((user, {"ns": 0}) for user in net.users))
    _note_tied_controls(context, design["cells"])
    Path("packing.json").write_text(json.dumps(design), encoding="utf-8")

    sites: dict[str, list[str]] = {site_type: [] for site_type in SITE_TYPES}
    storing = []
    for bel in context.getBels():
        sites.get(context.getBelType(bel), []).append(bel)
        if bel.endswith(".A6LUT") and context.getBelPinWire(bel, "WE"):
            storing.append(bel.partition(".")[0])
    ps7_pins = {
        pin: _entry_into_fabric(context, sites["PS7_PS7"][0], pin, end == "source")
        for connection in design["connections"]
        for end in ("source", "sink")
        for cell, pin in [connection[end]]
        if design["cells"][cell]["type"] == "PS7_PS7" and pin.startswith(("MAXI", "SAXI"))
    }
    text = json.dumps({"sites": sites, "storing_slices": storing, "ps7_pins": ps7_pins})
    Path("device.json").write_text(text, encoding="utf-8")


def routing(context: Any) -> None:
    """After routing: writes the design, with its sites and routed delays, to routing.json."""
    design = _design(context, lambda net: _routes(context, net))
    for name, described in design["cells"].items():
        cell, primitive = context.cells[name], described["primitive"]
        described["site"] = cell.bel
        if re.fullmatch(r"LUT\d", primitive):
            inputs = {pin for index in range(1, 7) for pin in _logical_inputs(cell, f"A{index}")}
            if len(inputs) != int(primitive[-1]):
                raise ValueError(f"{name} is a {primitive}, but has the inputs {sorted(inputs)}")
    Path("routing.json").write_text(json.dumps(design), encoding="utf-8")
