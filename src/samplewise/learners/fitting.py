"""How to seed any estimator, and how to find its parts."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags

from samplewise.core.arrays import Array, count_rows


def unseeded_parameters(estimator: Any) -> list[str]:
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return sorted(
        name for name, value in parameters.items() if name.split("__")[-1] == "random_state" and value is None
    )


def fresh(estimator: Any) -> Any:
    """A clone. CatBoost copies a list among its settings, which scikit-learn takes for a change and refuses."""
    try:
        return clone(estimator, safe=False)
    except RuntimeError as error:
        if "object CatBoost" not in str(error):
            raise
        return deepcopy(estimator)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` that is None gets its own seed, derived from `seed`."""
    model, generator = fresh(estimator), np.random.default_rng(seed)
    if names := unseeded_parameters(model):
        model.set_params(**dict(zip(names, generator.integers(2**31, size=len(names)).tolist(), strict=True)))
    for part in descendants(model):
        # Parameters do not reach a splitter, the models in a search's grid, or an object that has none.
        if getattr(part, "__dict__", {}).get("random_state", 0) is None and not is_frozen(part):
            part.random_state = int(generator.integers(2**31))
    return model


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """For a model that draws from NumPy's global generator, which is then put back as it was."""
    state = np.random.get_state()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(state)


def is_frozen(part: Any) -> bool:
    """Whether cloning hands back the very object, fit and all."""
    own = getattr(type(part), "__sklearn_clone__", BaseEstimator.__sklearn_clone__)
    return own is not BaseEstimator.__sklearn_clone__ and clone(part) is part


def children(estimator: Any) -> list[Any]:
    """The estimators and splitters among its own parameters, also those in a list of steps or a search's grid."""

    def within(value: Any) -> Iterator[Any]:
        if isinstance(value, list | tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                yield from within(item)
        elif (hasattr(value, "fit") or hasattr(value, "get_n_splits")) and not isinstance(value, type):
            yield value

    has_parts = hasattr(estimator, "get_params") and not is_frozen(estimator)
    return list(within(estimator.get_params(deep=False))) if has_parts else []


def descendants(estimator: Any) -> list[Any]:
    return [estimator, *(part for child in children(estimator) for part in descendants(child))]


def parts_of(estimator: Any) -> list[Any]:
    """The estimator and every parameter inside it, nested estimators included."""
    return [estimator, *(estimator.get_params().values() if hasattr(estimator, "get_params") else ())]


def steps_of(estimator: Any, *, subclasses: bool = True) -> list[Any]:
    """The steps that do something, with nested pipelines laid end to end. A subclass may fit in its own way."""
    if not (isinstance(estimator, Pipeline) if subclasses else type(estimator) is Pipeline) or not estimator.steps:
        return [estimator]
    *earlier, last = (step for _, step in estimator.steps)
    active = [step for step in earlier if step is not None and not isinstance(step, str)]
    return [inner for step in (*active, last) for inner in steps_of(step, subclasses=subclasses)]


def final_step(estimator: Any) -> Any:
    return steps_of(estimator)[-1]


def resamplers_in(estimator: Any) -> list[Any]:
    return [step for step in steps_of(estimator)[:-1] if hasattr(step, "fit_resample")]


def with_step(estimator: Any, position: int, name: str, step: Any) -> Any:
    """A pipeline with one more step. It keeps its class and settings, which its other steps may need."""
    if not isinstance(estimator, Pipeline):
        return make_pipeline(step, estimator)
    longer = copy(estimator)
    longer.steps = [*estimator.steps[:position], (name, step), *estimator.steps[position:]]
    return longer


def route_to_last(estimator: Any) -> list[str]:
    """The names of the steps that lead to the final one."""
    if not isinstance(estimator, Pipeline):
        return []
    return [estimator.steps[-1][0], *route_to_last(estimator.steps[-1][1])]


def takes_keyword(estimator: Any, name: str) -> bool:
    parameters = inspect.signature(estimator.fit).parameters.values()
    return any(p.name == name or p.kind is p.VAR_KEYWORD for p in parameters)


def is_pairwise(estimator: Any) -> bool:
    """Whether X holds a kernel or distances, with a column for each training row."""
    with suppress(AttributeError):  # it, or one of its parts, has no tags
        return bool(get_tags(estimator).input_tags.pairwise)
    return False


class OneClass:
    """Stands in for a classifier that refuses a training set with one class, as logistic regression does.

    A distribution yields such sets at every size, so without this it would have no curve at all.
    """

    def __init__(self, labels: Array) -> None:
        self.classes_ = labels[:1]

    @staticmethod
    def explains(error: Exception, labels: Array) -> bool:
        return isinstance(error, ValueError) and "class" in str(error) and bool((labels == labels[0]).all())

    def predict(self, X: Any) -> Array:
        return np.repeat(self.classes_, count_rows(X))

    def predict_proba(self, X: Any) -> Array:
        return np.ones((count_rows(X), 1))

    decision_function = predict_proba
