"""Forecasts and goals in words."""

import math
from collections.abc import Mapping, Sequence

from samplewise.core.findings import merged
from samplewise.core.words import counted, listed, number
from samplewise.insight.forecast import Forecast, RowsNeeded
from samplewise.show.page import Chart, Grid, Page, Section
from samplewise.show.pages.parts import at_end, curve_charts, curve_grid, facts, subject
from samplewise.show.plot import Outlooks, panels
from samplewise.show.units import Units


def forecast_page(outlook: Forecast, goal: RowsNeeded | None = None) -> Page:
    curve, units = outlook.curve, Units.of(outlook.curve)
    rows = counted(int(outlook.sizes[-1]), "row")
    return Page(
        subject=subject(curve),
        headline=f"With {rows}, the {units.error_name} should be about {units.error(outlook.risk[-1])}.",
        lead=goal_sentence(goal) if goal else "",
        sureness=_sureness(outlook),
        figures=_grid(outlook),
        points=_on_backtest(outlook),
        charts=curve_charts(curve, panels(outlook)),
        numbers=[curve_grid(curve)],
        notes=[*outlook.notes, *(goal.notes if goal else ()), *curve.findings],
        facts=facts(curve),
    )


def models_page(outlooks: Outlooks, goals: Mapping[str, RowsNeeded], notes: Sequence[str]) -> Page:
    """Forecasts of several models, side by side. `notes` are about the table that they came from."""
    (best, leader), *others = outlooks.items()
    units, rows = Units.of(leader.curve), counted(int(leader.sizes[-1]), "row")
    close = [repr(name) for name, outlook in others if outlook.low[-1] <= leader.high[-1]]
    doubt = f" That overlaps the range of {listed(close, 4)}, so the order may change." if close else ""

    def line(name: str, outlook: Forecast) -> list[str]:
        measured = f"{units.error(outlook.curve.last_risk)} at {outlook.curve.last_size:,}"
        return [name, measured, *map(units.ranged, outlook.risk, outlook.low, outlook.high)]

    header = ["model", "measured", *(f"{size:,} rows" for size in leader.sizes)]
    headline = f"With {rows}, {best!r} should have the best {units.error_name}, about {units.error(leader.risk[-1])}."
    own = [
        (name, [*o.findings, *(goals[name].findings if goals else ()), *o.curve.findings])
        for name, o in outlooks.items()
    ]
    return Page(
        subject=f"The curves of {counted(len(outlooks), 'model')}",
        headline=headline,
        sureness=_sureness(leader) + doubt,
        figures=Grid(f"{units.caption}, with 90% ranges", header, [line(*item) for item in outlooks.items()]),
        points=[f"{name}: {goal_sentence(goals[name])}" for name in outlooks if goals],
        charts=[Chart("The leading models against the number of training rows", panels(outlooks)["risk"], headline)],
        sections=[Section(name, _on_backtest(o), grids=[curve_grid(o.curve)]) for name, o in outlooks.items()],
        notes=[*notes, *merged(own, "{}: {}")],
    )


def goal_page(goal: RowsNeeded) -> Page:
    curve = goal.curve
    return Page(
        subject=subject(curve),
        headline=goal_sentence(goal),
        charts=curve_charts(curve, panels(goal)),
        numbers=[curve_grid(curve)],
        notes=[*goal.notes, *curve.findings],
        facts=facts(curve),
    )


def _sureness(outlook: Forecast) -> str:
    span = Units.of(outlook.curve).span(outlook.low[-1], outlook.high[-1])
    return f"Nine times in ten, such a forecast holds within {span}."


def _grid(outlook: Forecast) -> Grid:
    """The error at the largest size, then at each forecast size."""
    curve, units = outlook.curve, Units.of(outlook.curve)
    size, span = curve.last_size, units.span(*at_end(curve)[1:])
    now = ("exact", "") if curve.method == "exact" else ("measured", span and f"{span} (95%)")
    rows = [[now[0], f"{size:,}", units.error(curve.last_risk), now[1]]]
    for at, risk, low, high in zip(outlook.sizes, outlook.risk, outlook.low, outlook.high, strict=True):
        rows.append([f"{at / size:.3g}×", f"{at:,}", units.error(risk), f"{units.span(low, high)} (90%)"])
    return Grid(units.caption, ["", "training rows", units.heading, "range"], rows)


def goal_sentence(goal: RowsNeeded) -> str:
    units = Units.of(goal.curve)
    aim = f"The goal of {units.with_risk(goal.risk)}"
    if math.isinf(goal.size):
        hope = f" At the hopeful end of the range, {goal.low:,} rows reach it." if math.isfinite(goal.low) else ""
        verdict = "is probably out of reach" if hope else "is out of reach"
        return f"{aim} {verdict}: the {units.heading} is forecast to level off near {units.error(goal.floor)}.{hope}"
    most = f"{goal.high:,}" if math.isfinite(goal.high) else "out of reach"
    verb = "is reached with" if goal.size <= goal.curve.last_size else "needs"
    rows = f"{goal.size:,}" if goal.size < 1000 else number(goal.size, 2)
    return f"{aim} {verb} about {rows} training rows (90% range: {goal.low:,} to {most})."


def _on_backtest(outlook: Forecast) -> list[str]:
    if (test := outlook.backtest) is None:
        return []
    units = Units.of(outlook.curve)
    held = "inside" if test.low[-1] <= test.measured[-1] <= test.high[-1] else "outside"
    return [
        f"Back-test: from the sizes up to {test.shown_up_to:,} alone, the forecast for {test.sizes[-1]:,} rows "
        f"was {units.error(test.risk[-1])}. The measured {units.error(test.measured[-1])} lies {held} its range, "
        f"{units.span(test.low[-1], test.high[-1])}."
    ]
