"""scikit-learn's scorers as losses: the distance below a perfect score, such as 1 − F1."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context, metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from samplewise.core.arrays import Array, Floats
from samplewise.core.findings import Finding
from samplewise.core.losses.base import Buckets, Loss
from samplewise.core.losses.formulas import FOR_CLASSES, FOR_QUANTITIES, Formula
from samplewise.core.losses.scale import Scale
from samplewise.core.task import Output, Task, rarer_class

SCORED_ROWS = 100
"""A measure of a whole block of rows, such as F1, is badly biased on fewer."""
_SPELLINGS = {"r2": "R²", "d2": "D²", "unbounded": "loss"} | {
    word: word.upper() for word in ("f1", "roc", "auc", "rmse", "mape", "ovr", "ovo")
}
_ABSURD = 1e9  # for errors of 1; scikit-learn divides by 2e-16 in place of 0
_OUTPUTS: tuple[Output, ...] = ("prediction", "probability", "score")


def from_scorer(scorer: Any, task: Task, name: str | None = None) -> "ScorerLoss":
    """Find what the scorer asks a model for, and its best score, by scoring a perfect model and a wrong one."""
    formula = (FOR_CLASSES if task.classifier else FOR_QUANTITIES).get(name or "")
    spellings, name = _label_spellings(scorer, task, by_name=name is not None), name or scorer_name(scorer)
    preferred = output_read_by(scorer, task)
    problem: Exception | None = None
    for labels in spellings:
        for output in sorted(task.outputs, key=lambda output: (output != preferred, _OUTPUTS.index(output))):
            y, perfect = _perfect(task, output)
            score = partial(_call, scorer, output, labels)
            try:
                best, wrong = (round(score(y, given), 9) for given in (perfect, np.roll(perfect, 1, axis=0)))
                if task.extremes:
                    score(np.array(task.extremes), np.array(task.extremes))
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
            positive = _positive_class(scorer, output, labels, task)
            loss = ScorerLoss(task, scorer_scale(title), output, scorer, labels, best, positive, formula)
            return _probed(loss, y, perfect)
    raise ValueError(f"The scorer {name!r} does not work with this model and target: {problem}")


def _probed(loss: "ScorerLoss", y: Array, perfect: Array) -> "ScorerLoss":
    """With what a few made-up rows show of how it takes more rows, and predictions or targets at or below 0."""
    score, task = partial(loss.scored, weights=None), loss.task
    flawed = np.concatenate([np.roll(perfect, 1, axis=0)[:3], perfect[3:]])
    once = score(y, flawed)
    twice, diluted = (score(np.tile(y, 2), np.concatenate([flawed, more])) for more in (flawed, perfect))
    loss.is_total = bool(np.allclose([twice, diluted], [2 * once, once + loss.perfect_score]) and (once or diluted))
    # Pooling would change a score that depends on the number of rows, or on the worst one alone, as a maximum does.
    is_rate = np.isclose(twice, once) and not (loss.is_total or np.isclose(diluted, once))
    loss.pools = bool(is_rate and (loss.output == "prediction" or loss.formula))
    if 0 in task.extremes and not abs(score(y - 1, y)) < _ABSURD:
        raise ValueError(
            f"The {loss.scale.risk_name} divides by the target, which is 0 in some rows. "
            "Use the loss absolute, or leave out the rows with zeros."
        )
    if task.extremes and np.isnan(score(y, -y)):
        loss.floor = 0 if np.isfinite(score(y, 0 * y)) else task.least_prediction
    return loss


def output_read_by(scorer: Any, task: Task) -> Output | None:
    """What the scorer asks for first, of all that the model offers."""
    if not task.classifier or task.classes is None:
        return None
    y, perfect = _perfect(task, "probability")
    model = _ReplayClassifier(perfect, task.outputs, task.classes)
    for model.classes_ in (task.classes, np.arange(len(task.classes))):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            scorer(model, _NoFeatures(), model.classes_[y])
    return next(iter(model.asked), None)


@dataclass(eq=False)
class ScorerLoss(Loss):
    """A score is not a mean over rows, so a bucket's influence is found by scoring again without it (a jackknife)."""

    task: Task
    scale: Scale
    output: Output = field()
    scorer: Any = field(repr=False)
    labels: Array | None
    """What the scorer is told that each class is called."""
    perfect_score: float
    positive: int | None = field()
    formula: Formula | None = field(repr=False)
    floor: float | None = None
    """What a prediction of 0 or less counts as, if the scorer refuses those."""

    most_buckets: ClassVar[int] = 20

    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        kept = np.ones((1, len(y)), dtype=bool)
        if buckets is not None and len(filled := np.unique(buckets.labels)) > 1:
            kept = buckets.labels != np.append(-1, filled)[:, None]
        risks = (self.perfect_score == 1) - np.array([self._scores(y, given, shares, kept) for given in predictions])
        if buckets is None:
            return risks[:, 0], None
        influence = np.zeros((len(predictions), buckets.count))
        influence[:, filled[: len(kept) - 1]] = (risks[:, :1] - risks[:, 1:]) * (kept[1:] @ shares)
        return risks[:, 0], np.nan_to_num(influence)

    def _scores(self, y: Array, given: Array, shares: Floats, kept: Array) -> Floats:
        """The score on each set of `kept` rows."""
        scores = np.full(len(kept), np.nan)
        if self.formula and shares.all() and np.isfinite(given).all():
            codes = y if self.labels is None else _in_order(y, "prediction", self.labels)
            with np.errstate(all="ignore"):
                scores = self.formula(codes, _in_order(given, self.output, self.labels), kept * shares)
        for i in np.flatnonzero(~np.isfinite(scores)):
            scores[i] = self.scored(y[kept[i]], given[kept[i]], shares[kept[i]] if np.ptp(shares) else None)
        return scores

    def scored(self, y: Array, given: Array, weights: Floats | None) -> float:
        """NaN where the score is undefined."""
        given = given if self.floor is None else np.where(given <= 0, self.floor, given)
        call = partial(_call, self.scorer, self.output)
        with suppress(ValueError, ArithmeticError):
            return call(self.labels, y, given, weights)
        if self.labels is None or not len(absent := np.setdiff1d(np.arange(len(self.labels)), y)):
            return np.nan
        # Many scorers want every class among the rows. Use a way round that leaves a perfect score perfect.
        for way in (_with_weightless_rows, _without_classes):
            with suppress(ValueError, TypeError, ArithmeticError, IndexError):
                sure = _answers(y, self.output, len(self.labels))
                if round(call(*way(absent, self.labels, y, sure, weights)), 9) == self.perfect_score:
                    return call(*way(absent, self.labels, y, given, weights))
        return np.nan

    def findings(self) -> Iterator[Finding]:
        if self.positive is not None and self.task.classes is not None:
            label = self.task.classes.tolist()[self.positive]
            yield Finding(
                "positive-class",
                f"The positive class is {int(label) if isinstance(label, float) else label!r}. "
                "For the other, give --positive (in Python, Table's positive or the scorer's pos_label).",
                "info",
                values={"positive": label},
            )
        if self.floor is not None:
            text = f"This loss takes no negative predictions, so any such counts as {self.floor:g}."
            yield Finding("raised-predictions", text, "detail", values={"floor": self.floor})


