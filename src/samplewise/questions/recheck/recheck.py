"""Which labels to look at again, and what that should buy beside new rows."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Noted
from samplewise.core.result import unlisted
from samplewise.core.rows import Rows
from samplewise.core.sizes import check_count
from samplewise.core.words import counted
from samplewise.insight.advice.money import is_price
from samplewise.insight.gain import Z90, Gain
from samplewise.questions.bench import LUCK, Bench, table_of
from samplewise.questions.labels.opinion import Opinion
from samplewise.questions.labels.wrong import Share, chance_wrong, wrong_share
from samplewise.sources.base import Training

_PLANTED = 0.1  # of the training labels: enough to measure their harm, and few enough for it to add up
_HARM_OF_QUANTITIES = 2.0  # in hindsight, mending them saved twice what planting them cost
_SUREST = 0.95  # a model is never sure enough to overrule a label by itself
_MOST_HIDDEN = 0.8  # of the measured error that wrong test labels may account for


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recheck(Noted):
    """The labels that are most worth a second look.

    Attributes
    ----------
    rows
        Positions in the table's X, most suspect first.
    expected, chances
        For each, the label that we would expect, and a rough chance that its own is wrong.
    wrong_share, wrong_low, wrong_high
        The share of all labels that look wrong, and the ends of its 90% interval.
    gain, rows_gain
        What correcting these rows should buy, and `new_rows` more like today's. Both are shares of the error against
        right labels.
    new_rows, cost
        The rows that the same money buys, and that money. Without prices, as many rows as checks, and None.
    has_signal
        Whether the features were seen to predict the target. If not, no label can be told from another.
    """

    rows: Ints
    expected: Array
    chances: Floats
    wrong_share: float
    wrong_low: float
    wrong_high: float
    gain: Gain
    rows_gain: Gain
    new_rows: int
    cost: float | None
    has_signal: bool
    findings: tuple[Finding, ...]
    curve: Curve = unlisted()

    def gains(self) -> dict[str, Gain]:
        """Each course of action, by name."""
        return {counted(len(self.rows), "recheck"): self.gain, counted(self.new_rows, "new row"): self.rows_gain}

    def __repr__(self) -> str:
        return (
            f"Recheck({len(self.rows):,} rows: a gain of {self.gain}; {self.new_rows:,} new rows {self.rows_gain}; "
            f"{self.wrong_share:.0%} of labels look wrong (90%: {self.wrong_low:.0%} to {self.wrong_high:.0%}))"
        )


def recheck(
    model: Any,
    table: Any,
    *,
    count: int | None = None,
    cost_per_check: float | None = None,
    cost_per_row: float | None = None,
    loss: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    budget: float | None = None,
    progress: bool = False,
) -> Recheck:
    """Find the labels that are likeliest to be wrong, and say what correcting them should buy beside new rows.

    Parameters
    ----------
    model
        The one that will be trained, or None for the blend.
    table
        A `Table`, or `(X, y)`.
    count
        How many rows to recheck; by default a tenth.
    cost_per_check, cost_per_row
        The price of a second look and of a new row. With both, the two are compared for the same money.
    loss, random_state, n_jobs, budget, progress
        As for `learning_curve`.

    Returns
    -------
    Recheck
        The rows, most suspect first, with the share of wrong labels and both gains.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> y[7] = 2
    >>> found = sw.recheck(sw.named_model("linear", classify=True), (X, y), count=1)
    >>> found.rows.tolist(), found.expected.tolist()
    ([7], [0])
    """
    table = table_of(table)
    count = math.ceil(len(table.rows) / 10) if count is None else count
    check_count("count", count, 1, len(table.rows), "the labelled rows")
    new_rows = _rows_for_the_money(count, cost_per_check, cost_per_row)
    bench = Bench(model, table, loss, random_state=random_state, n_jobs=n_jobs, budget=budget, progress=progress)
    rows_gain, opinion = bench.rows_gain(new_rows), bench.opinion()
    wrong = wrong_share(opinion)
    suspects = np.lexsort((opinion.likelihood(opinion.y), -chance_wrong(opinion, _PLANTED)))[:count]
    magnified = _magnification(opinion, wrong.share, bench.curve)
    expected = np.unique(bench.rows.y)[opinion.expected] if opinion.classify else opinion.expected
    return Recheck(
        rows=table.rows.index[suspects],
        expected=bench.task.decode(expected[suspects]),
        chances=np.minimum(chance_wrong(opinion, wrong.share)[suspects], _SUREST),
        wrong_share=wrong.share,
        wrong_low=wrong.low,
        wrong_high=wrong.high,
        gain=_gain(bench, opinion, suspects, expected[suspects], wrong),
        rows_gain=Gain.of_falls(magnified * rows_gain.falls()),
        new_rows=new_rows,
        cost=cost_per_check and count * cost_per_check,
        has_signal=opinion.has_signal,
        findings=bench.findings,
        curve=bench.curve,
    )


def _rows_for_the_money(count: int, per_check: Any, per_row: Any) -> int:
    if per_check is None and per_row is None:
        return count
    if not (is_price(per_check) and is_price(per_row)):
        raise ValueError(
            f"Give both the cost per check and the cost per row, as positive numbers, not {per_check} and {per_row}."
        )
    return round(min(count * per_check / per_row, 1e12))


def _gain(bench: Bench, opinion: Opinion, suspects: Ints, expected: Array, wrong: Share) -> Gain:
    """A wrong label that is mended is taken to save what one more of its kind costs. No test label is touched."""
    chances = chance_wrong(opinion, max(wrong.share, 0.01))[suspects] + 1e-12
    plant = partial(_planted, expected, bench.rows.y[suspects], chances / chances.sum())
    harm, error = bench.gap(plant, None)
    harm, error = np.array([max(harm, 0), error]) * (1 if opinion.classify else _HARM_OF_QUANTITIES)
    counts = np.array([chance_wrong(opinion, share)[suspects].sum() for share in wrong])
    mended = counts / (_PLANTED * len(opinion.y)) * [_magnification(opinion, share, bench.curve) for share in wrong]
    below, above = np.hypot(np.hypot(harm * (mended[1:] - mended[0]), Z90 * error * mended[[0, 2]]), Z90 * LUCK)
    return Gain.of_falls(np.maximum(harm * mended[0] + np.array([0, -below, above]), -Z90 * LUCK))


def _planted(
    right: Array, wrong: Array, chances: Floats, training: Training, test: Rows, generator: np.random.Generator
) -> Training:
    """Makes the suspects' mistakes again, each on a training row whose label is the suspect's expected one."""
    y = training.rows.y.copy()
    order, kinds = np.argsort(y), generator.choice(len(chances), math.ceil(_PLANTED * len(y)), p=chances)
    first, last = (np.searchsorted(y[order], right[kinds], side) for side in ("left", "right"))
    y[order[generator.integers(first, np.maximum(last, first + 1)).clip(max=len(y) - 1)]] = wrong[kinds]
    return replace(training, rows=replace(training.rows, y=y))


def _magnification(opinion: Opinion, share: float, curve: Curve) -> float:
    """Wrong test labels add an error that no model can remove, which makes every gain look so many times smaller."""
    given, expected = opinion.rows.y, opinion.expected
    misses = given != expected if opinion.classify else np.abs(given - expected) ** (curve.scale.power or 1)
    hidden = chance_wrong(opinion, share) @ misses / (misses.sum() or 1)
    return float(1 / (1 - min(hidden, _MOST_HIDDEN)))
