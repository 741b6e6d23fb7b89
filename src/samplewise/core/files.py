"""Output files appear whole or not at all."""

import os
import uuid
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Raise now the error that writing `path` would raise after the long work."""
    _write(Path(path), b"", keep=False)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    _write(Path(path), content.encode() if isinstance(content, str) else content, keep=True)


def _write(path: Path, content: bytes, *, keep: bool) -> None:
    target = path.resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        if target.exists() and not target.is_file():
            raise ValueError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
        with draft.open("xb") as file:
            try:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                if keep:
                    draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise ValueError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that exists and that you may write to."
        ) from error