def _call(scorer: Any, output: Output, labels: Array | None, y: Array, given: Array, weights: Any = None) -> float:
    if labels is None:
        model = _ReplayRegressor(given)
    else:
        model = _ReplayClassifier(_in_order(given, output, labels), {output}, np.sort(labels))
    options = {} if weights is None else {"sample_weight": weights}
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        return float(scorer(model, _NoFeatures(), y if labels is None else labels[y], **options))


def _in_order(given: Array, output: Output, labels: Array | None) -> Array:
    """A scorer takes the classes to be in the order of their labels."""
    if labels is None:
        return given
    order = np.argsort(labels)
    return np.argsort(order)[given] if output == "prediction" else given[:, order]


def _with_weightless_rows(absent: Array, labels: Array, y: Array, given: Array, weights: Any) -> tuple[Any, ...]:
    padded = np.append(np.ones(len(y)) if weights is None else weights, np.zeros(len(absent)))
    return labels, np.append(y, absent), np.concatenate([given, given[[0] * len(absent)]]), padded


def _without_classes(absent: Array, labels: Array, y: Array, given: Array, weights: Any) -> tuple[Any, ...]:
    kept = np.delete(given, absent, axis=1)
    if (given >= 0).all() and np.allclose(given.sum(axis=1), 1):
        kept = (kept + np.finfo(float).tiny) / (kept + np.finfo(float).tiny).sum(axis=1, keepdims=True)
    return np.arange(kept.shape[1]), np.unique(y, return_inverse=True)[1], kept, weights


