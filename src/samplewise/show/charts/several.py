"""Several curves in one panel, and their paired differences."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.losses import Scale
from samplewise.insight.forecast import Forecast
from samplewise.questions.compare.comparison import Comparison
from samplewise.show.charts.axes import legend, marker, name_risk_axis, risk_axis, size_axis, tick
from samplewise.show.charts.curve import draw_band, draw_fan
from samplewise.show.style import COLORS, GREY, Axes, literal

_MOST_BANDS = 4


def looks() -> Any:
    """Colour, dashes and marker all change, so that no line is told by colour alone."""
    return zip(cycle(COLORS), cycle(("-", "--", "-.", ":", (0, (5, 1)))), cycle("os^Dv<>"))


def label(name: str) -> str:
    return literal(name).lstrip("_") or "_ "  # matplotlib leaves a label that starts with _ out of the legend


def draw_curves(ax: Axes, curves: Mapping[str, Curve]) -> None:
    for (name, curve), (color, dashes, shape) in zip(curves.items(), looks(), strict=False):
        style = {"color": color, "linestyle": dashes, **marker(len(curve.sizes), shape)}
        ax.plot(curve.sizes, curve.risk, label=label(name), **style)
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
    for (name, outlook), (color, dashes, shape) in zip(outlooks.items(), looks(), strict=False):
        curve, style = outlook.curve, {"color": color, "linestyle": dashes}
        ax.plot(curve.sizes, curve.risk, label=label(name), **style, **marker(len(curve.sizes), shape))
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
    best = next(names[0] for names in reversed(comparison.contenders) if names)
    others = {name: look for name, look in zip(comparison.curves, looks(), strict=False) if name != best}
    means, reaches = [], []
    for found in comparison.differences:
        if best in found.names:
            way = 1 if found.names[1] == best else -1
            color, dashes, shape = others[name := found.names[way < 0]]
            style = {"color": color, "linestyle": dashes, **marker(len(found.sizes), shape)}
            ax.plot(found.sizes, way * found.mean, label=label(name), **style)
            draw_band(ax, found.sizes.astype(float), way * found.low, way * found.high, color)
            means.append(way * found.mean)
            reaches.append((found.high - found.low)[len(found.sizes) // 2 :] / 2)
    ax.fill_between([], [], color=GREY, alpha=0.3, linewidth=0, label="95% intervals, paired")
    ax.axhline(0, color=GREY, linewidth=1)
    size_axis(ax, comparison.sizes)
    if means:
        # The gaps at large sizes decide, so wild ones at small sizes may run off the panel.
        late = np.concatenate([mean[len(mean) // 2 :] for mean in means])
        reach = 3 * np.nanmax(np.abs(late) + np.nan_to_num(np.concatenate(reaches)), initial=0)
        if reach > 0:
            ax.set_ylim(max(ax.get_ylim()[0], -reach), min(ax.get_ylim()[1], reach))
    ax.yaxis.set_major_formatter(tick)
    ax.set_ylabel(literal(f"risk minus that of {best}"))
    legend(ax)


def draw_lines(ax: Axes, lines: Mapping[str, tuple[Any, Any]], quantity: str) -> None:
    for (name, (sizes, values)), (color, dashes, shape) in zip(lines.items(), looks(), strict=False):
        ax.plot(sizes, values, label=label(name), color=color, linestyle=dashes, **marker(len(sizes), shape))
    size_axis(ax, np.unique(np.concatenate([sizes for sizes, _ in lines.values()])))
    ax.set_ylabel(literal(quantity))
    legend(ax)
