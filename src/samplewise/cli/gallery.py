"""The gallery command."""

from argparse import Namespace

from samplewise.core.progress import tell
from samplewise.core.words import printable
from samplewise.gallery.build import build_gallery


def gallery(given: Namespace) -> None:
    page = build_gallery(given.entries or None, given.out, lambda name: tell(f"Running {name}..."))
    print(f"Gallery: {printable(page)}")
