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
from samplewise.learners.least_squares import LeastSquares

Steps = Callable[[], list[Any]]


def _on_unit_target(regressor: Any) -> Any:
    """These models assume a centred target of about unit size."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


_REGRESSORS: dict[str, Steps] = {
    "linear": lambda: [StandardScaler(), Ridge()],
    "least-squares": lambda: [StandardScaler(), LeastSquares()],
    "knn": lambda: [StandardScaler(), KNeighborsRegressor()],
    "kernel": lambda: [StandardScaler(), _on_unit_target(KernelRidge(kernel="rbf"))],
    "tree": lambda: [DecisionTreeRegressor()],
    "forest": lambda: [RandomForestRegressor(n_estimators=50, max_features=1 / 3)],
    "boosting": lambda: [HistGradientBoostingRegressor(early_stopping=False)],
    "svm": lambda: [StandardScaler(), _on_unit_target(SVR())],
    "mlp": lambda: [StandardScaler(), _on_unit_target(MLPRegressor(hidden_layer_sizes=(64,)))],
}
_CLASSIFIERS: dict[str, Steps] = {
    "linear": lambda: [StandardScaler(), LogisticRegression(max_iter=1000)],
    "least-squares": lambda: [StandardScaler(), RidgeClassifier(alpha=1e-8)],
    "knn": lambda: [StandardScaler(), KNeighborsClassifier()],
    "kernel": lambda: [StandardScaler(), Nystroem(n_components=300), RidgeClassifier()],
    "tree": lambda: [DecisionTreeClassifier()],
    "forest": lambda: [RandomForestClassifier(n_estimators=50)],
    "boosting": lambda: [HistGradientBoostingClassifier(early_stopping=False)],
    "svm": lambda: [StandardScaler(), SVC()],
    "naive-bayes": lambda: [GaussianNB()],
    "lda": lambda: [LinearDiscriminantAnalysis()],
    "mlp": lambda: [StandardScaler(), MLPClassifier(hidden_layer_sizes=(64,))],
}
MODEL_NAMES = tuple(_CLASSIFIERS)


def named_model(name: str, *, classify: bool, impute: bool = False) -> Any:
    """The estimator behind `--model NAME`.

    Parameters
    ----------
    name
        "linear", "least-squares", "knn", "kernel", "tree", "forest", "boosting", "svm", "naive-bayes", "lda" or "mlp".
    classify
        True for the classifier of that name, False for the regressor.
    impute
        Fill missing values with the mean of the training rows.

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
    key = name.strip().lower().replace("_", "-")
    if key not in MODEL_NAMES:
        raise ValueError(f"There is no model named {name!r}. {nearest(name, MODEL_NAMES)}")
    models = _CLASSIFIERS if classify else _REGRESSORS
    if key not in models:
        raise ValueError(f"The model {name!r} only classifies, but the target is a quantity. Try 'linear'.")
    steps = ([SimpleImputer(keep_empty_features=True)] if impute else []) + models[key]()
    return make_pipeline(*steps) if len(steps) > 1 else steps[0]
