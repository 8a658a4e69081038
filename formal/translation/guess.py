"""Write a normal form in the syntax of Terms.v. Coq checks the result, so this needs no trust."""

from formal.sequencer.printing import Function, Many, Module, elements, questions, variable
from formal.sequencer.translator import FOLDED, Term, Translator
from formal.translation.netlist import opens

_CELLS = {"Z.add": "add", "Z.sub": "sub", "Z.mul": "mul", "Z.shiftl": "sshl", "Z.shiftr": "sshr"}
_CELLS |= {"Z.land": "and", "Z.lor": "or", "Z.lxor": "xor"}
_OF_NUMBERS = {name: f"Operation {cell} {{}} {{}}" for name, cell in _CELLS.items()} | {
    **{"Z.lnot": "Operation not {} (Numeral 0)", "Z.min": "Least {} {}", "Z.max": "Greatest {} {}"},
    **{"Z.eqb": "Equal {} {}", "Z.ltb": "Less {} {}", "Z.leb": "AtMost {} {}"},
}
_OF_TRUTHS = {"Z.b2z": "Bit {}", "negb": "Not {}", "andb": "Both {} {}", "orb": "Either {} {}"}
_OF_TRUTHS |= {"true": "Known true", "false": "Known false"}
_OF_POWERS = {"Z.div": "Quotient", "Z.modulo": "Remainder"}


def _constant(term: Term) -> int:
    return Translator({}).translate(term).low


def definitions(module: Module, answers: list[Term]) -> list[str]:
    """One for each distinct subterm, and last `terms`, which has an entry for each question."""
    unknowns = {
        path if path in module.opaque else variable(f"in.{path}"): opened
        for path, opened in opens(module).items()
    }
    names: dict[str, str] = {}

    def numbers(terms: list[Term], shapes: list[object]) -> str:
        text = "Done"
        for term, shape in reversed(list(zip(terms, shapes, strict=True))):
            number = f"(Bit {name(term, is_truth=True)})" if shape is bool else name(term)
            text = f"(More {number} {text})"
        return text

    def syntax(term: Term, *, is_truth: bool) -> str:
        head, given = term
        if opened := unknowns.get(head):
            shapes = opened.shape.arguments.values() if isinstance(opened.shape, Function) else ()
            call = f"Call {opened.number} {numbers(list(given), list(shapes))}"
            return f"Flag {opened.number}" if is_truth else call
        if head == "if":
            branches = " ".join(name(branch, is_truth=is_truth) for branch in given[1:])
            return f"{'Case' if is_truth else 'Choice'} {name(given[0], is_truth=True)} {branches}"
        if head in _OF_TRUTHS:
            return _OF_TRUTHS[head].format(*(name(x, is_truth=True) for x in given))
        if head in _OF_POWERS:
            return f"{_OF_POWERS[head]} {name(given[0])} {_constant(given[1]).bit_length() - 1}"
        if head in FOLDED or head.isdecimal():
            return f"Numeral {_constant(term):#x}"
        return _OF_NUMBERS[head].format(*map(name, given))

    def name(term: Term, *, is_truth: bool = False) -> str:
        text = syntax(term, is_truth=is_truth)
        return names.setdefault(text, f"t{len(names)}")

    terms = [
        numbers(elements(answer), [int] * shape.count if isinstance(shape, Many) else [shape])
        for answer, (_, _, shape) in zip(answers, questions(module), strict=True)
    ]
    return [*(f"{x} := {text}" for text, x in names.items()), f"terms := [{'; '.join(terms)}]"]
