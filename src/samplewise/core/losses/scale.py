"""What is known of a loss from its name alone, and so also on a saved or imported curve."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Scale:
    """A loss's range and units, and its name in words."""

    name: str
    risk_name: str
    ceiling: float = math.inf
    power: int | None = None
    """For a loss of the form |y − prediction| ** power. People are shown its root, in the target's units."""
    error_rate: bool = False
    quadratic: bool = False
    """Whether it is a squared distance, between numbers or between vectors of class indicators."""
    likelihood: bool = False
    score: str | None = None
    """The name of 1 − risk, where that is what people know, such as "AUC". They are then shown that."""

    def at(self, setting: float) -> "Scale":
        """For a loss with a number in its name."""
        return replace(self, name=f"{self.name} {setting:g}", risk_name=f"{self.risk_name} at {setting:g}")

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.ceiling)

    @property
    def point(self) -> float:
        """The step of the error that has a price: 0.01 of a rate or score, and 1 of anything in units of its own."""
        return 0.01 if self.bounded or self.score or self.likelihood else 1.0

    @property
    def rooted(self) -> bool:
        """Whether the error that people are shown differs from the risk."""
        return (self.power or 1) > 1

    @property
    def noise_is_floor(self) -> bool:
        """Whether the noise term of the split is the lowest possible risk."""
        return self.quadratic and not self.error_rate

    def error(self, risk: float) -> float:
        return max(risk, 0.0) ** (1 / self.power) if self.power and self.rooted else risk

    def after(self, risk: float, gain: float) -> float:
        """The risk once that share of the error has gone."""
        return min(risk * (1 - gain) ** (self.power or 1), self.ceiling)

    def gain(self, before: float, after: float) -> float:
        """The share of the error that goes when the risk moves from `before` to `after`."""
        return float(1 - self.error(max(after, 0.0) / before)) if before > 0 else 0.0
