"""How far probabilities can be trusted, against the rows."""

import numpy as np

from samplewise.core.calibration import GOOD_SLOPE
from samplewise.insight.calibration import Calibration
from samplewise.show.charts.axes import legend, marker, percent_tick, size_axis
from samplewise.show.charts.curve import draw_band
from samplewise.show.style import COLORS, GREY, Axes


def draw_slope(ax: Axes, found: Calibration) -> None:
    sizes = found.sizes.astype(float)
    ax.plot(sizes, found.slope, color=COLORS[0], label="mean slope", **marker(len(sizes)))
    draw_band(ax, sizes, found.low, found.high, COLORS[0], "95% interval")
    ax.axhline(1, color=GREY, linewidth=1)
    ax.axhline(GOOD_SLOPE, color=COLORS[4], linewidth=1.2, label=f"aim: {GOOD_SLOPE}")
    if sizes[0] < found.rows < np.inf:
        ax.plot(found.rows, GOOD_SLOPE, "D", color=COLORS[2], markersize=5, label="reaches it")
        sizes = np.append(sizes, found.rows)
    size_axis(ax, np.sort(sizes))
    # The slope of a model that is all but constant can be anything, and would flatten the rest.
    ax.set_ylim(
        max(ax.get_ylim()[0], min(found.low[-1], 0) - 0.05), min(ax.get_ylim()[1], max(found.high[-1], 1) + 0.5)
    )
    ax.set_ylabel("calibration slope (1 is right)")
    legend(ax)


def draw_instability(ax: Axes, found: Calibration) -> None:
    known = np.isfinite(found.instability)
    ax.plot(found.sizes[known], found.instability[known], color=COLORS[3], **marker(known.sum()))
    size_axis(ax, found.sizes[known])
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(percent_tick)
    ax.set_ylabel("mean gap between two fits")
