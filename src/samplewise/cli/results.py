"""Delivers a result: to the terminal, and to the files that were asked for."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from samplewise.cli.rerun import command_with, on_this_table
from samplewise.core.files import WriteError, write_atomically, writing
from samplewise.core.progress import silence, tell
from samplewise.core.words import printable
from samplewise.show.page import Page, Step


def deliver(
    result: Any,
    given: Namespace,
    *,
    data: dict[str, Any] | None = None,
    page: Callable[[], Page] | None = None,
    model: str | None = None,
    last_steps: Sequence[Step] = (),
) -> None:
    """`data` and `page` stand in for the result's own JSON and page. One output that fails costs no other.

    `model` names the one whose remedies are to be printed as commands.
    """

    @cache
    def shown() -> Page:
        from samplewise.show import pages

        found = page() if page else pages.page_of(result)
        call_with = partial(command_with, given, model) if model else None
        steps = [
            Step("The remedy as a command", call_with(step.arguments))
            if call_with and step.arguments
            else replace(step, code=on_this_table(given, step.code))
            for step in found.steps
        ]
        return replace(found, steps=[*steps, *last_steps], call=given.command, call_with=call_with)

    failures: list[str] = []
    if getattr(given, "save", None):
        with _noting(failures):
            result.curve.save(given.save)
    with _noting(failures), printing():
        if given.json:
            print(json.dumps(data or result.to_dict(), allow_nan=False))
        else:
            from samplewise.show import terminal

            terminal.print_answer(shown())
    if given.out:
        from samplewise.show import report

        with _noting(failures):
            report.write_page(shown(), given.out)
            _announce(f"Report: {given.out}", given)
    if given.plot:
        with _noting(failures):
            write_atomically(given.plot, _picture(result, given.plot.suffix.lower()))
            _announce(f"Plot: {given.plot}", given)
    if failures:
        raise WriteError(" ".join(failures))


@contextmanager
def _noting(failures: list[str]) -> Iterator[None]:
    try:
        yield
    except WriteError as error:
        failures.append(str(error))


@contextmanager
def printing() -> Iterator[None]:
    """A reader that has gone, as `head` does, is no failure. rich exits on it."""
    with writing("the answer"), suppress(BrokenPipeError, SystemExit):
        try:
            yield
            print(end="", flush=True)
        except OSError:
            silence(sys.stdout)
            raise


def _announce(line: str, given: Namespace) -> None:
    if given.json:
        tell(line)
    else:
        with printing():
            print(f"\n{printable(line)}")


def _picture(result: Any, suffix: str) -> bytes:
    from samplewise.show.plot import panels
    from samplewise.show.style import new_figure, picture

    drawn = panels(result)
    figure, _ = new_figure(1, len(drawn), height=4.2)
    for draw, ax in zip(drawn.values(), list(figure.axes), strict=True):
        draw(ax)
    content, lacks_letters = picture(figure, suffix[1:], dpi=130)
    if lacks_letters:
        tell("The plot's font lacks some letters of your names. A plot that ends in .svg shows them.")
    return content
