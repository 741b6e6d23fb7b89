"""Progress on standard error: a bar in a terminal, a few plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from samplewise.core.words import printable

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def tracker(label: str | None, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount of finished work. Without a label it shows nothing."""
    if label is None:
        yield lambda amount: None
        return
    label = printable(label)
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        text = progress.TextColumn("{task.description}", markup=False)
        columns = (text, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda amount: bar.advance(task, amount)
    else:
        print(f"{label}...", file=sys.stderr, flush=True)
        done, shown = 0, time.monotonic()

        def advance(amount: int) -> None:
            nonlocal done, shown
            done += amount
            if done < total and time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
                shown = time.monotonic()
                print(f"{label}: {done / total:.0%}", file=sys.stderr, flush=True)

        yield advance
