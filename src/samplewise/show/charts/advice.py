"""Rows or model, in one picture: each model's curve, and where it is expected to go."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from samplewise.insight.advice import Advice
from samplewise.show.charts.axes import legend, marker, name_risk_axis, risk_axis, size_axis
from samplewise.show.charts.curve import draw_fan
from samplewise.show.charts.several import label, looks
from samplewise.show.style import COLORS, GREY, literal
from samplewise.show.units import Units

_SHOWN_HALVINGS = 4  # the wild risks of the first few rows would flatten the part that decides


def draw_advice(ax: Axes, advice: Advice, goal: float | None = None) -> None:
    first = advice.size_measured // 2**_SHOWN_HALVINGS
    units, main, also = Units.of(advice.curves[advice.given]), [], []
    error = np.vectorize(units.scale.error, otypes=[float])
    for (name, curve), (color, _, shape) in zip(advice.curves.items(), looks(), strict=False):
        shown = curve.sizes >= min(first, curve.last_size)
        dropped = "" if name in advice.fans else " (stopped)"
        style = {"color": color, **marker(1, shape), "markevery": max(int(shown.sum()) // 6, 1)}
        ax.plot(curve.sizes[shown], error(curve.risk[shown]), label=label(name) + dropped, **style)
        main.append(error(curve.risk[shown & (4 * curve.sizes >= advice.size_measured)]))
        also.append(error(curve.risk[shown]))
        if fan := advice.fans.get(name):
            fan = replace(fan, risk=error(fan.risk), low=error(fan.low), high=error(fan.high))
            ahead, *ends = draw_fan(ax, fan, np.array([advice.size]), color, labelled=False)
            main.append(ahead)
            also += ends
    ax.plot([], [], "-.", color=GREY, label="forecast")
    ax.fill_between([], [], color=GREY, alpha=0.3, linewidth=0, label="90% forecast intervals")
    ax.axvline(advice.size_today, color=GREY, linestyle=":", linewidth=1, label="today")
    if goal is not None:
        ax.axhline(units.scale.error(goal), color=COLORS[4], linewidth=1.2, label="goal")
        also.append(error([goal]))
    size_axis(ax, np.array([max(first, 1), advice.size]))
    risk_axis(ax, np.concatenate(main), also)
    name_risk_axis(ax, units.scale)
    ax.set_ylabel(literal(units.error_name))
    legend(ax)
