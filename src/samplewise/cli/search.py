"""The command that looks for a distribution on which a model gets worse with more data."""

from argparse import Namespace
from typing import Any

import samplewise as sw
from samplewise.cli.exact import learner
from samplewise.cli.results import deliver
from samplewise.cli.values import parse_sizes
from samplewise.core.files import write_atomically
from samplewise.core.losses import wants_labels
from samplewise.core.progress import tell
from samplewise.learners.families import family_of


def search(given: Namespace) -> None:
    # What is saved is the points and not a curve.
    path, outputs = given.save, Namespace(**vars(given) | {"save": None})
    model = _model(given)
    found = sw.search(
        model,
        given.points,
        given.features,
        parse_sizes(given.sizes),
        given.loss or family_of(model).scored_by,
        given.seed,
        follow_up=given.follow_up,
        progress=not given.quiet,
    )
    try:
        deliver(found, outputs)
    finally:
        if path:
            write_atomically(path, "".join(",".join(row) + "\n" for row in found.table()))
            if not given.quiet:
                what = "Points" if found.found else "Closest points, with no rise"
                loss = given.loss or found.curve.loss
                tell(f"{what}: {path}. Give them to 'samplewise exact' with the same model and --loss {loss}.")


def _model(given: Namespace) -> Any:
    """No target says what kind it is, so without a loss it is a regressor if there is one of that name."""
    if given.loss:
        return learner(given, classify=wants_labels(given.loss))
    try:
        return learner(given, classify=False)
    except ValueError:
        return learner(given, classify=True)
