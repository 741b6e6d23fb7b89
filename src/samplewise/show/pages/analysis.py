"""The answer to "will more data help, and if not, why?"."""

import math
from collections.abc import Iterator
from dataclasses import replace

from samplewise.core.curve import Curve
from samplewise.core.words import counted
from samplewise.insight.verdict import Verdict, can_be_negative
from samplewise.questions.analyze.result import Analysis
from samplewise.show.page import Page
from samplewise.show.pages import advice, outlook, parts, rises
from samplewise.show.pages.allocation import allocation_section
from samplewise.show.pages.calibration import calibration_grid, calibration_section, on_calibration
from samplewise.show.pages.segments import segments_section
from samplewise.show.plot import panels
from samplewise.show.units import Units, percent

_HEADLINES = {
    "falling": "More data should help.",
    "stalled": "More data will barely help. Change the model or its features.",
    "rising": "More data is making this model worse. Change the model.",
    "no-better-than-constant": "So far this model is no better than ignoring the features. Change the model.",
    "at-floor": "You can stop: the error is about as low as these features allow.",
    "too-noisy": "These measurements can't tell whether more data will help.",
}
_HEDGED = {"falling": "More data may help.", "stalled": "More data may not help much. Try another model or features."}
_TONES = {"collect": "go", "change-model": "change", "stop": "stop", "unsure": "plain"}
_EXACT_HEADLINES = {
    "periodic": "The risk rises again and again as rows are added.",
    "peak": "More data first makes this model worse, then better.",
    "dipping": "More data first makes this model better, then worse.",
    "rising": "More data makes this model worse.",
    "improving": "More data makes this model better.",
    "flat": "More data changes nothing for this model.",
    "unclear": "No rise or fall of this curve is proved.",
}


def analysis_page(analysis: Analysis, function: str = "analyze") -> Page:
    """The answer is the advice if that was asked for, else the verdict. What explains the given model follows."""
    curve, others = analysis.curve, analysis.other_curves.values()
    exact = curve.method == "exact"
    page = _exact_answer(analysis) if exact else _advice(analysis) if analysis.is_advised else _verdict(analysis)
    pressing = rises.matter(analysis)
    trust, given = analysis.calibration, analysis.advice.given if analysis.advice and analysis.rivals else None
    on_curve = [note for note in curve.findings if str(note) not in parts.traps(curve)]
    on_run = [
        replace(note, severity="detail")
        if note.kind == "follow-up" and note.severity == "info" and not pressing
        else note
        for note in analysis.findings
        if note not in curve.findings
    ]
    return replace(
        page,
        warnings=parts.warnings(curve),
        remedy_code=analysis.remedies[0].code if analysis.remedies and pressing else None,
        points=[
            *page.points,
            *(rises.sentences(analysis) if pressing else ()),
            *_context(analysis),
            *([on_calibration(trust, given)] if trust and trust.classes == 2 else ()),
            *(() if pressing else rises.in_passing(analysis)),
            *map(_other_loss, others),
        ],
        charts=[
            *page.charts,
            *parts.curve_charts(curve, panels(analysis)),
            *(parts.curve_charts(other, panels(other))[0] for other in others),
        ],
        further=[
            *([segments_section(analysis.segments, curve, given)] if analysis.segments else ()),
            *([allocation_section(analysis.allocation)] if analysis.allocation else ()),
        ],
        sections=[*rises.sections(analysis), *([calibration_section(trust, given)] if trust else ())],
        numbers=[
            *(page.numbers or [parts.curve_grid(curve)]),
            *map(parts.curve_grid, others),
            *([calibration_grid(trust)] if trust else ()),
        ],
        notes=[*on_curve, *page.notes, *on_run],
        call=parts.python_call(
            "exact_curve" if exact and not analysis.asked else function,
            curve,
            **analysis.asked or {"sizes": curve.sizes},
        ),
        facts=parts.facts(curve),
    )


def _exact_answer(analysis: Analysis) -> Page:
    return Page(
        subject=parts.subject(analysis.curve),
        headline=_EXACT_HEADLINES[analysis.diagnosis.shape],
        lead=parts.describe(analysis.curve).removeprefix("Line chart. "),
        sureness="Every training set is accounted for, so there is no sampling error.",
        tone="change" if analysis.diagnosis.rises else "plain",
        points=[outlook.goal_sentence(analysis.goal)] if analysis.goal else [],
        notes=[*analysis.diagnosis.notes, *(analysis.goal.notes if analysis.goal else ())],
    )


