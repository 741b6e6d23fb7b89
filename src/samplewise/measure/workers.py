"""Runs draws here, in joblib's workers or on a Dask cluster. The numbers are the same everywhere."""

import sys
import threading
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController

from samplewise.measure.run import Run
from samplewise.measure.tally import Tally, tally_draw

_CLUSTER_ATTEMPTS = 3


def count_workers(n_jobs: int | None) -> int:
    return max(1, int(joblib.effective_n_jobs(_with_default(n_jobs))))


def tallies(run: Run, numbers: Sequence[int], n_jobs: int | None) -> Generator[Tally, None, None]:
    """The tallies of these draws, as they finish."""
    if (client := _dask_client()) is not None and numbers:
        yield from _on_cluster(client, run, numbers)
    elif count_workers(n_jobs) > 1 and len(numbers) > 1:
        yield from _in_parallel(run, numbers, n_jobs)
    else:
        yield from (_work(run, number) for number in numbers)


def _work(run: Run, number: int) -> Tally:
    with one_thread():
        return tally_draw(run, number)


def _in_parallel(run: Any, numbers: Sequence[int], n_jobs: int | None) -> Iterator[Tally]:
    parallel = joblib.Parallel(_with_default(n_jobs), return_as="generator_unordered")
    results = parallel(joblib.delayed(_work)(run, number) for number in numbers)
    try:
        for result in results:  # noqa: UP028 - `yield from` would close it before the filter below is set
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # stopping early is intended, at a budget's end
            results.close()


def _on_cluster(client: Any, run: Run, numbers: Sequence[int]) -> Iterator[Tally]:
    """Send the run to every worker once; again only if every worker that held it has died."""
    from distributed import KilledWorker

    waiting = dict.fromkeys(numbers)
    for attempt in range(1, _CLUSTER_ATTEMPTS + 1):
        sent = client.scatter(run, broadcast=True, hash=False)
        try:
            for tally in _in_parallel(sent, list(waiting), -1):
                del waiting[tally.number]
                yield tally
        except (CancelledError, KilledWorker):
            if attempt == _CLUSTER_ATTEMPTS:
                raise
        else:
            return


def _dask_client() -> Any:
    return getattr(joblib.parallel.get_active_backend()[0], "client", None)


def _with_default(n_jobs: int | None) -> int | None:
    return -1 if _dask_client() is not None else n_jobs


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> ThreadpoolController:
    """Finding the native libraries takes milliseconds, so it is repeated only after new imports."""
    return ThreadpoolController()


class _OneThread:
    """Holds BLAS and OpenMP to one thread: more would oversubscribe workers, and change the rounding.

    The BLAS limit belongs to the process, so among Dask's threads only the last to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            controller = _controller(len(sys.modules))
            if not self._inside:
                self._blas = controller.select(user_api="blas").limit(limits=1)
            self._inside += 1
        try:
            with controller.select(user_api="openmp").limit(limits=1):
                yield
        finally:
            with self._lock:
                self._inside -= 1
                if not self._inside:
                    self._blas.restore_original_limits()


one_thread = _OneThread()
