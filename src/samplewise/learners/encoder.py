"""The one step that turns any table into what a model takes."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from samplewise.core.arrays import numeric_matrix
from samplewise.core.frames import as_frame
from samplewise.learners.routing import fit_rows
from samplewise.learners.schema import Schema
from samplewise.learners.sparse import Densifier, SparseScaler
from samplewise.learners.words import Words

_DENSE_WORDS = 100  # of each column of prose, for a model that takes no sparse rows


class Encoder(TransformerMixin, BaseEstimator):
    """Makes numbers of the categories, dates, durations, decimals, prose and gaps of a pandas or polars frame.

    Parameters
    ----------
    impute, scale
        Fill gaps with the mean of the training rows; standardise all but the words.
    sparse
        Whether the model takes a sparse matrix.
    categories
        Leave categories as pandas' type for them, in place of a 0/1 column each. Beside prose, only if "always",
        which leaves dates as they are too. Without prose, "always" gives a matrix in which they are codes.
    words
        "classes" or "quantity", for the target by which the words of prose are chosen. None leaves prose out.
    free_text, drop
        Columns to read as prose however they look, and columns to leave out.
    """

    def __init__(
        self,
        *,
        impute: bool = True,
        scale: bool = False,
        sparse: bool = False,
        categories: bool | str = False,
        words: str | None = None,
        free_text: Sequence[Any] = (),
        drop: Sequence[Any] = (),
    ) -> None:
        self.impute, self.scale, self.sparse, self.categories = impute, scale, sparse, categories
        self.words, self.free_text, self.drop = words, free_text, drop

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.fit_transform(X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        self.schema_ = self.schema_of(X)
        rows = self.expand(X, self.schema_)
        steps = self.learned_steps(rows, self.schema_, has_gaps=True)
        self.steps_ = make_pipeline(*steps) if steps else None
        if self.steps_ and self.scale and sample_weight is not None:
            fit_rows(self.steps_, rows, y, sample_weight)
            return self.steps_.transform(rows)
        return self.steps_.fit_transform(rows, y) if self.steps_ else rows

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        rows = self.expand(X, self.schema_)
        return self.steps_.transform(rows) if self.steps_ else rows

    def schema_of(self, X: Any) -> Schema | None:
        """None for a matrix of numbers, which stays as it is."""
        if self.drop and issparse(X):
            raise ValueError("drop does not work on a sparse matrix. Take those columns out of X.")
        if not self.drop and (issparse(X) or (not hasattr(X, "columns") and numeric_matrix(X) is not None)):
            return None
        frame = as_frame(X)
        free_text = frame.columns if np.ndim(X[:1]) == 1 and frame.dtypes.iloc[0].kind == "O" else self.free_text
        return Schema.of(frame, drop=self.drop, free_text=free_text, prose=bool(self.words), pool=not self.categories)

    def expand(self, X: Any, schema: Schema | None) -> Any:
        """The part of the work that needs no training rows."""
        if schema is None:
            return X
        if self.categories == "always" and not schema.prose:
            return np.ascontiguousarray(schema.coded(as_frame(X))[0])
        if self.categories == "always":
            return schema.typed(as_frame(X), kept=("prose", "date"))
        if self.categories and not schema.prose:
            return schema.typed(as_frame(X))
        return schema.expand(as_frame(X), as_sparse=self.sparse and schema.mostly_zeros)

    def learned_steps(self, rows: Any, schema: Schema | None, *, has_gaps: bool) -> list[Any]:
        """The rest, for the `rows` that `expand` gave."""
        stays_sparse = issparse(rows) and self.sparse
        steps: list[Any] = [Densifier()] if issparse(rows) and not self.sparse else []
        steps += [SimpleImputer(keep_empty_features=True)] if self.impute and has_gaps else []
        steps += [SparseScaler() if stays_sparse else StandardScaler()] if self.scale else []
        if not (schema and schema.prose):
            return steps
        # Scaling would give a word that occurs once the weight of any other column.
        words = Words(self.words == "classes", None if self.sparse else _DENSE_WORDS)
        texts = ((clone(words), rows.shape[1] - 1 - i) for i in reversed(range(len(schema.prose))))
        numbers = make_pipeline(*steps) if steps else "passthrough"
        return [make_column_transformer(*texts, remainder=numbers, sparse_threshold=float(self.sparse))]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def encoder_of(model: Any) -> Encoder | None:
    """That with which a pipeline begins."""
    first = model.steps[0][1] if type(model) is Pipeline and len(model.steps) > 1 else None
    return first if type(first) is Encoder else None


def after_encoder(model: Pipeline, steps: Sequence[Any]) -> Any:
    """The pipeline with these steps in place of its encoder. The others keep their names."""
    named = [*(make_pipeline(*steps).steps if steps else ()), *model.steps[1:]]
    return Pipeline(named) if len(named) > 1 else named[0][1]


def as_the_user_knows(model: Any) -> Any:
    """Without an encoder that only expands the columns, as the command puts before a model of the user's own."""
    encoder = encoder_of(model)
    return after_encoder(model, []) if encoder and not encoder.words else model


def has_gaps(rows: Any) -> bool:
    return bool(np.any(pd.isna(rows.data if issparse(rows) else rows)))
