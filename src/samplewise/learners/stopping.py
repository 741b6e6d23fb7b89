"""Early stopping for XGBoost, LightGBM and CatBoost, on validation rows from the training subset itself."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import has_fit_parameter

from samplewise.core.arrays import Array, Ints, has_rows, take
from samplewise.learners.fitting import final_step, resamplers_in, steps_of

VALIDATION_SHARE = 0.2
_PATIENCE = (
    "early_stopping_rounds",
    "early_stopping_round",
    "early_stopping",
    "n_iter_no_change",
    "od_wait",
    "od_pval",
    "use_best_model",
)
_QUIET = {"verbose", "silent", "logging_level", "verbose_eval"}
"""CatBoost takes only one of them."""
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
    patient = any(isinstance(value := settings.get(name), Real) and float(value) > 0 for name in _PATIENCE)
    return by_callback or patient or not OWN_ROWS.isdisjoint(given)


@contextmanager
def validating(model: Any, X: Any, y: Any, groups: Ints | None) -> Iterator[tuple[Any, Any]]:
    """Gives the rows to fit `model` on. Its last step splits them as they reach it, after the earlier steps.

    But a resampler must not see the validation rows, or its copies of them would be trained on.
    """
    last, rows = final_step(model), None
    if resamplers_in(model):
        fitted, checked = _split(np.asarray(y), groups, classify=is_classifier(last))
        rows = partial(_transformed, model, take(X, checked), take(y, checked))
        X, y = take(X, fitted), take(y, fitted)
    last.fit = partial(_fit_with_validation, last, last.fit, groups, rows)
    try:
        yield X, y
    finally:
        del last.fit


def _transformed(model: Any, X: Any, y: Any) -> tuple[Any, Any]:
    for step in steps_of(model)[:-1]:
        X = X if hasattr(step, "fit_resample") else step.transform(X)
    return X, y


def _fit_with_validation(model: Any, fit: Any, groups: Ints | None, apart: Any, X: Any, y: Any, **given: Any) -> Any:
    """`apart` gives the validation rows, if they are not among these."""
    y, takes = np.asarray(y), partial(has_fit_parameter, type(model))
    params = {name: value for name, value in given.items() if name not in OWN_ROWS}
    if apart:
        rows = apart()
    else:
        fitted, checked = _split(y, groups if has_rows(groups, len(y)) else None, classify=is_classifier(model))
        rows, X, y = (take(X, checked), y[checked]), take(X, fitted), y[fitted]
        by_row = {name: value for name, value in params.items() if name in _BY_ROW and value is not None}
        params |= {name: take(values, fitted) for name, values in by_row.items()}
        params |= {
            own: [take(by_row[of], checked)] for own, of in _FOR_VALIDATION.items() if of in by_row and takes(own)
        }
        if "baseline" in by_row:  # CatBoost takes it for the validation rows only inside a Pool
            kinds = {name: (model.get_params() | params).get(name) for name in ("cat_features", "text_features")}
            rows = import_module("catboost").Pool(*rows, baseline=take(by_row["baseline"], checked), **kinds)
    if takes("verbose") and _QUIET.isdisjoint(params):
        params["verbose"] = False
    with warnings.catch_warnings():
        # LightGBM 4.7 prefers eval_y, but does not encode the classes in it as it does those in eval_set.
        warnings.filterwarnings("ignore", "The argument 'eval_set' is deprecated")
        return fit(X, y, eval_set=[rows], **params)


def _split(y: Array, groups: Ints | None, *, classify: bool) -> tuple[Ints, Ints]:
    """The rows to fit, and those to validate on: the last, which with time are the newest, in whole groups."""
    units = np.arange(len(y)) if groups is None else groups
    held = np.isin(units, units[len(y) - max(round(VALIDATION_SHARE * len(y)), 1) :])
    held &= ~np.isin(units, units[np.unique(y, return_index=True)[1] if classify else 0])  # the fit keeps each class
    if not held.any():
        raise ValueError("early stopping needs more rows, to hold some out for validation")
    return np.flatnonzero(~held), np.flatnonzero(held)
