"""Fits an estimator to count vectors, and checks that it really is a function of the counts."""

import pickle
import warnings
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints, take
from samplewise.core.outputs import ask
from samplewise.core.words import counted, listed
from samplewise.exact.problem import Problem
from samplewise.learners.adapters.base import tell_classes
from samplewise.learners.families import family_of
from samplewise.learners.fitting import OneClass, fresh, unseeded_parameters

ORDER_MATTERS = (
    "The fit depends on the order of the training rows, as it does with resampling or with tied "
    "neighbours. This curve is for rows sorted by point; learning_curve measures random order."
)


class FitFailed(Exception):
    pass


class Trainer:
    def __init__(self, problem: Problem, estimator: Any) -> None:
        self.problem, self.estimator = problem, estimator
        self.X, self.labels = problem.source.example()
        if not problem.task.classifier:
            self.labels = self.labels.astype(float)
        self.unseeded = unseeded_parameters(estimator)
        self.family = family_of(estimator)
        self._watch_seed = bool(self.unseeded) and not self.family.idle_seed
        self.fits = self._mixed = self._one_class = 0
        self.order_matters = self.ill_conditioned = False
        self._warnings: dict[str, None] = {}

    def answers(self, counts: Ints) -> tuple[Array, dict[str, Any]]:
        """What the fit says at every point of the source, and its coefficients."""
        rows = np.repeat(self.problem.rows, counts)
        before = self._random_state()
        try:
            result = self._try(rows)
        finally:
            if self._random_state() != before:
                raise self._randomised()
        self.fits += 1
        mixed = bool(rows[0] != rows[-1])
        self._mixed += mixed
        # Checking the 1st, 2nd, 4th, 8th... set that has an order samples all sizes at almost no cost.
        if self.fits == 1 or (mixed and self._mixed.bit_count() == 1):
            self._check(rows, result[0])
        return result

    def notes(self) -> list[str]:
        notes = []
        if self.order_matters:
            notes.append(ORDER_MATTERS)
        if self._one_class:
            notes.append(
                f"The estimator refused {counted(self._one_class, 'training set')} with a single class. "
                "Each counts as a model that always predicts that class."
            )
        return notes + [f"A fit warned: {message}" for message in list(self._warnings)[:3]]

    def _random_state(self) -> bytes | None:
        """With random_state=None, scikit-learn draws from NumPy's global generator."""
        return pickle.dumps(np.random.get_state(legacy=False)) if self._watch_seed else None

    def _check(self, rows: Ints, answer: Array) -> None:
        if self._same(answer, self._try(rows[::-1])[0]):
            return
        if not self._same(answer, self._try(rows)[0]):
            raise self._randomised()
        self.order_matters = True

    def _same(self, first: Array, second: Array) -> bool:
        """Targets that cancel, as in a mean of 0, leave rounding of their own size."""
        rounding = 0 if self.problem.task.classifier else 1e-14 * self.problem.largest_y
        scale = np.abs(first).max(where=np.isfinite(first), initial=0)
        return np.allclose(first, second, rtol=0, atol=1e-9 * scale + rounding)

    def _randomised(self) -> ValueError:
        names = self.unseeded or ["random_state"]
        return ValueError(
            "The estimator is randomised and has no seed, so its curve is not a finite sum. Give it one, "
            f"such as {listed(f'{name}=0' for name in names)}, or average over seeds with learning_curve."
        )

    def _try(self, rows: Ints) -> tuple[Array, dict[str, Any]]:
        with warnings.catch_warnings(record=True, action="always") as caught, np.errstate(over="warn", invalid="warn"):
            try:
                model = self._fit(rows)
                from_fitting = len(caught)  # those may be about figures that no prediction uses
                result = self._ask(model), _coefficients(model)
            except Exception as error:
                raise FitFailed(f"{type(error).__name__}: {error}") from error
        # Copies of one point have no spread, so a warning about them says nothing of the distribution.
        if rows[0] != rows[-1] and any(issubclass(w.category, RuntimeWarning) for w in caught[from_fitting:]):
            self.ill_conditioned = True
        self._warnings |= dict.fromkeys(f"{w.category.__name__}: {w.message}" for w in caught)
        return result

    def _fit(self, rows: Ints) -> Any:
        task, labels = self.problem.task, self.labels[rows]
        tell_classes(model := fresh(self.estimator), task.classes)
        try:
            model.fit(take(self.X, rows), labels)
        except ValueError as error:
            if not (task.classifier and OneClass.explains(error, labels)):
                raise
            self._one_class += 1
            model = OneClass(labels)
        return model

    def _ask(self, model: Any) -> Array:
        task = self.problem.task
        answer = ask(model, self.problem.loss.output, self.X.copy(), task.classes if task.classifier else None)
        if self.problem.loss.output != "score" and not np.isfinite(answer).all():
            raise ValueError("the model predicted a value that is not finite.")
        return answer


def _coefficients(model: Any) -> dict[str, Any]:
    found: dict[str, Any] = {"coef": np.nan}
    for name in ("coef", "intercept") if hasattr(model, "coef_") else ():
        values = np.ravel(getattr(model, f"{name}_", 0.0)).tolist()
        found[name] = values[0] if len(values) == 1 else tuple(values)
    return found
