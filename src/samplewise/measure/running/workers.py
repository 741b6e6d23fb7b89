"""Runs draws here, in joblib's workers or on a Dask cluster. The numbers are the same everywhere."""

import math
import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from pickle import PicklingError
from typing import Any

import joblib
from sklearn import config_context, get_config

from samplewise.core.files import scratch_folder, scratch_root
from samplewise.measure.notes import shortened
from samplewise.measure.run import Run
from samplewise.measure.running.fit_threads import count_threads, fit_threads
from samplewise.measure.running.pace import Pace
from samplewise.measure.tally import Tally, tally_draw
from samplewise.measure.threads import one_thread

_CLUSTER_ATTEMPTS = 3
_SECONDS_TO_START = 4.0
"""What workers must save. Each takes about 2 s of a core to import the libraries."""

Expect = Callable[[float], None]
"""Is told the seconds that the remaining draws should take."""


class WorkerError(ValueError):
    """Workers died, or could not be given the work."""


class AsNeeded(int):
    """An `n_jobs` for one job: a single process, until a run is long enough to repay starting one per core.

    Once they have started, they get all later runs of several draws.
    """

    def __new__(cls, cores: int | None = None) -> "AsNeeded":
        return super().__new__(cls, -1)

    def __init__(self, cores: int | None = None) -> None:
        self.cores, self.started = cores or joblib.cpu_count(), 1

    def seconds_with_workers(self, draws: int, seconds_per_draw: float) -> float:
        return _SECONDS_TO_START + math.ceil(draws / self.cores) * seconds_per_draw

    def should_hand_over(self, draws: int, seconds_per_draw: float, spent: float) -> bool:
        """Whether to drop the draw on which `spent` seconds have gone, rather than to finish it here first."""
        later = min((draws - 1) * seconds_per_draw, self.seconds_with_workers(draws - 1, seconds_per_draw))
        return self.seconds_with_workers(draws, seconds_per_draw) < max(seconds_per_draw - spent, 0) + later


class _HandOver(Exception):
    """Workers would finish sooner than this process."""


def count_workers(n_jobs: int | None) -> int:
    if _dask_client() is not None:
        n_jobs = -1
    elif isinstance(n_jobs, AsNeeded):
        return n_jobs.started
    return max(1, int(joblib.effective_n_jobs(n_jobs)))


def count_cores(n_jobs: int | None) -> int:
    """For threads, which cost nothing to start."""
    return n_jobs.cores if isinstance(n_jobs, AsNeeded) else count_workers(n_jobs)


def tallies(run: Run, numbers: Sequence[int], n_jobs: int | None, expect: Expect) -> Generator[Tally, None, None]:
    """The tallies of these draws, as they finish."""
    waiting = dict.fromkeys(numbers)
    if (client := _dask_client()) is not None and numbers:
        yield from _on_cluster(client, run, waiting, expect)
        return
    threads = count_threads(run, len(numbers), count_cores(n_jobs))
    if threads > 1:
        yield from _here(run, waiting, expect, threads=threads)
    elif isinstance(n_jobs, AsNeeded):
        try:
            yield from _here(run, waiting, expect, n_jobs) if n_jobs.started == 1 or len(numbers) == 1 else ()
        except _HandOver:
            n_jobs.started = max(n_jobs.started, min(n_jobs.cores, len(waiting)))
        try:
            yield from _in_parallel(run, waiting, n_jobs.started, expect)
        except WorkerError:
            n_jobs.cores = n_jobs.started = 1  # workers were our own idea, so the job goes on without them
    elif count_workers(n_jobs) > 1 and len(numbers) > 1:
        yield from _in_parallel(run, waiting, count_workers(n_jobs), expect)
    yield from _here(run, waiting, expect)


def _here(
    run: Run, waiting: dict[int, None], expect: Expect, spare: AsNeeded | None = None, threads: int = 1
) -> Iterator[Tally]:
    pace = Pace(run, threads)

    def watch(points_done: int) -> None:
        if (seconds := pace.seconds_per_draw(points_done)) is None:
            return
        draws, spent = len(waiting), pace.in_this_draw
        if spare and spare.should_hand_over(draws, seconds, spent):
            expect(spare.seconds_with_workers(draws, seconds))
            raise _HandOver
        alone = max(draws * seconds - spent, 0)
        expect(min(alone, seconds + spare.seconds_with_workers(draws - 1, seconds)) if spare else alone)

    for number in list(waiting):
        tally = _work(run, number, get_config(), watch, threads)
        del waiting[number]
        yield tally


