"""One rise to be explained, and whether it is still there after a change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.words import number
from samplewise.insight import moves
from samplewise.insight.peaks import tallest_peak
from samplewise.insight.shape import Diagnosis, Rise, stake
from samplewise.measure.plans import Plan
from samplewise.measure.rare_split import RareSplit
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.results import Cause
from samplewise.sources.base import Source

_MOST_CASES = 3  # each takes several experiments, and a reader acts on the worst
_CANDIDATES = 30  # of a dense curve's many rises, only the highest are worth ranking by their harm
FEW_REPEATS = 20  # enough to settle a clear experiment
HIDDEN_REPEATS = 200  # the fewest for a rise that the first curve could not show
HOPELESS_REPEATS = 20_000  # a rise that needs more is beyond any default budget
CHEAP = 400  # fits that take about a second, and so are not worth saving
MOST_FITS = 4_500  # for one experiment, so that the default budget buys six or more
REACH = 3  # a rise has usually turned by this multiple of the size at its top
_POINTS, MANY_POINTS = 8, 40  # sizes that show a rise and its turn; many, where they are exact or the rise recurs
_FEW_POINTS = 3  # beside the ends of a rise, where more would only make a better picture
_CURED = 1 / 2  # of a rise's height: what a cure must take off its top, since a worse start also hides a rise
_GONE, _SURELY_GONE = 1 / 3, 1 / 5  # the shares that may be left of a rise's height, and of its lower bound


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
    """`plan` holds the draws that showed the rise. A periodic curve is one case, with its highest rise.

    `cause` is set for the remedies, which may need what it blames.
    """

    lab: Lab
    curve: Curve
    plan: Plan
    rise: Rise
    periodic: Diagnosis | None
    cause: Cause | None = None

    @property
    def matters(self) -> bool:
        """Whether it bears on the size that the user has."""
        return stake(self.curve, *self.ends) == 1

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

    def around(self, pool: int | None = None) -> Plan:
        """The same draws at a few sizes over the rise and just past it, up to `pool`."""
        sizes = np.intersect1d(self.plan.sizes, measured_sizes(self.curve))
        near = self.plan.at(sizes[(2 * sizes >= self.rise.from_size) & (sizes <= REACH * self.rise.to_size)])
        points = _POINTS if self.matters and not self.lab.family.slow else _FEW_POINTS
        plan = near.thinned(MANY_POINTS if self.lab.exact else points, self.ends)
        return plan.at(np.minimum(plan.sizes, pool or plan.horizon))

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

    def cure(self, label: str, estimator: Any = None, *, source: Source | None = None) -> Curve | None:
        """The curve of a changed model or source, if the change takes the top off the rise and leaves none."""
        for plan in self.rounds(self.around(), estimator):
            curve = self.lab.curve(label, plan, estimator, source=source)
            (start, top), (new_start, new_top) = self.points(self.curve), self.points(curve)
            before, after = moves.steady_level(self.curve), moves.steady_level(curve)
            if not before[top] - after[new_top] >= _CURED * (before[top] - before[start]):
                break
            if self.is_gone_from(curve):
                return curve
            if after[new_top] - after[new_start] > _CURED * self.rise.height:
                break
        return None

    @property
    def harm(self) -> float:
        """The share of the risk that is owed to the rise, summed over every size until it has passed."""
        (start, top), level = self.points(self.curve), moves.steady_level(self.curve)
        if self.periodic:
            return float(self.curve.sizes[-1])
        known = start + np.flatnonzero(np.isfinite(level[start:]))
        over = (known > top) & (level[known] <= level[start])
        known = known[: np.argmax(over) + 1] if over.any() else known
        owed = np.clip((level[known] - level[start]) / np.maximum(np.abs(level[known]), np.finfo(float).tiny), 0, 1)
        return float(np.trapezoid(owed, self.curve.sizes[known]))


def cases_of(lab: Lab, curve: Curve, diagnosis: Diagnosis, plans: list[Plan]) -> list[Case]:
    """The rises that do the most harm, worst first. Each was shown by the last plan that has its ends."""

    def case(rise: Rise) -> Case:
        plan = next(p for p in reversed(plans) if np.isin([rise.from_size, rise.to_size], p.sizes).all())
        return Case(lab, curve, plan, rise, diagnosis if diagnosis.period else None)

    if diagnosis.period:
        return [case(max(diagnosis.evidence, key=lambda rise: rise.height))]
    highest = sorted(diagnosis.evidence, key=lambda rise: -rise.height)[:_CANDIDATES]
    return sorted(map(case, highest), key=lambda found: -found.harm)[:_MOST_CASES]


def place(curve: Curve, size: int) -> int:
    """The point nearest to a size."""
    return int(np.argmin(np.abs(curve.sizes - size)))


def measured_sizes(curve: Curve) -> Ints:
    return curve.sizes[np.isfinite(curve.risk)]
