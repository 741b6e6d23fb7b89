"""Answers a job with one quick fit at each size. These are refits, and go by that name."""

import warnings
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Array
from samplewise.core.outputs import ask
from samplewise.learners.fitting import final_step, seeded
from samplewise.paths.base import Job, Method
from samplewise.paths.inputs import as_dense, columns_agree
from samplewise.paths.quick import Answers, QuickFit, predict
from samplewise.paths.refit import REFIT
from samplewise.paths.steps import Preparation, unwrap
from samplewise.paths.trees.boosting import BOOSTING
from samplewise.paths.trees.ensemble import Ensemble, Sample, has_defaults
from samplewise.paths.trees.forest import FOREST

_ENSEMBLES = {model: ensemble for ensemble in (FOREST, BOOSTING) for model in ensemble.models}
_TRIAL_ROWS = 150
_SECONDS_TO_COMPILE = 10
"""A kernel's first use after installing took 6 to 9 s."""
_KEPT_KERNELS = Path(__file__).with_name("__pycache__")


def _shortcut(estimator: Any, job: Job, largest: int) -> QuickFit | None:
    train, test = as_dense(job.train.features(0, largest)), as_dense(job.test.features())
    readable = train is not None and test is not None and columns_agree(job)
    return partial(_answers, estimator, job, train, test) if readable else None


def _answers(estimator: Any, job: Job, train: Array, test: Array, size: int) -> Answers | None:
    (preparation, model), order = unwrap(estimator), job.order(size)
    if not _can_fit(estimator, size):
        return None
    y, weights = job.train.y[order], None if job.train.weights is None else job.train.weights[order]
    seen, y = (np.arange(0), y) if job.classes is None else np.unique(y, return_inverse=True)
    X = _prepared(preparation, np.vstack([train[order], test]), size)
    if X is None or size < 2 or len(seen) == 1 or (weights is not None and not weights.any()):
        return None
    found = _ENSEMBLES[type(model)].fit(model, Sample(X, y, weights, len(seen)))
    if found is None or not job.outputs <= found.keys():
        return None
    answers: Answers = {}
    for output in job.outputs:
        values = found[output]
        if job.classes is not None and output == "prediction":
            values = seen[values]
        elif job.classes is not None:
            values = np.full((len(X), len(job.classes)), 0.0 if output == "probability" else -np.inf)
            values[:, seen] = found[output]
        values[order] = values[:size].copy()
        answers[output] = values
    return answers


def _can_fit(estimator: Any, size: int) -> bool:
    model = final_step(estimator)
    return _ENSEMBLES[type(model)].suits(model, size)


def _prepared(preparation: Preparation, X: Array, size: int) -> Array | None:
    """The rows after the pipeline's first steps, which are fitted on the first `size`; None if any is not finite."""
    if np.isinf(X).any():
        return None
    if (gaps := np.isnan(X)).any():
        if not preparation.impute or (gaps[:size].all(axis=0).any() and not preparation.keep_empty):
            return None
        X = SimpleImputer(keep_empty_features=True).fit(X[:size]).transform(X)
    if preparation.centre or preparation.scale:
        X = StandardScaler(with_mean=preparation.centre, with_std=preparation.scale).fit(X[:size]).transform(X)
    return np.asarray(X)


def for_trial(estimator: Any, seed: int) -> Any:
    """A seeded clone that fails wherever the estimator does. A forest or boosting stops after its first round."""
    model = final_step(trial := seeded(estimator, seed))
    if (ensemble := _ENSEMBLES.get(type(model))) and has_defaults(model, but=ensemble.settings):
        rounds = getattr(model, ensemble.rounds)
        setattr(model, ensemble.rounds, min(rounds, 1) if isinstance(rounds, int) else rounds)
    return trial


def _seconds_to_compile(model: Any) -> float:
    """Found without importing numba. Kernels that it keeps elsewhere count as not compiled."""
    kept = _KEPT_KERNELS.glob(f"{_ENSEMBLES[type(model)].name}_kernel._grow*.nbi")
    return 0 if any(kept) else _SECONDS_TO_COMPILE


def _claims(estimator: Any, job: Job) -> bool:
    model = unwrap(estimator)[1]
    kind: type = type(model)
    classes, weighted = 0 if job.classes is None else min(len(job.classes), 3), job.train.weights is not None
    ensemble = _ENSEMBLES[kind]
    trials = [
        _TRIAL_ROWS,
        *[ensemble.long + 1] * (job.largest > ensemble.long and ensemble.suits(model, ensemble.long + 1)),
    ]
    agrees = partial(_agrees_with_library, kind, classes, weighted)
    return has_defaults(model, but=ensemble.settings) and all(map(agrees, trials))


@cache
def _agrees_with_library(kind: type, classes: int, weighted: bool, rows: int) -> bool:
    """A success is kept beside the kernels, for these versions of the libraries and of this folder."""
    changed = max(file.stat().st_mtime_ns for file in Path(__file__).parent.glob("*.py"))
    versions = "-".join(map(version, ("scikit-learn", "numpy", "numba")))
    record = _KEPT_KERNELS / f"agrees-{kind.__name__}-{classes}-{weighted}-{rows}-{versions}-{changed}"
    if (known := record.exists()) or not _passes_trial(kind, classes, weighted, rows):
        return known
    with suppress(OSError):  # no folder can be written to
        record.touch()
    return True


def _passes_trial(kind: type, classes: int, weighted: bool, rows: int) -> bool:
    """Whether numba works here, and small fits are those of the installed scikit-learn, whose algorithms change."""
    ensemble, generator = _ENSEMBLES[kind], np.random.default_rng(0)
    # Distinct values, ties, a rare value, and values too close for a forest to tell apart.
    X = generator.normal(size=(rows + _TRIAL_ROWS, 5)) * [1, 1, 1, 0.3, 1e-7]
    X[:, 2:4] = X[:, 2:4].round()
    signal = X[:rows, :4].sum(axis=1) + generator.normal(size=rows)
    weights = generator.uniform(0.2, 3, rows) if weighted else None
    labels = [np.digitize(signal, [-0.5, 1][: count - 1]) for count in range(2, classes + 1)]
    samples = [Sample(X, y, weights, int(y.max()) + 1 if classes else 0) for y in labels or [signal, signal.round()]]
    with warnings.catch_warnings(action="ignore"):
        try:
            return all(_agrees(ensemble, kind(**ensemble.trial, random_state=0), sample) for sample in samples)
        except Exception:  # numba lags behind new versions of NumPy, and a parameter may be gone
            return False


def _agrees(ensemble: Ensemble, model: Any, sample: Sample) -> bool:
    answers = ensemble.fit(model, sample)
    model.fit(sample.X[: len(sample.y)], sample.y, sample_weight=sample.weights)
    classes = np.arange(sample.classes) if is_classifier(model) else None
    return answers is not None and all(
        np.allclose(values, ask(model, output, sample.X, classes), rtol=1e-9, atol=1e-12)
        for output, values in answers.items()
    )


TREES = Method(
    REFIT.name,
    tuple(_ENSEMBLES),
    partial(predict, _shortcut),
    _claims,
    has_cheap_sizes=lambda *_: False,
    has_quick_fits=lambda estimator, job: _can_fit(estimator, job.largest),
    trial_classes=3,
    start_seconds=_seconds_to_compile,
)
