"""The lemmas of an induction over the cycles of an operation. Trusted.

A schedule gives an invariant for each cycle: which bits of the registers are constant, and which
hold bits of the C's variables. The lemmas show that a reset establishes the first invariant, that
waiting keeps it, that each cycle leads to the next, and that the last gives the C's outputs and
leads back to the first. They are sound for any schedule, any cut and any bounds.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from evidence.templates import render
from extracted.analysis import upper_bounds
from extracted.frontend.flatten import assignments, part
from extracted.frontend.print_verilog import input_name, output_name, verilog_modules
from extracted.frontend.program import Assignment, Constant, Function, Operand, Port, Variable
from formal.hls.machine import Machine
from formal.sby import Job


@dataclass(frozen=True)
class Fact:
    """`width` bits of a register, from `low` up, equal those of `source` from `offset` up."""

    low: int
    width: int
    source: Operand
    offset: int


type Invariant = dict[int, list[Fact]]
type Schedule = list[Invariant]

# Folding the control away leaves a solver the same cells on the same wires, on both sides.
_SCRIPT = [
    *("read_verilog c.v", "read_verilog -formal -sv proof.sv", "hierarchy -check -top proof"),
    *("proc -noopt", "flatten", "opt_expr -keepdc -fine", "opt_clean -purge", "check -assert"),
    *("wreduce -keepdc", "opt_merge", "opt_expr -keepdc", "opt_clean -purge"),
    # With no state, one step of bounded model checking is a whole proof.
    "select -assert-none t:$*ff* t:$*latch* t:$mem*",
]


def _sources(invariants: Iterable[Invariant]) -> list[Operand]:
    return [fact.source for each in invariants for facts in each.values() for fact in facts]


class Lemmas:
    """`fixed` confines them to the inputs for which those ports of the C have those values."""

    def __init__(self, machine: Machine, flat: Function, fixed: dict[Port, int]) -> None:
        self.machine, self.flat = machine, flat
        self.bounds = upper_bounds(flat)
        self.fixed_inputs = {
            flat.inputs[port]: fixed[port] for port in fixed if port in flat.inputs
        }
        self.required = {flat.outputs[port]: fixed[port] for port in fixed if port in flat.outputs}
        # Cutting a variable forgets how it was computed, all but its bound. Cheap operations are
        # never cut, since RTL repeats them where it likes; nor is what a case rests on.
        kept = {step.target for step in assignments(part(flat, list(self.required), ()))}
        self.cuttable = {
            step.target: step
            for step in assignments(flat)
            if step.target not in kept
            and (
                step.operator == "mul"
                or (step.operator in ("add", "sub") and Constant not in map(type, step.operands))
            )
        }

    def _job(self, name: str, template: str, c: Function, **values: object) -> Job:
        def bits(fact: Fact) -> str:
            if isinstance(fact.source, Constant):
                return f"{fact.width}'h{fact.source.number >> fact.offset:x}"
            return f"{wires[fact.source]}[{fact.offset} +: {fact.width}]"

        wires = {x: f"c_{output_name(port)}" for port, x in c.outputs.items()}
        harness = render(
            __file__,
            template,
            values,
            c=c,
            wires=wires,
            bits=bits,
            bounds=self.bounds,
            input_name=input_name,
            output_name=output_name,
        )
        return Job(name, {"c.v": verilog_modules([c]), "proof.sv": harness}, _SCRIPT, depth=1)

    def bounds_lemma(self) -> Job:
        """Each variable that may be cut is within its bound, if the earlier ones are."""
        again = {
            x: Assignment(Variable(x.width), step.operator, step.operands)
            for x, step in self.cuttable.items()
        }
        twice = Function(self.flat.name, self.flat.inputs, [*self.flat.body, *again.values()])
        c = part(twice, [step.target for step in again.values()], self.cuttable)
        limits = {step.target: self.bounds[x] for x, step in again.items()}
        return self._job("bounds", "hls_bounds.sv", c, limits=limits, fixed={})

    def _lemma(
        self,
        name: str,
        activity: Literal["reset", "wait", "work", "finish"],
        premises: list[Invariant],
        conclusion: Invariant,
    ) -> Job:
        # What the registers hold at the outset is cut; what comes after is computed from that.
        cut = set(part(self.flat, _sources(premises[:1]), self.cuttable).inputs.values())
        in_operation = activity in ("work", "finish")
        outputs = self.flat.outputs if activity == "finish" else {}
        wanted = [*self.flat.inputs.values(), *outputs.values(), *self.required]
        wanted += [x for x in _sources([*premises, conclusion]) if isinstance(x, Variable)]
        job = self._job(
            name,
            "hls_step.sv",
            part(self.flat, list(dict.fromkeys(wanted)), cut),
            machine=self.machine,
            activity=activity,
            premises=premises,
            conclusion=conclusion,
            inputs=self.flat.inputs,
            outputs=outputs,
            required=self.required if in_operation else {},
            fixed=self.fixed_inputs if in_operation else {},
        )
        files = job.files | {"machine.il": self.machine.rtlil}
        return Job(name, files, ["read_rtlil machine.il", *job.script], job.depth)

    def resting_lemma(self, schedule: Schedule, activity: Literal["reset", "wait"]) -> Job:
        resting = schedule[0]
        # This invariant passes from one operation to the next, so it can name neither's values.
        if not all(isinstance(x, Constant) for x in _sources([resting])):
            raise ValueError("the resting invariant names a variable")
        return self._lemma(activity, activity, [resting if activity == "wait" else {}], resting)

    def cycle_lemma(self, schedule: Schedule, cycle: int, window: int) -> Job:
        """From the invariants of the last `window` cycles, up to and including this one."""
        following = (cycle + 1) % len(schedule)
        premises = schedule[max(0, cycle + 1 - window) : cycle + 1]
        activity: Literal["work", "finish"] = "work" if following else "finish"
        return self._lemma(f"cycle{cycle}", activity, premises, schedule[following])
