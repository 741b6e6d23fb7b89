"""The blend's own fits, with the rows predicted once for all outputs."""

from copy import copy
from functools import partial
from typing import Any

import numpy as np

from samplewise.learners.blend.estimator import Blend, BlendClassifier, BlendRegressor
from samplewise.paths.base import Job, Method
from samplewise.paths.quick import Answers, QuickFit, predict
from samplewise.paths.refit import REFIT


def _shortcut(template: Blend, job: Job, largest: int) -> QuickFit:
    blend, train, tested = copy(template), job.train.select(slice(largest)), len(job.test)
    X = blend.matrix(job.test.features_with(train), np.r_[job.test.y, train.y])

    def quick_fit(size: int) -> Answers:
        rows = train.select(order := slice(size) if job.time is None else job.order(size))  # a slice copies nothing
        blend.fit_matrix(X[tested:][order], rows.y, rows.weights, rows.groups)
        said = np.roll(blend.model_.predict(X[: tested + size]), size, axis=0)
        if job.classes is None:
            return {"prediction": said[:, 0]}
        chances = np.zeros((len(said), len(job.classes)))
        chances[:, blend.classes_] = said
        return {"prediction": chances.argmax(axis=1), "probability": chances}

    return quick_fit


def _claims(blend: Any, job: Job) -> bool:
    """A table comes coded as a matrix, unless it has prose, whose words are learned from each subset."""
    weights, is_matrix = job.train.weights, blend.encoder().schema_of(job.train.X) is None
    return is_matrix and "score" not in job.outputs and (weights is None or bool(weights.all()))


BLEND = Method(
    REFIT.name,
    (BlendRegressor, BlendClassifier),
    partial(predict, _shortcut),
    _claims,
    any_rows=True,
    has_cheap_sizes=lambda *_: False,
    has_quick_fits=lambda *_: True,
    trial_classes=1,
)
