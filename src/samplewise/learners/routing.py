"""Carries row weights and groups to the parts of a model that need them, however deep those lie."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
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
    route_to_last,
    steps_of,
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
) -> None:
    """Fit a clone, which this may change. Where plain keywords can't reach, scikit-learn's metadata routing does."""
    own = dict(fit_params or {})
    given: dict[str, Any] = {} if weights is None else {"sample_weight": weights}
    if groups is not None:
        _split_beforehand(model, X, y, groups)
    if groups is not None and _group_users(model):
        given["groups"] = groups
    routed = bool(given or own) and get_config()["enable_metadata_routing"]
    keywords = {name: name if routed else _KEYWORDS[name](model) for name in given}
    with validating(model, groups) if stops_early(model, own) else nullcontext():
        if all(keywords.values()) or not _can_route(model):
            own = {name if routed or "__" in name else _to_last(model, name): value for name, value in own.items()}
            model.fit(X, y, **{keywords[name] or _to_last(model, name): given[name] for name in given} | own)
            return
        with config_context(enable_metadata_routing=True):
            if weights is not None:
                _request_weights(model, wanted=True)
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
    if resamplers := _resamplers(model):
        return resamplers[0]
    if not takes_keyword(last, "sample_weight") or bool(getattr(last, "why_no_weights", False)):
        return last
    # Bagging draws its samples by the weights, so its members need none.
    members = [] if hasattr(last, "bootstrap") else _predictors_in(last)
    return next((deaf for deaf in map(_deaf_part, members) if deaf is not None), None)


def _resamplers(model: Any) -> list[Any]:
    return [step for step in steps_of(model)[:-1] if hasattr(step, "fit_resample")]


def _predictors_in(model: Any) -> list[Any]:
    """Those that it will fit. A frozen one is never fitted again."""
    return [part for part in children(model) if "prediction" in outputs_of(part) and not is_frozen(part)]


def _is_search(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("cv", "refit", "estimator", "error_score"))


def _to_last(model: Any, name: str) -> str:
    return "__".join([*route_to_last(model), name])


def _weight_keyword(model: Any) -> str | None:
    """None if no keyword reaches every inner model."""
    last = final_step(model)
    inner = {_weight_keyword(part) for part in _predictors_in(last)}
    if _is_search(last) and len(inner) == 1:
        keyword = inner.pop()  # a search hands its keywords on
        return keyword and _to_last(model, keyword)
    # Other wrappers give weights only to a model whose `fit` names them.
    plain = not inner or all(has_fit_parameter(part, "sample_weight") for part in (last, *_predictors_in(last)))
    return _to_last(model, "sample_weight") if plain and None not in inner else None


def _takes_groups(model: Any) -> bool:
    return _is_search(model) or has_fit_parameter(model, "groups")


def _split_beforehand(model: Any, X: Any, y: Any, groups: Ints) -> None:
    """Some wrappers, such as stacking, never pass groups to their splitter. All take a list of splits in its place."""
    last = final_step(model)
    if _resamplers(model) or _takes_groups(last) or not _is_scikit_learns(last) or is_frozen(last):
        return
    if _splits_by_groups(splitter := getattr(last, "cv", None)):
        last.cv = list(splitter.split(X, y, groups))  # type: ignore[union-attr]


def _is_scikit_learns(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.")


def _splits_by_groups(splitter: Any) -> bool:
    """One of scikit-learn's own, which read only the number of rows in X."""
    is_known = _is_scikit_learns(splitter) and hasattr(splitter, "get_n_splits")
    return is_known and bool(splitter.get_metadata_routing().consumes("split", ["groups"]))


def _group_keyword(model: Any) -> str | None:
    last = final_step(model)
    alone = all(user is last or user is getattr(last, "cv", None) for user in _group_users(model))
    return _to_last(model, "groups") if _takes_groups(last) and alone else None


_KEYWORDS = {"sample_weight": _weight_keyword, "groups": _group_keyword}


def _group_users(model: Any) -> list[Any]:
    """Splitters that split by groups, and models that ask for them."""

    def uses(part: Any) -> bool:
        if _is_scikit_learns(part):
            return _splits_by_groups(part)
        return hasattr(part, "get_n_splits") or has_fit_parameter(part, "groups")

    return list(filter(uses, descendants(model)))


def _can_route(model: Any) -> bool:
    """Some wrappers, such as AdaBoost, have no routing."""
    with suppress(NotImplementedError, AttributeError), config_context(enable_metadata_routing=True):
        return bool(model.get_metadata_routing())
    return False


def _request_weights(model: Any, *, wanted: bool) -> None:
    """As without routing, they go to the last step of a pipeline alone."""
    for part, last in _with_roles(model):
        _request_weights(part, wanted=wanted and last)
    for method in ("fit", "score"):
        with suppress(AttributeError, TypeError):  # it has no such method, or that takes no weights
            getattr(model, f"set_{method}_request")(sample_weight=wanted)
    if isinstance(model, RFECV) and model.scoring is None:  # it would make this scorer itself, out of our reach
        model.scoring = "accuracy" if is_classifier(model.estimator) else "r2"
    if (scoring := getattr(model, "scoring", None)) is not None:
        names = {name: name for name in scoring} if isinstance(scoring, list | tuple) else scoring
        several = isinstance(names, dict)
        model.scoring = {k: _weighted(v, wanted) for k, v in names.items()} if several else _weighted(names, wanted)


def _with_roles(model: Any) -> Iterator[tuple[Any, bool]]:
    """Each part, and whether it predicts the target."""
    for part in children(model):
        last = part is model.steps[-1][1] if isinstance(model, Pipeline) else hasattr(part, "predict")
        if hasattr(part, "fit"):
            yield part, last


def _weighted(scoring: Any, wanted: bool) -> Any:
    with suppress(AttributeError, ValueError):  # a function, or a name that is no scorer's
        return get_scorer(scoring).set_score_request(sample_weight=wanted)
    return scoring