def _label_spellings(scorer: Any, task: Task, *, by_name: bool) -> list[Array | None]:
    """What to call the classes, in order of preference: the user's labels, or codes in which the positive is 1."""
    if not task.classifier or task.classes is None or task.counts is None:
        return [None]
    if len(task.classes) != 2:
        return [task.classes, np.arange(len(task.classes))]
    usual = 1 if task.classes.tolist() == [0, 1] else rarer_class(task.classes, task.counts)
    coded = (np.arange(2) == (usual if task.positive is None else task.positive)).astype(int)
    # A scorer of scikit-learn's that names no class of its own takes the table's.
    metric = re.match(r"make_scorer\((\w+)(?!.*pos_label)", repr(scorer))
    indifferent = task.positive is not None and metric and hasattr(metrics, metric[1])
    return [coded] if by_name or indifferent else [task.classes, coded]


def _positive_class(scorer: Any, output: Output, labels: Array | None, task: Task) -> int | None:
    """The class that the scorer singles out: its score ignores rows of the other that are rightly predicted."""
    if labels is None or len(labels) != 2:
        return None
    y, guess = np.array([0, 0, 0, 1, 1, 1, 1]), np.array([0, 0, 1, 0, 0, 1, 1])

    def score(y: Array, guess: Array, spelling: Array = labels) -> float:
        return round(_call(scorer, output, spelling, y, _answers(guess, output, 2, doubt=np.arange(len(y)) < 7)), 9)

    with suppress(ValueError):
        ignored = [score(np.append(y, label), np.append(guess, label)) == score(y, guess) for label in (0, 1)]
        if sum(ignored) == 1:
            return ignored.index(False)
        if labels is not task.classes and score(y, guess) != score(y, guess, labels[::-1]):
            return int(labels.argmax())
    return None


def _answers(y: Array, output: Output, classes: int, doubt: Array | None = None) -> Array:
    """A model's output for these classes. It is sure of them, except in the rows of `doubt`."""
    sure = np.eye(classes)[y]
    return y if output == "prediction" else sure if doubt is None else np.where(doubt[:, None], sure / 2 + 0.25, sure)


def _perfect(task: Task, output: Output) -> tuple[Array, Array]:
    if not task.classifier or task.classes is None:
        return np.arange(1.0, 9), np.arange(1.0, 9)
    y = np.tile(np.arange(len(task.classes)), 3)
    return y, _answers(y, output, len(task.classes))


def scorer_name(scorer: Any) -> str:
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

    def __init__(self, given: Array, outputs: Collection[Output], labels: Array) -> None:
        self.given, self.outputs, self.labels = given, outputs, labels
        self.classes_ = labels
        self.asked: list[Output] = []

    @available_if(lambda self: "prediction" in self.outputs)
    def predict(self, X: Any) -> Array:
        self.asked.append("prediction")
        return self.classes_[self.given]

    @available_if(lambda self: "probability" in self.outputs)
    def predict_proba(self, X: Any) -> Array:
        self.asked.append("probability")
        return self.given

    @available_if(lambda self: "score" in self.outputs)
    def decision_function(self, X: Any) -> Array:
        self.asked.append("score")
        finite = np.nan_to_num(self.given, neginf=-1e300)
        return finite[:, 1] if len(self.labels) == 2 else finite
