"""The gallery as a page of the manual: `python -m samplewise.gallery.docs docs`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from samplewise.core.files import write_atomically
from samplewise.gallery.build import TEMPLATES, prepare
from samplewise.gallery.catalogue import entry_names, run_entries
from samplewise.show.style import picture

_DOTS_PER_INCH = 100


def write_docs(folder: Path, names: Sequence[str] = ()) -> None:
    """Write FOLDER/gallery.md, and its figures in FOLDER/gallery."""
    images = {name: prepare(folder / "gallery" / f"{name}.webp") for name in entry_names(names)}
    page = prepare(folder / "gallery.md")
    entries = list(run_entries(list(images), lambda name: print(name, file=sys.stderr)))
    for entry in entries:
        write_atomically(images[entry.name], picture(entry.exhibit.figure, "webp", dpi=_DOTS_PER_INCH)[0])
    write_atomically(page, TEMPLATES.get_template("gallery.md").render(entries=entries))


if __name__ == "__main__":
    write_docs(Path(sys.argv[1]), sys.argv[2:])
