"""A plan's sizes: the calibration slope at each, and the chance of reaching the one asked for."""

from samplewise.core.words import counted
from samplewise.questions.plan.plan import Plan
from samplewise.show.charts.axes import legend, marker, percent_tick, size_axis, tick
from samplewise.show.style import COLORS, GREY, Axes


def draw_slopes(ax: Axes, plan: Plan) -> None:
    ax.plot(plan.sizes, plan.slopes, color=COLORS[0], label="median fit", **marker(len(plan.sizes)))
    band = {"color": COLORS[0], "alpha": 0.2, "linewidth": 0, "label": "10th to 90th percentile"}
    ax.fill_between(plan.sizes, plan.slopes_low, plan.slopes_high, **band)  # type: ignore[arg-type]
    ax.axhline(plan.slope, color=COLORS[4], linewidth=1.2, label=f"aim: {plan.slope:g}")
    ax.set_ylabel("calibration slope (1 is right)")
    _mark_answer(ax, plan)


def draw_assurance(ax: Axes, plan: Plan) -> None:
    share = plan.assurance or 0.5
    ax.plot(plan.sizes, plan.reached, color=COLORS[0], **marker(len(plan.sizes)))
    ax.axhline(share, color=COLORS[4], linewidth=1.2, label=f"aim: {100 * share:g}%")
    ax.set_ylim(-0.03, 1.03)
    ax.yaxis.set_major_formatter(percent_tick)
    ax.set_ylabel(f"fits with a slope of {plan.slope:g} or more")
    _mark_answer(ax, plan)


def _mark_answer(ax: Axes, plan: Plan) -> None:
    ax.axvline(plan.rows, color=GREY, linestyle=":", linewidth=1.2, label=counted(plan.rows, "row"))
    size_axis(ax, plan.sizes)
    ax.set_xticks(plan.sizes, [tick(size) for size in plan.sizes])
    ax.set_xticks([], minor=True)
    legend(ax)
