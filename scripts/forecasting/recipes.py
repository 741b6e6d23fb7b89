"""What each of the two ensembles learns from. The benchmarks call these too, on part of the curves."""

from collections import Counter
from dataclasses import replace

import numpy as np
from forecasting.corpus import Record
from forecasting.examples import Examples, cut_examples, with_borrowed
from forecasting.training import fit_ensemble

from samplewise.insight.networks import Networks

LEARNERS_PER_TABLE = 20
NEW_FAMILIES = 1.2
"""The curves of one family miss together, so intervals that are right on average cover only 85% on some collections.

This much wider, they covered 90% on 49 in 50 samples of 20 held-out families.
"""


def error_rate_examples(lcdb: list[Record]) -> Examples:
    return cut_examples(lcdb, error_rate=True, variations=2, formulas=6_000)


def fit_error_rates(examples: Examples, lcdb: list[Record]) -> Networks:
    ensemble = fit_ensemble(examples, lcdb, _by_family(lcdb), members=8)
    return replace(ensemble, stretch=(NEW_FAMILIES * ensemble.stretch).round(3))


def other_loss_examples(measured: list[Record], lcdb: list[Record]) -> Examples:
    """The measured curves are few, so LCDB's shapes are added, with their unit hidden."""
    return with_borrowed(
        cut_examples(measured, error_rate=False, variations=2, formulas=6_000),
        cut_examples(lcdb, error_rate=False, variations=0, formulas=0),
        own_records=len(measured),
    )


def fit_other_losses(examples: Examples, measured: list[Record], lcdb: list[Record]) -> Networks:
    importance = np.append(np.ones(len(measured)), _by_family(lcdb))
    return fit_ensemble(examples, measured + lcdb, importance, members=6)


def _by_family(lcdb: list[Record]) -> np.ndarray:
    """A family of many tables counts for more than one table, but not for all of them."""
    counts = Counter(record.family for record in lcdb)
    return np.array([max(counts[record.family] / LEARNERS_PER_TABLE, 1) ** -0.5 for record in lcdb])
