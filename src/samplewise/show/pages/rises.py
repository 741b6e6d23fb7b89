"""Where a curve rises, why, and what fixed it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.result import plain
from samplewise.core.words import counted, listed, number, spread_out
from samplewise.insight.shape import stake
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.explain.results import Cause, Remedy
from samplewise.show.charts.several import draw_curves
from samplewise.show.page import Chart, Grid, Section
from samplewise.show.pages.parts import MOST_ROWS, describe
from samplewise.show.plot import panels
from samplewise.show.units import Units, percent

_EVIDENCE_TITLES = {"rows": "positions, counting from 0"}
_IN_A_TABLE = ("columns", "column_positions")  # the table of the columns to blame says as much


def matter(analysis: Analysis) -> bool:
    """Whether the rises are part of the answer. On a table, those that ended long before its size are not."""
    curve = analysis.curve
    return curve.setup.rows is None or any(stake(curve, *rise) == 1 for rise in analysis.diagnosis.rises)


def in_passing(analysis: Analysis) -> Iterator[str]:
    if rises := analysis.diagnosis.rises:
        causes = listed(cause.kind for cause in analysis.causes)
        spans = listed(f"{start:,} to {end:,}" for start, end in rises)
        yield (
            f"The {Units.of(analysis.curve).error_name}{_of(analysis)} gets worse from {spans} rows"
            f"{f' (cause: {causes})' if causes else ''}. "
            "That only matters if you train on so few rows; the report has the details."
        )


def sentences(analysis: Analysis) -> Iterator[str]:
    curve, diagnosis, units = analysis.curve, analysis.diagnosis, Units.of(analysis.curve)
    if not diagnosis.rises:
        return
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
    yield from (f"Cause ({cause.kind}): {cause.summary}" for cause in analysis.causes)
    for remedy in analysis.remedies[:1]:
        how = f" To apply it, add: {remedy.flags}" if _has_flags(remedy, analysis) else ""
        yield f"Remedy ({remedy.name}): {remedy.summary}{_against_advice(remedy, analysis)}{how}"
    if analysis.causes and not analysis.remedies:
        yield "No remedy was found. The notes name any that were tried or left out."


def _has_flags(remedy: Remedy, analysis: Analysis) -> bool:
    """Only the commands that measure a table name their model, and only they take such flags."""
    return bool(remedy.flags and analysis.curve.setup.model and analysis.curve.setup.rows)


def _of(analysis: Analysis) -> str:
    return f" of {analysis.advice.given or analysis.advice.model}" if analysis.advice and analysis.rivals else ""


def _against_advice(remedy: Remedy, analysis: Analysis) -> str:
    """A remedy is not among the advice's models, so it may beat the one that the answer switches to."""
    advice, curve = analysis.advice, remedy.curve
    if advice is None or advice.model == advice.given or curve.last_risk >= advice.curves[advice.model].last_risk:
        return ""
    units = Units.of(curve)
    return (
        f" Its {units.error_name} of {units.error(curve.last_risk)} may even beat {advice.model}: "
        "try it as a rival before you switch."
    )


def sections(analysis: Analysis) -> Iterator[Section]:
    if rises := analysis.diagnosis.evidence:
        exact = analysis.curve.method == "exact"
        header = ["from", "to", "height", "bounds" if exact else "95% interval", "adjusted p", "carried by"]
        rows = [
            [
                *(
                    f"{rise.from_size:,}",
                    f"{rise.to_size:,}",
                    number(rise.height),
                    f"{number(rise.low)} to {number(rise.high)}",
                ),
                *("–" if exact else number(rise.p_value, 2), rise.carried_by or "–"),
            ]
            for rise in rises[:12]
        ]
        yield Section(
            "Where more data hurts", grids=[Grid(f"{len(rows)} of {counted(len(rises), 'rise')}", header, rows)]
        )
    yield from (_cause(cause, analysis.curve) for cause in analysis.causes)
    if len(analysis.remedies) > 1:
        yield _prices(analysis)
    yield from (_remedy(remedy, analysis) for remedy in analysis.remedies)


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
    rows = [["none", "no", units.error(curve.last_risk), "–", "–"]]
    rows += [
        [
            remedy.name,
            _cell(remedy.removes_rise),
            units.error(curve.scale.after(curve.last_risk, -remedy.price)),
            percent(remedy.price),
            f"{percent(remedy.price_low)} to {percent(remedy.price_high)}",
        ]
        for remedy in analysis.remedies
    ]
    header = ["remedy", "removes every rise", units.heading, "price", "95% interval"]
    caption = f"At {counted(curve.last_size, 'row')}, best first. The price is the change in the error there."
    return Section("The remedies side by side", grids=[Grid(caption, header, rows)])


def _remedy(remedy: Remedy, analysis: Analysis) -> Section:
    curve = remedy.curve
    draw = partial(draw_curves, curves={"as it is": analysis.curve, remedy.name: curve})
    rows = [
        [
            f"{curve.sizes[i]:,}",
            number(curve.risk[i]),
            number(remedy.gain[i]),
            f"{number(remedy.gain_low[i])} to {number(remedy.gain_high[i])}",
        ]
        for i in spread_out(len(curve.sizes), MOST_ROWS)
    ]
    grid = Grid("Gain at each size; a negative gain is a cost", ["rows", "risk", "gain", "95% interval"], rows)
    chart = Chart("With and without it", draw, f"With {remedy.name}: {describe(curve)}")
    how = [f"To apply it, add {remedy.flags} to the command. In Python:"] * _has_flags(remedy, analysis)
    return Section(f"Remedy: {remedy.name}", [remedy.summary, *how], [chart], [grid], remedy.code)
