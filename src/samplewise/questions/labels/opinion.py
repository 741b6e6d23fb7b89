"""What a model that never saw a row expects its label to be."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from scipy import stats

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.rows import Rows
from samplewise.learners.named import named_model
from samplewise.measure.running.fit_threads import in_threads
from samplewise.measure.threads import one_thread

QUICK_ROWS = 4_000
"""One fit of the blend then takes a fraction of a second, and holds every row out."""
_TAILS = 4  # the degrees of freedom of a quantity's misses; from 4 to 30, spoiled batches were caught as often
_SPOILED = 0.3  # the share of random labels that the evidence is tuned for; from 0.15 to 0.5 did as well
_SIGNAL_Z = 3.5  # the blend weighs its members on these very answers, so chance reached 3.0 in 56 tables
_MIXES = np.linspace(0, 0.9, 10)


@dataclass(frozen=True, eq=False)
class Opinion:
    """`said` has a probability for each class, or for a quantity one column with its expected normal score."""

    rows: Rows
    said: Floats

    @classmethod
    def of(cls, rows: Rows, seed: int, *, classify: bool, rounds: int = 1, cores: int = 1) -> Self:
        """The blend's, as a mean over rounds. It numbers the classes in their order, and reads long tables in parts."""
        y = np.unique(rows.y, return_inverse=True)[1] if classify else normal_scores(rows.y)
        scored, classes, count = replace(rows, y=y), classify and max(y.max() + 1, 2), math.ceil(len(y) / QUICK_ROWS)
        parts = [part for turn in range(rounds) for part in folds_of(rows, count, seed + turn)]
        work = (partial(_out_of_fold, scored.select(part), classes, seed + i) for i, part in enumerate(parts))
        said = np.zeros((len(rows), classes or 1))
        np.add.at(said, np.concatenate(parts), np.vstack(in_threads(work, cores)))
        return cls(scored if classify else rows, said / rounds)

    @classmethod
    def quick(cls, rows: Rows, *, classify: bool) -> Self:
        """From one fit, on some of the rows."""
        return cls.of(some_of(rows), 0, classify=classify)

    def joined(self, answers: Floats) -> Self:
        """With as much of another model's answers mixed in as fits the labels best."""
        if not self.classify:
            order = np.argsort(self.rows.y)
            answers = np.interp(answers, self.rows.y[order], self.y[order])
        mixes = (replace(self, said=self.said + share * (answers - self.said)) for share in _MIXES)
        return max(mixes, key=lambda mix: np.log(mix.likelihood(self.y) + 1e-3).sum())

    @property
    def classify(self) -> bool:
        return self.said.shape[1] > 1

    @cached_property
    def y(self) -> Array:
        """The labels, on the scale of `said`."""
        return self.rows.y if self.classify else normal_scores(self.rows.y)

    @property
    def expected(self) -> Array:
        """On the scale of the rows."""
        return self.said.argmax(axis=1) if self.classify else np.quantile(self.rows.y, stats.norm.cdf(self.said[:, 0]))

    @property
    def spread(self) -> float:
        """The median miss of a quantity's normal score."""
        return float(np.median(np.abs(self.y - self.said[:, 0]))) + 1e-3

    def likelihood(self, y: Array) -> Floats:
        if self.classify:
            return self.said[np.arange(len(y)), y]
        return np.asarray(stats.t.pdf(y, _TAILS, self.said[:, 0], self.spread / stats.t.ppf(0.75, _TAILS)))

    def chance_random(self, y: Array, share: float = _SPOILED) -> Floats:
        """For each of these labels, the chance that it was drawn at random, if this share of them were."""
        by_chance = share * ((np.bincount(y) / len(y))[y] if self.classify else stats.norm.pdf(y))
        return np.asarray(by_chance / (by_chance + (1 - share) * self.likelihood(y) + 1e-300))

    @property
    def has_signal(self) -> bool:
        """Whether the labels go with what is said of them."""
        labels = np.eye(self.said.shape[1])[self.y] if self.classify else self.y[:, None]
        together = ((labels - labels.mean(axis=0)) * (self.said - self.said.mean(axis=0))).sum(axis=1)
        return bool(together.sum() > _SIGNAL_Z * error_of_sum(together - together.mean(), self.rows.groups))


def flat(X: Any) -> Any:
    """Pictures and other arrays as a column for each cell."""
    return X.reshape(len(X), -1) if getattr(X, "ndim", 0) > 2 else X


def some_of(rows: Rows, count: int = QUICK_ROWS) -> Rows:
    return rows.select(np.random.default_rng(0).permutation(len(rows))[:count])


def folds_of(rows: Rows, count: int, seed: int) -> list[Ints]:
    """Positions, in up to so many random parts that keep each group whole."""
    units = np.arange(len(rows)) if rows.groups is None else np.unique(rows.groups, return_inverse=True)[1]
    folds = np.random.default_rng(seed).permutation(units.max() + 1)[units] % count
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def _out_of_fold(rows: Rows, classes: int, seed: int) -> Floats:
    """A row that the blend can't hold out gets the answer that ignores the features."""
    blend = named_model("blend", classify=bool(classes)).set_params(random_state=seed % 2**32)
    with one_thread():
        said = blend.fit(flat(rows.features()), rows.y, groups=rows.groups).out_of_fold_
    if not classes:
        return np.nan_to_num(said[:, None])
    said = said @ np.eye(classes)[blend.classes_]
    return np.where(np.isnan(said), np.bincount(rows.y, minlength=classes) / len(rows), said)


def normal_scores(y: Array) -> Floats:
    """On this scale neither a skewed target nor a slipped decimal point leads a model astray."""
    return np.asarray(stats.norm.ppf((stats.rankdata(y) - 0.5) / len(y)))


def error_of_sum(terms: Floats, groups: Ints | None) -> float:
    """The standard error, for terms with a mean of zero."""
    return float(np.linalg.norm(terms if groups is None else np.bincount(groups, terms)))