def _verdict(analysis: Analysis) -> Page:
    curve, goal = analysis.curve, analysis.goal
    # A forecast does not know of a floor, nor that ten times the history may be a century.
    forecast = None if analysis.verdict.action == "stop" or curve.setup.time else analysis.forecast
    return Page(
        subject=parts.subject(curve),
        headline=decision(analysis.verdict),
        lead=outlook.gains_sentence(forecast) if forecast else "",
        sureness=_sureness(analysis),
        tone=_TONES[analysis.verdict.action],
        figures=outlook.outlook_grid(curve, forecast),
        points=[
            *([outlook.goal_sentence(goal)] if goal else []),
            *([advice.on_window(analysis.window, curve)] if analysis.window else []),
            *outlook.backtest_sentences(forecast),
        ],
        notes=[*analysis.diagnosis.notes, *(forecast.notes if forecast else ()), *(goal.notes if goal else ())],
    )


def _advice(analysis: Analysis) -> Page:
    found, window = analysis.advice, analysis.window
    assert found is not None and analysis.purchase is not None
    goal = analysis.goal.risk if analysis.goal else None
    page = advice.advice_page(found, goal)
    points = [
        *advice.on_purchase(found, analysis.purchase, goal),
        *([advice.on_window(window, found.curves[found.model], found.model)] if window else []),
        *page.points,
    ]
    charts = [replace(page.charts[0], draw=panels(analysis)["advice"])]
    return replace(page, subject=parts.subject(analysis.curve), points=points, charts=charts)


def decision(verdict: Verdict) -> str:
    return (_HEADLINES | _HEDGED if verdict.confidence == "low" else _HEADLINES)[verdict.reason]


def _sureness(analysis: Analysis) -> str:
    recent, confidence = analysis.verdict.recent, f"Confidence: {analysis.verdict.confidence}."
    if can_be_negative(analysis.curve):
        return f"{confidence} This loss can be negative, so only its direction is judged, not the size of the gain."
    if recent is None:
        return f"{confidence} Judging it takes several repeats, and a size near half the largest."
    way, sign = ("cut", 1) if recent.share >= 0 else ("raised", -1)
    low, high = sorted((sign * recent.low, sign * recent.high))
    span = f" (95%: {percent(low)} to {percent(high)})" if high > low else ""
    older = " by adding older ones" if analysis.curve.setup.time else ""
    name = analysis.curve.scale.risk_name if analysis.curve.scale.score else "error"
    return (
        f"{confidence} Going from {recent.from_size:,} to {recent.to_size:,} rows{older} {way} the {name} by "
        f"{percent(abs(recent.share))}{span}."
    )


def _context(analysis: Analysis) -> Iterator[str]:
    curve, units = analysis.curve, Units.of(analysis.curve)
    ahead = analysis.advice if analysis.is_advised else None
    if baseline := curve.setup.baseline:
        yield f"Ignoring the features would give {units.error(baseline)}."
    if (limit := analysis.diagnosis.limit) is not None:
        part = {"bias": "its bias", "variance": "variance"}.get(limit.part, "its bias and the data's noise")
        yield (
            f"At {counted(limit.size, 'row')}, {percent(limit.variance_share)} of the {units.risk_name} "
            f"{f'of {ahead.given} ' if ahead else ''}is variance, the luck of which rows were drawn. "
            f"There the model is held back more by {part}."
        )
    # An estimate that the advice gives a model a chance to beat would be a second voice.
    hope = curve.scale.after(ahead.risk_today, ahead.rows_gain.high) if ahead else math.inf
    # The noise of an error rate can be half of the best there is, and would read as room to improve.
    if (floor := curve.noise_floor) and floor.value <= hope and curve.scale.noise_is_floor:
        noise = units.error(floor.value, 2)
        yield f"The noise is put at {noise}, from {floor.method}. That is a rough floor, which a good model may beat."


def _other_loss(curve: Curve) -> str:
    units, last = Units.of(curve), parts.last_point(curve)
    return (
        f"At {counted(int(curve.sizes[last]), 'row')} the {units.error_name} is {units.error(curve.risk[last])} "
        f"(95%: {units.span(curve.low[last], curve.high[last])})."
    )
