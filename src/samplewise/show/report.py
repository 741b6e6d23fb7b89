"""Results as HTML that needs no network: a whole file, or a fragment for a notebook."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from samplewise.core.files import PathLike, write_atomically
from samplewise.core.words import printable
from samplewise.show.page import Chart, Page
from samplewise.show.pages import page_of
from samplewise.show.style import new_figure, svg

_RIGHT_TO_LEFT = re.compile(r"{0}+(?:[ \u200c]+{0}+)*".format(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"))


def _shown(value: Any) -> Any:
    """A report may be printed to a terminal too."""
    return value if isinstance(value, Markup) else "\n".join(map(printable, str(value).split("\n")))


def _isolated(text: str) -> Markup:
    """A browser would draw the numbers that follow a right-to-left name before it."""
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(_shown(text)))))


_TEMPLATES = Environment(
    loader=PackageLoader("samplewise.show"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    finalize=_shown,
)
_TEMPLATES.filters["isolated"] = _isolated


def report(result: Any, path: PathLike) -> None:
    """Write one HTML file that works offline: the answer, then plots, numbers, notes and how to reproduce it.

    Parameters
    ----------
    result
        A curve, analysis, comparison, forecast or any other result.
    path
        The file. It appears whole or not at all.
    """
    write_page(page_of(result), path)


def write_page(page: Page, path: PathLike) -> None:
    write_atomically(path, _render("report.html", page))


def notebook_html(result: Any) -> str:
    return _render("body.html", page_of(result), folded=True)


def _render(template: str, page: Page, *, folded: bool = False) -> str:
    return _TEMPLATES.get_template(template).render(page=page, picture=_picture, folded=folded)


def _picture(chart: Chart) -> Markup:
    figure, ax = new_figure(width=5.0, height=3.9)
    chart.draw(ax)
    return svg(figure, chart.alt)
