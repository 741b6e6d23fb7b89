"""The blend's own fits, with the rows read once for all sizes and predicted once for all outputs."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.learners.blend.estimator import Blend, BlendClassifier, BlendRegressor
from samplewise.learners.fitting import seeded
from samplewise.paths.base import Block, Job, blank_block
from samplewise.paths.inputs import columns_agree
from samplewise.paths.onepass import Method
from samplewise.paths.refit import REFIT, refit_block


@dataclass(frozen=True)
class _Blend(Method):
    def predict(self, estimators: Sequence[Any], job: Job) -> Iterator[Block]:
        for estimator in estimators:
            for sizes in job.blocks:
                yield _block(seeded(estimator, job.seed), job, sizes)


def _block(blend: Blend, job: Job, sizes: Ints) -> Block:
    train, tested = job.train.select(slice(sizes[-1])), len(job.test)
    try:
        X = blend.matrix(job.test.features_with(train), np.r_[job.test.y, train.y])
    except ValueError:  # refitting says at which sizes
        return refit_block(blend, job, sizes)
    block, seconds = blank_block(job, sizes), np.zeros(len(sizes))
    for i, size in enumerate(sizes.tolist()):
        order = np.arange(size) if job.time is None else np.argsort(job.time[:size], kind="stable")
        started, rows = time.perf_counter(), train.select(order)
        blend.fit_matrix(X[tested + order], rows.y, rows.weights, rows.groups)
        seconds[i], said = time.perf_counter() - started, blend.model_.predict(X[: tested + size])
        answers = {"prediction": said[:, 0]}
        if job.classes is not None:
            chances = np.zeros((len(said), len(job.classes)))
            chances[:, blend.classes_] = said
            answers = {"prediction": chances.argmax(axis=1), "probability": chances}
        for output in job.outputs:
            block.test[output][i], block.train[output][i, :size] = np.split(answers[output], [tested])
    return replace(block, seconds=seconds)


def _claims(blend: Any, job: Job) -> bool:
    """Words are learned from each subset, so prose can't be read once."""
    if not isinstance(blend, Blend) or "score" in job.outputs or not columns_agree(job):
        return False
    schema, weights = blend.encoder().schema_of(job.train.X), job.train.weights
    return not (schema and schema.prose) and (weights is None or bool(weights.all()))


BLEND = _Blend(
    REFIT.name,
    (BlendRegressor, BlendClassifier),
    _claims,
    start=lambda estimators, job: iter(()),
    any_rows=True,
    has_cheap_sizes=lambda *_: False,
    trial_classes=1,
)
