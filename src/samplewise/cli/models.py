"""`--model`: one of ours by name, or a user's own as module:attr."""

import importlib
import os
import sys
from functools import reduce
from typing import Any

from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags

from samplewise.learners.fitting import parts_of
from samplewise.learners.named import named_model


def load_model(name: str, *, classify: bool, impute: bool) -> Any:
    if ":" not in name:
        return named_model(name, classify=classify, impute=impute)
    model = _import(name)
    tagged = hasattr(model, "__sklearn_tags__")
    if not impute or (tagged and get_tags(model).input_tags.allow_nan):
        return model
    imputer = SimpleImputer(keep_empty_features=True)
    if isinstance(model, Pipeline):
        # The user's own steps may pick columns by name, or fill the gaps themselves.
        fills = any("Imputer" in type(part).__name__ for part in parts_of(model))
        return model if fills else Pipeline([("fill_missing", imputer.set_output(transform="pandas")), *model.steps])
    return make_pipeline(imputer, model)


def _import(name: str) -> Any:
    """The attribute may be an estimator, its class, or a function that returns one."""
    module, _, attribute = name.rpartition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found: Any = reduce(getattr, attribute.split("."), importlib.import_module(module.removesuffix(".py")))
        model = found() if isinstance(found, type) or (callable(found) and not hasattr(found, "fit")) else found
    except Exception as error:
        raise ValueError(
            f"Cannot load --model {name}: {type(error).__name__}: {error}. Write module:attr, for a module that is "
            "installed or in this folder."
        ) from error
    if not hasattr(model, "fit"):
        raise ValueError(f"--model {name} is a {type(model).__name__}, not an estimator with fit and predict.")
    return model
