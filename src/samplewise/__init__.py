"""Will more data help my model, and if not, why?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from samplewise.core.version import VERSION

if TYPE_CHECKING:
    from samplewise.core.curve import Curve as Curve
    from samplewise.core.storage import load as load
    from samplewise.exact.curve import exact_curve as exact_curve
    from samplewise.exact.ledger import step_ledger as step_ledger
    from samplewise.exact.linear_fit import linear_fit_check as linear_fit_check
    from samplewise.exact.linear_fit import well_specified as well_specified
    from samplewise.exact.solutions import solutions as solutions
    from samplewise.insight.forecast import forecast as forecast
    from samplewise.insight.forecast import rows_needed as rows_needed
    from samplewise.insight.shape import diagnose as diagnose
    from samplewise.learners.bayesian_linear import BayesianLinear as BayesianLinear
    from samplewise.learners.least_absolute import LeastAbsolute as LeastAbsolute
    from samplewise.learners.least_squares import LeastSquares as LeastSquares
    from samplewise.learners.monotone import Monotone as Monotone
    from samplewise.learners.named import named_model as named_model
    from samplewise.learners.recent_window import RecentWindow as RecentWindow
    from samplewise.learners.tuned_ridge import TunedRidge as TunedRidge
    from samplewise.measure.learning import learning_curve as learning_curve
    from samplewise.measure.learning import learning_curves as learning_curves
    from samplewise.show.plot import plot as plot
    from samplewise.show.report import report as report
    from samplewise.sources.discrete import Discrete as Discrete
    from samplewise.sources.simulator import Simulator as Simulator
    from samplewise.sources.table import Table as Table
    from samplewise.sources.textbook import gaussian_linear as gaussian_linear
    from samplewise.sources.textbook import noisy_sine as noisy_sine
    from samplewise.sources.textbook import two_gaussians as two_gaussians
    from samplewise.study.analyze import analyze as analyze
    from samplewise.study.approximation import approximation_error as approximation_error
    from samplewise.study.compare import compare as compare
    from samplewise.study.complexity import complexity_curve as complexity_curve
    from samplewise.study.complexity import complexity_map as complexity_map
    from samplewise.study.ensemble import fit_ensemble as fit_ensemble
    from samplewise.study.free_lunch import no_free_lunch as no_free_lunch
    from samplewise.study.model_size import minimum_norm_sweep as minimum_norm_sweep
    from samplewise.theory.minimum_norm import minimum_norm_curve as minimum_norm_curve

__version__ = VERSION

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
