"""Segments side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight.forecast import Forecast
from samplewise.insight.segments import Segment
from samplewise.show.charts.axes import legend, marker, name_risk_axis, risk_axis, size_axis, tick
from samplewise.show.charts.curve import draw_band, draw_fan
from samplewise.show.style import COLORS, GREY, Axes, literal

_MOST_RANKED, _LABEL_LENGTH = 16, 22


def worst_first(segments: Mapping[Any, Segment]) -> dict[Any, Segment]:
    return dict(sorted(segments.items(), key=lambda item: -item[1].curve.last_risk))


def draw_ranking(ax: Axes, segments: Mapping[Any, Segment], whole: Curve) -> None:
    shown = dict([*worst_first(segments).items()][:_MOST_RANKED])
    for row, segment in enumerate(shown.values()):
        curve, last = segment.curve, segment.curve.sizes == segment.curve.last_size
        color, shape = (COLORS[3], "s") if segment.lags else (COLORS[0], "o")
        ax.hlines(row, curve.low[last], curve.high[last], color=color, linewidth=3, alpha=0.4)
        ax.plot(curve.last_risk, row, shape, color=color, markersize=5)
    if any(segment.lags for segment in shown.values()):
        ax.plot([], [], "s", color=COLORS[3], markersize=5, label="shown to lag")
    ax.plot([], [], color=GREY, linewidth=3, alpha=0.4, label="95% intervals")
    ax.axvline(whole.last_risk, color=GREY, linestyle=":", linewidth=1.2, label="all rows")
    ax.set_yticks(range(len(shown)), [literal(label, _LABEL_LENGTH) for label in shown])
    ax.set_ylim(len(shown) - 0.5, -0.5)
    part = f" (the worst {len(shown)})" * (len(shown) < len(segments))
    ax.set_xlabel(literal(f"{whole.scale.score or whole.scale.risk_name} at {whole.last_size:,} rows{part}"))
    ax.xaxis.set_major_formatter(lambda risk, _: tick(round(1 - risk if whole.scale.score else risk, 12)))
    legend(ax)


def draw_segment(ax: Axes, segment: Segment, whole: Curve | None = None, beside: Sequence[Segment] = ()) -> None:
    """Segments that are drawn `beside` each other share one scale."""
    curve = segment.curve
    ax.plot(curve.sizes, curve.risk, color=COLORS[0], label="this segment, with 95%", **marker(len(curve.sizes)))
    draw_band(ax, curve.sizes.astype(float), curve.low, curve.high, COLORS[0])
    if whole:
        ax.plot(whole.sizes, whole.risk, ":", color=GREY, label="all rows")
    size_axis(ax, curve.sizes)
    if segment.forecast:
        draw_fan(ax, segment.forecast.fan, segment.forecast.sizes)
    everyone = beside or [segment]
    ahead = [each.forecast for each in everyone if each.forecast]
    main = [*(each.curve.risk for each in everyone), *(each.risk for each in ahead), *([whole.risk] if whole else [])]
    ranged: list[Curve | Forecast] = [*(each.curve for each in everyone), *ahead]
    ends = [end for each in ranged for end in (each.low, each.high)]
    risk_axis(ax, np.concatenate(main), ends, depth=1.5)
    name_risk_axis(ax, curve.scale)
    ax.set_xlabel("training rows, of all segments")
    legend(ax)
