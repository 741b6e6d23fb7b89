"""Carries row weights and groups to the parts of a model that need them, however deep those lie."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from sklearn import config_context, get_config
from sklearn.base import is_classifier
from sklearn.feature_selection import RFECV
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from samplewise.core.arrays import Floats, Ints
from samplewise.core.task import outputs_of
from samplewise.learners.fitting import (
    children,
    descendants,
    final_step,
    is_frozen,
    resamplers_in,
    route_to_last,
    takes_keyword,
)
from samplewise.learners.stopping import stops_early, validating


def fit_rows(
    model: Any,
    X: Any,
    y: Any,
    weights: Floats | None = None,
    groups: Ints | None = None,
    fit_params: Mapping[str, Any] | None = None,
    *,
    last_only: bool = False,
) -> None:
    """Fit a clone, which this may change. Where plain keywords can't reach, scikit-learn's metadata routing does.

    A row of weight 2 counts as two, so weights go to every step that takes them, unless they are for the `last_only`.
    """
    own = dict(fit_params or {})
    given: dict[str, Any] = {} if weights is None else {"sample_weight": weights}
    if groups is not None:
        _split_beforehand(model, X, y, groups)
        given |= {"groups": groups} if _group_users(model) else {}
    routed = bool(given or own) and get_config()["enable_metadata_routing"]
    finders: dict[str, Any] = {
        "sample_weight": partial(_weight_keywords, last_only=last_only),
        "groups": _group_keywords,
    }
    keywords = {name: [name] if routed else finders[name](model) for name in given}
    with validating(model, X, y, groups) if stops_early(model, own) else nullcontext((X, y)) as (X, y):
        if all(map(all, keywords.values())) or not _can_route(model):
            own = {name if routed or "__" in name else _to_last(model, name): value for name, value in own.items()}
            model.fit(
                X, y, **{key or _to_last(model, name): given[name] for name in given for key in keywords[name]} | own
            )
            return
        with config_context(enable_metadata_routing=True):
            if weights is not None:
                _request_weights(model, wanted=True, last_only=last_only)
            model.fit(X, y, **given | own)


def takes_weights(model: Any) -> bool:
    return _deaf_part(model) is None


def check_weights_arrive(model: Any) -> None:
    if (deaf := _deaf_part(model)) is not None:
        remedy = getattr(deaf, "why_no_weights", "Choose a model that does")
        raise ValueError(f"{type(deaf).__name__} does not take sample weights. {remedy}, or leave the weights out.")


def _deaf_part(model: Any) -> Any:
    """The part at which weights would be lost, if any. One that resamples rows would part them from their weights."""
    last = final_step(model)
    if resamplers := resamplers_in(model):
        return resamplers[0]
    if not takes_keyword(last, "sample_weight") or bool(getattr(last, "why_no_weights", False)):
        return last
    # Bagging draws its samples by the weights, so its members need none.
    members = [] if hasattr(last, "bootstrap") else _predictors_in(last)
    return next((deaf for deaf in map(_deaf_part, members) if deaf is not None), None)


def _predictors_in(model: Any) -> list[Any]:
    """Those that it will fit. A frozen one is never fitted again."""
    return [part for part in children(model) if "prediction" in outputs_of(part) and not is_frozen(part)]


def _is_search(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("cv", "refit", "estimator", "error_score"))


def _to_last(model: Any, name: str) -> str:
    return "__".join([*route_to_last(model), name])


def _weight_keywords(model: Any, *, last_only: bool) -> list[str | None]:
    """One for each step that takes weights, and None for a part that no keyword reaches."""
    if isinstance(model, Pipeline):
        steps = [(name, step) for name, step in model.steps[:-1] if not last_only and _weighs(step)] + model.steps[-1:]
        return [key and f"{name}__{key}" for name, step in steps for key in _weight_keywords(step, last_only=last_only)]
    inner = {tuple(_weight_keywords(part, last_only=last_only)) for part in _predictors_in(model)}
    if _is_search(model) and len(inner) == 1:
        return list(inner.pop())  # a search hands its keywords on
    # Other wrappers give weights only to a model whose `fit` names them.
    named = all(has_fit_parameter(part, "sample_weight") for part in (model, *_predictors_in(model)))
    plain = named if inner else named or not any(map(_weighs, children(model)))
    return ["sample_weight" if plain and all(map(all, inner)) else None]


def _weighs(step: Any) -> bool:
    """Whether it, or a part of it, will be fitted and takes weights."""
    parts = (part for part in descendants(step) if hasattr(part, "fit") and not is_frozen(part))
    return any(has_fit_parameter(part, "sample_weight") for part in parts)


def _takes_groups(model: Any) -> bool:
    return _is_search(model) or has_fit_parameter(model, "groups")


def _split_beforehand(model: Any, X: Any, y: Any, groups: Ints) -> None:
    """Some wrappers, such as stacking, never pass groups to their splitter. All take a list of splits in its place."""
    last = final_step(model)
    if resamplers_in(model) or _takes_groups(last) or not _is_scikit_learns(last) or is_frozen(last):
        return
    if _splits_by_groups(splitter := getattr(last, "cv", None)):
        last.cv = list(splitter.split(X, y, groups))  # type: ignore[union-attr]


def _is_scikit_learns(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.")


def _splits_by_groups(splitter: Any) -> bool:
    """One of scikit-learn's own, which read only the number of rows in X."""
    is_known = _is_scikit_learns(splitter) and hasattr(splitter, "get_n_splits")
    return is_known and bool(splitter.get_metadata_routing().consumes("split", ["groups"]))


