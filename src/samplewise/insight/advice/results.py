"""The record that `advise` returns."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from samplewise.core.curve import Curve, NoiseFloor
from samplewise.core.result import Result, unlisted
from samplewise.insight.advice.standing import Obstacle, Standing
from samplewise.insight.forecast import Forecast
from samplewise.insight.forecast.fan import Fan
from samplewise.insight.gain import Gain, Outlook

Action: TypeAlias = Literal["collect", "switch", "switch-and-collect", "stop", "unsure"]
Reason: TypeAlias = Literal["rows-help", "levelled-off", "not-worth-it", "too-close"] | Obstacle
UNSURE = ("distrusted", "few-events", "too-close", "too-few-sizes", "cut-short")
"""The reasons for which the table can't tell."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Advice(Result):
    """What to do next: collect rows, switch model, both or neither.

    Attributes
    ----------
    action
        "collect", "switch", "switch-and-collect", "stop" or "unsure". It is a switch only from a model that was given.
    reason
        Why rows are worth collecting ("rows-help"), or are not: "levelled-off", "not-worth-it" at these prices,
        "no-error", "no-signal", "wrong-measure", "rising", "older-rows-hurt" or "older-rows-idle". The table can't tell
        with "few-events", "too-close", "too-few-sizes", "cut-short" and, after a critical finding, "distrusted".
    model, estimator
        The model to use today, by name and unfitted. It takes the same X as the call did.
    model_later
        The name of the model that is expected to lead at `size` rows.
    switch_gain
        What `model` takes off the given model's error today; nothing if it is the given one.
    rival_gains
        The same for every rival that was measured up to `size_measured`, by name. With no given model, against `model`.
    rows_gain
        The best model at `size` rows, against the better of the best model today and ignoring the features.
    later
        The best model's risk on new rows at `size` rows, with its 90% interval.
    size
        The training rows that `rows_gain` and `later` are for.
    size_today
        The rows that there are today: the whole table.
    size_measured
        Where the curves end, and the models are compared. It is below `size_today`, as some rows are for testing.
    unfinished
        The names of the rivals whose curves were cut off before that, although they could still have won.
    leader
        The name of the model with the lowest measured risk, however narrowly.
    risk_today
        The risk of `model` when trained on all of today's rows, or that of ignoring the features if that is lower.
    risk_later
        The risk to expect at `size` rows, by name, for the models that were measured up to `size_measured`.
    rows_to_tell
        Where the table can't tell for lack of rows, about how many in all would; otherwise None.
    fan
        The best model's risk, with a 90% interval, from today on.
    fans
        The same for each model of `risk_later`, by name, from its own curve alone.
    given
        The name of the model that the user came with, or None.
    curves
        The curves that the advice was read from, by name.
    """

    action: Action
    reason: Reason
    model: str
    model_later: str
    switch_gain: Gain
    rival_gains: dict[str, Gain]
    rows_gain: Gain
    later: Outlook
    size: int
    size_today: int
    size_measured: int
    unfinished: list[str]
    leader: str
    risk_today: float
    risk_later: dict[str, float]
    rows_to_tell: int | None
    estimator: Any = unlisted(default=None)
    standing: Standing = unlisted()
    forecasts: dict[str, Forecast] = unlisted()

    @property
    def fan(self) -> Fan:
        return self.standing.prospect.fan

    @property
    def fans(self) -> dict[str, Fan]:
        return {name: forecast.fan for name, forecast in self.forecasts.items()}

    @property
    def given(self) -> str | None:
        return self.standing.given

    @property
    def curves(self) -> dict[str, Curve]:
        return self.standing.curves

    @property
    def noise_floor(self) -> NoiseFloor | None:
        """The table's estimate, unless the forecast may well beat it. That of an error rate is no floor at all."""
        curve = self.standing.curve
        floor = next(filter(None, (each.noise_floor for each in (curve, *self.curves.values()))), None)
        return floor if floor and curve.scale.noise_is_floor and floor.value <= self.later.low else None

    @property
    def rests_on_forecast(self) -> bool:
        """Whether the forecast of more rows is part of the answer. It knows nothing of rows that age or of a leak."""
        open_to_rows = self.reason in ("rows-help", "levelled-off", "not-worth-it", "too-close", "cut-short")
        return open_to_rows and not math.isnan(self.later.risk)

    def __repr__(self) -> str:
        lines = [f"Advice({self.action!r}, because {self.reason!r})", f"Use today: {self.model}"]
        if self.action.startswith("switch"):
            lines[-1] += f", which cuts the error by {self.switch_gain}"
        if self.rests_on_forecast:
            lines.append(f"With {self.size:,} rows: {self.model_later}; the lowest error falls by {self.rows_gain}")
        if self.rows_to_tell:
            lines.append(f"A table of about {self.rows_to_tell:,} rows would tell.")
        return "\n".join(lines)
