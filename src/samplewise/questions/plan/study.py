"""What a plan is asked, and the limits within which it answers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from samplewise.core.sizes import is_number

MOST_FEATURES = 1_000


class _Range(NamedTuple):
    """`possible` excludes its ends. `planned` includes them, and is what the method was checked on."""

    name: str
    example: str
    possible: tuple[float, float]
    planned: tuple[float, float]
    too_low: str
    too_high: str

    def checked(self, value: Any) -> float:
        if not is_number(value) or value != value:
            raise ValueError(f"{self.name} must be a number such as {self.example}, not {value!r}.")
        (low, high), (least, most) = self.possible, self.planned
        if not low < value < high:
            hint = self.too_low if value <= low else self.too_high
            if 1 <= value < 100 and least <= value / 100 <= most:
                hint += f" If you mean {float(value):g}%, write {float(value) / 100:g}."
            raise ValueError(f"{self.name} must be above {low:g} and below {high:g}, not {value}. {hint}")
        # Single precision puts 0.99 a little above itself.
        if not least <= round(float(value), 7) <= most:
            raise ValueError(f"{self.name} of {value} is past the limit: plans cover {least:g} to {most:g}.")
        return float(value)


_BOTH = "It is the share of rows with the event, and a model needs rows with and without it."
_PREVALENCE = _Range("The prevalence", "0.2", (0, 1), (0.001, 0.999), _BOTH, _BOTH)
_AUC = _Range(
    "The AUC", "0.8", (0.5, 1), (0.51, 0.99),
    "At 0.5 the features say nothing about the event, so no number of rows is enough.",
    "At 1 the features settle the outcome, so there are no risks to estimate.",
)  # fmt: skip
_SLOPE = _Range(
    "The slope", "0.9", (0, 1), (0.6, 0.99),
    "At 0 the predictions say nothing.",
    "A slope of 1 is perfect calibration, which takes endless rows. The usual aim is 0.9.",
)  # fmt: skip
_ASSURANCE = _Range(
    "The assurance", "0.8", (0, 1), (0.5, 0.99),
    "It is the chance that your fit reaches the slope.",
    "No number of rows makes the slope certain. The usual choice is 0.8.",
)  # fmt: skip


@dataclass(frozen=True)
class Study:
    """`share` of all samples must give a fit whose calibration slope is `slope` or more."""

    features: int
    prevalence: float
    auc: float
    slope: float
    share: float

    @classmethod
    def checked(cls, features: Any, prevalence: Any, auc: Any, slope: Any, assurance: Any) -> "Study":
        if not (is_number(features) and features >= 1 and features % 1 == 0):
            raise ValueError(f"The number of features must be a whole number of at least 1, not {features!r}.")
        if features > MOST_FEATURES:
            raise ValueError(f"{int(features):,} features are past the limit: plans cover up to {MOST_FEATURES:,}.")
        return cls(
            int(features),
            _PREVALENCE.checked(prevalence),
            _AUC.checked(auc),
            _SLOPE.checked(slope),
            0.5 if assurance is None else _ASSURANCE.checked(assurance),
        )
