"""The records that `forecast` and `rows_needed` return."""

import math
from dataclasses import dataclass

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Noted
from samplewise.core.result import unlisted
from samplewise.core.words import counted, number, spread_out
from samplewise.insight.forecast.fan import Fan


@dataclass(frozen=True, eq=False)
class Backtest:
    """The curve's last sizes, forecast from its earlier ones.

    Attributes
    ----------
    sizes
        The hidden sizes.
    risk
        Their forecast.
    low, high
        The ends of its 90% interval.
    measured
        The risk that the curve has at those sizes.
    shown_up_to
        The largest size that was not hidden.
    """

    sizes: Ints
    risk: Floats
    low: Floats
    high: Floats
    measured: Floats
    shown_up_to: int

    def __str__(self) -> str:
        return (
            f"From the sizes up to {self.shown_up_to:,}, the forecast for {self.sizes[-1]:,} rows was "
            f"{number(self.risk[-1])} ({number(self.low[-1])} to {number(self.high[-1])}); "
            f"the curve has {number(self.measured[-1])}."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecast(Noted):
    """The risk to expect at other training sizes.

    Attributes
    ----------
    sizes
        Training rows, in the order asked for.
    risk
        The forecast: the true risk is as likely to be above it as below.
    low, high
        The ends of the 90% interval.
    findings, notes
        Anything to distrust, as records and as their sentences.
    backtest
        The same method tried on the curve's own last sizes; None if it has too few points.
    curve
        The curve that the forecast continues.
    """

    sizes: Ints
    risk: Floats
    low: Floats
    high: Floats
    findings: tuple[Finding, ...]
    backtest: Backtest | None
    curve: Curve = unlisted()
    fan: Fan = unlisted()

    def __repr__(self) -> str:
        lines = [
            f"Forecast({self.curve.loss} loss, {counted(len(self.sizes), 'size')}, 90% intervals)",
            f"{'size':>12} {'risk':>10} {'low':>10} {'high':>10}",
        ]
        for i in spread_out(len(self.sizes)):
            cells = map(float, (self.risk[i], self.low[i], self.high[i]))
            lines.append(f"{self.sizes[i]:>12} " + " ".join(f"{number(cell):>10}" for cell in cells))
        if self.backtest:
            lines.append(f"Back-test: {self.backtest}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowsNeeded(Noted):
    """The training size at which a curve is forecast to reach a goal.

    Attributes
    ----------
    risk
        The goal.
    size
        Rows needed, a whole number; `math.inf` if the goal is out of reach.
    low, high
        The ends of the 90% interval. It can be finite when `size` is not.
    floor
        The lowest risk that is forecast for any size from the last measured one on.
    findings, notes
        Anything to distrust, as records and as their sentences.
    curve
        The curve that the answer is read from.
    """

    risk: float
    size: float
    low: float
    high: float
    floor: float
    findings: tuple[Finding, ...]
    curve: Curve = unlisted()
    fan: Fan = unlisted()

    def __repr__(self) -> str:
        goal = f"A risk of {number(self.risk)}"
        if math.isfinite(self.size):
            most = f"{self.high:,}" if math.isfinite(self.high) else "out of reach"
            answer = f"{goal} needs about {counted(int(self.size), 'row')} (90%: {self.low:,} to {most})."
        else:
            answer = f"{goal} is out of reach: the estimated floor is {number(self.floor)}."
            if math.isfinite(self.low):
                answer += f" At the hopeful end of the 90% interval, {self.low:,} rows reach it."
        return "\n".join([answer, *(f"Note: {note}" for note in self.notes)])
