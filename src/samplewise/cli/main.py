"""Runs a command, and turns its outcome into an exit code. The work is imported only once it is needed."""

import atexit
import gc
import shlex
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from samplewise.cli.outputs import check_outputs
from samplewise.cli.parser import build_parser
from samplewise.core.progress import heartbeat, silence, tell

_MODULES = dict.fromkeys(("analyze", "compare", "sweep"), "measuring")
_MODULES |= dict.fromkeys(("pick", "recheck", "review"), "labels")


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a run as Ctrl-C does: workers are stopped and their temporary files removed."""


def main(arguments: Sequence[str] | None = None) -> int:
    """0 on success, 2 for a user's mistake or a failed file, 130 after Ctrl-C and 143 after SIGTERM."""
    importing = _without_collecting if arguments is None else nullcontext  # then the process is ours
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # some consoles lack × and −
    try:
        given = build_parser().parse_args(arguments or ["--help"])
        given.words, given.started = arguments, time.time()
        given.command = shlex.join(["samplewise", *arguments])
        if given.name != "gallery":  # it writes a folder, and reads nothing
            check_outputs(given)
        # A command that takes no budget is as good as one that has it: neither is told to set one.
        beating = heartbeat(limited=getattr(given, "budget", True) is not None)
        with _stopping_on_sigterm(), nullcontext() if getattr(given, "quiet", True) else beating:
            with importing():
                module = import_module(f"samplewise.cli.{_MODULES.get(given.name, given.name)}")
            getattr(module, given.name)(given)
    except ValueError as error:
        tell(f"samplewise: {error}")
        return 2
    except MemoryError as error:
        tell(f"samplewise: out of memory. {error} Try fewer rows, columns or jobs.")
        return 2
    except KeyboardInterrupt as stop:
        resume = " The same command resumes from the checkpoint." if "--checkpoint" in arguments else ""
        tell(f"samplewise: stopped.{resume}")
        return 128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT)
    except BrokenPipeError:
        silence(sys.stdout)
    return 0


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Looking for garbage among the libraries' objects takes half a second, as they load and again at the exit."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)


@contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    def stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends even a model that catches everything
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
