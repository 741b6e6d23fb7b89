"""A risk in the words and units of the person who asked."""

import math
from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.core.losses import Scale
from samplewise.core.words import number


@dataclass(frozen=True)
class Units:
    """The "error" is the risk, except under squared loss, where it is its root: that has the target's units."""

    scale: Scale
    target: str | None

    @classmethod
    def of(cls, curve: Curve) -> "Units":
        return cls(curve.scale, curve.setup.target)

    @property
    def risk_name(self) -> str:
        return self.scale.risk_name

    @property
    def error_name(self) -> str:
        return "typical error" if self.scale.rooted else self.risk_name

    @property
    def caption(self) -> str:
        """The error's name, and what to know in order to read it."""
        units = f"in the units of {self.target!r}" if self.target else "in the target's units"
        meaning = " (root mean square)" * self.scale.rooted + f", {units}" * bool(self.scale.power)
        return self.error_name[0].upper() + self.error_name[1:] + meaning

    @property
    def bias_name(self) -> str:
        return "bias²" if self.scale.rooted else "bias"

    def error(self, risk: float, digits: int = 3) -> str:
        if math.isfinite(risk) and self.scale.error_rate:
            return f"{number(100 * risk, digits)}%"
        return number(self.scale.error(risk), digits)

    def gap(self, risk: float) -> str:
        """A difference of two risks."""
        return f"{number(100 * risk, 2)} points" if self.scale.error_rate else number(risk)

    def span(self, low: float, high: float) -> str:
        return "" if math.isnan(low + high) else f"{self.error(low)} to {self.error(high)}"

    def with_risk(self, risk: float) -> str:
        """The error, and the risk too where they differ."""
        return self.error(risk) + (f" ({self.risk_name} {number(risk)})" if self.scale.rooted else "")


def percent(share: float) -> str:
    if 0 < abs(share) < 0.0005:
        return "0%"
    return f"{share:.0%}" if abs(share) >= 0.095 else f"{share:.1%}"
