"""Keeps a model trained on more rows only if held-out rows show that it is no worse."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.utils import check_random_state

from samplewise.core.arrays import Array, Floats, Ints, take
from samplewise.core.losses import Buckets, make_loss, make_task
from samplewise.core.outputs import ask
from samplewise.learners.wrapper import RowChooser, each_class_first


class Monotone(RowChooser):
    """Trains on 1, 2, 4, ... rows, and moves on to a larger fit only if held-out rows show it is no worse.

    This makes a rise unlikely, not impossible: the held-out rows are a sample too. It costs those rows, and
    about log₂ n fits.

    Parameters
    ----------
    estimator
        Any estimator or pipeline.
    loss
        What "worse" means; anything that `learning_curve` takes.
    holdout
        The share of the rows to hold out.
    confidence
        How sure a paired t-test must be that the larger fit is no worse. At 0.5 its held-out loss must simply be no
        higher.
    random_state
        The seed of the shuffle.

    Attributes
    ----------
    estimator_
        The fit that was kept.
    n_rows_
        The rows that it was trained on.
    history_
        `(rows, held-out loss, accepted)` for each fit.

    Examples
    --------
    >>> import samplewise as sw
    >>> models, source = (sw.LeastSquares(), sw.Monotone(sw.LeastSquares())), sw.gaussian_linear(20)
    >>> plain, guarded = (sw.learning_curve(m, source, sizes=[21], repeats=20) for m in models)
    >>> bool(guarded.risk[0] < plain.risk[0] / 5)
    True
    """

    def __init__(
        self,
        estimator: Any,
        *,
        loss: Any = None,
        holdout: float = 0.25,
        confidence: float = 0.5,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.loss = loss
        self.holdout = holdout
        self.confidence = confidence
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if not isinstance(self.holdout, Real) or not 0 < float(self.holdout) < 1:
            raise ValueError(f"holdout must be a share between 0 and 1, not {self.holdout!r}.")
        if not isinstance(self.confidence, Real) or not 0.5 <= float(self.confidence) < 1:
            raise ValueError(f"confidence must be at least 0.5 and below 1, not {self.confidence!r}.")
        X, y, weights = self._checked(X, y, sample_weight)
        counted = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
        order, fewest = check_random_state(self.random_state).permutation(counted), 1
        if self._classifies():
            order, fewest = each_class_first(order, y), len(np.unique(y[order]))
        train, held = np.split(order, [max(fewest, int(len(order) * (1 - self.holdout)))])
        self.history_: list[tuple[int, float, bool]] = []
        kept = self._climb(_doubling(fewest, len(train)), train, held, X, y, weights) if len(held) else None
        # With nothing to hold out, or no smaller fit that works, there is nothing to choose between.
        model, self.n_rows_ = kept or (self._fit_on(np.sort(order), X, y, weights), len(order))
        self._adopt(model)
        return self

    def _climb(
        self, sizes: list[int], train: Ints, held: Ints, X: Any, y: Array, weights: Floats | None
    ) -> tuple[Any, int] | None:
        judge = _Judge(self.estimator, self.loss, take(X, held), y, held, weights)
        kept, best = None, None
        for size in sizes:
            try:
                model = self._fit_on(train[:size], X, y, weights)
                score = judge.score(model)
            except ValueError:
                if size == sizes[-1]:
                    return None  # the fit on all rows either works or reports the error
                continue  # too few rows for this estimator
            accepted = best is None or self._no_worse(score, best)
            self.history_.append((size, score[0], accepted))
            if accepted:
                kept, best = (model, size), score
        return kept

    def _no_worse(self, new: tuple[float, Floats], old: tuple[float, Floats]) -> bool:
        if np.isnan(old[0]):
            return True  # nothing vouches for the smaller fit either
        rows, margin = len(new[1]), 0.0
        if self.confidence > 0.5:
            if rows < 2:
                return False
            error = np.sqrt(np.sum((new[1] - old[1]) ** 2) * rows / (rows - 1))
            margin = special.stdtrit(rows - 1, self.confidence) * error
        return bool(new[0] + margin <= old[0])


class _Judge:
    """A model's loss on the held-out rows, and each row's influence on it."""

    def __init__(self, estimator: Any, loss: Any, X: Any, y: Array, held: Ints, weights: Floats | None) -> None:
        if y.dtype == object:
            y = np.array(y.tolist())
        task = make_task(estimator, y, [loss])
        self._loss, self._X, self._y = make_loss(loss, task), X, task.encode(y[held])
        self._classes = task.classes if task.classifier else None
        mass = np.ones(len(held)) if weights is None else weights[held]
        self._shares = mass / mass.sum()
        self._buckets = Buckets(np.arange(len(held)), len(held))

    def score(self, model: Any) -> tuple[float, Floats]:
        answers = ask(model, self._loss.output, self._X, self._classes)
        risk, influence = self._loss.score(self._y, answers[None], self._shares, self._buckets)
        assert influence is not None
        return float(risk[0]), influence[0]


def _doubling(fewest: int, most: int) -> list[int]:
    """The same rungs whatever the number of rows, so that more rows only add candidates."""
    return [*(size for power in range(most.bit_length()) if (size := fewest * 2**power) < most), most]
