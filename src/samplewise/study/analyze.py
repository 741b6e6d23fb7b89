"""The whole job: measure, diagnose, explain, remedy and forecast."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight.forecast import forecast, rows_needed
from samplewise.insight.shape import diagnose
from samplewise.insight.verdict import judge
from samplewise.measure.engine import measure
from samplewise.measure.learning import by_loss, loss_list
from samplewise.measure.options import Options
from samplewise.sources.resolve import as_source
from samplewise.study.findings import Analysis, Cause, Remedy

REACH = (2, 10)


def analyze(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    sizes: Any = None,
    loss: Any = None,
    goal: float | None = None,
    follow_up: bool = True,
    **options: Any,
) -> Analysis:
    """Will more data help this model, and if not, why?"""
    if goal is not None and not (isinstance(goal, Real) and 0 <= goal < np.inf):
        raise ValueError(f"goal must be a risk of at least 0, not {goal!r}.")
    source, losses, settings = as_source(data, y), loss_list(loss), Options.from_keywords(options)
    curve, *others = measure([estimator], source, sizes=sizes, losses=losses, options=settings)[0]
    return conclude(curve, goal=goal, other_curves=by_loss(losses[1:], others))


def conclude(
    curve: Curve,
    *,
    goal: float | None = None,
    causes: Sequence[Cause] = (),
    remedies: Sequence[Remedy] = (),
    other_curves: dict[str, Curve] | None = None,
    notes: Sequence[str] = (),
) -> Analysis:
    """Everything that follows from a finished curve without fitting."""
    diagnosis, outlook, needed = diagnose(curve), None, None
    largest = int(curve.sizes[np.isfinite(curve.risk)][-1])
    try:
        outlook = forecast(curve, [factor * largest for factor in REACH])
        needed = None if goal is None else rows_needed(curve, goal)
    except ValueError as error:
        notes = [*notes, f"There is no {'forecast' if outlook is None else 'answer for the goal'}. {error}"]
    return Analysis(
        curve=curve,
        diagnosis=diagnosis,
        causes=list(causes),
        remedies=list(remedies),
        forecast=outlook,
        goal=needed,
        verdict=judge(curve, diagnosis, outlook),
        other_curves=other_curves or {},
        notes=tuple(notes),
    )
