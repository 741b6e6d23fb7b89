"""The members, and what each starts from. All settings were chosen on 56 public and made-up tables."""

import numpy as np

from samplewise.core.arrays import Array
from samplewise.learners.blend.features import View
from samplewise.learners.blend.folds import Folds
from samplewise.learners.blend.kernel import Kernel
from samplewise.learners.blend.linear import Additive
from samplewise.learners.blend.trees import boosting, chances, forest

_SKEWED = 0.8  # the skewness from which a quantity's logarithm is learned too
_LOG_SHIFT = 0.1  # keeps the least value's logarithm finite; a share of the mean's distance from it
_HEAD_START = 0.75  # the share of the additive member that gentle boosting starts from
_KERNEL_PENALTY = 0.2  # times the share of the variance that the additive member leaves
_KERNEL_ROWS = 70_000
_GENTLE_TRIES, _SHARP_TRIES = 2, 4


class Members:
    """The smooth members build on the additive one, and learn a skewed quantity by its logarithm."""

    def __init__(self, views: list[View], folds: Folds, generator: np.random.Generator) -> None:
        Y, self._constant, self._classify = folds.Y, folds.constant, folds.classify
        self._log = _Logarithm(Y) if not self._classify and np.mean(Y**3) > _SKEWED else None
        smooth = self._log.Y if self._log else Y
        self._additive = Additive(views, Y, folds)
        self._base = Additive(views, smooth, folds) if self._log else self._additive
        bases = np.array([self._base.predict(fold, view) for fold, view in enumerate(views)], np.float32)
        depth = round(np.log2(len(Y)) / 2 + 1.3)  # 6 at 400 rows, 7 at 4,000
        self._forest = forest(views, folds, generator)
        self._sharp = boosting(views, Y, self._scores(bases, 0), (depth, _SHARP_TRIES), folds, generator)
        start = self._scores(bases, _HEAD_START)
        self._gentle = boosting(views, smooth, start, (max(depth - 2, 2), _GENTLE_TRIES), folds, generator)
        penalty = _KERNEL_PENALTY * max(self._base.error / smooth.var(axis=0).sum(), 0.01)
        self._kernels = [
            Kernel(view.positions[rows], (smooth - self._level(base))[rows], folds.weights[rows], penalty, generator)
            for view, base, rows in zip(views, bases, folds.train, strict=True)
            if len(Y) < _KERNEL_ROWS
        ]
        if self._log:
            said = [self.predict(fold, views[fold].of(rows))["gentle boosting"] for fold, rows in enumerate(folds.held)]
            self._log.match_means(np.vstack(said), Y[folds.judged], folds.weights[folds.judged])

    def predict(self, fold: int, view: View) -> dict[str, Array]:
        base, link = self._base.predict(fold, view), chances if self._classify else np.asarray
        smooth = {"gentle boosting": link(self._scores(base, _HEAD_START) + self._gentle.predict(fold, view))}
        if self._kernels:
            smooth["kernel"] = self._level(base) + self._kernels[fold].predict(view.positions)
        return {
            "additive": self._additive.predict(fold, view) if self._log else link(self._scores(base, 1)),
            **{name: self._log.undone(said) if self._log else said for name, said in smooth.items()},
            "sharp boosting": link(self._scores(base, 0) + self._sharp.predict(fold, view)),
            "forest": self._constant + self._forest.predict(fold, view),
        }

    def _scores(self, base: Array, share: float) -> Array:
        """Part of the way from the constant to `base`. Least squares on classes, over its error, gives log odds."""
        if not self._classify:
            return share * base
        prior, outputs = self._constant, len(self._constant)
        odds, error = (
            (prior / (1 - prior), self._base.error) if outputs == 1 else (prior, 2 * self._base.error / outputs)
        )
        return np.log(odds).astype(base.dtype) + share / max(error, 1e-3) * (base - prior.astype(base.dtype))

    def _level(self, base: Array) -> Array:
        return self._constant if self._classify else base


class _Logarithm:
    """That of a quantity above its least value, standardised."""

    def __init__(self, Y: Array) -> None:
        self._zero = Y.min() - _LOG_SHIFT * (Y.mean() - Y.min())
        logs = np.log(Y - self._zero)
        self._mean, self._deviation, self._most, self._factor = logs.mean(), logs.std(), logs.max(), 1.0
        self.Y = (logs - self._mean) / self._deviation

    def undone(self, logs: Array) -> Array:
        return self._factor * np.exp(np.minimum(logs * self._deviation + self._mean, self._most)) + self._zero

    def match_means(self, said: Array, Y: Array, weights: Array) -> None:
        """A mean lies above the exponential of the mean logarithm."""
        self._factor = weights @ (Y - self._zero) / (weights @ (said - self._zero))
