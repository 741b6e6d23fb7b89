"""The exact command."""

from argparse import Namespace
from typing import Any

import samplewise as sw
from samplewise.cli.models import load_model, with_changes
from samplewise.cli.results import deliver
from samplewise.cli.values import parse_sizes
from samplewise.core.losses import wants_labels
from samplewise.core.progress import tell
from samplewise.learners.families import family_of
from samplewise.learners.fitting import seeded
from samplewise.measure.options import Options
from samplewise.questions.analyze.follow_up import Explained, conclude, explain
from samplewise.questions.explain.lab import Lab
from samplewise.reading.options import ReadOptions
from samplewise.reading.points import read_points


def exact(given: Namespace) -> None:
    sizes = parse_sizes(given.sizes)
    points = sw.Discrete(*read_points(given.file, ReadOptions.of(given), tell=tell))
    model = learner(given, classify=wants_labels(given.loss) if given.loss else points.y.dtype.kind not in "fiu")
    loss = given.loss or family_of(model).scored_by
    model = with_changes(model, given.prepare, given.set)
    # `analyze` would turn to sampling where this command must refuse.
    curve = sw.exact_curve(model, points, sizes=sizes, loss=loss)
    lab = Lab(model, points, loss, curve, Options(progress=not given.quiet))
    deliver(conclude(explain(lab, curve) if given.follow_up else Explained(curve)), given, model=given.model)


def learner(given: Namespace, *, classify: bool) -> Any:
    name = given.model.strip().lower().replace("_", "-")
    if name == "least-squares":
        return sw.LeastSquares(alpha=given.alpha or 0.0, fit_intercept=given.intercept)
    if given.alpha is not None or given.intercept:
        raise ValueError("--alpha and --intercept go with --model least-squares alone.")
    if name == "least-absolute":
        return sw.LeastAbsolute()
    model = load_model(given.model, classify=classify)
    return model if ":" in name else seeded(model, 0)
