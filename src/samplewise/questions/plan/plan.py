"""`plan`: the rows that a risk model needs, from three numbers known in advance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from samplewise.core.arrays import Floats, Ints
from samplewise.core.calibration import GOOD_SLOPE
from samplewise.core.result import Result
from samplewise.core.words import counted
from samplewise.measure.options import Options
from samplewise.questions.plan.sizing import Quality, Sizing
from samplewise.questions.plan.study import Study

ASSUMPTIONS = (
    "The model is taken to be a logistic regression of the right form, with no penalty and no selection of features.",
    "The features are taken to be normal, correlated or not. Very rare categories can need more rows.",
    "The rows must be independent, complete, and sampled at random from where the model will be used.",
    "The AUC is the one that a fit to ample rows would reach. If you are unsure of it, try a lower one too.",
)
_RISK_MARGIN = 0.05
"""Riley and others ask that the overall risk be known to within this, with 95% confidence."""
_NOTED_SEPARATION = 0.01
"""The least share that a note in whole percents can state."""
_TIMID_SLOPE = 1.25
"""A slope this high is as far off as 0.8, the other way."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plan(Result):
    """The rows that a logistic regression needs for a calibration slope.

    Attributes
    ----------
    rows
        The rows to fit the model on.
    events
        How many of them are expected to have the event.
    low, high
        A 95% interval for `rows`. It covers the error of the simulation, not that of the assumptions.
    simulation_error
        Half the width of that interval, in rows.
    fits
        The simulated fits. With 0, they would have been too large: `rows` is from large-sample theory alone, and the
        interval allows 3% for its error.
    formula_rows
        For comparison, the rows by the shrinkage formula of Riley and others; None where it has no value.
    features, prevalence, auc, slope, assurance
        What was asked.
    sizes
        Some sizes around `rows`, which is one of them.
    reached
        Per size, the share of fits whose slope is `slope` or more.
    slopes, slopes_low, slopes_high
        Per size, the median slope, and the range that holds the middle 80% of fits.
    probability_errors
        Per size, the median fit's mean absolute distance from the true probabilities.
    seed
        The `random_state` that gives this plan again.
    assumptions
        Plain sentences on what the plan takes for granted.
    notes
        Plain sentences on why `rows` are too few although they reach the slope, as happens with very few features.
    """

    rows: int
    events: int
    low: int
    high: int
    simulation_error: float
    fits: int
    formula_rows: int | None
    features: int
    prevalence: float
    auc: float
    slope: float
    assurance: float | None
    sizes: Ints
    reached: Floats
    slopes: Floats
    slopes_low: Floats
    slopes_high: Floats
    probability_errors: Floats
    seed: int
    assumptions: tuple[str, ...] = ASSUMPTIONS
    notes: tuple[str, ...] = ()

    @property
    def aim(self) -> str:
        """What the rows achieve, in words."""
        if self.assurance is None:
            return f"a median calibration slope of {self.slope:g}"
        return f"a calibration slope of {self.slope:g} or more in {100 * self.assurance:g}% of fits"

    @property
    def precision(self) -> str:
        """The interval, and where it comes from, in words."""
        span = f"{self.low:,} to {self.high:,} rows"
        if not self.fits:
            return f"Error of the calculation: {span} (large-sample theory; fits this large are not simulated)"
        return f"Simulation error: {span} (95% interval, from {counted(self.fits, 'fit')})"

    def __repr__(self) -> str:
        lines = [
            f"Plan({counted(self.rows, 'row')} with {counted(self.events, 'event')}, for {self.aim})",
            f"{counted(self.features, 'feature')}, prevalence {self.prevalence:g}, AUC {self.auc:g}",
            self.precision,
        ]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def plan(
    features: int,
    prevalence: float,
    auc: float,
    slope: float = GOOD_SLOPE,
    assurance: float | None = None,
    *,
    random_state: int | None = 0,
) -> Plan:
    """Say how many rows a risk model needs, before there are any.

    A model fitted to too few rows gives probabilities that are too extreme. Its calibration slope, the coefficient of
    a logistic regression of new outcomes on its log odds, is then below 1. This simulates unpenalised logistic
    regressions on normal features, and finds the size at which their slope is high enough. It takes a few seconds.

    Parameters
    ----------
    features
        The candidate parameters, without the intercept: a category with k levels counts k − 1. At most 1,000.
    prevalence
        The share of rows with the event, from 0.001 to 0.999.
    auc
        The AUC, or C-statistic, expected with ample rows, from 0.51 to 0.99.
    slope
        The calibration slope to reach, from 0.6 to 0.99.
    assurance
        The share of fits that must reach it, from 0.5 to 0.99. By default half do: the slope is the median.
    random_state
        The seed of the simulation.

    Returns
    -------
    Plan
        The rows and events, their simulation error, and the slope at sizes around them.

    Examples
    --------
    >>> import samplewise as sw
    >>> needed = sw.plan(features=10, prevalence=0.2, auc=0.85)
    >>> 500 < needed.rows < 560
    True
    """
    study = Study.checked(features, prevalence, auc, slope, assurance)
    seed = Options(random_state=random_state).random_state
    seed = int(np.random.default_rng().integers(2**32) if seed is None else seed)
    with threadpool_limits(1):  # the products are too small to share out
        sizing = Sizing(study, np.random.default_rng(seed))
        size = sizing.size()
        rows, low, high = math.ceil(size.rows), math.floor(size.low), math.ceil(size.high)
        sizes, quality = sizing.curve(rows)
    return Plan(
        rows=rows,
        events=round(rows * study.prevalence),
        low=low,
        high=high,
        simulation_error=(high - low) / 2,
        fits=sizing.fits,
        formula_rows=_formula_rows(study, sizing.population.cox_snell),
        features=study.features,
        prevalence=study.prevalence,
        auc=study.auc,
        slope=study.slope,
        assurance=None if assurance is None else study.share,
        sizes=sizes,
        reached=quality.reached,
        slopes=quality.slope,
        slopes_low=quality.slope_low,
        slopes_high=quality.slope_high,
        probability_errors=quality.probability_error,
        seed=seed,
        notes=tuple(_doubts(study, rows, Quality(*(part[sizes == rows] for part in quality)))),
    )


def _formula_rows(study: Study, cox_snell: float) -> int | None:
    if cox_snell >= study.slope:
        return None
    return round(study.features / ((study.slope - 1) * math.log1p(-cox_snell / study.slope)))


def _doubts(study: Study, rows: int, quality: Quality) -> Iterator[str]:
    for_risk = math.ceil(study.prevalence * (1 - study.prevalence) * (1.96 / _RISK_MARGIN) ** 2)
    if rows < for_risk:
        yield (
            f"The slope is not all that matters: knowing even the overall risk to within ±{_RISK_MARGIN:g} takes "
            f"{counted(for_risk, 'row')}. Collect at least that many."
        )
    if quality.slope_high[0] > _TIMID_SLOPE:
        yield (
            f"At this size the slope is largely luck: one fit in ten is below {quality.slope_low[0]:.2f}, and one in "
            f"ten above {quality.slope_high[0]:.2f}. A higher assurance or slope gives a safer size."
        )
    if quality.separated[0] >= _NOTED_SEPARATION:
        yield (
            f"In {quality.separated[0]:.0%} of samples of this size no fit exists, since the features separate the "
            "outcomes perfectly or only one outcome occurs. These count as a slope of 0."
        )
