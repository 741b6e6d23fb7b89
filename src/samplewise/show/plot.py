"""`plot`: any result as a matplotlib figure."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.words import nearest
from samplewise.exact.ledger import Ledger
from samplewise.exact.linear_fit import LinearFit
from samplewise.insight.advice.results import Advice
from samplewise.insight.calibration import Calibration
from samplewise.insight.forecast import Forecast, RowsNeeded
from samplewise.insight.segments import Segment, judge_segments
from samplewise.insight.shape import Diagnosis
from samplewise.questions.allocate.allocation import Allocation
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.compare.comparison import Comparison
from samplewise.questions.explain.results import Cause, Remedy
from samplewise.questions.pick.pick import Pick
from samplewise.questions.plan.plan import Plan
from samplewise.questions.recheck.recheck import Recheck
from samplewise.questions.review.review import Review
from samplewise.questions.sweep.complexity import ComplexityMap
from samplewise.show.charts import curve as one
from samplewise.show.charts import several, theory
from samplewise.show.charts.advice import draw_advice, draw_models
from samplewise.show.charts.allocation import draw_courses, draw_gains, draw_rows
from samplewise.show.charts.calibration import draw_instability, draw_slope
from samplewise.show.charts.plan import draw_assurance, draw_slopes
from samplewise.show.charts.segments import draw_ranking, draw_segment
from samplewise.show.style import Axes, tidy
from samplewise.textbook.approximation import Approximation
from samplewise.textbook.ensemble import Ensemble
from samplewise.textbook.free_lunch import NoFreeLunch
from samplewise.textbook.searching.result import Search

Panel: TypeAlias = Callable[[Axes], None]
_MOST_FANS = 6


class Outlooks(dict[str, Forecast]):
    """The forecasts of several models at the same sizes, by name, with the best first."""


def plot(result: Any, ax: Axes | None = None, *, panel: str | None = None) -> Axes:
    """Draw a result, and return the axes of its first panel.

    Parameters
    ----------
    result
        A curve, analysis, comparison, forecast or any other result.
    ax
        Draw one panel there. Without it, all panels go side by side in a new pyplot figure.
    panel
        The one panel to draw: "risk" or "split" for a curve, "risk" or "difference" for a comparison,
        "advice" or "models" for an analysis, "segments" where the table has them.

    Returns
    -------
    matplotlib.axes.Axes
        Those of the first panel.

    Examples
    --------
    >>> import samplewise as sw
    >>> curve = sw.Curve.from_points([10, 100, 1000], [0.3, 0.2, 0.15])
    >>> sw.plot(curve).get_ylabel()
    'error rate'
    """
    available = panels(result)
    if panel is not None and panel not in available:
        raise ValueError(f"This result has no panel {panel!r}. {nearest(panel, list(available))}")
    chosen = [available[panel]] if panel else list(available.values())
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(5.6 * len(chosen), 4.2), layout="constrained")
        axes = list(figure.subplots(1, len(chosen), squeeze=False)[0])
    else:
        axes = [ax]
    for draw, target in zip(chosen, axes, strict=False):
        tidy(target)
        draw(target)
    return axes[0]


def panels(result: Any) -> dict[str, Panel]:
    """How to draw each panel of a result, by name."""
    if type(result) not in _PANELS:
        raise ValueError(f"There is no plot for a {type(result).__name__}. Pass a curve or another result.")
    return _PANELS[type(result)](result)


def _of_curve(curve: Curve, **extras: Any) -> dict[str, Panel]:
    found: dict[str, Panel] = {"risk": partial(one.draw_risk, curve=curve, **extras)}
    if curve.variance is not None and np.isfinite(curve.variance).any():
        found["split"] = partial(one.draw_split, curve=curve)
    if curve.segments:
        found["segments"] = lambda ax: draw_ranking(ax, judge_segments(curve), curve)
    return found


def _of_calibration(calibration: Calibration) -> dict[str, Panel]:
    found: dict[str, Panel] = {"slope": partial(draw_slope, found=calibration)}
    if np.isfinite(calibration.instability).any():
        found["instability"] = partial(draw_instability, found=calibration)
    return found


def _of_analysis(analysis: Analysis) -> dict[str, Panel]:
    if (advice := analysis.advice) is None:
        return _of_curve(analysis.curve, diagnosis=analysis.diagnosis, goal=analysis.goal_risk)
    own = advice.model == (advice.given or advice.model)
    drawn = _of_curve(analysis.curve, diagnosis=analysis.diagnosis) if own else _of_curve(advice.standing.curve)
    return _of_advice(advice, bought=analysis.purchase, goal=analysis.goal_risk) | drawn


def _of_advice(advice: Advice, **extras: Any) -> dict[str, Panel]:
    found: dict[str, Panel] = {"advice": partial(draw_advice, advice=advice, **extras)}
    return found | {"models": partial(draw_models, advice=advice)} if len(advice.curves) > 1 else found


def _of_goal(needed: RowsNeeded) -> dict[str, Panel]:
    reach = needed.size if np.isfinite(needed.size) else 10 * needed.curve.sizes[-1]
    return _of_curve(needed.curve, fan=needed.fan, marked=[int(reach)], goal=needed.risk)


def _of_comparison(comparison: Comparison) -> dict[str, Panel]:
    found: dict[str, Panel] = {"risk": partial(several.draw_comparison, comparison=comparison)}
    if comparison.differences:
        found["difference"] = partial(several.draw_differences, comparison=comparison)
    return found


def _of_cause(cause: Cause) -> dict[str, Panel]:
    found: dict[str, Panel] = {}
    if cause.curves:
        found["risk"] = partial(several.draw_curves, curves=cause.curves)
    if cause.lines:
        found["lines"] = partial(several.draw_lines, lines=cause.lines, quantity=cause.lines_label)
    return found or {"risk": lambda ax: ax.set_axis_off()}


_PANELS: dict[type, Callable[[Any], dict[str, Panel]]] = {
    Curve: _of_curve,
    Analysis: _of_analysis,
    Advice: _of_advice,
    Allocation: lambda plan: {"rows": lambda ax: draw_rows(ax, plan), "gain": lambda ax: draw_courses(ax, plan)},
    **dict.fromkeys((Pick, Recheck, Review), lambda found: {"gain": partial(draw_gains, gains=found.gains())}),
    Comparison: _of_comparison,
    Calibration: _of_calibration,
    Cause: _of_cause,
    Segment: lambda segment: {"risk": partial(draw_segment, segment=segment)},
    RowsNeeded: _of_goal,
    Diagnosis: lambda diagnosis: _of_curve(diagnosis.curve, diagnosis=diagnosis),
    Forecast: lambda outlook: _of_curve(outlook.curve, fan=outlook.fan, marked=outlook.sizes),
    Outlooks: lambda found: {"risk": partial(several.draw_forecasts, outlooks=dict([*found.items()][:_MOST_FANS]))},
    Plan: lambda plan: {"slope": partial(draw_slopes, plan=plan), "assurance": partial(draw_assurance, plan=plan)},
    Search: lambda search: _of_analysis(search.analysis),
    Remedy: lambda remedy: _of_curve(remedy.curve),
    ComplexityMap: lambda grid: {"risk": lambda ax: theory.draw_map(ax, grid)},
    Ensemble: lambda ensemble: {"fits": lambda ax: theory.draw_ensemble(ax, ensemble)},
    Approximation: lambda split: {"risk": lambda ax: theory.draw_approximation(ax, split)},
    Ledger: lambda ledger: {"ledger": lambda ax: theory.draw_ledger(ax, ledger)},
    LinearFit: lambda fit: {"residuals": lambda ax: theory.draw_residuals(ax, fit)},
    NoFreeLunch: lambda lunch: {"risk": lambda ax: theory.draw_free_lunch(ax, lunch)},
}
