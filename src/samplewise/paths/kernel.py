"""Kernel ridge and fixed-kernel Gaussian processes: one Cholesky factor serves every prefix."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor, kernels
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import pairwise_kernels

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.learners.fitting import parts_of
from samplewise.paths.base import Block, Job, Method
from samplewise.paths.cholesky import NestedSystems, prefixes
from samplewise.paths.inputs import UnsuitableRows, first_counted, pieces, read, require_ordinary
from samplewise.paths.onepass import Pass, alone
from samplewise.paths.steps import bare

MOST_ROWS = 15_000
"""The factor then takes 1.8 GB. A refit would take several times as much, so larger sizes are refused."""

_PANEL = 256
_SHORTEST_STAGE = 1024
_RIDGE_KERNELS = ("linear", "rbf", "laplacian", "poly", "polynomial", "sigmoid", "cosine")


class _StagedPass(Pass):
    """Factors up to twice the size asked for, so that early blocks do not wait for the whole matrix."""

    def __init__(self, estimator: Any, job: Job) -> None:
        self._estimator, self._job, self._reach, self.footprint = estimator, job, 0, job.largest
        self._stage: Pass | None = None

    def fill(self, sizes: Ints, out: Block) -> Array:
        job = self._job
        if self._stage is None or sizes[-1] > self._reach:
            self._reach, self._stage = job.largest, None
            while self._reach // 2 >= max(sizes[-1], _SHORTEST_STAGE):
                self._reach //= 2
            self._stage = _KernelPass(self._estimator, replace(job, blocks=[job.sizes[job.sizes <= self._reach]]))
        return self._stage.fill(sizes, out)


class _KernelPass(Pass):
    def __init__(self, estimator: Any, job: Job) -> None:
        model, count = bare(estimator), job.largest
        self._kernel = _kernel_of(model)
        self._train, self._test = read(job.train, count), read(job.test, len(job.test))
        self._y = job.train.y[:count]
        require_ordinary(self._y)
        weights = np.ones(count) if job.train.weights is None else job.train.weights[:count]
        self._roots = np.sqrt(weights)
        self._centred = bool(getattr(model, "normalize_y", False))
        self._origin = self._y[0] * self._centred

        matrix, self._noise = self._lower_triangle(model)
        matrix[np.diag_indices(count)] += model.alpha
        self._noise += model.alpha / weights
        right = np.column_stack([(self._y - self._origin) * self._roots, self._roots])
        self._systems = NestedSystems(matrix, right, job.sizes, magnitude=_magnitude(model, self._train) * weights)
        self._weightless = np.flatnonzero(weights == 0)
        self._first_counted = first_counted(job)

    def fill(self, sizes: Ints, out: Block) -> Array:
        doubted = (sizes > self._systems.trusted) | (sizes <= self._first_counted)
        sizes = sizes[sizes <= self._systems.trusted]
        if not len(sizes):
            return doubted
        count, test, train = (sizes[-1], out.test["prediction"][: len(sizes)], out.train["prediction"][: len(sizes)])
        forward, means = prefixes(self._systems.forward[:, :1], sizes), np.zeros((len(sizes), 1))
        if self._centred:
            means[:, 0] = np.cumsum(self._y - self._origin)[sizes - 1] / sizes
            forward -= means[:, None] * prefixes(self._systems.forward[:, 1:], sizes)
        duals = self._systems.backward(forward)[:, 0] * self._roots[:count]
        for part in pieces(len(self._test), _PANEL):
            test[:, part] = duals @ self._kernel(self._test[part], self._train[:count]).T + (means + self._origin)
        # A training row's residual is its dual coefficient times what was added to the diagonal.
        train[:, :count] = self._y[:count] - duals * self._noise[:count]
        weightless = self._weightless[self._weightless < count]
        for part in pieces(len(weightless), _PANEL):
            rows = weightless[part]
            train[:, rows] = duals @ self._kernel(self._train[rows], self._train[:count]).T
        return doubted

    def _lower_triangle(self, model: Any) -> tuple[Floats, Floats]:
        """The weighted kernel matrix, and the white noise that is on its diagonal in fitting alone."""
        X, roots = self._train, self._roots
        matrix, white = np.zeros((len(X), len(X)), order="F"), np.zeros(len(X))
        for part in pieces(len(X), _PANEL):
            panel = matrix.T[part, part.start :]
            corner, rest = np.hsplit(panel, [len(panel)])
            corner[:] = self._kernel(X[part], None)
            if type(model) is GaussianProcessRegressor:
                white[part] = corner.diagonal() - self._kernel(X[part], X[part]).diagonal()
            if rest.size:
                rest[:] = self._kernel(X[part], X[part.stop :])
            if (roots != 1).any():
                panel *= roots[part, None] * roots[part.start :]
            if not np.isfinite(panel.sum()):
                raise UnsuitableRows
        return matrix, white


def _kernel_of(model: Any) -> Callable[[Floats, Floats | None], Floats]:
    if type(model) is GaussianProcessRegressor:
        return kernels.RBF() if model.kernel is None else model.kernel

    def kernel(X: Floats, Y: Floats | None) -> Floats:
        shape = {"gamma": model.gamma, "degree": model.degree, "coef0": model.coef0}
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return pairwise_kernels(X, Y, metric=model.kernel, filter_params=True, **shape)

    return kernel


def _magnitude(model: Any, X: Floats) -> Floats | float:
    """The RBF kernel of `KernelRidge` expands ‖a − b‖², so it rounds coarsely far from the origin."""
    if type(model) is not KernelRidge or model.kernel != "rbf":
        return 0.0
    return np.einsum("ij,ij->i", X, X) * (1 / X.shape[1] if model.gamma is None else model.gamma)


def _claims_ridge(estimator: Any, job: Job) -> bool:
    model = bare(estimator)
    return model is not None and model.kernel in _RIDGE_KERNELS and isinstance(model.alpha, Real)


def _claims_process(estimator: Any, job: Job) -> bool:
    model = bare(estimator)
    if model is None or not (model.kernel is None or _is_stock(model.kernel)):
        return False
    fixed = model.optimizer is None or (model.kernel is not None and model.kernel.n_dims == 0)
    return fixed and isinstance(model.alpha, Real)


def _is_stock(kernel: Any) -> bool:
    """A user's own kernel may depend on all the rows that it is given."""
    if type(kernel).__module__ != kernels.__name__ or type(kernel) is kernels.PairwiseKernel:
        return False
    return all(_is_stock(part) for part in vars(kernel).values() if isinstance(part, kernels.Kernel))


def check_rows(estimator: Any, job: Job) -> None:
    """Refuse a kernel matrix that would exhaust memory, wherever in the estimator it would be built."""
    for part in parts_of(estimator) if job.largest > MOST_ROWS else ():
        if isinstance(part, KernelRidge | GaussianProcessRegressor | GaussianProcessClassifier):
            raise ValueError(
                f"{type(part).__name__} on {job.largest:,} rows needs {8 * job.largest**2 / 1e9:,.1f} GB for "
                f"each copy of its kernel matrix, and the limit is {MOST_ROWS:,} rows. Give sizes up to "
                f"{MOST_ROWS}, use Nystroem features with Ridge, or lift the limit with fast=False (--refit)."
            )


KERNEL_RIDGE = Method("kernel-ridge", (KernelRidge,), alone(_StagedPass), _claims_ridge)
GAUSSIAN_PROCESS = Method("gaussian-process", (GaussianProcessRegressor,), alone(_StagedPass), _claims_process)
