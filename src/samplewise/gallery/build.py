"""The gallery as one HTML page that needs no network."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from samplewise.core.files import PathLike, check_writable, write_atomically, writing
from samplewise.gallery.catalogue import Progress, entry_names, run_entries
from samplewise.show.style import svg

TEMPLATES = Environment(
    loader=PackageLoader("samplewise.gallery"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def build_gallery(names: Sequence[str] | None, folder: PathLike, progress: Progress | None = None) -> Path:
    """Run the named entries, or all, and write `folder`/index.html. A name may be a prefix."""
    chosen = entry_names(names)
    page = prepare(Path(folder) / "index.html")
    entries = list(run_entries(chosen, progress))
    write_atomically(page, TEMPLATES.get_template("gallery.html").render(entries=entries, svg=svg))
    return page


def prepare(path: Path) -> Path:
    """Make the folder of `path`, and raise now any error that writing it would raise later."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    check_writable(path)
    return path
