"""A model that ignores the features has no rise, and is no remedy."""

from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.questions.explain.case import Case

_TOKEN = 0.1  # predictions with less than this share of the spread of both the target and the original's tell nothing
_ASKED_ROWS = 2_000  # enough to meet a prediction that is made for one row in a few hundred


def predicts_a_constant(case: Case, estimator: Any) -> bool:
    """At the largest size. A constant is the right answer for a constant target; a few points may draw just one."""
    lab = case.lab
    if lab.source.support:
        return False
    rows, asked = (lab.sample(lab.population, count) for count in (case.curve.last_size, _ASKED_ROWS))
    if (rows.y == rows.y[0]).all():
        return False
    answers, y = lab.answers(lab.fit(rows, estimator), asked), lab.task.encode(rows.y)
    spread = _spread(answers)
    if spread > _TOKEN * _spread(np.eye(answers.shape[1])[y] if answers.ndim > 1 else y):
        return False
    return spread <= _TOKEN * _spread(lab.answers(lab.fit(rows), asked))


def _spread(answers: Array) -> float:
    """Of classes, the share outside the commonest; of numbers, the largest standard deviation of a column."""
    if answers.dtype.kind != "f":
        return float(1 - np.bincount(answers).max() / len(answers))
    return float(np.nan_to_num(np.std(answers - answers[0], axis=0)).max())
