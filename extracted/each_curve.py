"""One declaration of a check, for every curve."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from evidence import Check, Claim
from extracted.curves import CURVES, Curve


def named_for(curve: Curve, check: Check) -> Check:
    """`check` is about the curve, but has the names that it would have for the default one."""
    if curve.is_default:
        return check

    def own(claims: Sequence[Claim]) -> list[Claim]:
        return [
            replace(x, id=curve.claim(x.id), statement=f"For {curve.name}: {x.statement}")
            for x in claims
        ]

    return replace(
        check,
        name=curve.step(check.name),
        claims=own(check.claims),
        covers=own(check.covers),
        bugs=own(check.bugs),
        after=list(map(curve.step, check.after)),
        goals=list(map(curve.goal, check.goals)),
        work=check.work and check.work.with_name(curve.step(check.work.name)),
    )


def for_each_curve(declare: Callable[[Curve], Sequence[Check]]) -> list[Check]:
    return [named_for(curve, check) for curve in CURVES for check in declare(curve)]


def some_bugs[T](curve: Curve, bugs: Sequence[T]) -> Sequence[T]:
    """The harnesses are the same for every curve, so only the default one needs all their bugs."""
    return bugs if curve.is_default else bugs[:1]
