"""The learner improves at the loss that it minimises. The experiment scores the same fits by that loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import linear_model, svm

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses import RowLoss, Scale
from samplewise.core.task import Output, Task
from samplewise.core.words import number
from samplewise.explain.case import Case, place
from samplewise.explain.findings import Cause
from samplewise.insight import moves
from samplewise.learners.fitting import final_step
from samplewise.learners.kinds import is_local
from samplewise.learners.least_absolute import LeastAbsolute


def _hinge(y: Array, scores: Floats) -> Floats:
    """A class that the fit never saw has a score of -inf, which counts as a margin of -1."""
    margins = np.nan_to_num(scores, neginf=-1) * (2 * np.eye(scores.shape[-1])[y] - 1)
    return np.maximum(1 - margins, 0).mean(axis=-1)


def _squared_hinge(y: Array, scores: Floats) -> Floats:
    return _hinge(y, scores) ** 2


def _squared_score(y: Array, scores: Floats) -> Floats:
    return np.mean((np.nan_to_num(scores, neginf=-1) - (2 * np.eye(scores.shape[-1])[y] - 1)) ** 2, axis=-1)


class _Pinball:
    def __init__(self, quantile: float) -> None:
        self.quantile = quantile

    def __call__(self, y: Floats, predictions: Floats) -> Floats:
        return np.maximum(self.quantile * (y - predictions), (self.quantile - 1) * (y - predictions))


class _OwnLoss(RowLoss):
    def __init__(self, name: str, output: Output, per_row: Callable[[Array, Array], Array]) -> None:
        self.scale, self.output, self._per_row = Scale(name, name), output, per_row

    def per_row(self, y: Array, predictions: Array) -> Array:
        return self._per_row(y, predictions)


_HINGE = _OwnLoss("hinge", "score", _hinge)
_BY_PARAMETER = {
    "hinge": _HINGE,
    "perceptron": _HINGE,
    "squared_hinge": _OwnLoss("squared hinge", "score", _squared_hinge),
    "absolute_error": "absolute",
    "epsilon_insensitive": "absolute",
    "huber": "absolute",
}
_BY_KIND = (
    ((LeastAbsolute, linear_model.HuberRegressor, svm.SVR, svm.NuSVR), "absolute"),
    ((svm.SVC, svm.NuSVC), _HINGE),
    (
        (linear_model.RidgeClassifier, linear_model.RidgeClassifierCV),
        _OwnLoss("squared score", "score", _squared_score),
    ),
)


def own_loss(estimator: Any, task: Task) -> Any:
    """The loss that the last step minimises, or the nearest to it; None if there is no such loss."""
    last = final_step(estimator)
    if is_local(estimator) and task.classifier:
        return None
    if getattr(last, "strategy", None) == "median" or getattr(last, "criterion", None) == "absolute_error":
        return "absolute"
    named = getattr(last, "loss", None)
    if (quantile := getattr(last, "quantile", None)) is not None and named in (None, "quantile"):
        return "absolute" if quantile == 0.5 else _OwnLoss("pinball", "prediction", _Pinball(quantile))
    if (
        isinstance(named, str)
        and named in _BY_PARAMETER
        and task.classifier == ("hinge" in named or named == "perceptron")
    ):
        return _BY_PARAMETER[named]
    if known := next((loss for kinds, loss in _BY_KIND if isinstance(last, kinds)), None):
        return known
    if not task.classifier:
        return "squared"
    return "log" if "probability" in task.outputs else _BY_KIND[-1][1] if "score" in task.outputs else None


def loss_name(loss: Any) -> str:
    return loss if isinstance(loss, str) else loss.name


def explain(case: Case) -> Cause | None:
    lab, scored = case.lab, case.curve.loss
    loss = own_loss(lab.estimator, lab.task)
    if loss is None or loss_name(loss) == scored:
        return None
    name = loss_name(loss)
    for plan in case.rounds(case.around(points=6)):
        curve = lab.curve(f"Scoring by {name} loss", plan, loss=loss)
        inside = np.arange(place(curve, case.ends[0]), place(curve, case.ends[1]) + 1)
        if len(inside := inside[np.isfinite(curve.risk[inside])]) < 2:
            return None
        start, end = inside[0], inside[-1]
        change, low, high = moves.growth(curve, start, end)
        proved = curve.step_signs is not None and (curve.step_signs[start:end] == -1).all()
        if proved or high < -moves.rounding_error(curve):
            break
        if low > 0:
            return None
    else:
        return None
    summary = (
        f"The model gets better at the wrong thing. {case.story} under {scored} loss. But the model is "
        f"fitted for {name} loss, and on the same fits that falls from {number(curve.risk[start])} to "
        f"{number(curve.risk[end])}."
    )
    evidence = {
        "from_size": int(curve.sizes[start]),
        "to_size": int(curve.sizes[end]),
        "scored_loss": scored,
        "scored_change": case.rise.height,
        "own_loss": name,
        "own_change": change,
        "own_change_interval": [low, high],
    }
    return Cause("surrogate", summary, evidence, {f"{name} loss": curve})
