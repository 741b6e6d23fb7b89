"""Will more data help my model, and if not, why?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    pass

__version__ = "0.1.0"

# Names load on first use, because importing scikit-learn takes seconds and `--help` should not wait for it.
_HOMES = {
    "Curve": "core.curve",
    "load": "core.storage",
    "Table": "sources.table",
    "Simulator": "sources.simulator",
    "Discrete": "sources.discrete",
    "noisy_sine": "sources.textbook",
    "gaussian_linear": "sources.textbook",
    "two_gaussians": "sources.textbook",
    "LeastSquares": "learners.least_squares",
    "LeastAbsolute": "learners.least_absolute",
    "BayesianLinear": "learners.bayesian_linear",
    "Monotone": "learners.monotone",
    "RecentWindow": "learners.recent_window",
    "TunedRidge": "learners.tuned_ridge",
    "named_model": "learners.named",
    "learning_curve": "measure.learning",
    "learning_curves": "measure.learning",
    "complexity_curve": "study.complexity",
    "complexity_map": "study.complexity",
    "fit_ensemble": "study.ensemble",
    "approximation_error": "study.approximation",
    "no_free_lunch": "study.free_lunch",
    "minimum_norm_curve": "theory.minimum_norm",
    "minimum_norm_sweep": "study.model_size",
    "exact_curve": "exact.curve",
    "solutions": "exact.solutions",
    "step_ledger": "exact.ledger",
    "linear_fit_check": "exact.linear_fit",
    "well_specified": "exact.linear_fit",
    "diagnose": "insight.shape",
    "forecast": "insight.forecast",
    "rows_needed": "insight.forecast",
    "analyze": "study.analyze",
    "compare": "study.compare",
    "plot": "show.plot",
    "report": "show.report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'samplewise' has no attribute {name!r}")
    return getattr(import_module(f"samplewise.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
