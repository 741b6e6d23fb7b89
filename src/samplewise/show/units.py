"""A risk in the words and units of the person who asked."""

import math
from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.core.losses import Scale
from samplewise.core.words import capitalised, number

_MOST_DECIMALS = 12


@dataclass(frozen=True)
class Units:
    """The "error" is what people are shown: the risk, its root under squared loss, or a score such as the AUC."""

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
        return self.scale.score or ("typical error" if self.scale.rooted else self.risk_name)

    @property
    def caption(self) -> str:
        """The error's name, and what to know in order to read it."""
        units = f"in the units of {self.target!r}" if self.target else "in the target's units"
        meaning = " (root mean square)" * self.scale.rooted + f", {units}" * bool(self.scale.power)
        return capitalised(self.error_name) + meaning

    @property
    def heading(self) -> str:
        """For a column of errors."""
        return self.scale.score or "error"

    @property
    def point(self) -> str:
        """The step that has a price."""
        if self.scale.error_rate:
            return f"one percentage point of {self.error_name}"
        return (
            f"{self.scale.point:g} of {self.error_name}" if self.scale.point < 1 else f"one unit of {self.error_name}"
        )

    @property
    def bias_name(self) -> str:
        return "bias²" if self.scale.rooted else "bias"

    def error(self, risk: float, digits: int = 3) -> str:
        shown = 1 - risk if self.scale.score else self.scale.error(risk)
        if self.scale.score and 0 < risk < 1:
            digits += min(int(-math.log10(risk) / 2), 3)  # near a perfect score, three digits would hide the risk
        if math.isfinite(risk) and self.scale.error_rate:
            return f"{number(100 * shown, digits - (digits > 2 and shown < 0.01))}%"
        return number(shown, digits)

    def gap(self, risk: float, low: float, high: float) -> tuple[str, str]:
        """A difference of two risks, and its interval. All have the decimals that the interval's width calls for."""
        factor, unit = (100, " points") if self.scale.error_rate else (1, "")
        decimals = max(1 - math.floor(math.log10(factor * ((high - low) / 2 or abs(risk)) or 1)), 0)
        gap, least, most = (f"{factor * each:z,.{min(decimals, _MOST_DECIMALS)}f}" for each in (risk, low, high))
        return gap + unit, f"{least} to {most}"

    def span(self, low: float, high: float) -> str:
        ends = (high, low) if self.scale.score else (low, high)
        return "" if math.isnan(low + high) else " to ".join(map(self.error, ends))

    def ranged(self, risk: float, low: float, high: float, level: str = "") -> str:
        """With its interval in brackets, if it has one."""
        return self.error(risk) + (f" ({level}{self.span(low, high)})" if high > low else "")

    def with_risk(self, risk: float) -> str:
        """The error by name, and the risk too where they differ."""
        named = f"{self.error_name} {self.error(risk)}"
        return f"{named} ({self.risk_name} {number(risk)})" if self.scale.rooted else named


def percent(share: float) -> str:
    if 0 < abs(share) < 0.0005:
        return "0%"
    return f"{share:.0%}" if abs(share) >= 0.095 else f"{share:.1%}"


def chance(share: float, least: float) -> str:
    """No figure is given closer to certainty than `least`."""
    return f"under {least:.0%}" if share < least else f"over {1 - least:.0%}" if share > 1 - least else f"{share:.0%}"


def amount(money: float, digits: int | None = None) -> str:
    """A cost in full, or an estimate to a few digits."""
    if digits or abs(money) < 0.01:
        return number(money, digits or 3) if math.isfinite(money) else "no price"
    return f"{money:,.2f}".removesuffix(".00")
