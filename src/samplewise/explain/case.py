"""One rise to be explained, and whether it is still there after a change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.words import number, spread_out
from samplewise.experiment.lab import Lab
from samplewise.experiment.plans import Plan
from samplewise.experiment.rare_split import RareSplit
from samplewise.insight import moves
from samplewise.insight.shape import Diagnosis, Rise

_MOST_CASES = 3
_FEW_REPEATS, _MOST_FITS = 20, 4_000


@dataclass(frozen=True)
class Suspicion:
    """Grounds for a second look at the sizes from `from_size` to `to_size`.

    Attributes:
        repeats: How many would show the rise if it is there.
        sizes: Sizes that the second look must have.
        hidden: Whether the first curve could not have shown it, so that its own cost is no guide.
        split: The rare rows that the second look must average over.
    """

    from_size: int
    to_size: int
    repeats: float
    sizes: tuple[int, ...] = ()
    hidden: bool = False
    split: RareSplit | None = None


@dataclass(frozen=True, eq=False)
class Case:
    """`plan` holds the draws that showed the rise. A periodic curve is one case, with its highest rise."""

    lab: Lab
    curve: Curve
    plan: Plan
    rise: Rise
    periodic: Diagnosis | None

    @property
    def ends(self) -> tuple[int, int]:
        return self.rise.from_size, self.rise.to_size

    @property
    def top(self) -> int:
        return place(self.curve, self.rise.to_size)

    @property
    def story(self) -> str:
        return f"From {self.rise.from_size:,} to {self.rise.to_size:,} rows the risk {self.move(self.curve)}"

    def move(self, curve: Curve) -> str:
        """What a curve does over the rise, such as 'goes from 0.1 to 0.2'."""
        risks, floor = (curve.risk[[place(curve, size) for size in self.ends]], moves.rounding_error(self.curve))
        before, after = (number(0 if abs(risk) <= floor else risk) for risk in risks)
        return f"stays at {before}" if before == after else f"goes from {before} to {after}"

    def around(self, points: int = 8) -> Plan:
        """The same draws at a few sizes over the rise and just past it. An exact curve keeps them all."""
        sizes = self.plan.sizes[np.isfinite(self.curve.risk[np.searchsorted(self.curve.sizes, self.plan.sizes)])]
        near = sizes[(2 * sizes >= self.rise.from_size) & (sizes <= 3 * self.rise.to_size)]
        return self.plan.at([*spread(near, 40 if self.lab.exact else points), *self.ends])

    def rounds(self, plan: Plan, estimator: Any = None) -> Iterator[Plan]:
        """A few repeats, which often settle an experiment, and then as many as are affordable."""
        if self.lab.exact or self.lab.source.repeats_per_draw == 1:
            yield plan
            return
        if plan.repeats > _FEW_REPEATS:
            yield plan.times(_FEW_REPEATS)
        full = self.lab.within(plan, min(self.lab.budget.fits_left / 2, _MOST_FITS), estimator)
        if full.repeats > _FEW_REPEATS or plan.repeats <= _FEW_REPEATS:
            yield full

    def is_gone_from(self, curve: Curve) -> bool:
        """Whether `curve` is shown to lack the rise. A curve too noisy to show it does not count."""
        height, low, high = moves.growth(curve, *(place(curve, size) for size in self.ends))
        slack = moves.rounding_error(curve) + moves.rounding_error(self.curve)
        left = self.rise.height
        return bool(height <= left / 3 + slack and high <= left + slack and low <= self.rise.low / 5 + slack)

    @property
    def harm(self) -> float:
        """The share of the risk that is owed to the rise, summed over every size until it has passed."""
        start, level = place(self.curve, self.rise.from_size), moves.steady_level(self.curve)
        if self.periodic:
            return float(self.curve.sizes[-1])
        known = start + np.flatnonzero(np.isfinite(level[start:]))
        over = (known > self.top) & (level[known] <= level[start])
        known = known[: np.argmax(over) + 1] if over.any() else known
        owed = np.clip((level[known] - level[start]) / np.maximum(np.abs(level[known]), 1e-300), 0, 1)
        return float(np.trapezoid(owed, self.curve.sizes[known]))


def cases_of(lab: Lab, curve: Curve, diagnosis: Diagnosis, plans: list[Plan]) -> list[Case]:
    """The rises that do the most harm, worst first. Each was shown by the last plan that has its ends."""

    def case(rise: Rise) -> Case:
        plan = next(p for p in reversed(plans) if np.isin([rise.from_size, rise.to_size], p.sizes).all())
        return Case(lab, curve, plan, rise, diagnosis if diagnosis.period else None)

    if diagnosis.period:
        return [case(max(diagnosis.evidence, key=lambda rise: rise.height))]
    highest = sorted(diagnosis.evidence, key=lambda rise: -rise.height)[: 10 * _MOST_CASES]
    return sorted(map(case, highest), key=lambda found: -found.harm)[:_MOST_CASES]


def place(curve: Curve, size: int) -> int:
    """The point nearest to a size."""
    return int(np.argmin(np.abs(curve.sizes - size)))


def spread(sizes: Any, points: int) -> Ints:
    """At most `points` of the sizes, evenly through the list."""
    return np.asarray(sizes)[spread_out(len(sizes), points)]
