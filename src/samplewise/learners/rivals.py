"""The models by name, made to take the features that a user's own model takes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from samplewise.learners.fitting import steps_of
from samplewise.learners.named import named_model

USUAL_RIVALS = ("linear", "forest", "boosting")
_MOST_CATEGORIES = 50  # of one column; the rarest are pooled, so that a column of ids can't swamp the fit


def named_model_for(X: Any, name: str, *, classify: bool) -> Any:
    """Gaps are filled, and a DataFrame's categories expanded, inside each fit."""
    has_gaps = bool(np.asarray(pd.isna(X.data if issparse(X) else X)).any())
    model = named_model(name, classify=classify, impute=has_gaps, sparse=issparse(X))
    is_category = make_column_selector(dtype_exclude=["number", "bool"])
    if not isinstance(X, pd.DataFrame) or not is_category(X):
        return model
    encoder = OneHotEncoder(handle_unknown="ignore", max_categories=_MOST_CATEGORIES, sparse_output=False)
    return make_pipeline(make_column_transformer((encoder, is_category(X)), remainder="passthrough"), *steps_of(model))
