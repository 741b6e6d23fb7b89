"""Chooses rows that the model doubts and that are far from each other."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from scipy.sparse import issparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import pairwise_distances_argmin_min

from samplewise.core.arrays import Floats, Ints
from samplewise.core.rows import Rows
from samplewise.learners.encoder import Encoder
from samplewise.learners.families import family_of
from samplewise.learners.named import named_model
from samplewise.measure.run import Run
from samplewise.questions.bench import Bench, answers
from samplewise.questions.labels.opinion import QUICK_ROWS, normal_scores, some_of

_SHORTLIST = 5  # doubtful rows for each one that is chosen
_COLUMNS = 30
_ROUNDS = 4  # on 41 tables they gained a tenth more than one, and eight gained no more


@dataclass(frozen=True, eq=False)
class Chooser:
    """`other` is a second model to hear, and `places` has a point for each row of the table's X."""

    own: Run
    other: Run | None
    places: Floats
    rounds: int = 1

    def best(self, labelled: Rows, offered: Rows, count: int, seed: int) -> Ints:
        """Positions among `offered`, whose labels are not read. Each has the most doubt times distance that is left.

        After each round the model learns the rows so far, as the other labels them, and so moves on to other doubts.
        """
        own = answers(self.own, labelled, offered, seed)
        other = answers(self.other, labelled, offered, seed) if self.other else own
        guessed = replace(offered, y=other.argmax(axis=1) if other.shape[1] > 1 else other[:, 0])
        chosen, known = np.zeros(0, int), labelled
        for batch in np.array_split(range(count), min(self.rounds, count)):
            own = answers(self.own, known, offered, seed) if len(chosen) else own
            doubt, left = _doubt(own, other), np.delete(np.arange(len(offered)), chosen)
            listed = left[np.argsort(-doubt[left], kind="stable")[: _SHORTLIST * count]]
            points, near = self.places[offered.index[listed]], self.places[known.index[-QUICK_ROWS:]]
            chosen = np.append(chosen, listed[_apart(points, doubt[listed], near, len(batch))])
            known = labelled.followed_by(guessed.select(chosen))
        return chosen


def chooser_for(bench: Bench) -> Chooser | None:
    """Rows where a linear model parts from a supple one only bend it, so it goes by its own margin.

    That sharpens its boundary, but on 24 tables it did nothing for its ranking.
    """
    is_linear, classify = family_of(bench.own.estimators[0]).linear, bench.task.classifier
    if is_linear and not (classify and bench.own.losses[0].output == "prediction"):
        return None
    places = _places(bench.rows, classify=classify, seed=bench.seed)
    if is_linear:
        return Chooser(bench.own, None, places)
    name, rounds = ("forest", 1) if bench.name == "blend" else ("blend", _ROUNDS)  # only a better model can teach
    other = bench.run_of(named_model(name, classify=classify), "zero-one" if classify else "squared")
    return Chooser(bench.own, other, places, rounds)


def _apart(points: Floats, doubt: Floats, near: Floats, count: int) -> list[int]:
    distance, lengths = pairwise_distances_argmin_min(points, near)[1], (points**2).sum(axis=1)
    doubt, chosen = doubt + 1e-12, []
    for _ in range(count):
        chosen.append(best := int(np.argmax(doubt * (distance + 1e-6))))
        distance = np.minimum(distance, np.sqrt(np.abs(lengths + lengths[best] - 2 * (points @ points[best]))))
        doubt[best] = -1
    return chosen


def _places(labelled: Rows, *, classify: bool, seed: int) -> Floats:
    """Every row of X by its ranks in the columns that matter most, each as long as it matters."""
    some = some_of(labelled)
    encoder = Encoder(sparse=True, words="classes" if classify else "quantity").fit(some.features(), some.y)
    some = replace(some, X=encoder.transform(labelled.X))
    y = np.equal.outer(some.y, np.unique(some.y)) if classify else normal_scores(some.y)
    trees = ExtraTreesRegressor(20, min_samples_leaf=3, max_features=0.5, random_state=seed % 2**32)
    importance = trees.fit(some.features(), y).feature_importances_
    kept = np.argsort(-importance)[:_COLUMNS]
    ranks = stats.rankdata(some.X[:, kept].toarray() if issparse(some.X) else np.asarray(some.X)[:, kept], axis=0)
    return np.asarray((ranks - ranks.mean(axis=0)) / (ranks.std(axis=0) + 1e-9) * np.sqrt(importance[kept]))


def _doubt(own: Floats, other: Floats) -> Floats:
    """How far apart they are on a quantity. Or how near the two likeliest classes are, plus the model's likely loss."""
    if own.shape[1] == 1:
        return np.abs(own - other)[:, 0]
    runner_up, winner = np.sort(own + other, axis=1)[:, -2:].T / 2
    regret = other.max(axis=1) - other[np.arange(len(own)), own.argmax(axis=1)]
    return np.asarray((1 - (winner - runner_up) + regret) ** 2)
