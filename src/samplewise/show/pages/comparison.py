"""Which model to use, at which size."""

from collections.abc import Iterator

import numpy as np

from samplewise.core.words import counted, listed, number, spread_out
from samplewise.insight.paired import Difference
from samplewise.questions.compare.comparison import REACH, Comparison
from samplewise.show.page import Chart, Grid, Page, Section
from samplewise.show.pages import parts
from samplewise.show.pages.advice import on_rows
from samplewise.show.plot import panels
from samplewise.show.units import Units

_MOST_CROSSINGS = 4


def comparison_page(comparison: Comparison) -> Page:
    first, last = next(iter(comparison.curves.values())), _last(comparison)
    models = ", ".join(f"{name!r}: {curve.setup.estimator}" for name, curve in comparison.curves.items())
    return Page(
        subject=parts.subject(first, counted(len(comparison.curves), "model")),
        headline=_headline(comparison),
        lead=_outlook(comparison),
        sureness=_margin(comparison),
        tone="go" if comparison.leaders[last] else "plain",
        figures=_standings(comparison),
        points=[
            *_advice(comparison),
            *_crossings(comparison),
            *(f"Under {name}: {_headline(other)}" for name, other in comparison.other_losses.items()),
        ],
        charts=_charts(comparison),
        sections=[
            Section(f"Under {name}", [_headline(other), *_crossings(other)], _charts(other), [_standings(other)])
            for name, other in comparison.other_losses.items()
        ],
        numbers=[_risks(comparison), *map(_paired, comparison.differences[:10])],
        notes=comparison.findings,
        call=parts.python_call("compare", first, f"{{{models}}}", sizes=comparison.sizes),
        facts=[fact for fact in parts.facts(first) if fact[0] not in ("Model", "Method")],
    )


def _last(comparison: Comparison) -> int:
    return max(i for i, names in enumerate(comparison.contenders) if names)


def _headline(comparison: Comparison) -> str:
    last = _last(comparison)
    names, rows = comparison.contenders[last], counted(int(comparison.sizes[last]), "row")
    if len(comparison.curves) == 1:
        return f"Only {names[0]} could be measured."
    if len(names) > 1 and comparison.curves[names[0]].setup.repeats == 1:
        return "One repeat cannot tell these models apart."
    return f"With {rows}, {names[0]} is best." if len(names) == 1 else f"With {rows}, {listed(names)} are tied."


def _outlook(comparison: Comparison) -> str:
    if (outlook := comparison.outlook) is None or len(comparison.curves) == 1:
        return ""
    doubt = "" if outlook.clear else ", but the forecasts' ranges overlap"
    return f"With {REACH}× the rows, {outlook.leader} is forecast to lead{doubt}."


def _margin(comparison: Comparison) -> str:
    """The paired gap between the two lowest models at the largest size."""
    last = _last(comparison)
    best, gaps = comparison.contenders[last][0], []
    for found in comparison.differences:
        if best in found.names and np.isfinite(found.low[last]):
            way = 1 if found.names[1] == best else -1
            low, high = sorted((way * found.low[last], way * found.high[last]))
            gaps.append((way * found.mean[last], low, high, found.names[way < 0]))
    if not gaps:
        return ""
    gap, low, high, rival = min(gaps)
    units = Units.of(comparison.curves[best])
    name, side = (units.scale.score, "above") if units.scale.score else (units.risk_name, "below")
    return (
        f"On the same rows, the {name} of {best} is {units.gap(gap)} {side} that of {rival} "
        f"(95%: {units.gap(low)} to {units.gap(high)})."
    )


def _advice(comparison: Comparison) -> Iterator[str]:
    if advice := comparison.advice:
        gain = f" {REACH} times the rows should cut the best model's error by {advice.rows_gain}."
        yield on_rows(advice) + gain * advice.rests_on_forecast


def _crossings(comparison: Comparison) -> Iterator[str]:
    """The latest ones, which are nearest to the reader's size."""
    for crossing in comparison.crossings[-_MOST_CROSSINGS:]:
        yield (
            f"{crossing.names[1]} overtakes {crossing.names[0]} at about {counted(crossing.size, 'row')} "
            f"(between {crossing.low:,} and {crossing.high:,})."
        )
    if (earlier := len(comparison.crossings) - _MOST_CROSSINGS) > 0:
        yield f"The chart marks {counted(earlier, 'earlier crossing')} too."
    if not comparison.crossings and comparison.differences:
        yield "No model is shown to overtake another."


def _standings(comparison: Comparison) -> Grid:
    units, rows = Units.of(next(iter(comparison.curves.values()))), []
    ahead = comparison.outlook.forecasts if comparison.outlook else {}
    for name, curve in sorted(comparison.curves.items(), key=lambda item: item[1].risk[parts.last_point(item[1])]):
        last = parts.last_point(curve)
        row = [
            name,
            f"{curve.sizes[last]:,}",
            units.error(curve.risk[last]),
            units.span(curve.low[last], curve.high[last]),
        ]
        rows.append([*row, units.error(ahead[name].risk[0]) if name in ahead else "–"] if ahead else row)
    header = [
        "model",
        "rows",
        units.heading,
        "95% range",
        *([f"at {comparison.outlook.size:,}"] if comparison.outlook else []),
    ]
    return Grid(units.caption, header, rows)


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


def _paired(found: Difference) -> Grid:
    better = {-1: found.names[0], 0: "tie", 1: found.names[1]}
    rows = [
        [
            f"{found.sizes[i]:,}",
            number(found.mean[i]),
            f"{number(found.low[i])} to {number(found.high[i])}",
            better[found.sign[i]],
        ]
        for i in spread_out(len(found.sizes), parts.MOST_ROWS)
    ]
    return Grid(" minus ".join(found.names), ["rows", "difference", "95% interval", "better"], rows)
