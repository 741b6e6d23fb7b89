"""The models that the command line knows by name. Each imputes and scales inside its own fit."""

from collections.abc import Callable
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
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

from samplewise.core.words import nearest
from samplewise.learners.boosters import BOOSTERS, booster
from samplewise.learners.least_squares import LeastSquares
from samplewise.learners.sparse import Densifier, SparseScaler

Steps = Callable[[bool], list[Any]]
"""A model's steps, for rows that reach them sparse or dense."""

STAY_SPARSE = frozenset({"linear", "knn", "kernel", "tree", "forest"})
"""These read sparse rows, and a column's mean does not matter to them."""
_SPARSE_RIDGE_TOL = 1e-7
"""On sparse rows ridge iterates, and at the default tolerance it stops visibly short of the dense fit."""


def _scaler(sparse: bool) -> Any:
    return SparseScaler() if sparse else StandardScaler()


def _on_unit_target(regressor: Any) -> Any:
    """These models assume a centred target of about unit size."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


_REGRESSORS: dict[str, Steps] = {
    "linear": lambda sparse: [_scaler(sparse), Ridge(tol=_SPARSE_RIDGE_TOL) if sparse else Ridge()],
    "least-squares": lambda sparse: [_scaler(sparse), LeastSquares()],
    "knn": lambda sparse: [_scaler(sparse), KNeighborsRegressor()],
    "kernel": lambda sparse: [_scaler(sparse), _on_unit_target(KernelRidge(kernel="rbf"))],
    "tree": lambda sparse: [DecisionTreeRegressor()],
    "forest": lambda sparse: [RandomForestRegressor(n_estimators=50, max_features=1 / 3)],
    "boosting": lambda sparse: [HistGradientBoostingRegressor(early_stopping=False)],
    "svm": lambda sparse: [_scaler(sparse), _on_unit_target(SVR())],
    "mlp": lambda sparse: [_scaler(sparse), _on_unit_target(MLPRegressor(hidden_layer_sizes=(64,)))],
}
_CLASSIFIERS: dict[str, Steps] = {
    "linear": lambda sparse: [_scaler(sparse), LogisticRegression(max_iter=1000)],
    "least-squares": lambda sparse: [_scaler(sparse), RidgeClassifier(alpha=1e-8)],
    "knn": lambda sparse: [_scaler(sparse), KNeighborsClassifier()],
    "kernel": lambda sparse: [_scaler(sparse), Nystroem(n_components=300), RidgeClassifier()],
    "tree": lambda sparse: [DecisionTreeClassifier()],
    "forest": lambda sparse: [RandomForestClassifier(n_estimators=50)],
    "boosting": lambda sparse: [HistGradientBoostingClassifier(early_stopping=False)],
    "svm": lambda sparse: [_scaler(sparse), SVC()],
    "naive-bayes": lambda sparse: [GaussianNB()],
    "lda": lambda sparse: [LinearDiscriminantAnalysis()],
    "mlp": lambda sparse: [_scaler(sparse), MLPClassifier(hidden_layer_sizes=(64,))],
}
MODEL_NAMES = tuple(_CLASSIFIERS)


def spelled_plainly(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def named_model(name: str, *, classify: bool, impute: bool = False, sparse: bool = False) -> Any:
    """The estimator behind `--model NAME`.

    Parameters
    ----------
    name
        "linear", "least-squares", "knn", "kernel", "tree", "forest", "boosting", "svm", "naive-bayes", "lda" or "mlp".
        If installed, also "xgboost", "lightgbm" and "catboost", which handle gaps and categories themselves.
    classify
        True for the classifier of that name, False for the regressor.
    impute
        Fill missing values with the mean of the training rows.
    sparse
        Take a SciPy sparse matrix. "linear", "knn", "kernel", "tree" and "forest" keep it sparse, and the
        others make it dense inside each fit. Either way the model is the one that dense rows would give.

    Returns
    -------
    estimator
        Unfitted; a pipeline if it has several steps.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.named_model("tree", classify=True)
    DecisionTreeClassifier()
    """
    key = spelled_plainly(name)
    if key in BOOSTERS:
        return booster(key, classify=classify)
    if key not in MODEL_NAMES:
        raise ValueError(f"There is no model named {name!r}. {nearest(name, (*MODEL_NAMES, *BOOSTERS))}")
    models = _CLASSIFIERS if classify else _REGRESSORS
    if key not in models:
        raise ValueError(f"The model {name!r} only classifies, but the target is a quantity. Try 'linear'.")
    densify = sparse and key not in STAY_SPARSE
    steps = [Densifier()] if densify else []
    steps += [SimpleImputer(keep_empty_features=True)] if impute else []
    steps += models[key](sparse and not densify)
    return make_pipeline(*steps) if len(steps) > 1 else steps[0]
