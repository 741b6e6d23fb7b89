"""What more rows should buy, and how the models stand."""

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.insight.advice.money import Purchase
from samplewise.insight.advice.results import Advice
from samplewise.show.charts.axes import legend, marker, name_risk_axis, risk_axis, size_axis, tick
from samplewise.show.charts.several import draw_line, label
from samplewise.show.style import COLORS, GREY, Axes, literal
from samplewise.show.units import Units

_SHOWN_HALVINGS = 4  # the wild risks of the first few rows would flatten the part that decides


def draw_advice(ax: Axes, advice: Advice, bought: Purchase | None = None, goal: float | None = None) -> None:
    """The advised model against rows, with each budget marked and its cost above."""
    curve, fan, today = advice.standing.curve, advice.fan, advice.size_today
    offers = bought.ladder if bought and advice.rests_on_forecast else []
    sizes = np.array([today, *(today + offer.rows for offer in offers)])
    shown = curve.sizes >= curve.last_size >> _SHOWN_HALVINGS - 1
    main = [_errors(advice, curve.risk[shown])]
    ax.plot(
        curve.sizes[shown], main[0], color=COLORS[0], label=f"{label(advice.model)}, measured", **marker(shown.sum())
    )
    ahead = np.geomspace(today, max(sizes[-1], advice.size * advice.rests_on_forecast), 60)
    risk, low, high = (_errors(advice, line) for line in fan.at(ahead))
    if advice.rests_on_forecast:
        ax.plot(ahead, risk, "--", color=COLORS[0], label="expected")
        ax.fill_between(ahead, low, high, color=COLORS[0], alpha=0.15, linewidth=0, label="90% range")
        ax.plot(sizes, _errors(advice, fan.at(sizes)[0]), "D", color=COLORS[0], markersize=4)
        main += [low, high]
    ax.axvline(today, color=GREY, linestyle=":", linewidth=1, label="today")
    lines = {
        "goal": (goal, COLORS[4]),
        "ignoring the features": (curve.setup.baseline if not advice.rests_on_forecast else None, GREY),
    }
    for name, (level, color) in lines.items():
        if level is not None:
            main.append(_errors(advice, np.array([level])))
            ax.axhline(main[-1][0], color=color, linewidth=1.2, label=name)
    _finish(ax, advice, np.array([curve.sizes[shown][0], ahead[-1]]), np.concatenate(main))
    if offers and offers[0].cost:
        money = ax.secondary_xaxis(1.0)
        apart = np.diff(np.log(sizes)) > 0.07 * np.log(ahead[-1] / curve.sizes[shown][0])
        costs = np.array([tick(float(f"{offer.cost:.3g}")) for offer in offers])
        money.set_xticks(sizes[1:][apart], costs[apart])
        money.minorticks_off()
        money.set_xlabel("cost of the new rows", loc="right")
    ax.legend(frameon=False, fontsize=9)


def draw_models(ax: Axes, advice: Advice) -> None:
    first, main = advice.size_measured >> _SHOWN_HALVINGS, []
    for place, (name, curve) in enumerate(advice.curves.items()):
        shown = curve.sizes >= min(first, curve.last_size)
        stopped = " (stopped)" * (curve.last_size < advice.size_measured)
        draw_line(ax, place, name + stopped, curve.sizes[shown], _errors(advice, curve.risk[shown]))
        main.append(_errors(advice, curve.risk[shown & (4 * curve.sizes >= curve.last_size)]))
    _finish(ax, advice, np.array([max(first, 1), advice.size_measured]), np.concatenate(main))
    legend(ax)


def _errors(advice: Advice, risks: Floats) -> Floats:
    return np.array([advice.standing.curve.scale.error(risk) for risk in risks])


def _finish(ax: Axes, advice: Advice, sizes: Floats, errors: Floats) -> None:
    units = Units.of(advice.standing.curve)
    size_axis(ax, sizes)
    risk_axis(ax, errors)
    name_risk_axis(ax, units.scale)
    ax.set_ylabel(literal(units.error_name))
