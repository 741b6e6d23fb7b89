"""All that a gallery entry needs beside the public interface: what it returns, and how it draws and words that."""

from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.words import counted, listed, number
from samplewise.show.style import COLORS, GREY, Axes, Figure, new_figure

__all__ = ["COLORS", "GREY", "Exhibit", "counted", "listed", "number", "panels", "plot_split", "shade_rise"]


class Exhibit:
    """A figure and its text. Labels that no legend shows yet get one. The title is the entry's docstring."""

    def __init__(self, figure: Figure, *paragraphs: str, alt: str) -> None:
        self.figure, self.paragraphs, self.alt = figure, paragraphs, alt
        for ax in figure.axes:
            shown = [other.get_legend_handles_labels()[1] for other in figure.axes if other.get_legend()]
            if (labels := ax.get_legend_handles_labels()[1]) and labels not in shown:
                ax.legend(frameon=False)


def panels(columns: int, rows: int = 1, xlabel: str = "training rows", **inches: float) -> tuple[Figure, Any]:
    figure, axes = new_figure(rows, columns, **({"width": 3.8, "height": 3.4} if columns == 3 else inches))
    for ax in figure.axes:
        ax.set_xlabel(xlabel)
    return figure, axes


def plot_split(ax: Axes, curve: Curve, stop: int | None = None) -> None:
    for name, part in {"risk": curve.risk, "bias²": curve.bias, "variance": curve.variance}.items():
        ax.plot(curve.sizes[:stop], part[:stop], label=name)


def shade_rise(ax: Axes, rise: Any, label: str) -> None:
    ax.axvspan(rise.from_size, rise.to_size, color=COLORS[3], alpha=0.12, lw=0, label=label)
