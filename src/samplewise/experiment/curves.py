"""Learning curves of several estimators: exact on a discrete distribution, and measured elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.curve import RISK_COLUMNS, Curve
from samplewise.core.progress import tracker
from samplewise.core.result import one_line
from samplewise.core.setup import Setup
from samplewise.exact.curve import exact_curve
from samplewise.measure.engine import measure
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.sources.base import Source


def best_known_curves(models: list[Any], source: Source, sizes: Any, loss: Any, options: Options) -> list[Curve]:
    """One curve per model. A model that fails gets a curve of NaN; if all of them do, that is an error."""
    if isinstance(loss, list | tuple):
        raise ValueError("Give one loss at a time here, not a list.")
    if source.support is None:
        return [curves[0] for curves in measure(models, source, sizes=sizes, losses=[loss], options=options)]
    if sizes is None:
        raise ValueError("An exact curve has no default sizes. Give some, such as sizes=range(1, 41).")
    outcomes: list[Curve | ValueError] = []
    with tracker(options.label, len(models)) as advance:
        for model in models:
            try:
                outcomes.append(exact_curve(model, source.support, sizes=sizes, loss=loss))
            except ValueError as error:
                outcomes.append(error)
            advance(1)
    example = next((outcome for outcome in outcomes if isinstance(outcome, Curve)), None)
    if example is None:
        raise ValueError(str(outcomes[0]))
    return [
        outcome if isinstance(outcome, Curve) else _blank(example, model, outcome)
        for model, outcome in zip(models, outcomes, strict=True)
    ]


def _blank(like: Curve, model: Any, error: ValueError) -> Curve:
    columns: dict[str, Any] = {
        name: np.full(len(like.sizes), np.nan) for name in RISK_COLUMNS if getattr(like, name) is not None
    }
    return replace(
        like,
        **columns,
        step_signs=np.full(len(like.sizes) - 1, np.nan),
        notes=(f"The risk is NaN. {shortened(str(error))}.",),
        setup=like.setup | Setup(estimator=one_line(model)),
    )
