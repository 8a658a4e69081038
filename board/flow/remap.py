"""Has ABC map the slowest logic again, knowing when each signal arrives and when it is needed.

Within Yosys, ABC counts no delay along a carry chain and no setup time. So it lets logic around a
chain or a memory grow as deep as the deepest between two flip-flops.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from board.flow import programs
from board.flow.carry_luts import absorb_operands
from board.flow.netlist import Bit, Json, Netlist, bits_of, is_lut, lut, output_of, truth_table
from board.flow.slack import LUT, Slack

# Logic is left alone if `Slack` finds that it takes no more. The rest is for placing and routing.
SHARE_OF_THE_PERIOD = 0.9
# The wire of a net with more users is long. ABC cannot know, so the net stays, as a boundary.
MOST_USERS_INSIDE = 48
# ABC balances in levels of gates, and a LUT is worth about so many.
GATES_PER_LUT = 3
LIBRARY = "luts.txt"
_MAP = "strash; dch -f; if -C 16"
_BALANCE = f"{'strash; if -x -K 6; ' * 2}{_MAP}"
# Whether each round takes only the logic that steers wide words, and its script. That logic comes
# first, since to make up for a late choice in a wide multiplexer costs a LUT for every bit.
ROUNDS = [(True, _BALANCE), (False, _MAP), (False, _BALANCE)]
TIMEOUT_SECONDS = 600


def write_library(folder: Path) -> None:
    """Every LUT costs the same, since no two share a lane in this flow."""
    sizes = (f"{inputs} 1 {GATES_PER_LUT}\n" for inputs in range(1, 7))
    (folder / LIBRARY).write_text("".join(sizes), encoding="utf-8")


def _blif(slow: list[Json], shown: list[Bit], slack: Slack) -> Iterator[str]:
    """Net 7 is `n7` where it is made, and `i7` where it comes in, or comes back in."""
    inside = {output_of(cell) for cell in slow if slack.users[output_of(cell)] <= MOST_USERS_INSIDE}
    given = sorted({bit for cell in slow for bit in bits_of(cell, "input")} - inside)

    def in_gates(ns: float) -> str:
        gates = round(max(0, ns) / LUT * GATES_PER_LUT, 2)
        return f"{gates} {gates}"

    yield from (".model slow", ".inputs " + " ".join(f"i{bit}" for bit in given))
    yield ".outputs " + " ".join(f"n{bit}" for bit in shown)
    yield from (".default_input_arrival 0 0", ".default_output_required 0 0")
    for bit in given:
        yield f".input_arrival i{bit} {in_gates(slack.arrives[bit])}"
    for bit in shown:
        yield f".output_required n{bit} {in_gates(slack.needed[bit] - slack.reach(bit))}"
    for cell in slow:
        inputs = [f"{'n' if bit in inside else 'i'}{bit}" for bit in bits_of(cell, "input")]
        yield f".names {' '.join(inputs)} n{output_of(cell)}"
        for row, value in enumerate(truth_table(cell)):
            if value:
                yield f"{row:0{len(inputs)}b}"[::-1] + " 1"
    yield ".end"


def _read_luts(blif: str, new_bits: Iterator[int]) -> Iterator[Json]:
    made: dict[str, int] = {}

    def bit_of(name: str) -> int:
        if re.fullmatch(r"[in]\d+", name):
            return int(name[1:])
        return made[name] if name in made else made.setdefault(name, next(new_bits))

    for names, cover in re.findall(r"^\.names (.*)\n([^.]*)", blif.replace("\\\n", ""), re.M):
        *columns, output = map(bit_of, names.split())
        inputs = list(dict.fromkeys(columns))  # A net may be both made here and taken back in.
        # Its lines all give the rows that are one, or all give those that are zero.
        cubes = [line[: len(columns)].replace("-", ".") for line in cover.splitlines()]
        places = list(map(inputs.index, columns))
        rows = ("".join(str(row >> i & 1) for i in places) for row in range(2 ** len(inputs)))
        is_inverted = cover.rstrip().endswith("0")
        table = [any(re.match(cube, row) for cube in cubes) != is_inverted for row in rows]
        yield lut(inputs, output, table)


def _steering(luts: Iterable[Json], slack: Slack) -> set[Bit]:
    """The nets that have many users, and those of these LUTs that lead to one."""
    by_output = {output_of(cell): cell for cell in luts}
    found: set[Bit] = set()
    waiting = [bit for bit in by_output if slack.users[bit] > MOST_USERS_INSIDE]
    while waiting:
        if (bit := waiting.pop()) in by_output and bit not in found:
            found.add(bit)
            waiting += bits_of(by_output[bit], "input")
    return found


def _map_again(netlist: Netlist, chosen: set[Bit], slack: Slack, script: str, folder: Path) -> None:
    new_bits = netlist.new_bits()
    names = [name for name, x in netlist.cells.items() if is_lut(x) and output_of(x) in chosen]
    slow = [netlist.cells.pop(name) for name in names]
    used = netlist.users()
    shown = [x for x in map(output_of, slow) if used[x] or slack.users[x] > MOST_USERS_INSIDE]
    (folder / "slow.blif").write_text("\n".join([*_blif(slow, shown, slack), ""]), "utf-8")
    (folder / "fast.blif").unlink(missing_ok=True)
    commands = f"read_lut {LIBRARY}; read_blif -n slow.blif; {script}; write_blif fast.blif"
    programs.run(["yosys-abc", "-s", "-q", commands], folder, TIMEOUT_SECONDS)
    for cell in _read_luts((folder / "fast.blif").read_text("utf-8"), new_bits):
        netlist.cells[f"$remapped${output_of(cell)}"] = cell
    netlist.unname(chosen - {*shown})
    absorb_operands(netlist)


def hasten(netlist: Netlist, mhz: float, folder: Path) -> None:
    for only_steering, script in ROUNDS:
        slack = Slack(netlist, SHARE_OF_THE_PERIOD * 1000 / mhz)
        slow = [x for x in netlist.cells.values() if is_lut(x) and slack.of(output_of(x)) < 0]
        if chosen := _steering(slow, slack) if only_steering else set(map(output_of, slow)):
            _map_again(netlist, chosen, slack, script, folder)
