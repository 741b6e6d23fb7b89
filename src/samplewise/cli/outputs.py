"""Refuses, before any work, an output that cannot be written or that would destroy something the run reads."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from samplewise.cli.flags import Command
from samplewise.core.files import check_writable

_OUTPUTS = ("out", "plot", "save", "save_rows", "checkpoint")
"""Every other argument that is a path, a module or a command counts as read."""
_PICTURES = (".png", ".svg", ".pdf")
_NO_PARTS = (".html", ".ckpt", *_PICTURES)
"""Our own outputs may lie beside the parts of a table, and are not read with them."""


def check_outputs(given: Namespace) -> None:
    arguments = vars(given)
    outputs = {name: path for name in _OUTPUTS if (path := arguments.get(name))}
    others = [value for name, value in arguments.items() if name not in (*_OUTPUTS, "command")]
    places = [path.resolve() for path in outputs.values()]
    for name, path in outputs.items():
        if places.count(place := path.resolve()) > 1 or _is_beside(place, outputs.get("checkpoint")):
            raise ValueError(f"{path} is given twice, so writing it would destroy a file. Choose another name.")
        is_code = place.suffix == ".py" and place.exists()  # a model may import any module
        if is_code or any(_same(path, each) for value in others for each in _read(value)):
            flag = name.replace("_", "-")
            raise ValueError(f"This run may read {path}, so --{flag} would destroy it. Choose another name.")
        check_writable(path)
    if "plot" in outputs and outputs["plot"].suffix.lower() not in _PICTURES:
        raise ValueError(f"--plot must end in {', '.join(_PICTURES)}, but is {given.plot}.")


def _is_beside(place: Path, checkpoint: Path | None) -> bool:
    """Whether it is one of a checkpoint's files for a further model. None of those replaces a file of another kind."""
    return bool(checkpoint and re.fullmatch(re.escape(str(checkpoint.resolve())) + r"\.[0-9a-f]{8}", str(place)))


def _read(value: Any) -> Iterator[Path | int]:
    """The files behind one argument. The number 0 is standard input."""
    if isinstance(value, list):
        yield from (path for item in value for path in _read(item))
    elif isinstance(value, Path):
        yield 0 if str(value) == "-" else value
        yield from (part for part in value.rglob("*") if part.suffix.lower() not in _NO_PARTS)
    elif isinstance(value, Command):
        from samplewise.learners.adapters.command import CommandModel

        yield from map(Path, CommandModel(value).files())
    elif isinstance(value, str) and ":" in value:
        package = value.rpartition(":")[0].partition(".")[0]
        if found := PathFinder.find_spec(package, [*sys.path, os.getcwd()]):
            yield from map(Path, filter(None, [found.origin]))


def _same(path: Path, other: Path | int) -> bool:
    """Whatever links lead to them."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.stat(other))
    return False
