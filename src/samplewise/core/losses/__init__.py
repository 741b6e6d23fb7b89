"""Turns what a user passes as `loss` into a `Loss`, and settles the task that goes with it."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer, get_scorer_names

from samplewise.core.arrays import Array
from samplewise.core.losses import rowwise
from samplewise.core.losses.auc import auc
from samplewise.core.losses.base import Buckets, Loss, RowLoss
from samplewise.core.losses.scorers import from_scorer
from samplewise.core.task import Task, outputs_of
from samplewise.core.words import nearest

__all__ = ["NAMED", "Buckets", "Loss", "RowLoss", "make_loss", "make_task", "wants_labels"]

NAMED: dict[str, Callable[[Task], Loss]] = {
    "squared": rowwise.squared,
    "absolute": rowwise.absolute,
    "zero-one": rowwise.zero_one,
    "brier": rowwise.brier,
    "log": rowwise.log,
    "auc": auc,
}
MOST_CLASSES = 1_000
_ON_LABELS = ("zero-one", "brier", "log", "auc")


def make_task(estimator: Any, y: Array, losses: Sequence[Any]) -> Task:
    """The estimator's own kind decides; for one that does not say, the loss and then the target do."""
    if isinstance(estimator, type):
        raise ValueError(f"Pass an estimator, not its class: write {estimator.__name__}().")
    if not hasattr(estimator, "fit") or not hasattr(estimator, "predict"):
        raise ValueError(f"The model must have fit and predict methods, but got {type(estimator).__name__}.")
    names = [loss for loss in losses if isinstance(loss, str)]
    on_labels = any(_spelled(name) in _ON_LABELS for name in names)
    numeric = y.dtype.kind in "fiub"
    tagged = hasattr(estimator, "__sklearn_tags__")
    if tagged and (is_classifier(estimator) or is_regressor(estimator)):
        classifier = bool(is_classifier(estimator))
    else:
        classifier = any(map(wants_labels, names)) or not numeric or hasattr(estimator, "predict_proba")
    if not classifier and not numeric:
        raise ValueError(f"The model is a regressor, but the target holds labels such as {y.tolist()[0]!r}.")
    classes, counts = np.unique(y, return_counts=True) if classifier or on_labels else (None, None)
    if classes is not None and len(classes) > MOST_CLASSES:
        raise ValueError(
            f"The target has {len(classes):,} distinct values, and the limit is {MOST_CLASSES:,} classes. "
            "If it is a quantity, use a regressor with squared or absolute loss."
        )
    return Task(classifier, classes, outputs_of(estimator), counts)


def make_loss(loss: Any, task: Task) -> Loss:
    if isinstance(loss, Loss):
        return loss
    if loss is None:
        loss = "zero-one" if task.classifier else "squared"
    if isinstance(loss, str):
        name = _spelled(loss)
        return NAMED[name](task) if name in NAMED else from_scorer(get_scorer(name), task, name)
    if not callable(loss):
        raise ValueError(f"loss must be a name, a scorer or a function (y, prediction), not {loss!r}.")
    return from_scorer(loss, task) if _is_scorer(loss) else rowwise.from_function(loss, task)


def wants_labels(name: str) -> bool:
    """Whether the loss or scorer of this name is one for classification."""
    name = _spelled(name)
    if name in NAMED:
        return name in _ON_LABELS
    return not any(mark in name for mark in ("error", "deviance", "r2", "explained_variance"))


def _spelled(name: str) -> str:
    folded = name.strip().lower()
    if (ours := folded.replace("_", "-")) in NAMED:
        return ours
    if (theirs := folded.replace("-", "_")) in get_scorer_names():
        return theirs
    raise ValueError(f"There is no loss named {name!r}. {nearest(name, [*NAMED, *get_scorer_names()])}")


def _is_scorer(function: Callable[..., Any]) -> bool:
    """A scorer takes (estimator, X, y); a loss function takes (y, prediction)."""
    if isinstance(function, np.ufunc):
        return False
    parameters = inspect.signature(function).parameters.values()
    return sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters) >= 3
