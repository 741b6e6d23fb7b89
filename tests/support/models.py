"""Small estimators with known behaviour, and data with a known curve."""

import os
import time
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

import samplewise as sw
from samplewise.learners.encoder import after_encoder


def linear_rows(rows, features=3, seed=0, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    return X, X.sum(axis=1) + noise * rng.normal(size=rows)


def class_rows(rows, features=3, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    return rng.normal(size=(rows, features)) + y[:, None], y


def numbered(rows):
    """Features that are the rows' own positions, so that a spy can tell which rows it got."""
    return np.arange(rows, dtype=float)[:, None]


class Mean(RegressorMixin, BaseEstimator):
    """Predicts the mean, so its risk is Var(y)·(1 + 1/n). It can be slow, and can log its fits to a file."""

    def __init__(self, seconds=0.0, seconds_per_row=0.0, log=None):
        self.seconds, self.seconds_per_row, self.log = seconds, seconds_per_row, log

    def fit(self, X, y, sample_weight=None):
        if pause := self.seconds + self.seconds_per_row * len(y):
            time.sleep(pause)
        if self.log:
            with open(self.log, "a") as file:
                print(os.getpid(), file=file)
        self.mean_ = np.average(y, weights=sample_weight)
        return self

    def predict(self, X):
        return np.full(np.shape(X)[0], self.mean_)


class _Watching(BaseEstimator):
    """Records each fit's arguments and what it is then asked to predict: first the test rows."""

    fits: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None):
        self.record_ = {"X": X, "y": y, "weights": sample_weight, "asked": []}
        self.fits.append(self.record_)
        return self

    def predict(self, X):
        self.record_["asked"].append(X)
        return np.full(X.shape[0] if hasattr(X, "shape") else len(X), self.record_["y"][0])

    @classmethod
    def splits(cls):
        """(training rows, test rows) of each fit on `numbered` features."""
        return [(fit["X"][:, 0].astype(int), fit["asked"][0][:, 0].astype(int)) for fit in cls.fits]


class Spy(RegressorMixin, _Watching):
    pass


class ClassSpy(ClassifierMixin, _Watching):
    pass


def watched(spy=Spy):
    spy.fits.clear()
    return spy()


def behind_encoder(name, *, classify, gaps=True, rows=None):
    """What is left of a named model once a run has encoded its table."""
    model = sw.named_model(name, classify=classify)
    return after_encoder(model, model[0].learned_steps(rows, None, has_gaps=gaps))
