"""Finds the entries, puts them in reading order, and runs them."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

from samplewise.core.words import nearest
from samplewise.gallery import entries
from samplewise.gallery.exhibit import Exhibit

Progress = Callable[[str], None]

# Prefixes of entry names. An entry that matches none comes last.
_ORDER = (
    *("rising", "periodic", "published_intercept", "published", "searched", "u_curve", "sine_ensemble"),
    *("double_descent_features", "double_descent_rows", "evidence", "approximation", "averaging", "no_free_lunch"),
)


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    exhibit: Exhibit
    script: str


def entry_names(wanted: Sequence[str] | None = None) -> list[str]:
    """The entries that `wanted` names, or names the beginning of; all of them if it is empty."""
    known = sorted((module.name for module in pkgutil.iter_modules(entries.__path__)), key=_place)
    chosen: set[str] = set()
    for name in wanted or [""]:
        prefix = name.strip().lower().replace("-", "_")
        matches = [entry for entry in known if entry.startswith(prefix)]
        if not matches:
            raise ValueError(f"The gallery has no entry named {name!r}. {nearest(prefix, known)}")
        chosen.update(matches)
    return [name for name in known if name in chosen]


def run_entries(names: Sequence[str], progress: Progress | None = None) -> Iterator[Entry]:
    """`progress` gets each entry's name as it starts."""
    for name in names:
        if progress:
            progress(name)
        module = import_module(f"{entries.__name__}.{name}")
        yield Entry(name, str(module.__doc__).removesuffix("."), module.run(), inspect.getsource(module))


def _place(name: str) -> tuple[int, str]:
    return next((i for i, prefix in enumerate(_ORDER) if name.startswith(prefix)), len(_ORDER)), name
