"""How to seed any estimator, and how to hand it row weights."""

import inspect
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from samplewise.core.arrays import Array, Floats, count_rows


def unseeded_parameters(estimator: Any) -> list[str]:
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return sorted(
        name for name, value in parameters.items() if name.split("__")[-1] == "random_state" and value is None
    )


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` that is None gets its own seed, derived from `seed`."""
    model = clone(estimator, safe=False)
    if names := unseeded_parameters(model):
        seeds = np.random.default_rng(seed).integers(2**31, size=len(names)).tolist()
        model.set_params(**dict(zip(names, seeds, strict=True)))
    return model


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


def route_to_last(estimator: Any) -> list[str]:
    """The names of the steps that lead to the final one."""
    if not isinstance(estimator, Pipeline):
        return []
    return [estimator.steps[-1][0], *route_to_last(estimator.steps[-1][1])]


def takes_weights(estimator: Any) -> bool:
    parameters = inspect.signature(final_step(estimator).fit).parameters.values()
    return any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in parameters)


def weight_arguments(estimator: Any, weights: Floats | None) -> dict[str, Floats]:
    """The keyword that carries weights to `fit`. In a pipeline they go to the last step alone."""
    if weights is None:
        return {}
    route = ""
    while not get_config()["enable_metadata_routing"]:
        if isinstance(estimator, Pipeline):
            name, estimator = estimator.steps[-1]
            route += f"{name}__"
        elif hasattr(estimator, "cv") and isinstance(getattr(estimator, "estimator", None), Pipeline):
            estimator = estimator.estimator  # a search hands its keywords on to the pipeline inside
        else:
            break
    return {f"{route}sample_weight": weights}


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
