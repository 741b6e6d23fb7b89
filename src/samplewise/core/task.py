"""Regression or classification, and how labels map to positions in the sorted classes."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.words import listed

_MOST_NUMBERED_CLASSES = 10
AFFIRMATIVE = ("yes", "y", "true", "pos", "positive")

Output: TypeAlias = Literal["prediction", "probability", "score"]
"""What a loss needs from a model, for each row.

- prediction: a float from a regressor, a class position from a classifier.
- probability: one column per class, with 0 for a class that the fit never saw.
- score: the decision function, with one column per class. With two classes the columns are -f and f.
  A class that the fit never saw has -inf.
"""


@dataclass(frozen=True, eq=False)
class Task:
    """`classes` is set for a classifier, and for a regressor that is scored on labels; `counts` with it.

    `positive` is the position of the class that the user called positive, and `extremes` a regression's least and
    greatest targets, and those on either side of the first above 0.
    """

    classifier: bool
    classes: Array | None
    outputs: frozenset[Output]
    counts: Array | None = None
    positive: int | None = None
    extremes: tuple[float, ...] = ()

    @property
    def least_prediction(self) -> float:
        """What a prediction of 0 or less counts as, under a loss that takes its logarithm."""
        return min((value for value in self.extremes if value > 0), default=1.0) / 100

    def encode(self, y: Array) -> Array:
        """The target as paths and losses see it."""
        if not self.classifier or self.classes is None:
            return y.astype(float, copy=False)
        return class_positions(self.classes, y)

    def decode(self, y: Array) -> Array:
        """Encoded targets or predictions as the user knows them."""
        return self.classes[y] if self.classifier and self.classes is not None else y

    def sure_of(self, y: Array, output: Output) -> Array:
        """The output of a model that has no doubt of these encoded targets."""
        return y if output == "prediction" or self.classes is None else np.eye(len(self.classes))[y]

    def as_number(self, answers: Array) -> Array:
        """An encoded target as a quantity: itself, or 1 for the last class and 0 for the others."""
        return (answers if self.classes is None else answers == len(self.classes) - 1).astype(float)

    def nearest_class(self, answers: Array) -> Array:
        """A position in `classes` for each encoded target or prediction, a regressor's too."""
        if self.classifier or self.classes is None:
            return answers
        return np.searchsorted((self.classes[1:].astype(float) + self.classes[:-1]) / 2, answers)


def holds_classes(y: Array) -> bool:
    """Whether a target is best read as classes: labels, booleans, or a few whole numbers that repeat."""
    if y.dtype.kind not in "fiu":
        return True
    values = np.unique(y)
    few = values[0] in (0, 1) if len(values) == 1 else len(values) <= min(_MOST_NUMBERED_CLASSES, len(y) / 2)
    return bool(few and not (values % 1).any())


def class_positions(classes: Array, labels: Any) -> Array:
    positions = np.minimum(np.searchsorted(classes, labels), len(classes) - 1)
    unknown = classes[positions] != labels
    if unknown.any():
        raise ValueError(f"The label {np.asarray(labels)[unknown].tolist()[0]!r} is not one of the classes.")
    return positions


def rarer_class(classes: Array, counts: Array) -> int:
    """Of two. In a tie it is a word such as "yes", or else the last."""
    if counts[0] != counts[1]:
        return int(np.argmin(counts))
    return int(str(classes[0]).casefold() not in AFFIRMATIVE)


def find_label(classes: Array, label: Any) -> int:
    if (position := label_position(classes, label)) is None:
        known = listed(map(repr, classes.tolist()))
        raise ValueError(f"The positive class {label!r} is not one of the target's: {known}.")
    return position


def label_position(classes: Array, label: Any) -> int | None:
    """The position of a label as people type it: in any letter case, and with 1, 1.0, true and T alike."""
    known = classes.tolist()
    for spelling in (str, _plainly):
        if len(found := [i for i, each in enumerate(known) if spelling(each) == spelling(label)]) == 1:
            return found[0]
    return None


def spellings(known: Array, labels: Any) -> dict[Any, Any]:
    """Each label as it is spelled among those that are `known`. One that is not there stays as it is."""
    exact, plain = set(known.tolist()), {_plainly(label): label for label in known.tolist()}
    return {label: label if label in exact else plain.get(_plainly(label), label) for label in labels}


def _plainly(label: Any) -> float | str:
    text = str(label).strip().casefold().removesuffix(".")
    try:
        return float({"true": "1", "t": "1", "false": "0", "f": "0"}.get(text, text))
    except ValueError:
        return text


def outputs_of(estimator: Any) -> frozenset[Output]:
    offered: dict[Output, str] = {"prediction": "predict", "probability": "predict_proba", "score": "decision_function"}
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    # A stack chooses its default last model in the fit, and until then has none of its class's methods.
    holder = type(last) if getattr(last, "final_estimator", False) is None else estimator
    return frozenset(output for output, method in offered.items() if hasattr(holder, method))
