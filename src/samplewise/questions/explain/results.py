"""What an experiment found: a cause, or a remedy."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.result import Result, unlisted
from samplewise.insight.advice.results import Advice
from samplewise.learners.changes import Arguments


@dataclass(frozen=True, eq=False, repr=False)
class Cause(Result):
    """Why a curve rises, as an experiment showed.

    Attributes
    ----------
    kind
        "drift", "variance-collapse", "interpolation", "surrogate", "switching", "leverage", "heavy-tails",
        "rare-category", "overfitting", "misspecification", "imbalance" or "unknown".
    summary
        The experiment and its numbers, in plain sentences.
    evidence
        Those numbers by name. A list of dicts is a table. "columns" or "rows" lists those to blame.
    curves
        The curves that the experiment measured, by label.
    lines
        Other quantities against the size, such as a solution's probability: label -> (sizes, values).
    lines_label
        What `lines` measure.
    gist
        The part of the summary that says what happens, without the experiment.
    """

    kind: str
    summary: str
    evidence: dict[str, Any] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    lines: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    lines_label: str = ""
    gist: str = unlisted(default="")

    def __repr__(self) -> str:
        return f"Cause({self.kind!r}: {self.summary})"


@dataclass(frozen=True, eq=False, repr=False)
class Remedy(Result):
    """A change that helped, measured on the same training and test rows as the original model.

    Attributes
    ----------
    name
        What it is, in a few words.
    estimator
        The changed model, unfitted. It takes the same X as the original.
    curve
        Its learning curve, as measured.
    code
        The Python that builds it from `model`, the original.
    summary
        What it gains and costs, in plain sentences.
    removes_rise
        Whether its curve is free of the rise.
    gain
        The original's risk minus its risk, at each size of `curve`. A negative gain is a cost. Like the price,
        it leaves out the luck of having beaten other candidates.
    gain_low, gain_high
        The ends of the 95% interval of the gain.
    price
        The share by which it raises the error at the largest size; of its root, under squared loss. A negative price
        is a gain.
    price_low, price_high
        The ends of the 95% interval of the price.
    risk
        Its risk at the largest size, by that price.
    arguments
        The flags that apply it, each with its value, such as ("--set", "alpha=20"); none if it takes Python. Another
        "--model" replaces the old one with its "--set" and "--prepare".
    flags
        The same as text for a shell; None if it takes Python.
    """

    name: str
    estimator: Any
    curve: Curve
    code: str
    summary: str
    removes_rise: bool
    gain: Floats
    gain_low: Floats
    gain_high: Floats
    price: float
    price_low: float
    price_high: float
    risk: float
    arguments: Arguments

    @property
    def flags(self) -> str | None:
        return shlex.join(word for pair in self.arguments for word in pair) or None

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: None stands for NaN and "inf" for infinity."""
        return super().to_dict() | {"flags": self.flags}

    def may_beat(self, advice: Advice) -> bool:
        """Whether its risk is below that of the model which the advice switches to. It was not among the rivals."""
        return advice.given not in (None, advice.model) and self.risk < advice.curves[advice.model].last_risk

    def __repr__(self) -> str:
        return f"Remedy({self.name!r}: {self.summary})"
