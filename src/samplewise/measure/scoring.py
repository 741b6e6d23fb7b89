"""Which loss a run is scored by when none is named, and the risks that frame a curve under a loss."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.findings import Finding
from samplewise.core.losses import LOSSES, Loss, make_task, scale_of
from samplewise.core.task import Task, outputs_of
from samplewise.learners.adapters.base import trains_when_asked
from samplewise.learners.families import family_of
from samplewise.learners.families.objectives import regression_loss
from samplewise.learners.named import name_of
from samplewise.measure.run import Run
from samplewise.sources.base import Source

RARE = 0.15
"""With fewer rows outside the commonest class, even an AUC of 0.8 removes under a tenth of a constant's errors."""
_FEWEST_TO_RANK = 20
"""AUC needs a class among the test rows. With this many rows, a fifth of the table lacks it 1 time in 87."""
_PERFECT_DRAWS = 20  # more only test the same rows again


def settled(losses: Sequence[Any], estimators: Sequence[Any], source: Source) -> tuple[list[Any], list[Finding]]:
    """`losses` with a name in place of None, which suits all the estimators, and a finding if it needs a reason.

    The first estimator sets the task.
    """
    if all(loss is not None for loss in losses):
        return list(losses), []
    task = make_task(estimators[0], source.example()[1], losses)
    models = [each for each in estimators if "prediction" in outputs_of(each) and not isinstance(each, type)]
    name, findings = _for_classes(models, task, source) if task.classifier else _for_quantity(models)
    return [name if loss is None else loss for loss in losses], findings


def _for_quantity(models: list[Any]) -> tuple[str, list[Finding]]:
    name, *others = {"squared" if name_of(model) else regression_loss(family_of(model)) for model in models}
    if others or name == "squared":
        return "squared", []
    measure = scale_of(name.removeprefix("neg_")).risk_name
    text = f"Scored by the {measure}, which suits what the model minimises. For the RMSE, give --loss squared."
    return name, [Finding("default-loss", text, "info", values={"loss": name, "instead_of": "squared"})]


def _for_classes(models: list[Any], task: Task, source: Source) -> tuple[str, list[Finding]]:
    """A distribution keeps the error rate, which is what its theory is about. One odd row may be a typo."""
    assert task.counts is not None
    rows, others = task.counts.sum(), task.counts.sum() - task.counts.max()
    if source.pool is None or not 1 < others < RARE * rows or segments_are_classes(source):
        return "zero-one", []
    # Only its answers show whether a function or a program gives more than labels.
    outputs = [frozenset() if trains_when_asked(model) else outputs_of(model) for model in models]
    can_rank = task.counts.min() >= _FEWEST_TO_RANK and 1 not in _classes_in_segments(source)
    if can_rank and all(each & {"probability", "score"} for each in outputs):
        name, measure = "auc", "the AUC"
    elif all("probability" in each for each in outputs):
        name, measure = "brier", "the Brier score"
    elif 2 * others >= _FEWEST_TO_RANK:
        name, measure = "balanced_accuracy", "balanced accuracy"
    else:  # even the test rows of several draws may hold none of them, and so few give no firm answer anyway
        return "zero-one", []
    share = float(1 - others / rows)
    text = f"Scored by {measure}, as one class has {share:.1%} of the rows. For the error rate, give --loss zero-one."
    values = {"loss": name, "instead_of": "zero-one", "commonest_share": share}
    return name, [Finding("default-loss", text, "info", values=values)]


def segments_are_classes(source: Source) -> bool:
    """Then each class has an error rate of its own, so none is hidden, and no AUC could be had within one."""
    return source.segments is not None and set(_classes_in_segments(source)) == {1}


def _classes_in_segments(source: Source) -> list[int]:
    if source.segments is None:
        return []
    rows = source.population(np.random.default_rng(0))
    return list(pd.Series(rows.y).groupby(source.segments.original_codes[rows.index]).nunique())


def baseline_of(source: Source, loss: Loss) -> float | None:
    """A total is for as many rows as one test has."""
    baseline, facts = source.baseline(loss), source.describe()
    if baseline and loss.is_total and not facts.own_test:
        return baseline * (facts.test_rows or 0) / (facts.rows or 1)
    return baseline


def perfect_risk(run: Run, loss: Loss, draws: int) -> float | None:
    """On the very rows that were tested, so that no model can seem to beat it. None where it is 0."""
    if type(loss) in LOSSES or loss.scale.score:
        return None
    total = mass = 0.0
    for number in range(min(draws, _PERFECT_DRAWS)):
        test = run.source.draw(run.request, number).test
        weights = np.ones(len(test)) if test.weights is None else test.weights
        weight, perfect = weights.sum(), loss.task.sure_of(test.y, loss.output)
        if weight and np.isfinite(risk := loss.risk(test.y, perfect, weights / weight)):
            total, mass = total + risk * weight, mass + weight
    return float(round(total / (mass or 1), 12)) or None