def _group_keywords(model: Any) -> list[str | None]:
    last = final_step(model)
    alone = all(user is last or user is getattr(last, "cv", None) for user in _group_users(model))
    return [_to_last(model, "groups") if _takes_groups(last) and alone else None]


def _group_users(model: Any) -> list[Any]:
    """Splitters that split by groups, and models that ask for them."""

    def uses(part: Any) -> bool:
        if _is_scikit_learns(part):
            return _splits_by_groups(part)
        return hasattr(part, "get_n_splits") or has_fit_parameter(part, "groups")

    return list(filter(uses, descendants(model)))


def _can_route(model: Any) -> bool:
    """Some wrappers, such as AdaBoost, have no routing, and nor has CatBoost."""
    with suppress(NotImplementedError, AttributeError), config_context(enable_metadata_routing=True):
        return bool(model.get_metadata_routing()) and hasattr(final_step(model), "get_metadata_routing")
    return False


def _request_weights(model: Any, *, wanted: bool, last_only: bool) -> None:
    for part in (part for part in children(model) if hasattr(part, "fit")):
        predicts = part is model.steps[-1][1] if isinstance(model, Pipeline) else hasattr(part, "predict")
        _request_weights(part, wanted=wanted and (predicts or not last_only), last_only=last_only)
    for method in ("fit", "score"):
        with suppress(AttributeError, TypeError):  # it has no such method, or that takes no weights
            getattr(model, f"set_{method}_request")(sample_weight=wanted)
    if isinstance(model, RFECV) and model.scoring is None:  # it would make this scorer itself, out of our reach
        model.scoring = "accuracy" if is_classifier(model.estimator) else "r2"
    if (scoring := getattr(model, "scoring", None)) is not None:
        names = {name: name for name in scoring} if isinstance(scoring, list | tuple) else scoring
        several = isinstance(names, dict)
        model.scoring = {k: _weighted(v, wanted) for k, v in names.items()} if several else _weighted(names, wanted)


def _weighted(scoring: Any, wanted: bool) -> Any:
    with suppress(AttributeError, ValueError):  # a function, or a name that is no scorer's
        return get_scorer(scoring).set_score_request(sample_weight=wanted)
    return scoring
