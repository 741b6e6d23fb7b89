"""Progress on standard error: a bar in a terminal, a few plain lines in a log."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TextIO

from samplewise.core.words import printable

_SECONDS_BETWEEN_LINES = 10
_LONG_SECONDS = 15
"""Work with more left than this is announced, while there is still time to choose a budget."""
_BUDGET_HINT = " To set a limit, use --budget SECONDS (in Python, budget=)."

_running: list["Tracker"] = []


def tell(text: str) -> None:
    """A log that is full, or whose reader has gone, must not end the work."""
    try:
        if sys.stderr:
            print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """For one that cannot be written to. Otherwise Python tries again as it exits, and complains."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class Tracker:
    """Call it with each amount of finished work. Without a label it shows nothing."""

    def __init__(self, label: str | None, total: int, *, in_lines: bool, limited: bool) -> None:
        self._label, self._total, self._in_lines, self._done = label, total, in_lines, 0
        self._hint, self._announced = "" if limited else _BUDGET_HINT, False
        self._started = self.last_line = time.monotonic()
        self._end: float | None = None
        self.share, self.step_started = 1.0, self._started
        self.on_change: Callable[[str, float], None] = lambda label, share: None

    def take_up(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        if self._in_lines:
            tell(f"{label}...")
        self(0)

    @property
    def _share_done(self) -> float:
        if self._end is None:
            return self.share * self._done / max(self._total, 1)
        return min((time.monotonic() - self._started) / max(self._end - self._started, 1e-9), 1)

    def __call__(self, amount: int) -> None:
        self._done += amount
        self.on_change(self._label or "", self._share_done)
        if self._done < self._total:
            self.report_if_due()

    def expect(self, seconds_left: float) -> None:
        seconds_left += (time.monotonic() - self.step_started + seconds_left) * (1 / self.share - 1)
        self._end = time.monotonic() + seconds_left
        self.on_change(self._label or "", self._share_done)
        if self._label and seconds_left > _LONG_SECONDS and not self._announced:
            self._announced = True
            self._say(f"{self._label} will take about {_duration(seconds_left)} more.")
        elif seconds_left > 1:
            self.report_if_due()

    def __str__(self) -> str:
        now = time.monotonic()
        if self._end is None or self._end < now + 1:
            share = f"{self._share_done:.0%}, " if self._done and self._end is None else ""
            return f"{share}{_duration(now - self._started)} so far"
        return f"{self._share_done:.0%}, about {_duration(self._end - now)} left"

    def report_if_due(self) -> None:
        """Lines thin out, so that a night's run does not fill the log."""
        now = time.monotonic()
        pause = max(_SECONDS_BETWEEN_LINES, (self.last_line - self._started) / 5)
        if self._label and self._in_lines and now - self.last_line > pause:
            self._say(f"{self._label}: {self}.")

    def _say(self, sentence: str) -> None:
        is_long = self._announced or time.monotonic() - self._started > _LONG_SECONDS
        hint, self._hint = (self._hint, "") if is_long else ("", self._hint)
        self.last_line = time.monotonic()
        tell(sentence + hint)


@contextmanager
def step(share: float) -> Iterator[None]:
    """Inside a tracker, what follows is this share of the work that is left, which tells the time for all of it."""
    for work in _running[-1:]:
        work.share, work.step_started = share, time.monotonic()
    yield


@contextmanager
def tracker(label: str | None, total: int, *, limited: bool = False) -> Iterator[Tracker]:
    """`limited` says that the work has a budget already. One inside another takes its bar, and draws no second."""
    if label and _running:
        _running[-1].take_up(label, total)
        yield _running[-1]
        return
    in_terminal = bool(sys.stderr and sys.stderr.isatty())
    work = Tracker(label, total, in_lines=not in_terminal, limited=limited)
    if label is None:
        yield work
        return
    with ExitStack() as stack:
        if in_terminal:
            from rich import progress
            from rich.console import Console

            text, clock = (
                progress.TextColumn(form, markup=False) for form in ("{task.description}", "{task.fields[work]}")
            )
            bar = progress.Progress(text, progress.BarColumn(), clock, console=Console(stderr=True), transient=True)
            stack.enter_context(bar)
            task = bar.add_task(printable(label), total=1, work=work)
            work.on_change = lambda label, share: bar.update(task, description=printable(label), completed=share)
        elif total:
            tell(f"{label}...")
        _running.append(work)
        stack.callback(_running.remove, work)
        yield work


@contextmanager
def heartbeat(*, limited: bool) -> Iterator[None]:
    """Breaks any long silence, as in one slow fit or while a large file is read."""
    whole, ended = Tracker("Still working", 0, in_lines=True, limited=limited), threading.Event()

    def beat() -> None:
        while not ended.wait(1):
            for work in _running[-1:]:
                work.report_if_due()
                whole.last_line = time.monotonic()
            whole.report_if_due()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6_000 else f"{seconds / 3_600:,.1f} h"
