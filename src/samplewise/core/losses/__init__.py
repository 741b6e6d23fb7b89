"""Turns what a user passes as `loss` into a `Loss`, and settles the task that goes with it."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer, get_scorer_names

from samplewise.core.arrays import Array
from samplewise.core.losses.auc import Auc
from samplewise.core.losses.base import Buckets, Loss, RowLoss
from samplewise.core.losses.function import FunctionLoss
from samplewise.core.losses.labels import Brier, Log, ZeroOne
from samplewise.core.losses.numbers import Absolute, Gamma, Poisson, Quantile, Squared, Tweedie
from samplewise.core.losses.scale import Scale
from samplewise.core.losses.scorers import from_scorer, scorer_scale
from samplewise.core.task import Task, find_label, outputs_of
from samplewise.core.words import nearest

__all__ = ["Buckets", "Loss", "RowLoss", "Scale"]

LOSSES: list[type[Loss]] = [Squared, Absolute, Quantile, Poisson, Gamma, Tweedie, ZeroOne, Brier, Log, Auc]
MOST_CLASSES = 1_000
_FEW_CLASSES = 20  # a regressor's target with more values, seldom repeated or not whole, is a quantity
_WITH_SETTING = re.compile(r"\s*(?P<name>.*?)[ _:=-]*(?P<setting>\d*\.?\d+(e-\d+)?)?\s*", re.DOTALL)
_OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard")
_SHORT_NAMES = dict.fromkeys(("rmse", "mse", "root mean squared error", "typical error"), "squared") | {
    "mae": "absolute"
}


def make_task(estimator: Any, y: Array, losses: Sequence[Any], positive: Any = None) -> Task:
    """The estimator's own kind decides; for one that does not say, the loss and then the target do."""
    if isinstance(estimator, type):
        raise ValueError(f"Pass an estimator, not its class: write {estimator.__name__}().")
    if estimator is None:
        raise ValueError("The model is None. If that is what its fit returned, pass the model itself, untrained.")
    if not hasattr(estimator, "fit") or "prediction" not in outputs_of(estimator):
        raise ValueError(f"The model must have fit and predict methods, but got {type(estimator).__name__}.")
    names = [loss for loss in losses if isinstance(loss, str)]
    on_labels = any(kind.on_labels for kind in map(_ours, losses) if kind)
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
    if classes is None:
        extremes = (y.min(), y.max(where=y <= 0, initial=y.min()), y.min(where=y > 0, initial=y.max()), y.max())
        return Task(False, None, outputs_of(estimator), extremes=tuple(map(float, extremes)))
    if not classifier and len(classes) > _FEW_CLASSES and ((classes % 1).any() or 4 * len(classes) > len(y)):
        raise ValueError(
            f"This loss is for classes, but the model is a regressor and the target has {len(classes):,} distinct "
            "values. Use squared or absolute loss."
        )
    outputs = outputs_of(estimator)
    if len(classes) > 2 and _scores_pairs(estimator):
        outputs -= {"score"}
    chosen = None if positive is None else find_label(classes, positive)
    return Task(classifier, classes, outputs, counts, chosen)


def _scores_pairs(estimator: Any) -> bool:
    """Whether its decision function has a column per pair of classes. For three classes the shape does not show it."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return any(name.endswith("decision_function_shape") and value == "ovo" for name, value in settings.items())


def make_loss(loss: Any, task: Task) -> Loss:
    if isinstance(loss, Loss):
        return loss
    if loss is None:
        return ZeroOne(task) if task.classifier else Squared(task)
    if kind := _ours(loss):
        return kind(task).as_asked_by(_as_object(loss)) if is_scorer(loss) else kind(task, *_setting(loss))
    if isinstance(loss, str) and _spelled(loss) in _OF_ONE_CLASS and task.classes is not None and len(task.classes) > 2:
        loss = f"{_spelled(loss)}_macro"
    if not callable(loss) and not isinstance(loss, str):
        raise ValueError(f"loss must be a name, a scorer or a function (y, prediction), not {loss!r}.")
    return as_scorer(loss, task) if isinstance(loss, str) or is_scorer(loss) else FunctionLoss(task, loss)


def as_scorer(loss: Any, task: Task) -> Loss:
    return from_scorer(_as_object(loss), task, _scorer_name(loss) if isinstance(loss, str) else None)


def _as_object(scorer: Any) -> Any:
    return get_scorer(_scorer_name(scorer)) if isinstance(scorer, str) else scorer


def scale_of(name: str, asked: str | None = None) -> Scale:
    """For the `loss` of any curve, which in a saved one may be a name such as "1 − accuracy".

    Whoever `asked` for the error rate by the name "accuracy" is shown an accuracy, and for the
    "mean squared error" that and not its root.
    """
    name = str(name)
    if (ours := _ours(name)) and (setting := _setting(name)):
        return ours.scale.at(*setting)
    for kind in LOSSES:
        as_scorers = (each.removeprefix("neg_") if "neg_" in each else f"1 − {each}" for each in kind.scorers)
        if name in (kind.scale.name, *as_scorers):
            if asked == kind.scale.risk_name:
                return replace(kind.scale, power=None)
            as_score = kind.scale.error_rate and _spelled(asked or "") in kind.scorers
            return replace(kind.scale, score=kind.scorers[0]) if as_score else kind.scale
    return scorer_scale(name)


def wants_labels(name: str) -> bool:
    """Whether the loss or scorer of this name is one for classification."""
    if kind := _ours(name):
        return kind.on_labels
    return not any(mark in _scorer_name(name) for mark in ("error", "deviance", "r2", "explained_variance"))


def loss_called(measure: str | None) -> str | None:
    """The name of the loss behind a measure as people write it in a goal, such as "RMSE" or "F1 macro"."""
    ours = {words: kind.scale.name for kind in LOSSES for words in (kind.scale.name, kind.scale.risk_name)}
    known = {name: name for name in get_scorer_names()} | ours | _SHORT_NAMES
    return next((loss for words, loss in known.items() if _bare(words) == _bare(measure or "")), None)


def _bare(words: str) -> str:
    return re.sub(r"[\s_-]", "", words.casefold())


def _setting(name: str) -> list[float]:
    """The number in a name such as "quantile 0.9"."""
    found = _WITH_SETTING.fullmatch(name)
    return [float(found["setting"])] if found and found["setting"] else []


def _ours(loss: Any) -> type[Loss] | None:
    """The loss of this name, or the one that this scorer stands for."""
    if isinstance(loss, str):
        stem = _spelled(_WITH_SETTING.sub(r"\g<name>", loss))
        for kind in LOSSES:
            if (stem if kind.has_setting else _spelled(loss)) in (_spelled(kind.scale.name), *kind.scorers):
                return kind
        return None
    if not (settings := getattr(loss, "__dict__", None)):
        return None
    return next((kind for kind in LOSSES if any(vars(twin) == settings for twin in kind.twins())), None)


def _spelled(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def _scorer_name(name: str) -> str:
    if is_scorer(name):
        return _spelled(name)
    known = [*(kind.scale.name for kind in LOSSES), *get_scorer_names()]
    raise ValueError(f"There is no loss named {name!r}. {nearest(name, known)}")


def is_scorer(loss: Any) -> bool:
    """A scorer takes (estimator, X, y); a loss function takes (y, prediction)."""
    if isinstance(loss, str):
        return _spelled(loss) in get_scorer_names()
    if isinstance(loss, np.ufunc) or not callable(loss):
        return False
    parameters = inspect.signature(loss).parameters.values()
    return sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters) >= 3
