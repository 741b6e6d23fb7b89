"""1 − AUC. A row's placement among the other class (DeLong) plays the part of its loss."""

from typing import Any

import numpy as np
from sklearn.metrics import make_scorer, roc_auc_score

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses.base import Buckets, Loss
from samplewise.core.losses.scale import Scale
from samplewise.core.losses.scorers import output_read_by
from samplewise.core.task import Output, Task


class Auc(Loss):
    """With more than two classes, the mean over the classes present of each against the rest."""

    scale = Scale("auc", "1 − AUC", ceiling=1.0, score="AUC")
    scorers = ("roc_auc", "roc_auc_ovr")
    on_labels = True

    def __init__(self, task: Task) -> None:
        assert task.classes is not None
        super().__init__(task)
        if not task.classifier and len(task.classes) != 2:
            raise ValueError("AUC with a regressor needs a target with exactly two values.")
        if task.classifier:
            # As in scikit-learn. Calibrated probabilities can tie, or even reverse, what the scores rank.
            first: Output = "score" if len(task.classes) == 2 else "probability"
            self.output = first if first in task.outputs else "probability" if first == "score" else "score"
        if self.output not in task.outputs:
            raise ValueError(
                "AUC needs a score for each class, but the model has neither predict_proba nor such a "
                "decision_function. An SVC has one with decision_function_shape='ovr'."
            )

    @classmethod
    def twins(cls) -> list[Any]:
        both = ("decision_function", "predict_proba")
        methods = (*both, list(both), both[::-1], list(both[::-1]))
        return [*super().twins(), *(make_scorer(roc_auc_score, response_method=method) for method in methods)]

    def as_asked_by(self, twin: Any) -> Loss:
        if self.task.classifier and self.task.classes is not None and len(self.task.classes) == 2:
            self.output = output_read_by(twin, self.task) or self.output
        return self

    def constant_risk(self, values: Array, shares: Floats) -> float:
        return 0.5

    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        pairings = [
            (positive, scores)
            for positive, scores in self._pairings(y, predictions)
            if shares[positive].any() and shares[~positive].any()
        ]
        risk = np.zeros(len(predictions)) if pairings else np.full(len(predictions), np.nan)
        influence = np.zeros(predictions.shape[:2])
        for positive, scores in pairings:
            within_class = shares / np.where(positive, shares[positive].sum(), shares[~positive].sum())
            for i, row in enumerate(scores):
                misranked = _misranked(positive, row, within_class)
                mean = misranked @ within_class / 2
                risk[i] += mean / len(pairings)
                influence[i] += (misranked - mean) * within_class / len(pairings)
        return risk, None if buckets is None else buckets.total(influence)

    def _pairings(self, y: Array, predictions: Array) -> list[tuple[Array, Floats]]:
        assert self.task.classes is not None
        if not self.task.classifier:
            return [(y == self.task.classes[1], predictions)]
        count = len(self.task.classes)
        return [(y == label, predictions[:, :, label]) for label in ([1] if count == 2 else range(count))]


def _misranked(positive: Array, scores: Floats, within_class: Floats) -> Floats:
    """For each row, the share of the other class that is ranked on the wrong side of it; ties count half."""
    _, level = np.unique(scores, return_inverse=True)

    def share_below(members: Array) -> Floats:
        at_level = np.bincount(level, within_class * members)
        return (np.cumsum(at_level) - at_level / 2)[level]

    return np.clip(np.where(positive, 1 - share_below(~positive), share_below(positive)), 0, 1)
