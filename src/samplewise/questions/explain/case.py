"""One rise to be explained, and whether it is still there after a change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.words import number
from samplewise.insight import moves
from samplewise.insight.peaks import tallest_peak
from samplewise.insight.shape import Diagnosis, Rise
from samplewise.measure.plans import Plan
from samplewise.measure.rare_split import RareSplit
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.results import Cause
from samplewise.sources.base import Source

_MOST_CASES = 3  # each takes several experiments, and a reader acts on the worst
FEW_REPEATS = 20  # enough to settle a clear experiment
HIDDEN_REPEATS = 200  # the fewest for a rise that the first curve could not show
CHEAP = 400  # fits that take about a second, and so are not worth saving
MOST_FITS = 4_500  # for one experiment, so that the default budget buys six or more
REACH = 3  # a rise has usually turned by this multiple of the size at its top
STEP = 1.25  # sizes within this factor are neighbours, as on a default one-pass grid
POINTS, MANY_POINTS = 8, 40  # sizes that show a rise and its turn; many, where they are exact or the rise recurs
_GONE, _SURELY_GONE = 1 / 3, 1 / 5  # the shares that may be left of a rise's height, and of its lower bound


@dataclass(frozen=True)
class Suspicion:
    """Grounds for a second look at the sizes from `from_size` to `to_size`."""

    from_size: int
    to_size: int
    repeats: float  # how many would show the rise if it is there
    sizes: tuple[int, ...] = ()  # those that the second look must have
    hidden: bool = False  # whether the first curve could not have shown it, so that its cost is no guide
    split: RareSplit | None = None  # the rare rows that the second look must average over


@dataclass(frozen=True, eq=False)
class Case:
    """`plan` holds the draws that showed the rise. A periodic curve is one case, with its highest rise.

    `cause` is set for the remedies, which may need what it blames.
    """

    lab: Lab
    curve: Curve
    plan: Plan
    rise: Rise
    period: float | None
    cause: Cause | None = None

    @property
    def fits_own_rows(self) -> bool:
        """Whether at the top the model does better on its training rows than it did on new rows at the start."""
        start, top = self.points(self.curve)
        return bool(self.curve.train_risk[top] < self.curve.risk[start])

    @property
    def ends(self) -> tuple[int, int]:
        return self.rise.from_size, self.rise.to_size

    @property
    def span(self) -> dict[str, Any]:
        """The ends, as a cause's evidence names them."""
        return {"from_size": self.rise.from_size, "to_size": self.rise.to_size}

    def points(self, curve: Curve) -> tuple[int, int]:
        """Where on a curve the rise starts and ends."""
        return place(curve, self.rise.from_size), place(curve, self.rise.to_size)

    def levels(self, curve: Curve) -> Floats:
        return moves.steady_level(curve)[list(self.points(curve))]

    @property
    def story(self) -> str:
        return f"From {self.rise.from_size:,} to {self.rise.to_size:,} rows the risk {self.move(self.curve)}"

    def move(self, curve: Curve) -> str:
        """What a curve does over the rise, such as 'goes from 0.1 to 0.2'."""
        risks, floor = (curve.risk[list(self.points(curve))], moves.rounding_error(self.curve))
        before, after = (number(0 if abs(risk) <= floor else risk) for risk in risks)
        words = f"stays at {before}" if before == after else f"goes from {before} to {after}"
        if (peak := self.peak_within(curve)) is None:
            return words
        return f"{words}, with a peak of {number(curve.risk[peak])} at {curve.sizes[peak]:,} rows on the way"

    def peak_within(self, curve: Curve) -> int | None:
        """The point between the ends of the rise at which a changed curve has a rise of its own, if it has one."""
        start, end = self.points(curve)
        level = moves.steady_level(curve)[start : end + 1]
        peak = tallest_peak(level, lambda top, _: level[top] - max(level[0], level[-1]) > _GONE * self.rise.height)
        return peak and start + peak

    def around(self, source: Source | None = None) -> Plan:
        """The same draws at a few sizes over the rise and just past it, as far as another `source` has them."""
        sizes = np.intersect1d(self.plan.sizes, measured_sizes(self.curve))
        near = self.plan.at(sizes[(2 * sizes >= self.rise.from_size) & (sizes <= REACH * self.rise.to_size)])
        plan = near.thinned(MANY_POINTS if self.lab.exact else POINTS // 2, self.ends)
        pool, repeats = (source.pool, source.most_repeats) if source else (None, None)
        return plan.at(np.minimum(plan.sizes, pool or plan.horizon)).times(min(plan.repeats, repeats or plan.repeats))

    def rounds(self, plan: Plan, estimator: Any = None) -> Iterator[Plan]:
        """A few repeats, which often settle an experiment, and then as many as are affordable."""
        has_glance = plan.repeats > FEW_REPEATS and not (self.lab.exact or self.lab.one_period)
        if has_glance:
            yield plan.times(FEW_REPEATS)
        full = self.lab.within(plan, self.lab.allowance(MOST_FITS), estimator)
        if full.repeats > FEW_REPEATS or not has_glance:
            yield full

    def is_gone_from(self, curve: Curve) -> bool:
        """Whether `curve` is shown to lack the rise. A curve too noisy to show it does not count."""
        found = moves.growth(curve, *self.points(curve))
        slack = moves.rounding_error(curve) + moves.rounding_error(self.curve)
        bounds = _GONE * self.rise.height, _SURELY_GONE * self.rise.low, self.rise.height
        return all(value <= bound + slack for value, bound in zip(found, bounds, strict=True))

    @property
    def harm(self) -> float:
        """The share of the risk at the top that is owed to the rise, times the rows until it has passed."""
        (start, top), sizes = self.levels(self.curve), self.curve.sizes
        passed = sizes[(sizes > self.rise.to_size) & (moves.steady_level(self.curve) <= start)].min(initial=sizes[-1])
        return float(min((top - start) / abs(top or 1), 1) * (passed - self.rise.from_size))


def cases_of(lab: Lab, curve: Curve, diagnosis: Diagnosis, plans: list[Plan]) -> list[Case]:
    """The rises that do the most harm, worst first. Each was shown by the last plan that has its ends."""

    def case(rise: Rise) -> Case:
        plan = next(p for p in reversed(plans) if np.isin([rise.from_size, rise.to_size], p.sizes).all())
        return Case(lab, curve, plan, rise, diagnosis.period)

    highest = sorted(diagnosis.evidence, key=lambda rise: -rise.height)[: 1 if diagnosis.period else None]
    cases = [each for each in map(case, highest) if each.plan.split or lab.follows(curve, *each.ends)]
    return sorted(cases, key=lambda each: -each.harm)[:_MOST_CASES]


def largest_climb(curve: Curve) -> tuple[int, int, float]:
    """The points at its foot and its top, and its height as a share of the risk at the foot."""
    level = moves.steady_level(curve)
    top = int(np.nanargmax(level - np.fmin.accumulate(level)))
    foot = int(np.nanargmin(level[: top + 1]))
    return foot, top, (level[top] - level[foot]) / (abs(level[foot]) + moves.rounding_error(curve))


def place(curve: Curve, size: int) -> int:
    """The point nearest to a size."""
    return int(np.argmin(np.abs(curve.sizes - size)))


def measured_sizes(curve: Curve) -> Ints:
    return curve.sizes[np.isfinite(curve.risk)]
