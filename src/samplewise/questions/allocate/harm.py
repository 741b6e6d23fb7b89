"""Finds the segments whose rows hurt, which no plan buys from."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight.gain import Z90, log_gap
from samplewise.measure.running.budget import OutOfBudget
from samplewise.questions.allocate.trials import Trials, Untestable
from samplewise.questions.labels.contrast import contrast, stands_out
from samplewise.questions.labels.opinion import Opinion
from samplewise.sources.base import Source


def hurting(table: Source, curve: Curve, trials: Trials) -> Iterator[Any]:
    """Their labels are clearly worse than those of like rows, and other rows serve even their own segment as well."""
    assert table.segments is not None
    classify, rows = curve.setup.task == "classification", table.population(np.random.default_rng(0))
    opinion, codes = Opinion.quick(rows, classify=classify), table.segments.codes
    for place, label in enumerate(table.segments.labels):
        is_judged = label in curve.segments and label in table.segments.original_labels  # not a pool of small ones
        is_suspect = is_judged and stands_out(opinion, codes[opinion.rows.index] == place)
        if is_suspect and contrast(rows, codes[rows.index] == place, classify=classify, seed=0).is_worse:
            counts = np.where(np.arange(len(table.segments.labels)) == place, 1e-6, table.segments.counts)
            if not _are_needed(label, counts * trials.reach(counts), trials):
                yield label


def _are_needed(label: Any, others: Any, trials: Trials) -> bool:
    """Whether the model is worse with other rows in their place: on the whole, or clearly on their segment."""
    with suppress(Untestable, OutOfBudget):
        without, usual = trials.mixed(others), trials.today(others.sum())
        own, error = log_gap(without.segments[label], usual.segments[label], usual.last_size)
        return own > Z90 * error or without.last_risk > usual.last_risk
    return False
