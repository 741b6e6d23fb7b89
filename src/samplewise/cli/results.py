"""Checks the output paths before the work, and delivers the result after it."""

import io
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samplewise.core.files import check_writable, write_atomically
from samplewise.core.words import printable

if TYPE_CHECKING:
    from samplewise.show.page import Page

_PICTURES = (".png", ".svg", ".pdf")


def tell(note: str) -> None:
    print(printable(note), file=sys.stderr)


def check_outputs(given: Namespace, *others: Path | None) -> None:
    taken = {given.file.resolve()} if given.file else set()
    for path in filter(None, (given.out, given.plot, *others)):
        if path.resolve() in taken:
            raise ValueError(f"{path} is given twice, so writing it would destroy a file. Choose another name.")
        taken.add(path.resolve())
        check_writable(path)
    if given.plot and given.plot.suffix.lower() not in _PICTURES:
        raise ValueError(f"--plot must end in {', '.join(_PICTURES)}, but is {given.plot}.")


def deliver(
    result: Any, given: Namespace, *, data: dict[str, Any] | None = None, page: Callable[[], "Page"] | None = None
) -> None:
    """`data` and `page` stand in for the result's own JSON and page."""
    if given.json:
        print(json.dumps(data or result.to_dict(), allow_nan=False), flush=True)
        if not given.out and not given.plot:
            return
    from samplewise.show import pages, report, terminal

    shown = replace(page() if page else pages.page_of(result), call=given.command)
    if not given.json:
        terminal.print_answer(shown)
    written: Sequence[tuple[str, Path | None]] = (("Report", given.out), ("Plot", given.plot))
    if given.out:
        report.write_page(shown, given.out)
    if given.plot:
        write_atomically(given.plot, _picture(result, given.plot.suffix.lower()))
    for name, path in written:
        if path:
            print(f"\n{name}: {printable(path)}", file=sys.stderr if given.json else sys.stdout)


def _picture(result: Any, suffix: str) -> bytes:
    from samplewise.show.plot import panels
    from samplewise.show.style import new_figure

    drawn = panels(result)
    figure, _ = new_figure(1, len(drawn), height=4.2)
    for draw, ax in zip(drawn.values(), list(figure.axes), strict=True):
        draw(ax)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=suffix[1:], dpi=130)
    return buffer.getvalue()
