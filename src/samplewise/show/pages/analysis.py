"""The answer to "will more data help, and if not, why?"."""

from collections.abc import Iterator
from dataclasses import replace

from samplewise.core.curve import Curve
from samplewise.core.words import counted
from samplewise.insight.split import limit
from samplewise.questions.analyze.result import Analysis
from samplewise.show.page import Page, Section
from samplewise.show.pages import outlook, parts, rises
from samplewise.show.pages.advice import advice_page
from samplewise.show.pages.allocation import allocation_section
from samplewise.show.pages.calibration import calibration_grid, calibration_section, on_calibration
from samplewise.show.pages.labels import lead_steps
from samplewise.show.pages.segments import segments_section
from samplewise.show.plot import panels
from samplewise.show.units import Units, percent

_SHAPES = {
    "periodic": "The risk rises again and again as rows are added.",
    "peak": "More data first makes this model worse, then better.",
    "dipping": "More data first makes this model better, then worse.",
    "rising": "More data makes this model worse.",
    "improving": "More data makes this model better.",
    "flat": "More data changes nothing for this model.",
    "unclear": "No rise or fall of this curve is shown.",
}


def analysis_page(analysis: Analysis, function: str = "analyze") -> Page:
    """The decision first. What follows is about the advised model, but for a rise in the user's own curve."""
    found, others, trust = analysis.advice, analysis.other_curves.values(), analysis.calibration
    curve, name = (found.standing.curve, found.model) if found else (analysis.curve, analysis.curve.setup.name)
    page = advice_page(found, analysis.purchase, analysis.goal_risk, analysis.window) if found else _shape(analysis)
    pressing, exact = analysis.diagnosis.matters, curve.method == "exact"
    later = found.size if found and found.rests_on_forecast else None
    return replace(
        page,
        points=[
            *page.points,
            *([*rises.where(analysis), *rises.why(analysis)] if pressing else ()),
            *_on_guessing(curve),
            *([on_calibration(trust, name)] if trust and trust.needs_attention else ()),
            *map(_other_loss, others),
        ],
        steps=[*map(rises.remedy_step, analysis.remedies[:1] * pressing), *lead_steps(analysis), *page.steps],
        further=[
            *([_of(name, segments_section(analysis.segments, curve, name, later))] if analysis.segments else ()),
            *([_of(name, allocation_section(analysis.allocation))] if analysis.allocation else ()),
        ],
        sections=[
            *page.sections,
            *([_why(analysis, curve, name)] if found else ()),
            *([_of(name, calibration_section(trust, name))] if trust else ()),
            *rises.sections(analysis),
            *(
                Section(f"Under {other.loss} loss", charts=parts.curve_charts(other, panels(other))[:1])
                for other in others
            ),
        ],
        numbers=[*page.numbers, *map(parts.curve_grid, others), *([calibration_grid(trust)] if trust else ())],
        notes=[*analysis.findings, *page.notes, *(() if pressing else rises.in_passing(analysis))],
        call=parts.python_call(
            "exact_curve" if exact and not analysis.asked else function,
            analysis.curve,
            "None" if found and found.given is None else None,
            **analysis.asked or {"sizes": curve.sizes},
        ),
        facts=parts.facts(curve),
    )


def _of(model: str | None, section: Section) -> Section:
    """A chart may be forwarded alone, so it names its model."""
    charts = [replace(chart, title=f"{chart.title}, with {model}") for chart in section.charts]
    return replace(section, charts=charts) if model else section


def _shape(analysis: Analysis) -> Page:
    """For an exact curve, and any other that gives no advice."""
    curve = analysis.curve
    return Page(
        subject=parts.subject(curve),
        headline=_SHAPES[analysis.diagnosis.shape],
        lead=parts.describe(curve),
        sureness="Every training set is accounted for, so there is no sampling error." * (curve.method == "exact"),
        tone="change" if analysis.diagnosis.rises else "plain",
        points=[*([outlook.goal_sentence(analysis.goal)] if analysis.goal else ()), *_on_variance(curve)],
        charts=parts.curve_charts(curve, panels(analysis)),
        numbers=[parts.curve_grid(curve)],
        notes=[*analysis.diagnosis.notes, *(analysis.goal.notes if analysis.goal else ())],
    )


def _why(analysis: Analysis, curve: Curve, name: str) -> Section:
    charts = parts.curve_charts(curve, panels(analysis), name)
    return Section(f"What holds {name} back", [*_on_variance(curve), *_on_noise(analysis, curve)], charts)


def _on_guessing(curve: Curve) -> Iterator[str]:
    error = Units.of(curve).error
    if baseline := curve.setup.baseline:
        yield f"Ignoring the features would give {error(baseline)}."
    if (naive := curve.setup.naive_risk) is not None:
        verdict = ", which is better than the model" * (naive < curve.last_risk)
        yield f"Repeating the last known value would give {error(naive)}{verdict}."


def _on_variance(curve: Curve) -> Iterator[str]:
    if (found := limit(curve)) is not None:
        part = {"bias": "its bias", "variance": "variance"}.get(found.part, "its bias and the data's noise")
        yield (
            f"At {counted(found.size, 'row')}, {percent(found.variance_share)} of the {Units.of(curve).risk_name} is "
            f"variance, the luck of the sample. There the model is held back more by {part}."
        )


def _on_noise(analysis: Analysis, curve: Curve) -> Iterator[str]:
    if floor := analysis.advice and analysis.advice.noise_floor:
        noise = Units.of(curve).error(floor.value, 2)
        yield f"The noise is put at {noise}, from {floor.method}. That is a rough floor, which a good model may beat."


def _other_loss(curve: Curve) -> str:
    units, rows = Units.of(curve), counted(curve.last_size, "row")
    return f"At {rows} the {units.error_name} of {curve.setup.name} is {units.ranged(*parts.at_end(curve), '95%: ')}."
