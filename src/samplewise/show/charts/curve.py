"""One curve: its risk, its split, and a forecast's fan."""

from collections.abc import Sequence

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.words import setting
from samplewise.insight.forecast.fan import Fan
from samplewise.insight.shape import Diagnosis
from samplewise.show.charts.axes import horizontal, legend, marker, name_risk_axis, risk_axis, size_axis
from samplewise.show.style import COLORS, GREY, Axes, literal
from samplewise.show.units import Units

_MOST_SHADED_RISES = 12
_RISK_LINE = "risk"


def draw_risk(
    ax: Axes,
    curve: Curve,
    diagnosis: Diagnosis | None = None,
    fan: Fan | None = None,
    marked: Sequence[int] | Ints = (),
    goal: float | None = None,
) -> None:
    if earlier := sum(line.get_gid() == _RISK_LINE for line in ax.lines):
        _draw_over(ax, curve, earlier)
        return
    x, exact = horizontal(ax, curve), curve.method == "exact"
    main, also = [curve.risk], [curve.low, curve.high]
    label = "exact risk" if exact else f"{curve.scale.score or 'risk'} on new rows"
    ax.plot(x, curve.risk, color=COLORS[0], label=label, gid=_RISK_LINE, **marker(len(x)))
    if not exact and np.isfinite(curve.low).any():
        draw_band(ax, x, curve.low, curve.high, COLORS[0], "95% interval")
    if np.isfinite(curve.train_risk).any():
        # An exact curve's story is often in the third digit, which a far lower training risk would flatten.
        top, bottom = curve.risk.max(), curve.risk.min()
        cut = exact and curve.values is None and 1e-9 * top < top - bottom < 0.25 * (top - np.nanmin(curve.train_risk))
        if not cut or np.nanmax(curve.train_risk) > curve.risk.min():
            ax.plot(x, curve.train_risk, "--", color=COLORS[1], label=f"training {curve.scale.score or 'risk'}")
        also += [] if cut else [curve.train_risk]
    if curve.heavy_tail is not None and curve.heavy_tail.any():
        ax.plot(x, curve.median, ":", color=COLORS[0], label="median risk")
        also.append(curve.median)
    if curve.noise_floor:
        ax.axhline(curve.noise_floor.value, color=GREY, linestyle="-.", linewidth=1, label="noise (estimate)")
        also.append(np.array([curve.noise_floor.value]))
    if diagnosis and len(diagnosis.rises) <= _MOST_SHADED_RISES:
        for i, (start, end) in enumerate(diagnosis.rises):
            ax.axvspan(start, end, color=COLORS[3], alpha=0.12, linewidth=0, label=None if i else "risk rises")
    if fan is not None:
        ahead, *ends = draw_fan(ax, fan, np.asarray(marked))
        main, also = [*main, ahead], [*also, *ends]
    if goal is not None:
        ax.axhline(goal, color=COLORS[4], linewidth=1.2, label="goal")
        also.append(np.array([goal]))
    if curve.sweep:
        _mark_sweep(ax, curve, x)
    risk_axis(ax, np.concatenate(main), also)
    name_risk_axis(ax, curve.scale)
    legend(ax)


def draw_split(ax: Axes, curve: Curve) -> None:
    if curve.variance is None or curve.bias_plus_noise is None:
        raise ValueError(f"This curve has no split: {curve.loss} loss, or its design, does not allow one.")
    x = horizontal(ax, curve)
    bias = Units.of(curve).bias_name
    parts = {"variance": curve.variance}
    if curve.bias is None or curve.noise is None:
        parts[f"{bias} + noise"] = curve.bias_plus_noise
    else:
        parts |= {bias: curve.bias, "noise": curve.noise}
    ax.plot(x, curve.risk, color=GREY, linewidth=1, label="risk (their sum)")
    looks = ((COLORS[3], "-", "o"), (COLORS[2], "--", "s"), (COLORS[5], ":", ""))
    for (label, values), (color, line, shape) in zip(parts.items(), looks, strict=False):
        ax.plot(x, values, line, color=color, label=label, **marker(len(x), shape))
    if curve.variance_low is not None and curve.variance_high is not None:
        # With the whole pool the bracket spans everything and says nothing.
        bracket = np.isnan(curve.variance) & (curve.variance_high < curve.risk)
        if bracket.any():
            low, high = curve.variance_low[bracket], curve.variance_high[bracket]
            ax.vlines(x[bracket], low, high, color=COLORS[3], linewidth=3, alpha=0.5, label="variance: bracket")
    risk_axis(ax, curve.risk, [*parts.values(), np.zeros(1)], depth=100)
    if ax.get_yscale() == "log":  # a part that is zero would plunge off the panel
        for drawn in ax.lines:
            drawn.set_ydata(np.ma.masked_less_equal(np.asarray(drawn.get_ydata()), 0))
    ax.set_ylabel(literal(Units.of(curve).risk_name))
    legend(ax)


