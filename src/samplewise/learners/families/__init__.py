"""The model families. No other file asks for an estimator's class, bar the one-pass paths and exact rules."""

from dataclasses import replace
from functools import partial
from typing import Any

from sklearn import (
    discriminant_analysis,
    dummy,
    ensemble,
    kernel_ridge,
    linear_model,
    naive_bayes,
    neighbors,
    svm,
    tree,
)

from samplewise.learners.adapters.base import Adapter
from samplewise.learners.bayesian_linear import BayesianLinear
from samplewise.learners.blend.estimator import Blend
from samplewise.learners.families.base import Family
from samplewise.learners.families.objectives import HINGE, SQUARED_SCORE
from samplewise.learners.fitting import final_step, parts_of
from samplewise.learners.least_absolute import LeastAbsolute
from samplewise.learners.least_squares import LeastSquares
from samplewise.learners.monotone import Monotone
from samplewise.learners.tuned_ridge import TunedRidge

__all__ = ["FAMILIES", "Family", "family_of"]

_linear = partial(Family, "linear", linear=True)
_kernel = partial(Family, "kernel", quadratic=True)
_local = partial(Family, local=True, averages=True)
_generative = partial(Family, "generative", linear=True, generative=True)
_SHALLOW = ({"learning_rate": 0.04}, {"max_depth": 2, "learning_rate": 0.05}, {"max_depth": 1, "learning_rate": 0.03})
_LEAVES, _NEIGHBOURS = ({"min_samples_leaf": 5}, {"min_samples_leaf": 20}), ({"n_neighbors": 15}, {"n_neighbors": 30})
_TREE_LEAVES = (*_LEAVES, {"min_samples_leaf": 80})  # a lone tree averages nothing away
_MARGINS, _DECAY = ({"C": 0.3}, {"C": 0.1}), ({"alpha": 3}, {"alpha": 10})
# Boosting's `alpha` is a quantile, and no penalty.
_boosting = partial(Family, "boosting", slow=True, narrow=True, penalties=(), restraints=_SHALLOW)
_forest = partial(Family, "forest", slow=True, narrow=True, restraints=_LEAVES)
_KERNEL_FEATURES = Family("kernel", ("sklearn.kernel_approximation",))

# The first that claims a model describes it.
FAMILIES = [
    _linear((LeastAbsolute,), one_feature=True, minimises="absolute", scored_by="absolute"),
    _linear((linear_model.HuberRegressor,), minimises="absolute"),
    _linear((linear_model.QuantileRegressor,), minimises="quantile"),
    _linear((linear_model.PoissonRegressor,), minimises="poisson"),
    _linear((linear_model.GammaRegressor,), minimises="gamma"),
    _linear((linear_model.TweedieRegressor,), minimises="tweedie"),
    _linear((linear_model.RidgeClassifier, linear_model.RidgeClassifierCV), minimises=SQUARED_SCORE),
    _linear((linear_model.LogisticRegression, linear_model.LogisticRegressionCV), self_calibrating=True),
    _linear((linear_model.LinearRegression,), with_penalty=LeastSquares),
    _linear(
        (discriminant_analysis.LinearDiscriminantAnalysis,),
        self_tuning={"solver": "lsqr", "shrinkage": "auto"},
        generative=True,
    ),
    _linear(("sklearn.linear_model", svm.LinearSVC, svm.LinearSVR, LeastSquares, TunedRidge, BayesianLinear)),
    _generative((naive_bayes.GaussianNB,), minimises_a_loss=False, variance_floor="var_smoothing"),
    _generative(("sklearn.naive_bayes",), minimises_a_loss=False),
    _generative(("sklearn.discriminant_analysis",)),
    _kernel((svm.SVC, svm.NuSVC), minimises=HINGE, idle_seed=True, restraints=_MARGINS),
    _kernel((svm.SVR, svm.NuSVR), minimises="absolute", deterministic_with={}, restraints=_MARGINS),
    _kernel((kernel_ridge.KernelRidge,), restraints=_DECAY),
    _kernel(("sklearn.gaussian_process",), slow=True),
    _local("tree", (tree.DecisionTreeRegressor, tree.DecisionTreeClassifier), restraints=_TREE_LEAVES),
    _local("neighbours", (neighbors.KNeighborsRegressor, neighbors.KNeighborsClassifier), restraints=_NEIGHBOURS),
    _local("neighbours", (neighbors.RadiusNeighborsRegressor, neighbors.RadiusNeighborsClassifier), averages=False),
    _local("constant", (dummy.DummyRegressor, dummy.DummyClassifier)),
    _forest((ensemble.RandomForestRegressor, ensemble.RandomForestClassifier), averages=True),
    _forest((ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier)),
    _boosting(
        (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
        deterministic_with={"early_stopping": False, "max_features": 1},
    ),
    _boosting((ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier)),
    _boosting(("xgboost", "lightgbm", "catboost")),
    # Its seed moves its risk so little that a pair of repeats on the same rows can share one fit.
    Family("blend", (Blend,), slow=True, shuffles=True, penalties=(), deterministic_with={}),
    Family("network", ("sklearn.neural_network",), slow=True, costly=True, restraints=_DECAY),
    Family("network", ("skorch", "scikeras", "keras", "torch"), slow=True, costly=True),
    Family("other", ("sklearn.ensemble", "sklearn.model_selection"), slow=True, costly=True),
    Family("other", (Adapter,), slow=True, costly=True, penalties=()),
    Family("other", (Monotone,), shuffles=True),
]


def family_of(estimator: Any) -> Family:
    """The description of a model or pipeline. It is slow or quadratic if any part of it is."""
    model = final_step(estimator)
    family, parts = _claiming(model), [part for part in parts_of(estimator) if hasattr(part, "fit")]
    holder = "estimator" if hasattr(model, "estimator") else "regressor"
    if (inner := getattr(model, holder, None)) is not None and family.name == "other":
        wrapped = family_of(inner)
        restraints = tuple({f"{holder}__{name}": value for name, value in each.items()} for each in wrapped.restraints)
        family = replace(family, name=wrapped.name, linear=wrapped.linear, restraints=restraints, wraps=wrapped)
    if family.linear and any(part in _KERNEL_FEATURES for part in parts):
        family = replace(family, name=_KERNEL_FEATURES.name)
    inside = [family, *map(_claiming, parts)]
    return replace(family, model=model, slow=any(f.slow for f in inside), quadratic=any(f.quadratic for f in inside))


def _claiming(model: Any) -> Family:
    return next((family for family in FAMILIES if model in family), Family("other", costly=True))
