"""A lemma's harness as one flat netlist, with nothing cut out and nothing optimised."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evidence import Json, Unknown, yosys
from evidence.elaboration import SUFFIX
from formal import sby

# A net's number, or the constant "0", "1" or "x".
type Bit = int | str

_UNNAMED = ("MEMID", "PRIORITY", "FLAVOR")


@dataclass(frozen=True, eq=False)
class Cell:
    name: str
    kind: str
    settings: Json
    """Its parameters, but for those that only name or number it."""
    inputs: dict[str, list[Bit]]
    output: list[Bit]
    memory: str
    file: str

    @property
    def label(self) -> str:
        return self.name.rpartition(".")[2]


def _cell(name: str, cell: Json) -> Cell:
    parameters, pins = cell["parameters"], cell["connections"]
    outputs = [pin for pin in pins if cell["port_directions"][pin] == "output"]
    if len(outputs) > 1 or not cell["type"].startswith("$"):
        raise Unknown(f"the ledger does not handle the {cell['type']} cell {name}")
    # A read port without a clock has an undefined one.
    unused = [*outputs, *["CLK"] * (parameters.get("CLK_ENABLE", "1").strip("0") == "")]
    return Cell(
        name,
        parameters["FLAVOR"] if cell["type"] == "$check" else cell["type"],
        {key: value for key, value in parameters.items() if key not in _UNNAMED},
        {pin: bits for pin, bits in pins.items() if pin not in unused},
        [bit for pin in outputs for bit in pins[pin]],
        parameters.get("MEMID", ""),
        cell["attributes"].get("src", "").rpartition("|")[2].partition(":")[0],
    )


class Netlist:
    def __init__(self, job: sby.Job, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in job.files.items():
            (folder / name).write_text(text, encoding="utf-8")
        script = [x for x in job.script[: job.script.index(sby.FLAT[-1])] if x not in job.cuts]
        script += ["delete t:$scopeinfo", "json -o flat.json proof"]
        yosys.run(script, folder, job.name)
        module = json.loads((folder / "flat.json").read_bytes())["modules"]["proof"]
        (folder / "flat.json").unlink()

        self._own_files = {name for name in job.files if not name.endswith(SUFFIX)}
        self.cells = [_cell(*item) for item in module["cells"].items()]
        # For each net, the cell that drives it and its place in that cell's output.
        self.drivers = {bit: (x, i) for x in self.cells for i, bit in enumerate(x.output)}
        self.initial: dict[Bit, str] = {
            bit: value
            for net in module["netnames"].values()
            for bit, value in zip(
                net["bits"], net["attributes"].get("init", "")[::-1], strict=False
            )
            if value != "x"
        }
        self.stores: dict[str, list[Cell]] = defaultdict(list)
        """Each memory's initial words, and then its write ports."""
        for cell in sorted(self.cells, key=lambda x: x.kind):
            if cell.kind.startswith(("$meminit", "$memwr")):
                self.stores[cell.memory].append(cell)

    def of_kind(self, kind: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == kind]

    def driver(self, bit: Bit, *kinds: str) -> Cell | None:
        cell = self.drivers[bit][0] if bit in self.drivers else None
        return cell if cell and cell.kind in kinds else None

    def next_value(self, bit: Bit) -> Bit | None:
        """Of a bit of a register."""
        register = self.driver(bit, "$dff")
        return register.inputs["D"][self.drivers[bit][1]] if register else None

    def conjuncts(self, bit: Bit) -> Iterator[Bit]:
        """Bits that are all set exactly when this one is."""
        cell, place = self.drivers.get(bit, (None, 0))
        pins = cell.inputs if cell else {}
        parts: list[Bit] = []
        if cell and cell.kind == "$mux" and pins["A"][place] == "0":
            parts = [pins["S"][0], pins["B"][place]]
        elif cell and cell.kind == "$and" and min(len(pins["A"]), len(pins["B"])) > place:
            parts = [pins["A"][place], pins["B"][place]]
        elif cell and cell.kind == "$logic_and" and (place, len(pins["A"] + pins["B"])) == (0, 2):
            parts = pins["A"] + pins["B"]
        elif bit != "1":
            yield bit
        for part in parts:
            yield from self.conjuncts(part)

    def equated(self, bit: Bit) -> list[tuple[Bit, Bit]]:
        """If it says that two unsigned words are equal, their bits in pairs."""
        cell = self.driver(bit, "$eq", "$logic_not")
        if not cell or self.drivers[bit][1] or "1" in cell.settings["A_SIGNED"]:
            return []
        left, right = cell.inputs["A"], cell.inputs.get("B", [])
        fill: list[Bit] = ["0"] * abs(len(left) - len(right))
        return list(zip(left + fill, right + fill, strict=False))[: max(len(left), len(right))]

    def age(self, bit: Bit, seen: frozenset[Bit] = frozenset()) -> int:
        """So many cycles, at least, have passed since power-up whenever this bit is set."""
        following = self.next_value(bit)
        if following is None or self.initial.get(bit) != "0" or bit in seen:
            return 0
        return 1 + max((self.age(x, seen | {bit}) for x in self.conjuncts(following)), default=0)

    def is_the_harness(self, cell: Cell) -> bool:
        return cell.file in self._own_files

    def read_in_its_cycle(self, cell: Cell) -> set[Cell]:
        """All the logic before it, and the registers that feed that."""
        found, waiting = {cell}, [cell]
        for each in waiting:
            bits = (bit for pin in each.inputs.values() for bit in pin if each.kind != "$dff")
            new = {self.drivers[bit][0] for bit in bits if bit in self.drivers} - found
            found |= new
            waiting += new
        return found
