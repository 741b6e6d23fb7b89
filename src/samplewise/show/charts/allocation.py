"""A plan for new rows: how many of each segment, and what each course of action should buy."""

import numpy as np

from samplewise.insight.gain import Gain
from samplewise.questions.allocate.allocation import Allocation
from samplewise.show.charts.axes import legend, percent_tick, tick
from samplewise.show.style import COLORS, GREY, Axes, literal

_MOST_BARS = 15
_LONGEST_LABEL = 24


def draw_rows(ax: Axes, allocation: Allocation) -> None:
    labels = allocation.by_need[:_MOST_BARS]
    today, new, usual = (
        np.array([counts[label] for label in labels])
        for counts in (allocation.rows_today, allocation.rows, allocation.proportional_rows)
    )
    places = np.arange(len(labels))
    ax.barh(places, today, 0.6, color=GREY, alpha=0.45, label="rows today")
    ax.barh(places, new, 0.6, left=today, color=COLORS[0], label="rows to get")
    ax.plot(today + usual, places, "D", color=COLORS[1], markersize=5, label="in today's proportions")
    _name_lines(ax, [literal(label, _LONGEST_LABEL) for label in labels])
    ax.xaxis.set_major_formatter(tick)
    some = f" (the {len(labels)} of {len(allocation.rows):,} segments that get most)"
    ax.set_xlabel("rows" + some * (len(labels) < len(allocation.rows)))
    legend(ax)


def draw_courses(ax: Axes, allocation: Allocation) -> None:
    courses = {
        "this plan": allocation.expected,
        "today's proportions": None if allocation.rows == allocation.proportional_rows else allocation.proportional,
        "weights, no new rows": allocation.reweighted,
    }
    draw_gains(ax, {name: outcome.gain for name, outcome in courses.items() if outcome})


def draw_gains(ax: Axes, gains: dict[str, Gain]) -> None:
    """The first stands out."""
    for place, gain in enumerate(gains.values()):
        color = COLORS[min(place, 1)]
        ax.plot([gain.low, gain.high], [place, place], color=color, linewidth=2)
        ax.plot(gain.share, place, "o", color=color)
    ax.plot([], [], "o-", color=GREY, label="expected, with its 90% interval")
    ax.axvline(0, color=GREY, linestyle=":", linewidth=1.2, label="today")
    _name_lines(ax, list(gains))
    ax.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
    ax.xaxis.set_major_formatter(percent_tick)
    ax.set_xlabel("share of today's error that goes")
    legend(ax)


def _name_lines(ax: Axes, names: list[str]) -> None:
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(visible=False, axis="y")
