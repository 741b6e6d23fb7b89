"""The models by name, made to take the features that a user's own model takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from samplewise.core.arrays import count_features
from samplewise.learners.boosters import days
from samplewise.learners.fitting import steps_of
from samplewise.learners.named import STAY_SPARSE, named_model, spelled_plainly
from samplewise.learners.sparse import Densifier
from samplewise.learners.words import Words, reads_like_prose

USUAL_RIVALS = ("linear", "forest", "boosting")
_MOST_CATEGORIES = 50  # of one column; the rarest are pooled, so that a column of ids can't swamp the fit
_DENSE_WORDS = 100  # for a model that takes no sparse rows


def named_model_for(X: Any, name: str, *, classify: bool, texts: Sequence[Any] | None = None) -> Any:
    """Gaps are filled, and a DataFrame's categories, dates and texts turned into numbers, inside each fit.

    `texts` names the columns of free text. By default they are those that read like prose.
    """
    if count_features(X) is None:
        return _after([Words(classify, _most_words(name))], name, classify)
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame()
    others = frame.select_dtypes(exclude=["number", "bool"])
    if not others.shape[1]:
        has_gaps = bool(np.asarray(pd.isna(X.data if issparse(X) else X)).any())
        return named_model(name, classify=classify, impute=has_gaps, sparse=issparse(X))
    dates = list(others.select_dtypes(["datetime", "datetimetz"]))
    texts = [column for column in others if reads_like_prose(others[column])] if texts is None else texts
    categories = [column for column in others if column not in (*dates, *texts)]
    encoder = OneHotEncoder(handle_unknown="ignore", max_categories=_MOST_CATEGORIES)

    def places(columns: Sequence[Any]) -> list[int]:  # a whole number as a name would be read as a position
        return frame.columns.get_indexer(columns).tolist()

    columns = make_column_transformer(
        (encoder, places(categories)),
        (make_pipeline(FunctionTransformer(_days), *_for_numbers()), places(dates)),
        *((Words(classify, _most_words(name)), place) for place in places(texts)),
        remainder=make_pipeline(*_for_numbers()),
        sparse_threshold=float(bool(texts)),
    )
    return _after([columns], name, classify)


def _most_words(name: str) -> int | None:
    return None if spelled_plainly(name) in STAY_SPARSE else _DENSE_WORDS


def _for_numbers() -> list[Any]:
    return [SimpleImputer(keep_empty_features=True), StandardScaler()]


def _after(steps: list[Any], name: str, classify: bool) -> Any:
    """Without its scaler, which would give a word or category that occurs once the weight of any other column."""
    own = [step for step in steps_of(named_model(name, classify=classify)) if not isinstance(step, StandardScaler)]
    return make_pipeline(*steps, *([Densifier()] if _most_words(name) else []), *own)


def _days(dates: pd.DataFrame) -> pd.DataFrame:
    return dates.apply(days)
