"""Which model to use, at which size."""

from collections.abc import Iterator

import numpy as np

from samplewise.core.words import counted, listed, number, spread_out
from samplewise.questions.compare.comparison import Comparison
from samplewise.show.page import Chart, Grid, Page, Section
from samplewise.show.pages import parts
from samplewise.show.pages.advice import on_gain, on_rows
from samplewise.show.plot import panels
from samplewise.show.units import Units

_MOST_CROSSINGS = 4


def comparison_page(comparison: Comparison) -> Page:
    first, last = next(iter(comparison.curves.values())), comparison.last
    models = ", ".join(f"{name!r}: {curve.setup.estimator}" for name, curve in comparison.curves.items())
    return Page(
        subject=parts.subject(first, counted(len(comparison.curves), "model")),
        headline=_headline(comparison),
        lead=_outlook(comparison),
        sureness=_margin(comparison),
        tone="go" if comparison.leaders[last] else "plain",
        figures=_standings(comparison),
        points=[
            *([f"{on_rows(advice)} {on_gain(advice)}".strip()] if (advice := comparison.advice) else ()),
            *_crossings(comparison),
            *(f"Under {name}: {_headline(other)}" for name, other in comparison.other_losses.items()),
        ],
        charts=_charts(comparison),
        sections=[
            Section(f"Under {name}", [_headline(other), *_crossings(other)], _charts(other), [_standings(other)])
            for name, other in comparison.other_losses.items()
        ],
        numbers=[_risks(comparison)],
        notes=comparison.findings,
        call=parts.python_call("compare", first, f"{{{models}}}", sizes=comparison.sizes),
        facts=[fact for fact in parts.facts(first) if fact[0] not in ("Model", "Method")],
    )


def _headline(comparison: Comparison) -> str:
    names, rows = comparison.contenders[comparison.last], counted(int(comparison.sizes[comparison.last]), "row")
    if len(comparison.curves) == 1:
        return f"Only {names[0]} could be measured."
    if len(names) > 1 and comparison.curves[names[0]].setup.repeats == 1:
        return "One repeat cannot tell these models apart."
    return f"With {rows}, {names[0]} is best." if len(names) == 1 else f"With {rows}, {listed(names)} are tied."


def _outlook(comparison: Comparison) -> str:
    if (outlook := comparison.outlook) is None or len(comparison.curves) == 1:
        return ""
    doubt = "" if outlook.clear else ", but the forecasts' ranges overlap"
    return f"With {outlook.size:,} rows, {outlook.leader} is forecast to lead{doubt}."


def _margin(comparison: Comparison) -> str:
    """The paired gap between the two lowest models at the largest size."""
    last = comparison.last
    if not (gaps := [each for each in comparison.behind if np.isfinite(each.low[last])]):
        return ""
    found = min(gaps, key=lambda each: each.mean[last])
    rival, best = found.names
    units = Units.of(comparison.curves[best])
    name, side = (units.scale.score, "above") if units.scale.score else (units.risk_name, "below")
    gap, span = units.gap(found.mean[last], found.low[last], found.high[last])
    return f"On the same rows, the {name} of {best} is {gap} {side} that of {rival} (95%: {span})."


def _crossings(comparison: Comparison) -> Iterator[str]:
    """The latest ones, which are nearest to the reader's size."""
    for crossing in comparison.crossings[-_MOST_CROSSINGS:]:
        yield (
            f"{crossing.names[1]} overtakes {crossing.names[0]} at about {counted(crossing.size, 'row')} "
            f"(between {crossing.low:,} and {crossing.high:,})."
        )
    if (earlier := len(comparison.crossings) - _MOST_CROSSINGS) > 0:
        yield f"The chart marks {counted(earlier, 'earlier crossing')} too."


def _standings(comparison: Comparison) -> Grid:
    units, columns = Units.of(next(iter(comparison.curves.values()))), parts.standings(comparison.curves)
    if outlook := comparison.outlook:
        ahead = {name: units.error(forecast.risk[0]) for name, forecast in outlook.forecasts.items()}
        columns[f"at {outlook.size:,}"] = [ahead.get(name, "–") for name in columns["model"]]
    return Grid.of(units.caption, columns)


def _charts(comparison: Comparison) -> list[Chart]:
    drawn = panels(comparison)
    alt = " ".join(f"{name}: {parts.describe(curve)}" for name, curve in comparison.curves.items())
    charts = [Chart("Error against the number of training rows", drawn["risk"], alt)]
    if "difference" in drawn:
        alt = " ".join(["Line chart of paired differences.", _margin(comparison), *_crossings(comparison)])
        charts.append(Chart("How far each model is behind the best", drawn["difference"], alt))
    return charts


def _risks(comparison: Comparison) -> Grid:
    curves = comparison.curves.values()
    rows = [
        [f"{comparison.sizes[i]:,}", *(number(curve.risk[i]) for curve in curves), comparison.leaders[i] or "tie"]
        for i in spread_out(len(comparison.sizes), parts.MOST_ROWS)
    ]
    name = Units.of(next(iter(comparison.curves.values()))).risk_name
    return Grid(f"Risk as {name}", ["rows", *comparison.curves, "leader"], rows)
