"""Which segments lag behind, and which still improve."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.segments import FEWEST_ROWS
from samplewise.core.words import capitalised, counted, labelled, listed, printable
from samplewise.insight.segments import Segment
from samplewise.show.charts.segments import draw_ranking, draw_segment, worst_first
from samplewise.show.page import Chart, Grid, Section
from samplewise.show.pages.parts import at_end, describe
from samplewise.show.units import Units, percent

_MOST_NAMED, _MOST_DRAWN = 5, 11


def segments_section(found: Mapping[Any, Segment], whole: Curve, model: str | None, later: int | None) -> Section:
    """`later` is the training rows that the advice forecasts for, if it does."""
    segments, units = worst_first(found), Units.of(whole)
    lag = _on_lags(segments, units)
    drawn = dict([item for item in segments.items() if item[1].rows >= FEWEST_ROWS][:_MOST_DRAWN])
    beside = partial(draw_segment, whole=whole, beside=list(drawn.values()))
    charts = [Chart("All segments, worst first", partial(draw_ranking, segments=segments, whole=whole), lag)]
    for label, each in drawn.items():
        title = f"{printable(label)} ({counted(each.rows, 'row')})"
        charts.append(Chart(title, partial(beside, segment=each), describe(each.curve)))
    paragraphs, grid = [lag, *filter(None, [" ".join(_on_trends(segments))])], _grid(segments, whole, later)
    return Section(f"Segments, with {model}" if model else "Segments", paragraphs, charts, [grid])


def _on_lags(segments: Mapping[Any, Segment], units: Units) -> str:
    lagging = {label: each for label, each in segments.items() if each.lags}
    allowing = f"allowing for chance among {len(segments)} segments"
    if not lagging:
        return f"No segment is shown to lag behind the others, {allowing}. A small one could lag unseen."
    (label, worst), *others = lagging.items()
    also = f" So {'does' if len(others) == 1 else 'do'} {_named(dict(others))}." if others else ""
    return (
        f"{capitalised(_named([label]))} lags behind, even {allowing}: its {units.error_name} is "
        f"{units.error(worst.curve.last_risk)}, against {units.error(worst.others)} on the other rows.{also}"
    )


def _on_trends(segments: Mapping[Any, Segment]) -> Iterator[str]:
    def having(trend: str) -> dict[Any, Segment]:
        return {label: each for label, each in segments.items() if each.trend == trend}

    if improving := having("improving"):
        gains = [
            f"{_named([label])} (by {percent(each.recent.share)})" for label, each in improving.items() if each.recent
        ]
        yield f"The last doubling of the rows helped {listed(gains, _MOST_NAMED)}."
    if worsening := having("worsening"):
        yield f"{'It' if improving else 'The last doubling of the rows'} hurt {_named(worsening)}."
    if level := having("level"):
        yield f"{capitalised(_named(level))} {'has' if len(level) == 1 else 'have'} levelled off."


def _named(labels: Iterable[Any]) -> str:
    return listed((labelled(label, "segment") for label in labels), _MOST_NAMED)


def _grid(segments: Mapping[Any, Segment], whole: Curve, later: int | None) -> Grid:
    units, found = Units.of(whole), segments.values()
    columns = {
        "segment": list(map(printable, segments)),
        "rows": [f"{each.rows:,}" for each in found],
        f"at {whole.last_size:,} (95%)": [units.ranged(*at_end(each.curve)) for each in found],
    }
    if later:
        ahead: list[Any] = [each.forecast and each.forecast.fan.at(later) for each in found]
        columns[f"forecast at {later:,} (90%)"] = [units.ranged(*each) if each else "–" for each in ahead]
    findings = (["lags"] * each.lags + [each.trend] * (each.trend != "unclear") for each in found)
    columns["finding"] = [", ".join(each) or "–" for each in findings]
    return Grid.of(f"{units.caption}, by segment and by the training rows of all segments", columns)