def draw_band(ax: Axes, x: Floats, low: Floats, high: Floats, color: str, label: str = "") -> None:
    if len(x) == 1:
        ax.vlines(x, low, high, color=color, alpha=0.4, linewidth=4, label=label)
    else:
        ax.fill_between(x, low, high, color=color, alpha=0.2, linewidth=0, label=label)


def _draw_over(ax: Axes, curve: Curve, earlier: int) -> None:
    """A further curve on the same axes is its risk alone, in a look of its own."""
    x, exact = horizontal(ax, curve), curve.method == "exact"
    color = COLORS[2 + (earlier - 1) % (len(COLORS) - 2)]
    label = "exact risk" if exact else literal(curve.setup.estimator or f"curve {earlier + 1}")
    ax.plot(x, curve.risk, "-.", color=color, label=label, gid=_RISK_LINE)
    if not exact:
        draw_band(ax, x, curve.low, curve.high, color)
    risks = [np.asarray(line.get_ydata()) for line in ax.lines if line.get_gid() == _RISK_LINE]
    risk_axis(ax, np.concatenate(risks), [np.array(ax.get_ylim()).clip(0), curve.low, curve.high])
    name_risk_axis(ax, curve.scale)
    legend(ax)


def draw_fan(ax: Axes, fan: Fan, marked: Ints, color: str = COLORS[2], *, labelled: bool = True) -> Floats:
    """From the last measured size to the marked ones. Returns the forecast and the ends of its interval."""
    last = fan.sizes[fan.last]
    ahead = np.unique(np.geomspace(last, max(marked.max(), last), 30).round().astype(np.int64))
    risk, low, high = lines = np.array(fan.at(ahead))
    ax.plot(ahead, risk, "-.", color=color, label="forecast" * labelled)
    ax.plot(marked, fan.at(marked)[0], "D", color=color, markersize=4)
    draw_band(ax, ahead.astype(float), low, high, color, "90% forecast interval" * labelled)
    size_axis(ax, np.concatenate([fan.sizes[: fan.last], ahead]))
    return lines


def _mark_sweep(ax: Axes, curve: Curve, x: Floats) -> None:
    sweep = curve.sweep
    assert sweep is not None
    regimes = np.array(sweep.regimes)
    for names, shape, color in ((["underfit"], "v", COLORS[5]), (["overfit", "interpolating"], "^", COLORS[3])):
        if (chosen := np.isin(regimes, names)).any():
            label = "underfits" if names[0] == "underfit" else "overfits"
            ax.plot(x[chosen], curve.risk[chosen], shape, color=color, markersize=6 if len(x) < 30 else 4, label=label)
    best = literal(f"best: {setting(curve.best_value)}")
    ax.plot(x[sweep.best], curve.risk[sweep.best], "*", color=COLORS[2], markersize=13, label=best)
    if sweep.simplest != sweep.best:
        label = literal(f"simplest as good: {setting(curve.simplest_value)}")
        ax.plot(x[sweep.simplest], curve.risk[sweep.simplest], "s", color=COLORS[2], markersize=6, label=label)
    if sweep.interpolation is not None:
        ax.axvline(x[sweep.interpolation], color=GREY, linestyle=":", label="interpolation threshold")
