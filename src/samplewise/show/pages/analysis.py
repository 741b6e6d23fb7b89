"""The answer to "will more data help, and if not, why?"."""

from collections.abc import Iterator

from samplewise.analysis.result import Analysis
from samplewise.core.curve import Curve
from samplewise.core.words import counted
from samplewise.insight.shape import Diagnosis
from samplewise.insight.verdict import Verdict, can_be_negative
from samplewise.show.page import Page
from samplewise.show.pages import outlook, parts, rises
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
_RARE = 0.15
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
    curve, diagnosis, forecast = analysis.curve, analysis.diagnosis, analysis.forecast
    exact = curve.method == "exact"
    asked = analysis.asked or {"sizes": curve.sizes}
    if exact:
        headline, lead, forecast = _EXACT_HEADLINES[diagnosis.shape], _exact_course(curve), None
        sureness = "Every training set is accounted for, so there is no sampling error."
        function = function if analysis.asked else "exact_curve"
    else:
        headline, sureness = decision(analysis.verdict), _sureness(analysis)
        lead = outlook.gains_sentence(forecast) if forecast else ""
    return Page(
        subject=parts.subject(curve),
        headline=headline,
        lead=lead,
        sureness=sureness,
        tone=("change" if diagnosis.rises else "plain") if exact else _TONES[analysis.verdict.action],
        figures=None if exact else outlook.outlook_grid(curve, forecast),
        remedy_code=analysis.remedies[0].code if analysis.remedies else None,
        points=[
            *([outlook.goal_sentence(analysis.goal)] if analysis.goal else []),
            *rises.sentences(analysis),
            *_context(curve, diagnosis),
            *outlook.backtest_sentences(forecast),
            *map(_other_loss, analysis.other_curves.values()),
        ],
        charts=[
            *parts.curve_charts(curve, panels(analysis)),
            *(parts.curve_charts(other, panels(other))[0] for other in analysis.other_curves.values()),
        ],
        sections=list(rises.sections(analysis)),
        numbers=[parts.curve_grid(each) for each in (curve, *analysis.other_curves.values())],
        notes=[
            *curve.notes,
            *diagnosis.notes,
            *(forecast.notes if forecast else ()),
            *(analysis.goal.notes if analysis.goal else ()),
            *analysis.notes,
        ],
        call=parts.python_call(function, curve, **asked),
        facts=parts.facts(curve),
    )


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


def _exact_course(curve: Curve) -> str:
    return parts.describe(curve).removeprefix("Line chart. ")


def _context(curve: Curve, diagnosis: Diagnosis) -> Iterator[str]:
    units = Units.of(curve)
    if (limit := diagnosis.limit) is not None:
        part = {"bias": "its bias", "variance": "variance"}.get(limit.part, "its bias and the data's noise")
        yield (
            f"At {counted(limit.size, 'row')}, {percent(limit.variance_share)} of the {units.risk_name} is variance, "
            f"the luck of which rows were drawn. There the model is held back more by {part}."
        )
    if baseline := curve.setup.baseline:
        rare = curve.scale.error_rate and baseline < _RARE
        hint = " With so rare a class, the losses auc and balanced_accuracy say more." if rare else ""
        yield f"Ignoring the features would give {units.error(baseline)}.{hint}"
    if floor := curve.noise_floor:
        noise = units.error(floor.value, 2)
        yield f"No model is likely to get below about {noise}: the noise, estimated from {floor.method}."


def _other_loss(curve: Curve) -> str:
    units, last = Units.of(curve), parts.last_point(curve)
    return (
        f"At {counted(int(curve.sizes[last]), 'row')} the {units.error_name} is {units.error(curve.risk[last])} "
        f"(95%: {units.span(curve.low[last], curve.high[last])})."
    )
