"""scikit-learn's scorers as losses: the distance below a perfect score, such as 1 − F1."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses.base import Buckets, Loss
from samplewise.core.losses.scale import Scale
from samplewise.core.setup import Setup
from samplewise.core.task import Output, Task
from samplewise.core.words import Note, counted

SCORED_ROWS = 100
"""A measure of a whole block of rows, such as F1, is badly biased on fewer."""
_RARE = 0.3
_AFFIRMATIVE = ("yes", "y", "true", "pos", "positive")
_SPELLINGS = {"r2": "R²", "d2": "D²", "unbounded": "loss"} | {
    word: word.upper() for word in ("f1", "roc", "auc", "rmse", "mape", "ovr", "ovo")
}
_OUTPUTS: tuple[Output, ...] = ("prediction", "probability", "score")


def from_scorer(scorer: Any, task: Task, name: str | None = None) -> "ScorerLoss":
    """Find what the scorer asks a model for, and its best score, by scoring a perfect model and a wrong one."""
    name = name or _name_of(scorer)
    problem: Exception | None = None
    for labels, note in _label_spellings(task):
        for output in (output for output in _OUTPUTS if output in task.outputs):
            y, perfect = _perfect(task, output)
            try:
                best, wrong = (
                    round(_call(scorer, output, labels, y, given, None), 9)
                    for given in (perfect, np.roll(perfect, 1, axis=0))
                )
            except (AttributeError, ValueError, TypeError) as error:
                problem = problem if isinstance(error, AttributeError) and problem else error
                continue
            if wrong > best:
                raise ValueError(
                    f"The scorer {name!r} rates wrong predictions above perfect ones. "
                    "For an error, pass make_scorer(metric, greater_is_better=False)."
                )
            # Any other best score, such as a profit, depends on the rows, so the score is only negated.
            title = f"1 − {name}" if best == 1 else name.removeprefix("neg_") if best == 0 else f"−{name}"
            return ScorerLoss(task, scorer_scale(title), output, scorer, labels, float(best == 1), note)
    raise ValueError(f"The scorer {name!r} does not work with this model and target: {problem}")


@dataclass(eq=False)
class ScorerLoss(Loss):
    """A score is not a mean over rows, so a bucket's influence is found by scoring again without it (a jackknife)."""

    task: Task
    scale: Scale
    output: Output = field()
    scorer: Any = field(repr=False)
    labels: Array | None
    best: float
    note: str | None

    most_buckets: ClassVar[int] = 20

    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        weights = None if np.ptp(shares) == 0 else shares

        def risks(rows: Array) -> Floats:
            kept = None if weights is None else weights[rows]
            scores = [_call(self.scorer, self.output, self.labels, y[rows], p[rows], kept) for p in predictions]
            return self.best - np.array(scores)

        rows = np.arange(len(y))
        risk = risks(rows)
        if buckets is None:
            return risk, None
        influence = np.zeros((len(predictions), buckets.count))
        parts = np.split(rows, buckets.starts[1:])
        for label, part in zip(buckets.labels, parts, strict=True):
            if len(parts) > 1:
                influence[:, label] = (risk - risks(np.delete(rows, part))) * (1 - shares[part].sum())
        return risk, np.nan_to_num(influence)

    def notes(self, source: Setup, repeats: int) -> Iterator[Note]:
        tested = source.test_rows or 0
        if self.note:
            yield Note("positive-class", self.note)
        if source.time:
            yield Note(
                "small-test",
                f"The score is a mean over {counted(repeats, 'block')} of about {tested // repeats:,} rows, "
                "which can be far from the score of the whole test period.",
            )
        elif 0 < tested < SCORED_ROWS:
            yield Note("small-test", f"The score is computed on {tested} test rows at a time, which can bias it.")


def _call(scorer: Any, output: Output, labels: Array | None, y: Array, given: Array, weights: Any) -> float:
    model = _ReplayRegressor(given) if labels is None else _ReplayClassifier(given, output, labels)
    options = {} if weights is None else {"sample_weight": weights}
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        return float(scorer(model, _NoFeatures(), y if labels is None else labels[y], **options))


def _label_spellings(task: Task) -> list[tuple[Array | None, str | None]]:
    """The user's labels, for a scorer that can use them; else 0 and 1, with a note on which class is 1."""
    if not task.classifier or task.classes is None or task.counts is None:
        return [(None, None)]
    if len(task.classes) != 2:
        return [(task.classes, None), (np.arange(len(task.classes)), None)]
    first_is_rare = task.counts[0] < _RARE * task.counts.sum()
    positive = int(not first_is_rare or str(task.classes[1]).casefold() in _AFFIRMATIVE)
    note = f"The positive class is taken to be {task.classes.tolist()[positive]!r}. For the other, code it as 1."
    return [(task.classes, None), (np.array([1 - positive, positive]), note)]


def _perfect(task: Task, output: Output) -> tuple[Array, Array]:
    if not task.classifier or task.classes is None:
        return np.arange(1.0, 9), np.arange(1.0, 9)
    y = np.tile(np.arange(len(task.classes)), 3)
    return y, y if output == "prediction" else np.eye(len(task.classes))[y]


def _name_of(scorer: Any) -> str:
    made = re.match(r"make_scorer\((\w+)", repr(scorer))
    return made[1].removesuffix("_score") if made else getattr(scorer, "__name__", "score")


def scorer_scale(title: str) -> Scale:
    """For any loss that is not one of ours. One minus a rate, such as "1 − f1", is at most 1."""
    rates = ("f1", "fbeta", "precision", "recall", "jaccard", "accuracy", "auc")
    words = " ".join(_SPELLINGS.get(word, word) for word in re.split("[_ ]", title))
    score = words.removeprefix("1 − ") if title.startswith("1 − ") else None
    return Scale(title, words, 1.0 if score and any(rate in title.lower() for rate in rates) else np.inf, score=score)


class _NoFeatures:
    """Predictions are scored without their rows, so a scorer that looks at them must fail, not misread."""

    def __getitem__(self, *key: Any, **options: Any) -> Any:
        raise ValueError("it reads X, but only the target and the predictions are available.")

    __array__ = __getitem__


class _ReplayRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, given: Array) -> None:
        self.given = given

    def predict(self, X: Any) -> Array:
        return self.given


class _ReplayClassifier(ClassifierMixin, BaseEstimator):
    """Hands stored predictions to a scorer, which only knows how to ask a model."""

    def __init__(self, given: Array, output: Output, labels: Array) -> None:
        self.given, self.output, self.labels = given, output, labels
        self.classes_ = labels

    @available_if(lambda self: self.output == "prediction")
    def predict(self, X: Any) -> Array:
        return self.labels[self.given]

    @available_if(lambda self: self.output == "probability")
    def predict_proba(self, X: Any) -> Array:
        return self.given

    @available_if(lambda self: self.output == "score")
    def decision_function(self, X: Any) -> Array:
        finite = np.nan_to_num(self.given, neginf=-1e300)
        return finite[:, 1] if len(self.labels) == 2 else finite
