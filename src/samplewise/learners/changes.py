"""Changes to a model's last step, which remedies propose and the command's --prepare and --set apply."""

import keyword
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    PolynomialFeatures,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)

from samplewise.core.result import one_line
from samplewise.core.words import nearest
from samplewise.learners.encoder import encoder_of
from samplewise.learners.fitting import final_step, fresh, route_to_last

_CLONE = "from sklearn.base import clone"
_PIPELINE = "from sklearn.pipeline import make_pipeline"
_CLIP = {"a_min": -3, "a_max": 3}  # interquartile ranges, which are four standard deviations of a normal feature


Arguments = tuple[tuple[str, str], ...]
"""Flags of the command, each with its value."""


class Changed(NamedTuple):
    """`code` builds it from `model`. `arguments` do the same on the command line, if any can."""

    estimator: Any
    code: str
    arguments: Arguments = ()


# Each one's code, and its steps.
PREPARATIONS: dict[str, tuple[str, list[Any]]] = {
    "scale": ("StandardScaler()", [StandardScaler()]),
    "clip": (
        f"RobustScaler(), FunctionTransformer(np.clip, kw_args={_CLIP})",
        [RobustScaler(), FunctionTransformer(np.clip, kw_args=_CLIP)],
    ),
    "ranks": (
        "QuantileTransformer(n_quantiles=50), StandardScaler()",
        [QuantileTransformer(n_quantiles=50), StandardScaler()],
    ),
    "squares": ("PolynomialFeatures(2, include_bias=False)", [PolynomialFeatures(2, include_bias=False)]),
}


def with_settings(model: Any, settings: Mapping[str, Any]) -> Changed:
    """The settings are those of the last step."""
    named = {"__".join([*route_to_last(model), name]): value for name, value in settings.items()}
    arguments = tuple(("--set", f"{name}={value}") for name, value in settings.items())
    return Changed(clone(model).set_params(**named), f"{_CLONE}; {_code_to_set('model', named)}", arguments)


def prepared(model: Any, name: str, settings: Mapping[str, Any] | None = None) -> Changed:
    """With the steps of a preparation just before the last step, which may get other settings too."""
    if name not in PREPARATIONS:
        raise ValueError(f"There is no preparation named {name!r}. {nearest(name, tuple(PREPARATIONS))}")
    code, steps = PREPARATIONS[name]
    kinds = ", ".join(sorted(type(step).__name__ for step in steps))
    imports = (*["import numpy as np"] * ("np." in code), f"from sklearn.preprocessing import {kinds}")
    last, last_code = Changed(clone(final_step(model), safe=False), ""), _code_of_last(model)
    if settings:
        last, last_code = with_settings(last.estimator, settings), _code_to_set(last_code, settings)
        imports = (_CLONE, *imports)
    longer, code = make_pipeline(*map(clone, steps), last.estimator), f"make_pipeline({code}, {last_code})"
    changed = with_last_step(model, longer, code, _PIPELINE, *imports, others=_for_dense_numbers(model))
    return changed._replace(arguments=(("--prepare", name), *last.arguments))


def _for_dense_numbers(model: Any) -> dict[str, Any]:
    """The settings by which its encoder gives what the steps of a preparation need."""
    if (encoder := encoder_of(model)) is None:
        return {}
    wanted = {"sparse": False, "categories": False, "impute": encoder.impute or encoder.categories}
    return {f"{model.steps[0][0]}__{name}": value for name, value in wanted.items() if getattr(encoder, name) != value}


def with_last_step(model: Any, step: Any, code: str = "", *imports: str, others: Mapping[str, Any] = {}) -> Changed:
    """`code` builds `step`, once `imports` have run; by default its repr does. `others` are settings of other steps."""
    if not code and (package := type(step).__module__.split("._")[0]).startswith("sklearn"):
        code, imports = one_line(step), (f"from {package} import {type(step).__name__}",)
    code = code or f"sw.{one_line(step)}"
    if not (name := "__".join(route_to_last(model))):
        return Changed(step, "; ".join([*imports, code]))
    line = f"clone(model).set_params({_keywords({name: code} | {key: repr(value) for key, value in others.items()})})"
    changed = clone(model).set_params(**{name: step}, **others)
    return Changed(changed, "; ".join(dict.fromkeys([_CLONE, *imports, line])))


def bagged(model: Any, fits: int, classify: bool) -> Changed:
    """With the mean of this many fits of the last step, each on half the rows."""
    kind = BaggingClassifier if classify else BaggingRegressor
    step = kind(fresh(final_step(model)), fits, max_samples=0.5, bootstrap=False)
    code = f"{kind.__name__}({_code_of_last(model)}, {fits}, max_samples=0.5, bootstrap=False)"
    return with_last_step(model, step, code, f"from sklearn.ensemble import {kind.__name__}")


def without_columns(model: Any, columns: list[Any]) -> Changed:
    """The columns are the user's own, by name or else by position."""
    if encoder := encoder_of(model):
        setting = {f"{model.steps[0][0]}__drop": (*encoder.drop, *columns)}
        arguments = tuple(("--drop", str(name)) for name in columns)
        return Changed(clone(model).set_params(**setting), f"{_CLONE}; {_code_to_set('model', setting)}", arguments)
    shorter = make_pipeline(make_column_transformer(("drop", columns), remainder="passthrough"), fresh(model))
    code = f"make_pipeline(make_column_transformer(('drop', {columns}), remainder='passthrough'), model)"
    return Changed(shorter, f"from sklearn.compose import make_column_transformer; {_PIPELINE}; {code}")


def _code_of_last(model: Any) -> str:
    return "model" + "[-1]" * len(route_to_last(model))


def _code_to_set(code: str, settings: Mapping[str, Any]) -> str:
    return f"clone({code}).set_params({_keywords({name: repr(value) for name, value in settings.items()})})"


def _keywords(values: dict[str, str]) -> str:
    """A step may have any name, such as "my model"."""
    if all(name.isidentifier() and not keyword.iskeyword(name) for name in values):
        return ", ".join(f"{name}={value}" for name, value in values.items())
    return "**{" + ", ".join(f"{name!r}: {value}" for name, value in values.items()) + "}"
