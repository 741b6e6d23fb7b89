"""The blend's own fits, with the rows read once for all sizes and predicted once for all outputs."""

from functools import partial
from typing import Any

import numpy as np

from samplewise.learners.blend.estimator import Blend, BlendClassifier, BlendRegressor
from samplewise.paths.base import Job, Method
from samplewise.paths.inputs import columns_agree
from samplewise.paths.quick import Answers, QuickFit, predict
from samplewise.paths.refit import REFIT


def _shortcut(blend: Blend, job: Job, largest: int) -> QuickFit:
    train, tested = job.train.select(slice(largest)), len(job.test)
    X = blend.matrix(job.test.features_with(train), np.r_[job.test.y, train.y])

    def quick_fit(size: int) -> Answers:
        rows = train.select(order := slice(size) if job.time is None else job.order(size))
        blend.fit_matrix(X[tested:][order], rows.y, rows.weights, rows.groups)
        said = np.roll(blend.model_.predict(X[: tested + size]), size, axis=0)
        if job.classes is None:
            return {"prediction": said[:, 0]}
        chances = np.zeros((len(said), len(job.classes)))
        chances[:, blend.classes_] = said
        return {"prediction": chances.argmax(axis=1), "probability": chances}

    return quick_fit


def _claims(blend: Any, job: Job) -> bool:
    """Words are learned from each subset, so prose can't be read once."""
    if not isinstance(blend, Blend) or "score" in job.outputs or not columns_agree(job):
        return False
    schema, weights = blend.encoder().schema_of(job.train.X), job.train.weights
    return not (schema and schema.prose) and (weights is None or bool(weights.all()))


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
