"""Puts each kind of result into words. Every sentence is derived from the result's numbers."""

from collections.abc import Callable
from typing import Any

from samplewise.core.curve import Curve
from samplewise.insight.advice.results import Advice
from samplewise.insight.forecast import Forecast, RowsNeeded
from samplewise.insight.shape import Diagnosis
from samplewise.questions.allocate.allocation import Allocation
from samplewise.questions.analyze.follow_up import Explained, conclude
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.compare.comparison import Comparison
from samplewise.questions.pick.pick import Pick
from samplewise.questions.plan.plan import Plan
from samplewise.questions.recheck.recheck import Recheck
from samplewise.questions.review.review import Review
from samplewise.questions.sweep.complexity import ComplexityMap
from samplewise.show.page import Chart, Page, Section
from samplewise.show.pages.advice import advice_page
from samplewise.show.pages.allocation import allocation_page
from samplewise.show.pages.analysis import analysis_page
from samplewise.show.pages.comparison import comparison_page
from samplewise.show.pages.labels import pick_page, recheck_page, review_page
from samplewise.show.pages.outlook import forecast_page, goal_page
from samplewise.show.pages.plan import plan_page
from samplewise.show.pages.search import search_page
from samplewise.show.pages.sweep import map_page, sweep_page
from samplewise.show.plot import panels
from samplewise.textbook.searching.result import Search

_PAGES: dict[type, Callable[[Any], Page]] = {
    Analysis: analysis_page,
    Advice: advice_page,
    Allocation: allocation_page,
    Comparison: comparison_page,
    ComplexityMap: map_page,
    Curve: lambda curve: (
        analysis_page(conclude(Explained(curve)), "learning_curve") if curve.values is None else sweep_page(curve)
    ),
    Diagnosis: lambda diagnosis: page_of(diagnosis.curve),
    Forecast: forecast_page,
    Pick: pick_page,
    Plan: plan_page,
    Recheck: recheck_page,
    Review: review_page,
    RowsNeeded: goal_page,
    Search: search_page,
}


def page_of(result: Any) -> Page:
    return _PAGES.get(type(result), _plain_page)(result)


def _plain_page(result: Any) -> Page:
    """For the smaller results, whose repr is their summary."""
    summary, _, rest = repr(result).partition("\n")
    charts = [Chart(name.capitalize(), draw, summary) for name, draw in panels(result).items()]
    sections = [Section("Numbers", code=rest)] if rest else []
    return Page(subject=type(result).__name__, headline=summary, charts=charts, sections=sections)
