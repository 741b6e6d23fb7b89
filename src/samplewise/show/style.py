"""One look for every figure. matplotlib loads only once something is drawn, which the terminal never waits for."""

import io
import re
import warnings
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from samplewise.core.words import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure
else:
    Axes = Figure = Any

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
GREY = "#777777"


def new_figure(rows: int = 1, columns: int = 1, *, width: float = 5.6, height: float = 3.6) -> tuple[Figure, Any]:
    """A figure outside pyplot's global state, and its axes. `width` and `height` are inches per panel."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    axes = figure.subplots(rows, columns)
    for ax in figure.axes:
        ax.set_prop_cycle(color=COLORS)
        tidy(ax)
    return figure, axes


def tidy(ax: Any) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=GREY, alpha=0.18, linewidth=0.6)
    ax.set_axisbelow(True)


def literal(text: object, longest: int = 60) -> str:
    """Users' text for a label, so that matplotlib does not read `$...$` as a formula."""
    line = printable(text)
    return (line if len(line) <= longest else line[: longest - 1] + "…").replace("$", r"\$")


def picture(figure: Figure, form: str, **options: Any) -> tuple[bytes, bool]:
    """The file, and whether the font lacked letters for it. In SVG the viewer's own fonts draw them."""
    import matplotlib

    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        matplotlib.rc_context({"svg.fonttype": "none"}),
    ):
        figure.savefig(buffer := io.BytesIO(), format=form, **options)
    return buffer.getvalue(), form != "svg" and any("missing from" in str(each.message) for each in caught)


def svg(figure: Figure, alt: str) -> Markup:
    """The figure as inline SVG with a text alternative. What is black follows the page's text colour."""
    import matplotlib

    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with matplotlib.rc_context({"svg.hashsalt": alt}):
        drawn, _ = picture(figure, "svg", transparent=True, metadata=unsigned)
    opening, _, body = drawn.decode().partition("<svg ")[2].partition(">")
    box = re.findall(r'viewBox="([^"]+)"', opening)[0]
    body = re.sub(r"<style.*?</style>", "", body, count=1, flags=re.DOTALL)
    body = re.sub(r"(stroke|fill): #000000", r"\1: currentColor", body)
    tag = '<svg viewBox="{}" role="img" aria-label="{}" fill="currentColor" stroke-linejoin="round">'
    return Markup(tag).format(box, printable(alt)) + Markup(body)
