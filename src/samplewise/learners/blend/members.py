"""The members, and what each starts from."""

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.learners.blend.features import View
from samplewise.learners.blend.folds import Folds
from samplewise.learners.blend.kernel import Kernel
from samplewise.learners.blend.linear import Additive
from samplewise.learners.blend.trees import Recipe, boosting, chances, forest

_SKEWED, _LOG_SHIFT = 0.8, 0.1
_HEAD_START = 0.8
_KERNEL_ROWS = 70_000
_KP, _KE = 0.3, 1.0
_GENTLE = lambda n, k: Recipe(4 if n < 1500 else 6, 1, 0.1, 200)
_SHARP = lambda n, k: Recipe(6, 2, 0.1, 200)


class Members:
    """The smooth members build on the additive one, and learn a skewed target by its logarithm."""

    def __init__(
        self,
        views: list[View],
        curved: list[Array],
        Y: Array,
        constant: Floats,
        folds: Folds,
        generator: np.random.Generator,
    ) -> None:
        self._constant, self._classify = constant, bool(constant.any())
        self._log = _Logarithm(Y) if not self._classify and np.mean(Y**3) > _SKEWED else None
        self._origin = (
            np.log(constant / (1 - constant) if len(constant) == 1 else constant) if self._classify else constant
        )
        smooth = self._log.of(Y) if self._log else Y
        self._additive = Additive(views, curved, Y, folds)
        self._base = Additive(views, curved, smooth, folds) if self._log else self._additive
        bases = np.array([self._base.predict(fold, view) for fold, view in enumerate(views)])
        self._forest = forest(views, (Y - constant).astype(np.float32), folds, generator)
        start = np.broadcast_to(self._origin, bases.shape)
        self._sharp = boosting(views, Y, start, self._classify, _SHARP(*Y.shape), folds, generator)
        self._gentle = boosting(views, smooth, self._start(bases), self._classify, _GENTLE(*Y.shape), folds, generator)
        penalty = max(_KP * (self._base.error / smooth.var(axis=0).sum()) ** _KE, 0.003)
        self._kernels = [
            Kernel(view.positions[rows], (smooth - self._level(base))[rows], folds.weights[rows], penalty, generator)
            for view, base, rows in zip(views, bases, folds.train, strict=True)
            if len(Y) < _KERNEL_ROWS
        ]
        if self._log:  # the mean of a quantity lies above the exponential of its logarithm's mean
            said = [self.predict(fold, views[fold].of(rows))["gentle boosting"] for fold, rows in enumerate(folds.held)]
            held = np.concatenate(folds.held)
            self._log.match(np.vstack(said), Y[held], folds.weights[held])

    def predict(self, fold: int, view: View) -> dict[str, Array]:
        base, link = self._base.predict(fold, view), chances if self._classify else np.asarray
        smooth = {"gentle boosting": link(self._start(base) + self._gentle.predict(fold, view))}
        if self._kernels:
            smooth["kernel"] = self._level(base) + self._kernels[fold].predict(view.positions)
        return {
            "additive": self._additive.predict(fold, view) if self._log else base,
            **{name: self._log.undone(said) if self._log else said for name, said in smooth.items()},
            "sharp boosting": link(self._origin + self._sharp.predict(fold, view)),
            "forest": self._constant + self._forest.predict(fold, view),
        }

    def _start(self, base: Array) -> Array:
        """Least squares on classes gives their log odds, over the variance that it leaves."""
        variance = max(self._base.error * (1 if len(self._constant) == 1 else 2 / len(self._constant)), 1e-3)
        return self._origin + _HEAD_START * (base - self._constant) / (variance if self._classify else 1)

    def _level(self, base: Array) -> Array:
        return self._constant if self._classify else base


class _Logarithm:
    """Standardised, and of the target above its least value."""

    def __init__(self, Y: Array) -> None:
        self._zero = Y.min() - _LOG_SHIFT * (Y.mean() - Y.min())
        logs = np.log(Y - self._zero)
        self._mean, self._deviation, self._most, self._factor = logs.mean(), logs.std(), logs.max(), 1.0

    def of(self, Y: Array) -> Array:
        return (np.log(Y - self._zero) - self._mean) / self._deviation

    def undone(self, logs: Array) -> Array:
        return self._factor * np.exp(np.minimum(logs * self._deviation + self._mean, self._most)) + self._zero

    def match(self, said: Array, Y: Array, weights: Floats) -> None:
        self._factor = weights @ (Y - self._zero) / (weights @ (said - self._zero))
