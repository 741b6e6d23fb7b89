"""The models that the command line knows by name. Each takes any table, through the one encoder."""

from collections.abc import Callable, Sequence
from typing import Any

from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from samplewise.core.result import one_line
from samplewise.core.task import Task
from samplewise.core.words import nearest, one_or_more
from samplewise.learners.blend.estimator import Blend, BlendClassifier, BlendRegressor
from samplewise.learners.boosters import BOOSTERS, booster
from samplewise.learners.encoder import Encoder, encoder_of
from samplewise.learners.least_squares import LeastSquares

USUAL_RIVALS = ("linear", "forest", "boosting", "blend")
"""From the simplest."""
_STAY_SPARSE = ("linear", "knn", "kernel", "tree", "forest")
"""These read sparse rows, and a column's mean does not matter to them."""
_UNSCALED = ("tree", "forest", "boosting", "naive-bayes", "lda")
_SPARSE_RIDGE_TOL = 1e-7
"""On sparse rows ridge iterates, and at the default tolerance it stops visibly short of the dense fit."""


def _on_unit_target(regressor: Any) -> Any:
    """These models assume a centred target of about unit size."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


_REGRESSORS: dict[str, Callable[[], list[Any]]] = {
    "linear": lambda: [Ridge(tol=_SPARSE_RIDGE_TOL)],
    "least-squares": lambda: [LeastSquares()],
    "knn": lambda: [KNeighborsRegressor()],
    "kernel": lambda: [_on_unit_target(KernelRidge(kernel="rbf"))],
    "tree": lambda: [DecisionTreeRegressor()],
    "forest": lambda: [RandomForestRegressor(n_estimators=50, max_features=1 / 3)],
    "boosting": lambda: [HistGradientBoostingRegressor(early_stopping=False)],
    "svm": lambda: [_on_unit_target(SVR())],
    "mlp": lambda: [_on_unit_target(MLPRegressor(hidden_layer_sizes=(64,)))],
}
_CLASSIFIERS: dict[str, Callable[[], list[Any]]] = {
    "linear": lambda: [LogisticRegression(max_iter=1000)],
    "least-squares": lambda: [RidgeClassifier(alpha=1e-8)],
    "knn": lambda: [KNeighborsClassifier()],
    "kernel": lambda: [Nystroem(n_components=300), RidgeClassifier()],
    "tree": lambda: [DecisionTreeClassifier()],
    "forest": lambda: [RandomForestClassifier(n_estimators=50)],
    "boosting": lambda: [HistGradientBoostingClassifier(early_stopping=False)],
    "svm": lambda: [SVC()],
    "naive-bayes": lambda: [GaussianNB()],
    "lda": lambda: [LinearDiscriminantAnalysis()],
    "mlp": lambda: [MLPClassifier(hidden_layer_sizes=(64,))],
}
MODEL_NAMES = ("blend", *_CLASSIFIERS)


def spelled_plainly(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def named_model(
    name: str,
    *,
    classify: bool,
    impute: bool = True,
    sparse: bool = True,
    free_text: Sequence[Any] = (),
    drop: Sequence[Any] = (),
) -> Any:
    """The estimator behind `--model NAME`. It takes a pandas or polars frame as it is, or a dense or sparse matrix.

    Categories, dates, durations, prose and gaps become numbers inside each fit. Identifiers in text are left out.

    Parameters
    ----------
    name
        "linear", "least-squares", "knn", "kernel", "tree", "forest", "boosting", "svm", "naive-bayes", "lda" or "mlp".
        Also "blend", our own model, and if installed "xgboost", "lightgbm" and "catboost". These handle gaps and
        categories themselves.
    classify
        True for the classifier of that name, False for the regressor.
    impute
        Fill missing values with the mean of the training rows. With False they reach the model.
    sparse
        Let "linear", "knn", "kernel", "tree" and "forest" work on a sparse matrix, where the rows are one or are
        mostly zeros. The others make it dense inside each fit. Either way the model is the one that dense rows give.
    free_text
        Columns whose words to learn from, besides those that read like prose.
    drop
        Columns to leave out.

    Returns
    -------
    estimator
        Unfitted.

    Examples
    --------
    >>> import pandas as pd
    >>> import samplewise as sw
    >>> X = pd.DataFrame({"colour": ["red", "tan", "red", None], "size": [1, None, 3, 4]})
    >>> sw.named_model("tree", classify=True).fit(X, ["a", "b", "a", "c"]).predict(X[:2]).tolist()
    ['a', 'b']
    """
    key = spelled_plainly(name)
    columns: dict[str, Any] = {"free_text": one_or_more(free_text), "drop": one_or_more(drop)}
    if key == "blend":
        return (BlendClassifier if classify else BlendRegressor)(**columns)
    columns["words"] = "classes" if classify else "quantity"
    if key in BOOSTERS:
        return make_pipeline(Encoder(impute=False, categories=True, **columns), booster(key, classify=classify))
    if key not in MODEL_NAMES:
        raise ValueError(f"There is no model named {name!r}. {nearest(name, (*MODEL_NAMES, *BOOSTERS))}")
    models = _CLASSIFIERS if classify else _REGRESSORS
    if key not in models:
        raise ValueError(f"The model {name!r} only classifies, but the target is a quantity. Try 'linear'.")
    encoder = Encoder(impute=impute, scale=key not in _UNSCALED, sparse=sparse and key in _STAY_SPARSE, **columns)
    return make_pipeline(encoder, *models[key]())


def code_of(estimator: Any) -> str | None:
    """The call of `named_model` that gives this model, if one does."""
    if (name := name_of(estimator)) is None:
        return None
    settings = (encoder_of(estimator) or estimator).get_params()
    columns = (f", {key}={list(settings[key])}" for key in ("free_text", "drop") if settings[key])
    return f"sw.named_model({name!r}, classify={is_classifier(estimator)}{''.join(columns)})"


def constant_model(task: Task) -> Any:
    """The model that ignores the features."""
    return DummyClassifier() if task.classifier else DummyRegressor()


def name_of(estimator: Any) -> str | None:
    """The name under which `named_model` gives this model, whichever columns it was told to use."""
    if isinstance(estimator, Blend):
        return "blend"
    if (encoder := encoder_of(estimator)) is None or not encoder.words:
        return None
    classify, steps = encoder.words == "classes", [step for _, step in estimator.steps[1:]]
    library = type(getattr(steps[-1], "estimator", None)).__module__.partition(".")[0]
    known = _CLASSIFIERS if classify else _REGRESSORS
    if library in BOOSTERS:
        known = {library: lambda: [booster(library, classify=classify)]}
    alike = {name: own for name, make in known.items() if list(map(type, own := make())) == list(map(type, steps))}
    return next((name for name, own in alike.items() if one_line(own) == one_line(steps)), None)


def title_of(estimator: Any) -> str | None:
    """What an answer calls it, if it is one of ours."""
    return (name := name_of(estimator)) and f"Model {name!r}"
