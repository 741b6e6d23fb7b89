"""A risk in the words and units of the person who asked."""

import math
from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.core.words import number

_RISK_NAMES = {
    "squared": "mean squared error",
    "absolute": "mean absolute error",
    "zero-one": "error rate",
    "brier": "Brier score",
    "log": "log loss",
    "auc": "1 − AUC",
}


@dataclass(frozen=True)
class Units:
    """The "error" is the risk, except under squared loss, where it is its root: that has the target's units."""

    loss: str
    target: str | None

    @classmethod
    def of(cls, curve: Curve) -> "Units":
        return cls(curve.loss, curve.setup.get("target"))

    @property
    def risk_name(self) -> str:
        return _RISK_NAMES.get(self.loss, self.loss)

    @property
    def error_name(self) -> str:
        return "typical error" if self.loss == "squared" else self.risk_name

    @property
    def caption(self) -> str:
        """The error's name, and what to know in order to read it."""
        units = f"in the units of {self.target!r}" if self.target else "in the target's units"
        meaning = {"squared": f" (root mean square), {units}", "absolute": f", {units}"}.get(self.loss, "")
        return self.error_name[0].upper() + self.error_name[1:] + meaning

    def error(self, risk: float, digits: int = 3) -> str:
        if math.isfinite(risk) and self.loss == "zero-one":
            return f"{number(100 * risk, digits)}%"
        return number(math.sqrt(max(risk, 0)) if self.loss == "squared" else risk, digits)

    def gap(self, risk: float) -> str:
        """A difference of two risks."""
        return f"{number(100 * risk, 2)} points" if self.loss == "zero-one" else number(risk)

    def span(self, low: float, high: float) -> str:
        return "" if math.isnan(low + high) else f"{self.error(low)} to {self.error(high)}"

    def with_risk(self, risk: float) -> str:
        """The error, and the risk too where they differ."""
        return self.error(risk) + (f" ({self.risk_name} {number(risk)})" if self.loss == "squared" else "")


def percent(share: float) -> str:
    if 0 < abs(share) < 0.0005:
        return "0%"
    return f"{share:.0%}" if abs(share) >= 0.095 else f"{share:.1%}"
