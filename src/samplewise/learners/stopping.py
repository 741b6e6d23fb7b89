"""Early stopping for XGBoost, LightGBM and CatBoost, on validation rows from the training subset itself."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import has_fit_parameter

from samplewise.core.arrays import Array, Ints, has_rows, take
from samplewise.learners.fitting import final_step

VALIDATION_SHARE = 0.2
_PATIENCE = (
    "early_stopping_rounds",
    "early_stopping_round",
    "early_stopping",
    "n_iter_no_change",
    "od_wait",
    "od_pval",
)
_FOR_VALIDATION = {
    "eval_sample_weight": "sample_weight",
    "sample_weight_eval_set": "sample_weight",
    "eval_init_score": "init_score",
    "base_margin_eval_set": "base_margin",
}
"""The keywords that take the validation rows' part of another."""
_BY_ROW = {*_FOR_VALIDATION.values(), "baseline"}
"""By name, since a list of columns can be as long as a small subset."""
OWN_ROWS = {"eval_set", "eval_X", "eval_y", "eval_names", *_FOR_VALIDATION}


def stops_early(model: Any, fit_params: Mapping[str, Any]) -> bool:
    last = final_step(model)
    if not (
        hasattr(last, "get_params") and callable(getattr(last, "fit", None)) and has_fit_parameter(last, "eval_set")
    ):
        return False
    given = {name.rpartition("__")[2]: value for name, value in fit_params.items()}
    settings = last.get_params() | given
    by_callback = any("EarlyStopping" in type(callback).__name__ for callback in settings.get("callbacks") or ())
    return by_callback or any(map(settings.get, _PATIENCE)) or not OWN_ROWS.isdisjoint(given)


@contextmanager
def validating(model: Any, groups: Ints | None) -> Iterator[None]:
    """Its last step splits the rows as they reach it, so that both parts have been through the earlier steps."""
    last = final_step(model)
    last.fit = partial(_fit_with_validation, last, last.fit, groups)
    try:
        yield
    finally:
        del last.fit


def _fit_with_validation(model: Any, fit: Callable[..., Any], groups: Ints | None, X: Any, y: Any, **given: Any) -> Any:
    y, takes = np.asarray(y), partial(has_fit_parameter, type(model))
    held = _held_out(y, groups if has_rows(groups, len(y)) else None, is_classifier(model))
    fitted, checked = np.flatnonzero(~held), np.flatnonzero(held)
    if not len(checked):
        raise ValueError("early stopping needs more rows, to hold some out for validation")
    params = {name: value for name, value in given.items() if name not in OWN_ROWS}
    by_row = {name: value for name, value in params.items() if name in _BY_ROW and value is not None}
    params |= {name: take(values, fitted) for name, values in by_row.items()}
    params |= {own: [take(by_row[of], checked)] for own, of in _FOR_VALIDATION.items() if of in by_row and takes(own)}
    rows = take(X, checked), y[checked]
    params |= dict(zip(("eval_X", "eval_y"), rows, strict=True)) if takes("eval_X") else {"eval_set": [rows]}
    return fit(take(X, fitted), y[fitted], **({"verbose": False} if takes("verbose") else {}) | params)


def _held_out(y: Array, groups: Ints | None, classify: bool) -> Array:
    """The last rows, which with time are the newest, in whole groups. Every class stays in the fit."""
    units = np.arange(len(y)) if groups is None else groups
    held = np.isin(units, units[len(y) - max(round(VALIDATION_SHARE * len(y)), 1) :])
    held &= ~np.isin(units, units[np.unique(y, return_index=True)[1] if classify else 0])
    return held
