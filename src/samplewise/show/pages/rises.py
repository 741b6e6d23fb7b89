"""Where a curve rises, why, and what fixed it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.result import plain
from samplewise.core.sizes import geometric_sizes
from samplewise.core.words import counted, listed, number
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.explain.case import REACH
from samplewise.questions.explain.results import Cause, Remedy
from samplewise.show.charts.several import draw_curves
from samplewise.show.page import Chart, Grid, Section, Step
from samplewise.show.pages.parts import MOST_ROWS, describe
from samplewise.show.plot import panels
from samplewise.show.units import Units, percent

_EVIDENCE_TITLES = {"rows": "positions, counting from 0"}
_IN_A_TABLE = ("columns", "column_positions")  # the table of the columns to blame says as much


def in_passing(analysis: Analysis) -> Iterator[Finding]:
    """For the report alone."""
    if rises := analysis.diagnosis.rises:
        spans = listed(f"{start:,} to {end:,}" for start, end in rises)
        sizes = ",".join(map(str, geometric_sizes(rises[0][0], REACH * rises[-1][1], 5, rises[-1])))
        text = (
            f"The {Units.of(analysis.curve).error_name}{_of(analysis)} gets worse from {spans} rows. That only matters "
            "if you train on so few."
        )
        yield Finding("rise", text + f" To find the cause, set the sizes to {sizes}." * (not analysis.causes), "detail")


def where(analysis: Analysis) -> Iterator[str]:
    curve, diagnosis, units = analysis.curve, analysis.diagnosis, Units.of(analysis.curve)
    if diagnosis.period:
        starts = listed((f"{start:,} to {end:,}" for start, end in diagnosis.rises), most=4)
        yield f"The risk rises about every {diagnosis.period:.3g} rows, from {starts}."
    else:
        for rise in diagnosis.evidence[:3]:
            start, end = curve.risk[np.searchsorted(curve.sizes, [rise.from_size, rise.to_size])]
            through = f", mostly through {rise.carried_by}" if rise.carried_by else ""
            risks, errors = (f"{shown(start)} to {shown(end)}" for shown in (number, units.error))
            # The causes and remedies that follow speak of the risk.
            is_plain = risks == errors or curve.scale.error_rate
            as_risk = "" if is_plain else f" As a risk ({units.risk_name}), that is {risks}."
            yield (
                f"From {rise.from_size:,} to {counted(rise.to_size, 'row')} the {units.error_name}{_of(analysis)} "
                f"{'falls' if curve.scale.score else 'rises'} from {errors}{through}.{as_risk}"
            )


def why(analysis: Analysis) -> Iterator[str]:
    """In brief. The sections have each experiment."""
    yield from (f"Cause ({cause.kind}): {cause.gist or cause.summary}" for cause in analysis.causes)
    for remedy in analysis.remedies[:1]:
        yield f"Remedy ({remedy.name}): {remedy.summary}{_against_advice(remedy, analysis)}"
    if analysis.causes and not analysis.remedies:
        yield "No remedy was found. The report names any that were tried."


def remedy_step(remedy: Remedy) -> Step:
    return Step("The remedy in Python, with your estimator as model", remedy.code, remedy.arguments)


def _of(analysis: Analysis) -> str:
    return f" of {analysis.advice.given or analysis.advice.model}" if analysis.advice and analysis.rivals else ""


def _against_advice(remedy: Remedy, analysis: Analysis) -> str:
    if not (analysis.advice and remedy.may_beat(analysis.advice)):
        return ""
    units = Units.of(analysis.curve)
    return (
        f" Its {units.error_name} of {units.error(remedy.risk)} may even beat {analysis.advice.model}: "
        "try it as a rival before you switch."
    )


def sections(analysis: Analysis) -> Iterator[Section]:
    if analysis.diagnosis.evidence:
        yield Section("Where more data hurts", grids=[_rises(analysis)])
    yield from (_cause(cause, analysis.curve) for cause in analysis.causes)
    if len(analysis.remedies) > 1:
        yield _prices(analysis)
    yield from (_remedy(remedy, analysis) for remedy in analysis.remedies)


def _rises(analysis: Analysis) -> Grid:
    rises, exact = analysis.diagnosis.evidence[:12], analysis.curve.method == "exact"
    columns = {
        "rows": [f"{rise.from_size:,} to {rise.to_size:,}" for rise in rises],
        "height": [number(rise.height) for rise in rises],
        "bounds" if exact else "95% interval": [f"{number(rise.low)} to {number(rise.high)}" for rise in rises],
        "adjusted p": None if exact else [number(rise.p_value, 2) for rise in rises],
        "carried by": [rise.carried_by or "–" for rise in rises],
    }
    return Grid.of(f"{len(rises)} of {counted(len(analysis.diagnosis.evidence), 'rise')}", columns)


def _cause(cause: Cause, curve: Curve) -> Section:
    if [other.loss for other in cause.curves.values()] == [curve.loss]:
        cause = replace(cause, curves={"as it is": curve, **cause.curves})
    drawn = panels(cause)
    charts = []
    if cause.curves:
        alt = " ".join(f"{name}: {describe(each)}" for name, each in cause.curves.items())
        charts.append(Chart("The experiment", drawn["risk"], alt))
    if cause.lines:
        alt = f"Line chart of {cause.lines_label} against the training rows, for {listed(cause.lines)}."
        charts.append(Chart(cause.lines_label.capitalize(), drawn["lines"], alt))
    return Section(f"Cause: {cause.kind}", [cause.summary], charts, list(_evidence(plain(cause.evidence))))


def _evidence(evidence: Mapping[str, Any]) -> Iterator[Grid]:
    tables = {
        name: rows for name, rows in evidence.items() if rows and isinstance(rows, list) and isinstance(rows[0], dict)
    }
    if single := [name for name in evidence if name not in (*tables, *_IN_A_TABLE)]:
        cells = [[_EVIDENCE_TITLES.get(name, _title(name)), _cell(evidence[name])] for name in single]
        yield Grid("Evidence", ["what", "value"], cells)
    for name, rows in tables.items():
        cells = [list(map(_cell, row.values())) for row in rows[:MOST_ROWS]]
        yield Grid(_title(name).capitalize(), list(map(_title, rows[0])), cells)


def _title(name: str) -> str:
    return name.replace("_", " ")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return listed(map(_cell, value), most=12)
    if isinstance(value, dict):
        return "; ".join(f"{_title(name)}: {_cell(item)}" for name, item in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if value is None else number(value) if isinstance(value, float) else str(value)


def _prices(analysis: Analysis) -> Section:
    curve, units = analysis.curve, Units.of(analysis.curve)
    rows = [["none", "no", units.error(curve.last_risk), "–"]]
    for each in analysis.remedies:
        price = f"{percent(each.price)} ({percent(each.price_low)} to {percent(each.price_high)})"
        rows.append([each.name, _cell(each.removes_rise), units.error(each.risk), price])
    header = ["remedy", "removes every rise", units.heading, "price (95% interval)"]
    caption = f"At {counted(curve.last_size, 'row')}, best first. The price is the change in the error there."
    return Section("The remedies side by side", grids=[Grid(caption, header, rows)])


def _remedy(remedy: Remedy, analysis: Analysis) -> Section:
    draw = partial(draw_curves, curves={"as it is": analysis.curve, remedy.name: remedy.curve})
    chart = Chart("With and without it", draw, f"With {remedy.name}: {describe(remedy.curve)}")
    return Section(f"Remedy: {remedy.name}", [remedy.summary], [chart], code=remedy.code, arguments=remedy.arguments)
