"""What kind of model an estimator is, judged by where its class comes from."""

from typing import Any

from samplewise.learners.fitting import final_step, parts_of

_LINEAR = ("sklearn.linear_model", "sklearn.discriminant_analysis", "sklearn.naive_bayes", "samplewise.")
_LOCAL = ("sklearn.tree", "sklearn.dummy", "sklearn.neighbors._classification", "sklearn.neighbors._regression")
_SLOW = ("sklearn.ensemble", "sklearn.neural_network", "sklearn.gaussian_process", "sklearn.model_selection")
_SLOW_LIBRARIES = ("xgboost", "lightgbm", "catboost", "skorch", "scikeras", "keras", "torch")


def is_linear(estimator: Any) -> bool:
    """Whether the cost of a fit grows no faster than the rows."""
    last = final_step(estimator)
    return is_linear(last.estimator) if hasattr(last, "estimator") else _comes_from(last, _LINEAR)


def is_local(estimator: Any) -> bool:
    """Whether the model predicts from nearby rows alone, so that a far-off row has no pull elsewhere."""
    return _comes_from(final_step(estimator), _LOCAL)


def is_slow(estimator: Any) -> bool:
    """Whether even a fit on a few rows takes long. The kind decides, not a clock, so that runs repeat."""
    return any(_comes_from(part, _SLOW + _SLOW_LIBRARIES) for part in parts_of(estimator))


def _comes_from(part: Any, modules: tuple[str, ...]) -> bool:
    return any(kind.__module__.startswith(modules) for kind in type(part).__mro__[:-1] if _is_model(kind))


def _is_model(kind: type) -> bool:
    return hasattr(kind, "fit")
