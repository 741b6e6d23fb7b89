"""Random forests: the same bootstrap samples and seeds, without a clone, a check and a task for each tree."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from samplewise.core.abandon import stop_if_abandoned
from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.quick import Answers
from samplewise.paths.trees.ensemble import NO_LIMIT, Ensemble, Sample, has_defaults

_COMPILED = frozenset(
    {"n_estimators", "max_features", "max_depth", "min_samples_split", "min_samples_leaf", "random_state", "n_jobs"}
)
"""The settings that the kernel heeds. Under the others, scikit-learn's own trees are grown."""
_OF_A_TREE = {"criterion", "max_leaf_nodes", "min_impurity_decrease", "min_weight_fraction_leaf", "ccp_alpha"}
_LARGEST_EXACT_SUM = 2.0**53


def _suits(model: Any, size: int) -> bool:
    return isinstance(model.random_state, Integral | None) and model.criterion != "poisson"


def _fit(model: Any, sample: Sample) -> Answers | None:
    X = sample.X.astype(np.float32)
    if not np.isfinite(X).all():
        return None
    kind = DecisionTreeClassifier if sample.classes else DecisionTreeRegressor
    tree = kind(**{name: getattr(model, name) for name in model.estimator_params})
    with config_context(skip_parameter_validation=True):
        totals = _compiled_trees(tree, X, sample, _bootstraps(model, sample)) if _suits_kernel(model, sample) else None
        totals = _library_trees(tree, X, sample, _bootstraps(model, sample)) if totals is None else totals
    mean = totals / model.n_estimators
    return {"prediction": mean.argmax(axis=1), "probability": mean} if sample.classes else {"prediction": mean[:, 0]}


Bootstraps = Iterator[tuple[Ints, np.random.RandomState]]


def _bootstraps(model: Any, sample: Sample) -> Bootstraps:
    """For each tree, how often each row is drawn, and the generator that the tree starts with."""
    size, generator = len(sample.y), np.random.RandomState(model.random_state)
    chances = None if sample.weights is None else sample.weights / sample.weights.sum()
    for seed in generator.randint(NO_LIMIT, size=model.n_estimators).tolist():
        stop_if_abandoned()
        generator.seed(seed)
        drawn = generator.randint(0, size, size) if chances is None else generator.choice(size, size, p=chances)
        generator.seed(seed)
        yield np.bincount(drawn, minlength=size), generator


def _suits_kernel(model: Any, sample: Sample) -> bool:
    """Rounding decides between equally good splits, so sums taken in another order must not be rounded at all."""
    y = sample.y.astype(float)
    exact = (y == np.rint(y)).all() and len(y) * np.abs(y).max() < _LARGEST_EXACT_SUM
    counts = isinstance(model.min_samples_split, Integral) and isinstance(model.min_samples_leaf, Integral)
    return bool(exact and counts and has_defaults(model, but=_COMPILED))


def _compiled_trees(tree: Any, X: Array, sample: Sample, bootstraps: Bootstraps) -> Floats | None:
    from samplewise.paths.trees.forest_kernel import Grower

    tries, fewest = int(tree.fit(X[:1], [0], check_input=False).max_features_), int(tree.min_samples_leaf)
    limits = (tries, int(tree.max_depth or NO_LIMIT), max(int(tree.min_samples_split), 2 * fewest), fewest)
    grower = Grower(X, sample.y, sample.classes, limits)
    is_sure = all(grower.add_tree(copies, int(generator.randint(NO_LIMIT))) for copies, generator in bootstraps)
    return grower.totals if is_sure else None


def _library_trees(tree: Any, X: Array, sample: Sample, bootstraps: Bootstraps) -> Floats:
    totals, train = np.zeros((len(X), max(sample.classes, 1))), np.asfortranarray(X[: len(sample.y)])
    for copies, generator in bootstraps:
        tree.random_state = generator
        tree.fit(train, sample.y, sample_weight=copies.astype(float), check_input=False)
        totals += tree.tree_.value[tree.tree_.apply(X), 0]
    return totals


FOREST = Ensemble(
    "forest",
    (RandomForestRegressor, RandomForestClassifier),
    _COMPILED | _OF_A_TREE,
    "n_estimators",
    _fit,
    {"n_estimators": 3, "max_features": 2},
    _suits,
)
