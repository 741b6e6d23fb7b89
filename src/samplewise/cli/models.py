"""`--model`: one of ours by name, or a user's own as module:attr."""

import importlib
import inspect
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.utils import get_tags

from samplewise.cli.values import parse_values
from samplewise.core.arrays import Array, Ints
from samplewise.core.findings import Finding
from samplewise.core.rows import Rows
from samplewise.learners.adapters.base import Adapter, trains_when_asked
from samplewise.learners.adapters.function import FunctionModel
from samplewise.learners.changes import prepared, with_settings
from samplewise.learners.encoder import has_gaps
from samplewise.learners.fitting import descendants, final_step, seeded, with_step
from samplewise.learners.named import named_model, spelled_plainly
from samplewise.learners.routing import fit_rows
from samplewise.learners.spelling import Speller
from samplewise.questions.sweep.variants import full_name
from samplewise.sources.table import Table

_TRIAL_ROWS, _CLASS_ROWS = 200, 20  # enough for inner cross-validation, and for a resampler's neighbours


def load_model(name: str, *, classify: bool) -> Any:
    return _import(name, classify) if ":" in name else named_model(name, classify=classify)


def with_changes(model: Any, preparations: Sequence[str], settings: Sequence[str]) -> Any:
    """`model` after --prepare and --set."""
    for name in preparations:
        model = prepared(model, spelled_plainly(name)).estimator
    for text in settings:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value) or len(values := parse_values(value, "--set")) != 1:
            raise ValueError(f"--set needs a name and one value, such as alpha=10, not {text!r}.")
        model = with_settings(model, {full_name(final_step(model), name): values[0]}).estimator
    return model


def as_plain_text(rows: Rows, models: Iterable[Any]) -> pd.DataFrame:
    """The features with their categories as text, as pandas would read them, unless a model wants them as they are."""
    labelled = rows.X.select_dtypes("category")
    as_text = replace(rows, X=rows.X.astype(dict.fromkeys(labelled, object)).infer_objects())
    return rows.X if any(_wants_categories(model, as_text, rows) for model in models) else as_text.X


def _wants_categories(model: Any, as_text: Rows, as_categories: Rows) -> bool:
    """Whether a model picks its labelled columns by pandas' type for categories, or works only with that type."""
    text, categories = as_text.X, as_categories.X
    if trains_when_asked(model) or text.dtypes.equals(categories.dtypes):
        return False
    steps = (step for part in descendants(model) for step in getattr(part, "transformers", ()))
    if pickers := [columns for _, _, columns in steps if isinstance(columns, make_column_selector)]:
        seen = [len({name for pick in pickers for name in pick(X)}) for X in (text, categories)]
        if seen[0] != seen[1]:
            return seen[1] > seen[0]
    trial = _trial_rows(as_text.features().isna().to_numpy(), as_text.y)
    return bool(_trial_error(model, as_text.select(trial))) and not _trial_error(model, as_categories.select(trial))


def with_gaps_filled(name: str, model: Any, rows: Rows) -> tuple[Any, tuple[Finding, ...]]:
    """A user's own model, with an imputer only if a trial on some rows shows that it needs one.

    A function or program always gets one: its trial may take minutes, and an argmax turns NaN into a valid label.
    """
    if not has_gaps(rows.X):
        return model, ()
    imputer = SimpleImputer(keep_empty_features=True)
    if isinstance(model, Adapter):
        text = f"Missing values were filled with the mean of the training rows (mean imputation) for {model.title}."
        filled_first = with_step(model, 0, "fill_missing", imputer.set_output(transform="pandas"))
        return filled_first, (Finding("imputed", f"{text} With --raw it gets the gaps.", "info"),)
    if hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.allow_nan:
        return model, ()
    gaps = rows.features().isna().to_numpy()
    trial = rows.select(_trial_rows(gaps, rows.y))
    if not (error := _trial_error(model, trial)):
        return model, ()
    if len(descendants(model)) > 1 or not type(model).__module__.startswith("sklearn."):
        imputer.set_output(transform="pandas")  # the user's code may pick columns by name
    # A pipeline's own imputer may cover some columns, and should get their gaps.
    places = (-1, 0) if any("Imputer" in type(part).__name__ for part in descendants(model)) else (0,)
    filled = [with_step(model, place, "fill_missing", imputer) for place in places]
    if (found := next((each for each in filled if not _trial_error(each, trial)), None)) is None:
        if "nan" not in error.lower():
            return model, ()
        found = filled[-1]
    text = f"Your model {name} cannot take missing values, so they were filled with the mean of its training rows"
    return found, (
        Finding("imputed", f"{text} (mean imputation). To choose another way, put an imputer in it.", "info"),
    )


def _trial_rows(gaps: Array, y: Array) -> Ints:
    """Some rows, with a gap in every column that has one, and several rows of each class."""
    order = np.random.default_rng(0).permutation(len(y))
    labels = pd.Series(y[order])
    of_each = order[labels.groupby(labels).cumcount() < _CLASS_ROWS] if labels.nunique() < _CLASS_ROWS else []
    return np.unique([*order[:_TRIAL_ROWS], *gaps.argmax(axis=0), *of_each])


def _trial_error(model: Any, rows: Rows) -> str:
    def fitted(X: Any, y: Array) -> Any:
        fit_rows(fresh := seeded(model, 0), X, y, groups=rows.groups)
        return fresh

    try:
        with silenced(), warnings.catch_warnings(action="ignore"):
            predictions = Speller().fit(fitted, rows.features(), rows.y).predict(rows.features())
    except (Exception, SystemExit) as error:
        return repr(error)
    return "NaN predictions" if np.any(pd.isna(predictions)) else ""


@contextmanager
def silenced() -> Iterator[None]:
    """Standard output is the answer's alone. Native libraries and workers write to its descriptor, not to `sys`."""
    sys.stdout.flush()
    kept = os.dup(1)
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept, 1)
            os.close(kept)


def takes_sparse(model: Any, table: Table) -> bool:
    if isinstance(model, Adapter) or not hasattr(model, "__sklearn_tags__"):
        return False
    tags = get_tags(model).input_tags
    # Whatever its tags say, a step that picks columns or calls a function may need the columns' names.
    by_name = any(setting.rpartition("__")[2] in ("transformers", "func") for setting in model.get_params())
    return (
        tags.sparse and (tags.allow_nan or not has_gaps(table.rows.X.select_dtypes(exclude="category"))) and not by_name
    )


def _import(name: str, classify: bool) -> Any:
    """The attribute may be an estimator, its class, a function that returns one, or one that trains and predicts."""
    module, _, attribute = name.rpartition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        with silenced():
            found: Any = reduce(getattr, attribute.split("."), importlib.import_module(module.removesuffix(".py")))
            if inspect.isfunction(found) and found.__code__.co_argcount - len(found.__defaults__ or ()) >= 3:
                return FunctionModel(found, classify)
            model = found() if isinstance(found, type) or (callable(found) and not hasattr(found, "fit")) else found
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"Cannot load --model {name}: {type(error).__name__}: {error}. Write module:attr, for a module that is "
            "installed or in this folder."
        ) from error
    if not hasattr(model, "fit"):
        raise ValueError(f"--model {name} is a {type(model).__name__}, not an estimator with fit and predict.")
    return model