def _work(
    run: Run, number: int, configuration: dict[str, Any], watch: Callable[[int], None] | None = None, threads: int = 1
) -> Tally:
    with one_thread(), config_context(**configuration), fit_threads(threads) as schedule:
        return tally_draw(run, number, watch, schedule)


def _work_within(scratch: Path | None, run: Run, number: int, configuration: dict[str, Any]) -> Tally:
    """For a cluster of one thread, joblib calls this here, with the future of the run."""
    scratch_root.set(scratch)
    return _work(run.result() if hasattr(run, "result") else run, number, configuration)


def _in_parallel(run: Any, waiting: dict[int, None], workers: int, expect: Expect) -> Iterator[Tally]:
    if not waiting:
        return
    rounds, seconds = math.ceil(len(waiting) / workers), 0.0
    # joblib warns when it is stopped early, as it is meant to be at a budget's end.
    with (
        one_thread(),
        warnings.catch_warnings(action="ignore"),
        closing(_dispatch(run, list(waiting), workers)) as found,
    ):
        try:
            for done, tally in enumerate(found, 1):
                del waiting[tally.number]
                seconds += tally.seconds.sum()  # the clock would also count the start of the workers
                expect(seconds / done * (rounds - math.ceil(done / workers)))
                yield tally
        except (BrokenExecutor, OSError, PicklingError) as error:
            raise WorkerError(
                f"A worker process died or could not be given its work ({shortened(str(error))}). "
                "Try fewer jobs, or one; a checkpoint keeps what was finished."
            ) from error


def _dispatch(run: Any, numbers: list[int], workers: int) -> Generator[Tally, None, None]:
    backend, configuration = joblib.parallel.get_active_backend()[0], get_config()
    is_local = isinstance(backend, joblib.parallel.LokyBackend | joblib.parallel.MultiprocessingBackend)
    own = backend.backend_kwargs if is_local else {}
    started = (os.getpid(), own.get("initializer"), own.get("initargs", ()))
    options = {"initializer": _start, "initargs": started} if is_local else {}
    with scratch_folder() if is_local else nullcontext() as scratch:
        work = partial(joblib.delayed(_work_within), scratch)
        if backend.supports_return_generator:
            parallel = joblib.Parallel(workers, return_as="generator_unordered", **options)
            yield from parallel(work(run, number, configuration) for number in numbers)
            return
        run = joblib.wrap_non_picklable_objects(run, keep_wrapper=False)
        with joblib.Parallel(workers, **options) as parallel:
            for start in range(0, len(numbers), workers):
                yield from parallel(work(run, n, configuration) for n in numbers[start : start + workers])


def _start(parent: int, initializer: Callable[..., object] | None, arguments: Sequence[Any]) -> None:
    """A parent that is killed cannot stop its workers, so each looks out for that itself."""

    def watch() -> None:
        with suppress(ProcessLookupError):
            while os.getppid() == starter:
                os.kill(parent, 0)  # only asks whether it exists; it may have died before this worker was up
                time.sleep(0.5)
        os._exit(1)

    starter = os.getppid()
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
    if initializer:  # the user's, from joblib.parallel_config
        initializer(*arguments)


def _on_cluster(client: Any, run: Run, waiting: dict[int, None], expect: Expect) -> Iterator[Tally]:
    """Send the run to every worker once; again only if every worker that held it has died."""
    from distributed import KilledWorker

    for _ in range(_CLUSTER_ATTEMPTS):
        with suppress(CancelledError, KilledWorker, OSError):  # the last, if a worker dies while it is being sent to
            sent = client.scatter(run, broadcast=True, hash=False)
            yield from _in_parallel(sent, waiting, max(2, count_workers(-1)), expect)
            return
    raise WorkerError(
        f"The cluster's workers died {_CLUSTER_ATTEMPTS} times, perhaps for lack of memory. See their logs; "
        "a checkpoint keeps what was finished."
    )


def _dask_client() -> Any:
    return getattr(joblib.parallel.get_active_backend()[0], "client", None)
