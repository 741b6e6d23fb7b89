"""Any other estimator: one fit per count vector."""

import time
import warnings
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.words import counted, listed
from samplewise.exact.counts import Batch, likely_vectors
from samplewise.exact.effort import MOST_SECONDS, expected_vectors, too_large
from samplewise.exact.problem import Problem
from samplewise.exact.rules.base import ALLOWED, ASSUMED_CEILING, PREDICTION_ALLOWANCE, Rule
from samplewise.exact.rules.trainer import FitFailed, Trainer
from samplewise.exact.tally import BatchScores

_LONGEST_WAIT = 12 * MOST_SECONDS


class Fitted(Rule):
    def __init__(self, problem: Problem, sizes: Ints, estimator: Any) -> None:
        super().__init__(problem, sizes)
        self.trainer = Trainer(problem, estimator)
        self.bounded = self.ceiling < ASSUMED_CEILING
        self.failures: dict[int, str] = {}
        self._planned, self._fastest = 0.0, np.inf

    @property
    def ceiling(self) -> float:
        loss = self.problem.loss
        if loss.scale.power and self.trainer.family.stays_among_targets:
            return min(2 * self.problem.largest_y, 1e150) ** loss.scale.power
        return min(loss.largest_value, loss.scale.ceiling, ASSUMED_CEILING)

    def seconds_per_vector(self, sizes: Ints) -> Floats:
        return self.trainer.family.members * (2e-3 + 1e-7 * sizes * self.problem.source.X.shape[1])

    def cutoff(self) -> float:
        cutoff = super().cutoff()
        self._planned = float(expected_vectors(self.problem.p, self.sizes, cutoff).sum())
        return cutoff

    def tally(self, batch: Batch) -> BatchScores:
        shape = batch.weights.shape
        risks, train_risk = np.zeros(shape), np.full(len(batch.sizes), np.nan)
        gaps = np.zeros((len(self.split.mass), *shape)) if self.problem.loss.has_split else None
        for row, size in enumerate(batch.sizes.tolist()):
            possible = np.flatnonzero(batch.weights[row])
            counts = batch.counts[:, row, possible].astype(int)
            try:
                answers = np.array([self._fit(vector)[0][self.problem.rows] for vector in counts.T])
            except FitFailed as failure:
                self.failures[size], risks[row] = str(failure), np.nan
                continue
            risks[row, possible], train_risk[row] = self._score(answers, counts, batch.weights[row, possible])
            if gaps is not None:
                gaps[:, row, possible] = self.split.gaps(answers.swapaxes(0, 1))
        slack = np.zeros(len(risks))
        return BatchScores(batch.weights, risks, gaps, train_risk, slack, batch.dropped, batch.rounding)

    def risks_under(self, counts: Ints, shares: Floats) -> Floats:
        problem, fitted = self.problem, {}
        for position, vector in enumerate(counts.T):
            if (size := int(vector.sum())) not in self.failures:
                try:
                    fitted[position] = self.trainer.answers(vector)[0][problem.rows]
                except FitFailed as failure:
                    self.failures[size] = str(failure)
        risks = np.full((len(shares), counts.shape[1]), np.nan)
        if fitted:
            answers, which = np.unique(list(fitted.values()), axis=0, return_inverse=True)
            scores = np.array([problem.loss.score(problem.y, answers, row)[0] for row in shares])
            risks[:, list(fitted)] = scores[:, which.ravel()]
        return risks

    def _fit(self, counts: Ints) -> tuple[Array, Any]:
        """A fit may cost far more than the estimate, so the first two fits are timed."""
        started = time.process_time()
        result = self.trainer.answers(counts)
        self._fastest = min(self._fastest, time.process_time() - started)
        if self.trainer.fits == 2 and self._fastest * self._planned > _LONGEST_WAIT:
            raise too_large(self.problem.points, self.sizes)
        return result

    def _score(self, answers: Array, counts: Ints, weights: Floats) -> tuple[Floats, float]:
        """Each model's risk and the mean training risk, from answers of shape (models, points[, classes])."""
        problem, shares = self.problem, counts / counts.sum(axis=0)
        if problem.loss.by_row:
            losses = problem.losses(answers.swapaxes(0, 1))
            return problem.p @ losses, weights @ (shares * losses).sum(axis=0)
        with warnings.catch_warnings(action="ignore"):
            training = np.array([self._training_risk(a, s) for a, s in zip(answers, shares.T, strict=True)])
        # AUC, for one, has no value on a training set with a single class.
        known = ~np.isnan(training)
        mean = np.average(training[known], weights=weights[known]) if known.any() else np.nan
        return problem.loss.score(problem.y, answers, problem.p)[0], float(mean)

    def _training_risk(self, answer: Array, shares: Floats) -> float:
        drawn = shares > 0
        try:
            return self.problem.loss.score(self.problem.y[drawn], answer[None, drawn], shares[drawn])[0][0]
        except ValueError:
            return np.nan

    def final_notes(self) -> list[str]:
        first_error = next(iter(self.failures.values()), None)
        if len(self.failures) == len(self.sizes):
            raise ValueError(f"The model failed at every size. The first error was {first_error}")
        notes = [f"The estimator was fitted once per count vector, and those fits are floating point. {ALLOWED}"]
        if self.failures:
            notes.append(
                f"The risk is unknown at {counted(len(self.failures), 'size')} ({listed(self.failures)}), "
                f"where a fit failed. The first error was {first_error}"
            )
        return notes + self.trainer.notes()

    def solutions(self) -> list[dict[str, Any]]:
        (batch,) = likely_vectors(self.problem.exact_p, self.sizes, self.cutoff())
        possible = np.flatnonzero(batch.weights[0])
        try:
            fits = [self._fit(vector) for vector in batch.counts[:, 0, possible].T.astype(int)]
        except FitFailed as failure:
            raise ValueError(f"The model failed at size {self.sizes[0]}: {failure}") from failure
        answers = np.array([answer for answer, _ in fits])
        firsts, group = _distinct(answers.reshape(len(fits), -1).astype(float))
        probabilities = np.bincount(group, batch.weights[0, possible])
        risks = self.problem.loss.score(self.problem.y, answers[firsts][:, self.problem.rows], self.problem.p)
        records = [
            {**fits[first][1], "probability": probability, "risk": risk, "predictions": self._shown(answers[first])}
            for first, probability, risk in zip(firsts, probabilities, risks[0], strict=True)
        ]
        return sorted(records, key=lambda record: -record["probability"])

    def _shown(self, answer: Array) -> tuple[Any, ...]:
        if answer.ndim == 1:
            return tuple(self.problem.task.decode(answer).tolist())
        return tuple(map(tuple, answer.tolist()))


def _distinct(answers: Floats) -> tuple[Ints, Ints]:
    """The first of each group of rows that agree within rounding, and each row's group."""
    answers = np.nan_to_num(answers, neginf=-1e300)
    grain = PREDICTION_ALLOWANCE * np.abs(answers).max(where=answers > -1e300, initial=0)
    levels = np.zeros(answers.shape, dtype=int)
    for column, level in zip(answers.T, levels.T, strict=True):
        order = column.argsort()
        level[order[1:]] = np.cumsum(np.diff(column[order]) > grain)
    _, firsts, group = np.unique(levels, axis=0, return_index=True, return_inverse=True)
    return firsts, group.ravel()
