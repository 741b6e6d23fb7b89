"""The size × complexity map, and the results that need a known distribution."""

from typing import Any

import numpy as np

from samplewise.core.arrays import numeric_matrix
from samplewise.core.words import number
from samplewise.exact.ledger import Ledger
from samplewise.exact.linear_fit import LinearFit
from samplewise.questions.sweep.complexity import ComplexityMap
from samplewise.show.charts.axes import category_ticks, legend, tick
from samplewise.show.charts.curve import draw_risk
from samplewise.show.charts.several import draw_lines
from samplewise.show.style import COLORS, GREY, Axes, literal
from samplewise.show.units import Units
from samplewise.textbook.approximation import Approximation
from samplewise.textbook.ensemble import Ensemble
from samplewise.textbook.free_lunch import NoFreeLunch

_FITS_SHOWN = 20
_COLOUR_RANGE = 100


def draw_map(ax: Axes, grid: ComplexityMap) -> None:
    finite = grid.risk[np.isfinite(grid.risk)]
    low, high = finite.min(), finite.max()
    log = low > 0 and high > 5 * low
    top = min(high, _COLOUR_RANGE * low) if log else high
    columns, rows = np.arange(len(grid.sizes)), np.arange(len(grid.values))
    colours: dict[str, Any] = {"norm": "log" if log else "linear", "vmin": low, "vmax": top, "cmap": "viridis_r"}
    cells = ax.pcolormesh(columns, rows, grid.risk, shading="nearest", rasterized=True, **colours)
    best = np.where(np.isfinite(grid.risk).any(axis=0), np.nan_to_num(grid.risk, nan=np.inf).argmin(axis=0), np.nan)
    ax.plot(columns, best, "o", color="white", markeredgecolor="#222222", markersize=4, label="best at this size")
    bar = ax.figure.colorbar(cells, ax=ax, format=tick, extend="max" if top < high else "neither")
    bar.set_label(literal(Units.of(grid.curves[0]).risk_name))
    if log:
        bar.ax.locator_params("y", subs=(1, 2, 5))
        bar.ax.yaxis.set_minor_formatter("")
    category_ticks(ax.xaxis, grid.sizes.tolist())
    category_ticks(ax.yaxis, grid.values.tolist())
    ax.set(xlabel="training rows", ylabel=literal(grid.param))
    ax.grid(visible=False)
    legend(ax)


def draw_ensemble(ax: Axes, ensemble: Ensemble) -> None:
    """Against the input if there is one feature, and otherwise against the inputs in order of the mean fit."""
    X = numeric_matrix(ensemble.X)
    one_feature = X is not None and X.shape[1] == 1
    key = X[:, 0] if X is not None and one_feature else ensemble.mean
    order = np.argsort(key)
    x = key[order] if one_feature else np.arange(len(key))
    fits = ensemble.fits[:_FITS_SHOWN, order]
    ax.plot(x, fits.T, color=COLORS[5], alpha=0.5, linewidth=0.7)[0].set_label(f"{len(fits)} single fits")
    ax.plot(x, ensemble.mean[order], color=COLORS[0], linewidth=2.2, label="mean fit")
    if ensemble.truth is not None:
        ax.plot(x, ensemble.truth[order], "--", color=COLORS[3], linewidth=2, label="truth")
    low, high = np.quantile(fits, [0.02, 0.98])
    if ensemble.truth is not None and np.isfinite(ensemble.truth).any():
        low, high = min(low, np.nanmin(ensemble.truth)), max(high, np.nanmax(ensemble.truth))
    if high > low:
        ax.set_ylim(low - 0.2 * (high - low), high + 0.2 * (high - low))
    ax.set(xlabel="x" if one_feature else "inputs, in order of the mean fit", ylabel="prediction")
    legend(ax)


def draw_approximation(ax: Axes, split: Approximation) -> None:
    ax.axhline(split.approximation, color=GREY, linestyle="-.", label="best in the class")
    ax.fill_between(
        split.sizes, split.approximation, split.curve.risk, facecolor="none", edgecolor=COLORS[2], hatch="//",
        linewidth=0, label="estimation error",
    )  # fmt: skip
    draw_risk(ax, split.curve)
    if ax.get_ylim()[0] > split.approximation > 0:
        ax.set_ylim(bottom=0.9 * split.approximation)


def draw_free_lunch(ax: Axes, lunch: NoFreeLunch) -> None:
    risks = {"average over labellings": lunch.risk, "bound": lunch.bound, "worst labelling": lunch.worst_risk}
    draw_lines(ax, {name: (lunch.sizes, values) for name, values in risks.items()}, "error rate")


def draw_ledger(ax: Axes, ledger: Ledger) -> None:
    heights = [ledger.before, -ledger.lost, ledger.added, ledger.after]
    bottoms = [0, ledger.before, ledger.before - ledger.lost, 0]
    names = [f"at {ledger.size - 1:,}", "old counts\nlose", "a new count\nadds", f"at {ledger.size:,}"]
    bars = ax.bar(names, heights, bottom=bottoms, color=[GREY, COLORS[1], COLORS[0], GREY])
    ax.bar_label(bars, [number(height) for height in heights])
    ax.set(xlabel="training rows", ylabel=f"chance of the slope {ledger.slopes[1]:g}")


def draw_residuals(ax: Axes, fit: LinearFit) -> None:
    """Against x, or with several features against the line's prediction."""
    X = fit.x.reshape(len(fit.mean_at_x), -1)
    x = X[:, 0] if X.shape[1] == 1 else X @ np.ravel(fit.coef) + fit.intercept
    ax.axhline(0, color=GREY, linewidth=1)
    ax.errorbar(
        x, fit.mean_at_x, np.sqrt(fit.variance_at_x), fmt="o", color=COLORS[0], label="mean ± standard deviation"
    )
    ax.set(xlabel="x" if X.shape[1] == 1 else "prediction", ylabel="residual of the best line")
    legend(ax)
