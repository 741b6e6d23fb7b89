"""Runs another program to its end, or ends it together with whatever it started."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

STANDARD_ERROR = "Its standard error ends:"
LONGEST_ENDING = 400
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""As for every other fit, since more would oversubscribe workers. The user's own settings come first."""


def run_program(words: list[str], folder: Path, timeout: float | None) -> str:
    """Returns a sentence with the end of its standard error, for the message if its output is no good."""
    # A file, since a pipe stays open for as long as any process that the program left behind.
    with (folder / ".stderr").open("w+b") as log:
        try:
            process = subprocess.Popen(
                words,
                cwd=folder,
                env=_ONE_THREAD | dict(os.environ),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise RuntimeError(f"cannot start {words[0]}: {error.strerror}") from None
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            _end(process)
        log.seek(max(log.seek(0, os.SEEK_END) - LONGEST_ENDING, 0))
        ending = " ".join(log.read().decode(errors="replace").split())
    said = f"{STANDARD_ERROR} {ending}" if ending else "Its standard error is empty"
    if status is None:
        raise TimeoutError(f"the program was ended at its time limit of {timeout:g} s. {said}")
    if status:
        how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        raise RuntimeError(f"the program {how}. {said}")
    return said


def _end(process: subprocess.Popen[bytes]) -> None:
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):  # all have ended, in the words of Linux and of macOS
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
