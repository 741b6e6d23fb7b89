"""The blend as a scikit-learn estimator: any table and labels in, a matrix and numbers out."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samplewise.core.arrays import Array, Floats
from samplewise.core.frames import as_frame
from samplewise.learners.blend.model import Model
from samplewise.learners.encoder import Encoder
from samplewise.learners.schema import Schema
from samplewise.learners.weights import check_weights
from samplewise.learners.words import WordRates

_MATRIX: dict[str, Any] = {"accept_sparse": "csr", "dtype": float, "ensure_all_finite": "allow-nan"}


class Blend(BaseEstimator):
    """`free_text` and `drop` are those of `named_model`. `categories` are the columns of a matrix that hold codes.

    Attributes
    ----------
    weights_
        Each member's share, by name. Empty if the rows allow only a constant.
    out_of_fold_
        For each training row, the prediction or probabilities of the members that were fitted without it and its
        group. NaN for a row of no weight, for some rows of a table of over 4,500, and if there are no members.
    """

    def __init__(
        self,
        *,
        free_text: Sequence[Any] = (),
        drop: Sequence[Any] = (),
        categories: Sequence[int] = (),
        random_state: Any = None,
    ) -> None:
        self.free_text, self.drop, self.categories, self.random_state = free_text, drop, categories, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """No fold parts the rows of one of the `groups`."""
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None if is_classifier(self) else float)
        if is_classifier(self):
            check_classification_targets(y)
        check_consistent_length(X, y, groups)
        return self.fit_matrix(self.matrix(X, y), y, sample_weight, groups)

    def encoder(self) -> Encoder:
        words = "classes" if is_classifier(self) else "quantity"
        return Encoder(impute=False, categories="always", words=words, free_text=self.free_text, drop=self.drop)

    def for_expanded_rows(self, schema: Schema) -> Self:
        """The same model, for the rows that its encoder gives."""
        prose = tuple(feature.name for feature in schema.prose)
        return clone(self).set_params(
            free_text=prose, drop=(), categories=() if prose else tuple(schema.coded_categories)
        )

    def matrix(self, X: Any, y: Any = None) -> Any:
        """The rows as numbers, with any words last. Given `y`, it first learns how to read them."""
        if y is None:
            check_is_fitted(self)
        else:
            X = X if hasattr(X, "shape") or isinstance(X, list | tuple) else np.asarray(X)
            is_numbers = isinstance(X, np.ndarray) and X.dtype.kind in "fiubc" and not self.drop
            self.schema_ = None if is_numbers else self.encoder().schema_of(X)
        if self.schema_ is None:
            return validate_data(self, X, reset=y is not None, **_MATRIX)
        numbers, texts = self.schema_.coded(as_frame(X))
        if y is not None:
            self.n_features_in_, self.words_ = len(self.schema_.names), [WordRates().fit(text, y) for text in texts]
        words = [words.transform(text) for words, text in zip(self.words_, texts, strict=True)]
        return check_array(sparse.hstack([sparse.csr_matrix(numbers), *words]) if words else numbers, **_MATRIX)

    def fit_matrix(self, X: Any, y: Array, sample_weight: Any, groups: Any) -> Self:
        """The rest of `fit`, on what `matrix` gave."""
        weights, classes = check_weights(sample_weight, len(y)), 0
        if is_classifier(self):
            self.classes_ = np.unique(y[weights > 0])
            y, classes = np.searchsorted(self.classes_, y), len(self.classes_)
        if len(self.categories) and (self.schema_ or not set(self.categories) <= set(range(X.shape[1]))):
            raise ValueError("categories must be positions in a matrix, without drop. A frame has a type for them.")
        categories = self.schema_.coded_categories if self.schema_ else list(self.categories)
        generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.model_ = Model(X, y, weights, groups, categories, classes, generator)
        self.weights_ = self.model_.weights
        self.out_of_fold_ = self.model_.out_of_fold if classes else self.model_.out_of_fold[:, 0]
        return self

    def _answers(self, X: Any) -> Floats:
        rows = self.matrix(X)
        return self.model_.predict(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


class BlendRegressor(RegressorMixin, Blend):
    def predict(self, X: Any) -> Floats:
        return self._answers(X)[:, 0]


class BlendClassifier(ClassifierMixin, Blend):
    def predict(self, X: Any) -> Array:
        best = self._answers(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        return self._answers(X)
