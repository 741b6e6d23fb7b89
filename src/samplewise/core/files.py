"""Output files appear whole or not at all, and scratch files do not stay."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

scratch_root: ContextVar[Path | None] = ContextVar("scratch_root", default=None)
"""Set in a worker, which may be killed before it can tidy up, to a folder that its parent will remove."""


class WriteError(ValueError):
    """A file could not be written."""


def check_writable(path: PathLike) -> None:
    """Raise now the error that writing `path` would raise after the long work. Room may be made meanwhile."""
    try:
        _write(Path(path), b"", keep=False)
    except WriteError as error:
        if getattr(error.__cause__, "errno", None) not in _NO_ROOM:
            raise


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """A file that is replaced keeps its mode, and its owner where that is allowed."""
    _write(Path(path), content.encode() if isinstance(content, str) else content, keep=True)


@contextmanager
def writing(name: object) -> Iterator[None]:
    """Turns the system's error into one that names the file and the remedy."""
    try:
        yield
    except OSError as error:
        advice = "Choose a folder that exists and that you may write to"
        if error.errno in _NO_ROOM:
            advice = "Make room, or choose another disk"
        raise WriteError(f"Cannot write {name}: {error.strerror}. {advice}.") from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="samplewise-", dir=scratch_root.get(), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _write(path: Path, content: bytes, *, keep: bool) -> None:
    target = path.resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    with writing(path):
        if target.exists() and not target.is_file():
            raise WriteError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
        with draft.open("xb") as file:
            try:
                if target.exists():
                    _copy_access(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                if keep:
                    draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    """Some systems and disks know no owners or modes, and only root may give a file away."""
    for owner in ((-1, old.stat().st_gid), (old.stat().st_uid, -1)):
        with suppress(OSError, AttributeError):
            os.chown(new, *owner)
    with suppress(OSError):
        shutil.copymode(old, new)
