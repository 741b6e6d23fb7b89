"""Learning curves of several estimators: exact on a discrete distribution, and measured elsewhere."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.curve import RISK_COLUMNS, Curve
from samplewise.core.findings import Finding
from samplewise.core.progress import tracker
from samplewise.core.result import one_line
from samplewise.learners.families import family_of
from samplewise.measure.engine import measure
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.running.budget import Budget
from samplewise.measure.scoring import settled
from samplewise.questions.enumeration import NotSummed, summed
from samplewise.sources.base import Source


def summed_curves(
    models: list[Any],
    source: Source,
    sizes: Any,
    losses: list[Any],
    options: Options,
    most_fits: float = math.inf,
    budget: Budget | None = None,
) -> tuple[list[list[Curve]] | None, list[Finding]]:
    """Exact curves indexed [model][loss], or None where sampling must serve, and the findings that say why."""
    notes: list[Finding] = []
    budget = budget or Budget(options.budget)
    if source.support and options.fit_params:
        notes.append(_sampled("there are fit_params"))
    elif source.support:
        named, reasons = settled(losses, models, source)
        outcomes: list[list[Curve] | ValueError] = []
        with tracker(options.label, len(models)) as advance:
            for model in models:
                try:
                    first = summed(model, source.support, sizes, named[0], most_fits).noting(*reasons)
                    others = (summed(model, source.support, first.sizes, loss, math.inf) for loss in named[1:])
                    outcomes.append([first, *others])
                except ValueError as error:
                    outcomes.append(error)
                advance(1)
                if budget.seconds_left < 0 and isinstance(outcomes[-1], list) and len(outcomes) < len(models):
                    text = f"To keep to the budget, the last {len(models) - len(outcomes):,} values were left out."
                    notes.append(Finding("budget", text))
                    break
        if examples := next((found for found in outcomes if isinstance(found, list)), None):
            return [
                found if isinstance(found, list) else [_blank(example, model, found) for example in examples]
                for model, found in zip(models, outcomes, strict=False)
            ], notes
        # A mistake in the call comes up again when sampling, and is reported from there.
        refusal = outcomes[0]
        why = refusal if isinstance(refusal, NotSummed) else f"the sum was refused ({str(refusal).split('. ')[0]})"
        notes.append(_sampled(why))
    return None, notes


def best_known_curves(models: list[Any], source: Source, sizes: Any, loss: Any, options: Options) -> dict[int, Curve]:
    """Curves by the position of their model, less any that the budget leaves out.

    A model that fails gets a curve of NaN; if all of them do, that is an error.
    """
    if isinstance(loss, list | tuple):
        raise ValueError("Give one loss at a time here, not a list.")
    if source.support and sizes is None:
        raise ValueError("An exact curve has no default sizes. Give some, such as sizes=range(1, 41).")
    budget = Budget(options.budget)
    curves, notes = summed_curves(models, source, sizes, [loss], options, budget=budget)
    curves = curves or measure(models, source, sizes=sizes, losses=[loss], options=options, budget=budget)
    return {i: curve.noting(*notes) for i, found in enumerate(curves) for curve in found}


def _sampled(why: object) -> Finding:
    return Finding("sampled", f"The curve is sampled, not exact, because {why}.", "info")


def _blank(like: Curve, model: Any, error: ValueError) -> Curve:
    columns: dict[str, Any] = {
        name: np.full(len(like.sizes), np.nan) for name in RISK_COLUMNS if getattr(like, name) is not None
    }
    return replace(
        like,
        **columns,
        step_signs=np.full(len(like.sizes) - 1, np.nan),
        findings=(Finding("failed-fits", f"The risk is NaN. {shortened(str(error))}."),),
        setup=replace(like.setup, estimator=one_line(model), family=family_of(model).name),
    )
