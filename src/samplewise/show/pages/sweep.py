"""Which value of a hyperparameter to use."""

from collections.abc import Iterator

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.words import counted, listed, number, setting, spread_out
from samplewise.questions.sweep.complexity import ComplexityMap
from samplewise.show.page import Chart, Grid, Page
from samplewise.show.pages import parts
from samplewise.show.plot import panels
from samplewise.show.units import Units

_REGIMES = {
    ("underfit",): "Too simple (underfitting)",
    ("overfit", "interpolating"): "Too complex for this many rows (overfitting)",
}


def sweep_page(curve: Curve) -> Page:
    assert curve.values is not None and curve.best_risk
    units, size, best, simplest = Units.of(curve), int(curve.sizes[0]), curve.sweep.best, curve.sweep.simplest
    named = {i: f"{curve.param} = {setting(curve.values[i])}" for i in (best, simplest)}
    figures = {"best": (best, *curve.best_risk)}
    if simplest != best:
        figures["simplest"] = simplest, curve.risk[simplest], curve.low[simplest], curve.high[simplest]
    rows = [
        [title, setting(curve.values[i]), units.error(risk), units.span(low, high)]
        for title, (i, risk, low, high) in figures.items()
    ]
    return Page(
        subject=parts.subject(curve),
        headline=f"With {counted(size, 'row')}, {named[best]} is best.",
        lead="" if simplest == best else f"{named[simplest]} is simpler, and as good within noise.",
        sureness=_sureness(curve),
        tone="go",
        figures=Grid(
            units.caption, ["", str(curve.param), units.heading, "95% range" if curve.evidence else "bounds"], rows
        ),
        points=list(_regimes(curve)),
        charts=parts.curve_charts(curve, panels(curve)),
        numbers=[parts.curve_grid(curve)],
        notes=curve.findings,
        call=parts.python_call("complexity_curve", curve, param=curve.param, values=curve.values, size=size),
        facts=parts.facts(curve),
    )


def map_page(grid: ComplexityMap) -> Page:
    best, first = grid.best_values, grid.curves[0]
    measured = np.flatnonzero(~np.isnan(grid.risk).all(axis=0))
    ends = [f"{setting(best[i])} with {counted(int(grid.sizes[i]), 'row')}" for i in np.unique(measured[[0, -1]])]
    headline = f"The best {grid.param} is {listed(ends)}."
    shown = spread_out(len(grid.values), 12)
    risks = np.vstack([grid.best_risks, grid.risk[shown]])
    rows = [
        [f"{grid.sizes[i]:,}", setting(best[i]) if i in measured else "–", *map(number, risks[:, i])]
        for i in spread_out(len(grid.sizes), parts.MOST_ROWS)
    ]
    header = ["rows", "best", "to expect of it", *(setting(grid.values[i]) for i in shown)]
    return Page(
        subject=parts.subject(first),
        headline=headline,
        sureness="Values next to these may be as good.",
        charts=[Chart(f"Error by rows and {grid.param}", panels(grid)["risk"], f"Heat map. {headline}")],
        numbers=[Grid(f"Risk as {Units.of(first).risk_name}, for each {grid.param}", header, rows)],
        notes=grid.findings,
        call=parts.python_call("complexity_map", first, param=grid.param, values=grid.values, sizes=grid.sizes),
        facts=parts.facts(first),
    )


def _sureness(curve: Curve) -> str:
    if curve.setup.repeats == 1:
        return "One repeat cannot tell these values apart."
    if len(good := _values_in(curve, ("good",))) > 1:
        return f"On the same training sets, {listed(good)} cannot be told apart."
    return "On the same training sets, every other value is worse." if len(curve.values) > 1 else ""


def _values_in(curve: Curve, regimes: tuple[str, ...]) -> list[str]:
    return [setting(value) for value, found in zip(curve.values, curve.sweep.regimes, strict=True) if found in regimes]


def _regimes(curve: Curve) -> Iterator[str]:
    measured, expected = map(Units.of(curve).error, (curve.risk[curve.sweep.best], curve.best_risk[0]))
    if measured != expected:
        yield f"The best was measured at {measured}, but the best of several is partly lucky. Expect {expected}."
    for regimes, words in _REGIMES.items():
        if values := _values_in(curve, regimes):
            yield f"{words}: {listed(values)}."
    if curve.sweep.interpolation is not None:
        yield (
            f"{curve.param} = {setting(curve.interpolation_threshold)} is the interpolation threshold: the simplest "
            "value that fits the training rows exactly."
        )
