"""Scales and limits that keep a curve readable, whatever its range."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.curve import Curve
from samplewise.core.losses import Scale
from samplewise.core.words import setting
from samplewise.show.style import Axes, literal

_LOG_RANGE = 12
_MOST_MARKERS = 45


def tick(value: float, position: Any = None) -> str:
    for scale, suffix in ((1e15, None), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(scale, 1e4):
            return f"{value / scale:.4g}{suffix}" if suffix else f"{value:.2g}"
    return f"{value:,.6g}"


def percent_tick(share: float, position: Any = None) -> str:
    return f"{100 * round(share, 9):g}%"


def marker(points: int, shape: str = "o") -> dict[str, Any]:
    return {"marker": shape, "markersize": 3.2} if points <= _MOST_MARKERS else {}


def size_axis(ax: Axes, sizes: Array) -> None:
    """Evenly spaced sizes, as in a short exact curve, keep a linear axis; others get a logarithmic one."""
    even = len(sizes) <= 200 and len(sizes) > 2 and np.ptp(np.diff(sizes)) == 0
    _scale(ax, "x", not even and sizes.max() >= 5 * sizes.min(), sizes.max() / sizes.min())
    if ax.get_xscale() == "linear":
        ax.locator_params("x", integer=True, nbins=7, steps=[1, 2, 5, 10])
    ax.set_xlabel("training rows")


def horizontal(ax: Axes, curve: Curve) -> Floats:
    """Set up the x axis for a curve, and return the position of each point."""
    if curve.values is None:
        size_axis(ax, curve.sizes)
        return curve.sizes.astype(float)
    ax.set_xlabel(literal(curve.param))
    values = curve.values.tolist()
    if all(isinstance(value, int | float) and not isinstance(value, bool) for value in values):
        x = np.array(values, dtype=float)
        steps = np.diff(x)
        if np.isfinite(x).all() and len(x) > 1 and ((steps > 0).all() or (steps < 0).all()):
            uneven = np.abs(steps).max() > 8 * np.abs(steps).min()
            if x.min() > 0 or not uneven:
                _scale(ax, "x", bool(uneven and x.max() > 20 * x.min()), x.max() / (x.min() or 1))
                if ax.get_xscale() == "linear":
                    ax.locator_params("x", integer=not (x % 1).any(), steps=[1, 2, 5, 10])
                return x
    category_ticks(ax.xaxis, values)
    return np.arange(len(values), dtype=float)


def category_ticks(axis: Any, values: Sequence[Any]) -> None:
    shown = range(0, len(values), -(-len(values) // 10))
    labels = [literal(setting(values[i])[:20]) for i in shown]
    crowded = axis.axis_name == "x" and sum(map(len, labels)) > 36
    axis.set_ticks(list(shown), labels, **({"rotation": 35, "ha": "right"} if crowded else {}))


def risk_axis(ax: Axes, main: Array, also: Sequence[Array] = (), *, depth: float = 5) -> None:
    """Show all of `main`, and as much of `also` as does not flatten it.

    A training risk of 1e-30, or an interval that reaches 1e9 at a peak, runs off the panel.
    """
    main = main[np.isfinite(main)]
    if not len(main):
        return
    every = np.concatenate([main, *also])
    every = every[np.isfinite(every)]
    positive = main[main > 1e-13 * np.median(np.abs(main))]
    log = len(positive) > 0 and main.min() >= 0 and positive.max() > _LOG_RANGE * positive.min()
    if log:
        floor = max(positive.min(), 1e-7 * np.quantile(positive, 0.8))
        low, high = (
            max(min(every[every > 0].min(), floor), floor / depth) / 1.25,
            min(every.max(), 3 * main.max()) * 1.4,
        )
    else:
        low, high = every.min(), min(every.max(), main.max() + 0.5 * abs(main.max()) + 0.1 * (not main.any()))
        pad = 0.06 * (high - low) or 0.1 * abs(high) or 0.1
        low, high = low - pad, high + pad
    _scale(ax, "y", bool(log), high / low if log else 1)
    ax.set_ylim(low, high)


def name_risk_axis(ax: Axes, scale: Scale) -> None:
    """Lines hold risks. For a score such as the AUC the axis turns over, and its ticks read 1 − risk."""
    ax.set_ylabel(literal(scale.score or scale.risk_name))
    if scale.score:
        ax.yaxis.set_inverted(True)
        ax.yaxis.set_major_formatter(lambda risk, position: tick(round(1 - risk, 12)))
    elif scale.error_rate:
        ax.yaxis.set_major_formatter(percent_tick)


def legend(ax: Axes) -> None:
    """Above the panel, where it covers no data."""
    labels = ax.get_legend_handles_labels()[1]
    columns = 2 if max(map(len, labels), default=0) <= 27 else 1
    if labels:
        ax.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, frameon=False, fontsize=9, borderaxespad=0.1,
            columnspacing=1.2,
        )  # fmt: skip


def _scale(ax: Axes, name: Literal["x", "y"], log: bool, ratio: float) -> None:
    axis, set_scale = (ax.xaxis, ax.set_xscale) if name == "x" else (ax.yaxis, ax.set_yscale)
    set_scale("log" if log else "linear")
    if log:
        ax.locator_params(name, subs=(1, 2, 5) if ratio < 150 else (1,), numticks=9)
        axis.set_minor_formatter("")
    axis.set_major_formatter(tick)
