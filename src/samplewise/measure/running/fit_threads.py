"""Threads that share out the quick fits of one draw. Those spend their time outside the interpreter."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import Any

from sklearn import config_context, get_config

from samplewise.core.abandon import abandoned
from samplewise.core.arrays import count_features
from samplewise.measure.run import Run
from samplewise.measure.threads import one_thread
from samplewise.paths.base import Schedule, on_demand

_MOST_THREADS = 4
"""The largest fit is a quarter of a draw's work or more, so further threads would wait for it."""
_MANY_CELLS = 10_000_000
"""Each fit of so many holds a gigabyte or so, and two at a time are enough."""
_CELLS_PER_DRAW = 2_000
"""A small fit is mostly Python, which one thread runs at a time. So many draws of those are better left to workers."""


def count_threads(run: Run, draws: int, cores: int) -> int:
    """They start at once and share the table, so they are preferred wherever workers could use no more cores."""
    if not run.path.has_quick_fits or len(run.estimators) > 1 or min(draws, cores) > _MOST_THREADS:
        return 1
    cells = run.request.sizes[-1] * (count_features(run.source.example()[0]) or 1)
    return min(cores, 2 if cells > _MANY_CELLS else _MOST_THREADS) if cells >= _CELLS_PER_DRAW * draws else 1


def in_threads(fits: Iterable[Callable[[], Any]], cores: int) -> list[Any]:
    """The results of some quick fits of about one size."""
    with fit_threads(min(cores, _MOST_THREADS)) as schedule:
        return [result() for result in [schedule(0, fit) for fit in fits]]


@contextmanager
def fit_threads(count: int) -> Iterator[Schedule]:
    """All the fits that are scheduled start when the first is asked for."""
    waiting: list[tuple[int, Callable[[], Any]]] = []
    started: dict[Callable[[], Any], Future[Any]] = {}

    def schedule(size: int, fit: Callable[[], Any]) -> Callable[[], Any]:
        waiting.append((size, fit))
        return partial(result_of, fit)

    def result_of(fit: Callable[[], Any]) -> Any:
        # Small ones first, to show the pace. But the largest must not be left for the end with a thread idle.
        largest = max((size for size, _ in waiting), default=0)
        is_early = sum(size == largest for size, _ in waiting) < count
        for _, each in sorted(waiting, key=lambda task: 0 if is_early and task[0] == largest else task[0]):
            started[each] = pool.submit(one_thread()(config_context(**get_config())(each)))
        waiting.clear()
        return started.pop(fit).result()

    ended = Event()
    pool = ThreadPoolExecutor(count, initializer=abandoned.set, initargs=(ended,))
    try:
        with warnings.catch_warnings(action="ignore" if count > 1 else None):
            yield schedule if count > 1 else on_demand
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)
