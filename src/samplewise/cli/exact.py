"""The exact command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import samplewise as sw
from samplewise.cli.flags import Output
from samplewise.cli.models import load_model
from samplewise.cli.reading import ReadOptions, read_points
from samplewise.cli.results import check_outputs, deliver, tell
from samplewise.cli.values import parse_sizes
from samplewise.core.losses import wants_labels
from samplewise.learners.fitting import seeded
from samplewise.measure.options import Options
from samplewise.study.analyze import conclude, explain
from samplewise.study.followup.lab import Lab


@dataclass(frozen=True)
class Learner:
    name: str
    alpha: float | None
    intercept: bool

    def build(self, *, classify: bool) -> Any:
        key = self.name.strip().lower().replace("_", "-")
        if key == "least-squares":
            return sw.LeastSquares(alpha=self.alpha or 0.0, fit_intercept=self.intercept)
        if self.alpha is not None or self.intercept:
            raise ValueError("--alpha and --intercept go with --model least-squares alone.")
        if key == "least-absolute":
            return sw.LeastAbsolute()
        model = load_model(self.name, classify=classify, impute=False)
        return model if ":" in self.name else seeded(model, 0)


def exact(
    path: Path, learner: Learner, sizes: str, loss: str | None, follow_up: bool, output: Output, reading: ReadOptions
) -> None:
    check_outputs(output, path)
    grid = parse_sizes(sizes)
    distribution = sw.Discrete(*read_points(path, reading, tell=tell))
    classify = wants_labels(loss) if loss else distribution.y.dtype.kind not in "fiu"
    model = learner.build(classify=classify)
    loss = loss or ("absolute" if isinstance(model, sw.LeastAbsolute) else None)
    # `analyze` would turn to sampling where this command must refuse.
    curve = sw.exact_curve(model, distribution, sizes=grid, loss=loss)
    lab = Lab(model, distribution, loss, curve, Options(progress=not output.quiet))
    deliver(explain(lab, curve) if follow_up else conclude(curve), output)
