"""Several curves in one panel, and their paired differences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.curve import Curve
from samplewise.core.losses import Scale
from samplewise.insight.forecast import Forecast
from samplewise.questions.compare.comparison import Comparison
from samplewise.show.charts.axes import legend, marker, name_risk_axis, risk_axis, size_axis, tick
from samplewise.show.charts.curve import draw_band, draw_fan
from samplewise.show.style import COLORS, GREY, Axes, literal

_MOST_BANDS = 4
_DASHES, _SHAPES = ("-", "--", "-.", ":", (0, (5, 1))), "os^Dv<>"


def draw_line(ax: Axes, place: int, name: str, x: Array, y: Array) -> str:
    """Returns its colour. Dashes and marker change with the `place` too, so that no line is told by colour alone."""
    color, dashes, shape = (looks[place % len(looks)] for looks in (COLORS, _DASHES, _SHAPES))
    ax.plot(x, y, label=label(name), color=color, linestyle=dashes, **marker(len(x), str(shape)))
    return str(color)


def label(name: str) -> str:
    return literal(name).lstrip("_") or "_ "  # matplotlib leaves a label that starts with _ out of the legend


def draw_curves(ax: Axes, curves: Mapping[str, Curve]) -> None:
    for place, (name, curve) in enumerate(curves.items()):
        color = draw_line(ax, place, name, curve.sizes, curve.risk)
        if curve.evidence is not None and len(curves) <= _MOST_BANDS:
            draw_band(ax, curve.sizes.astype(float), curve.low, curve.high, color)
    if len(curves) <= _MOST_BANDS and any(curve.evidence for curve in curves.values()):
        ax.fill_between([], [], color=GREY, alpha=0.3, linewidth=0, label="95% intervals")
    size_axis(ax, np.unique(np.concatenate([curve.sizes for curve in curves.values()])))
    bounds = [bound for curve in curves.values() for bound in (curve.low, curve.high)]
    risk_axis(ax, np.concatenate([curve.risk for curve in curves.values()]), bounds, depth=1.5)
    scales = {curve.scale for curve in curves.values()}
    name_risk_axis(ax, scales.pop() if len(scales) == 1 else Scale("risk", "risk"))
    legend(ax)


def draw_forecasts(ax: Axes, outlooks: Mapping[str, Forecast]) -> None:
    ahead = []
    for place, (name, outlook) in enumerate(outlooks.items()):
        color = draw_line(ax, place, name, outlook.curve.sizes, outlook.curve.risk)
        ahead.append(draw_fan(ax, outlook.fan, outlook.sizes, color, labelled=False))
    ax.fill_between([], [], color=GREY, alpha=0.3, linewidth=0, label="90% forecast intervals")
    curves, (risk, *ends) = [outlook.curve for outlook in outlooks.values()], np.hstack(ahead)
    size_axis(ax, np.unique(np.concatenate([outlook.sizes, *(curve.sizes for curve in curves)])))
    risk_axis(ax, np.concatenate([risk, *(curve.risk for curve in curves)]), ends)
    name_risk_axis(ax, curves[0].scale)
    legend(ax)


def draw_comparison(ax: Axes, comparison: Comparison) -> None:
    for i, crossing in enumerate(comparison.crossings):
        ax.axvline(crossing.size, color=GREY, linestyle=":", linewidth=1, label=None if i else "crossing")
    draw_curves(ax, comparison.curves)


def draw_differences(ax: Axes, comparison: Comparison) -> None:
    """Each model against the one that is lowest at the largest size."""
    behind, later = comparison.behind, slice(len(comparison.sizes) // 2, None)
    for found in behind:
        color = draw_line(ax, list(comparison.curves).index(found.names[0]), found.names[0], found.sizes, found.mean)
        draw_band(ax, found.sizes.astype(float), found.low, found.high, color)
    ax.fill_between([], [], color=GREY, alpha=0.3, linewidth=0, label="95% intervals, paired")
    ax.axhline(0, color=GREY, linewidth=1)
    size_axis(ax, comparison.sizes)
    # The gaps at large sizes decide, so wild ones at small sizes may run off the panel.
    if reach := 3 * np.nanmax(np.abs([(each.mean, each.low, each.high) for each in behind])[..., later], initial=0):
        ax.set_ylim(max(ax.get_ylim()[0], -reach), min(ax.get_ylim()[1], reach))
    ax.yaxis.set_major_formatter(tick)
    ax.set_ylabel(literal(f"risk minus that of {behind[0].names[1]}"))
    legend(ax)


def draw_lines(ax: Axes, lines: Mapping[str, tuple[Any, Any]], quantity: str) -> None:
    for place, (name, line) in enumerate(lines.items()):
        draw_line(ax, place, name, *line)
    size_axis(ax, np.unique(np.concatenate([sizes for sizes, _ in lines.values()])))
    ax.set_ylabel(literal(quantity))
    legend(ax)
