"""Features from the words of free text, learned inside each fit."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import f_classif, f_regression

_MOST_WORDS = 50_000
_LENGTH = 3.0
"""Of a text's vector. At 1, the default penalty of a linear model leaves it far short of what the words can tell."""


class Words(TransformerMixin, BaseEstimator):
    """Sparse TF-IDF weights for one column of texts. `most` keeps only the words that tell most about the target."""

    _norm: str | None = "l2"

    def __init__(self, classify: bool = True, most: int | None = None) -> None:
        self.classify, self.most = classify, most

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any) -> Any:
        self.vectorizer_ = TfidfVectorizer(
            norm=self._norm, sublinear_tf=True, max_features=_MOST_WORDS, token_pattern=r"(?u)\w+"
        )
        weights = self.vectorizer_.fit_transform(_texts(X))
        self.kept_: Any = slice(None)
        if self.most is not None and weights.shape[1] > self.most:
            with np.errstate(all="ignore"):
                scores = (f_classif if self.classify else f_regression)(weights, y)[0]
            self.kept_ = np.sort(np.argsort(-scores, kind="stable")[: self.most])
        return self._scaled(weights, X)

    def transform(self, X: Any) -> Any:
        return self._scaled(self.vectorizer_.transform(_texts(X)), X)

    def _scaled(self, weights: Any, X: Any) -> Any:
        return sparse.csr_matrix(weights)[:, self.kept_] * _LENGTH


class WordRates(Words):
    """For a model that standardises its columns. A text's length counts all its words, known or not.

    At unit length, the known words of a new text would weigh more than those of any that was trained on.
    """

    _norm = None

    def _scaled(self, weights: Any, X: Any) -> Any:
        return sparse.diags([len(text.split()) ** -0.5 for text in _texts(X)], format="csr") @ weights


def _texts(X: Any) -> list[str]:
    """An empty text counts as a word, so that a subset of nothing else still has a vocabulary."""
    return [("" if pd.isna(text) else str(text).strip()) or "_" for text in X]
