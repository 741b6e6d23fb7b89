"""Which unlabelled rows to label, and what they should buy beside random ones."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from samplewise.core.arrays import Array, Ints, count_rows
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Noted
from samplewise.core.result import unlisted
from samplewise.core.rows import Rows
from samplewise.core.sizes import check_count
from samplewise.core.words import counted
from samplewise.insight.gain import Z90, Gain
from samplewise.questions.bench import LUCK, Bench, table_of
from samplewise.questions.labels.opinion import Opinion, some_of
from samplewise.questions.pick.choice import Chooser, chooser_for
from samplewise.sources.base import Training
from samplewise.sources.checks.picked import PICKED, RANDOM
from samplewise.sources.columns import indexable
from samplewise.sources.extended import Extended
from samplewise.sources.own_test import with_columns_of

MOST_PICKED = 10_000
MOST_WORTH = 5
"""A batch is said to be worth at most so many times its rows, since a forecast is rough beyond that."""
_CANDIDATES = 50_000  # more cost time, and mostly add oddities
_RANDOM_EVERY = 10
_FEWEST_KNOWN, _REHEARSED_ROWS, _REHEARSED_GROWTH = 20, 1_000, 0.75
_LEAD_IN_ERROR_RATE, _LEAD = (0.03, 1.7, 0.6), (0.015, 0.6, 0.5)
"""How much further the log error falls by picking: per doubling of the rows, and in step with the fall from random rows
and with the rehearsal's lead. Fitted in hindsight on 56 public and made-up tables, as are the ends of its interval."""
_LEAD_DOUBT = (1.3, 2)
_BLURRED = 0.1  # leads differ by about this much between tables, so a rehearsal with a larger error says little


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pick(Noted):
    """The rows to label.

    Attributes
    ----------
    rows
        Positions in `unlabelled`, best first.
    marks
        For each, "picked", or "random" for every tenth. Keep them in a column `samplewise_pick`, and `Table` tests
        on no picked row.
    gain, random_gain
        What labelling these rows should buy, and as many random ones.
    worth
        The random rows that would buy as much, up to five times as many.
    beats_chance
        False if picking is not expected to help. All rows are then random.
    has_signal
        Whether the features were seen to predict the target.
    """

    rows: Ints
    marks: list[str]
    gain: Gain
    random_gain: Gain
    worth: int
    beats_chance: bool
    has_signal: bool
    findings: tuple[Finding, ...]
    curve: Curve = unlisted()

    def gains(self) -> dict[str, Gain]:
        """Each course of action, by name."""
        rows = counted(len(self.rows), "row")
        return ({f"{rows}, picked": self.gain} if self.beats_chance else {}) | {f"{rows}, at random": self.random_gain}

    def __repr__(self) -> str:
        how = "picked" if self.beats_chance else "at random, as picking would not beat chance"
        return f"Pick({len(self.rows):,} rows {how}: a gain of {self.gain}; random rows {self.random_gain})"


def pick(
    model: Any,
    table: Any,
    unlabelled: Any,
    *,
    add: int,
    loss: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    budget: float | None = None,
    progress: bool = False,
) -> Pick:
    """Choose the rows to label next, and say what they should buy beside random rows.

    Parameters
    ----------
    model
        The one that will be trained, or None for the blend.
    table
        The labelled rows: a `Table`, or `(X, y)`.
    unlabelled
        Rows with the columns of X. Of more than 50,000, so many are drawn at random to choose from.
    add
        How many to pick, up to 10,000.
    loss, random_state, n_jobs, budget, progress
        As for `learning_curve`.

    Returns
    -------
    Pick
        The rows, best first, with their gain and that of random rows.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> len(sw.pick(sw.named_model("linear", classify=True), (X[::4], y[::4]), X[1::4], add=30).rows)
    30
    """
    table, count = table_of(table), count_rows(unlabelled := indexable(unlabelled, "unlabelled"))
    if not count:
        raise ValueError("There are no unlabelled rows to pick from.")
    limit = "the unlabelled rows" if count <= MOST_PICKED else "as more are better picked in rounds"
    check_count("add", add, 1, min(count, MOST_PICKED), limit)
    drawn = np.random.default_rng(random_state).permutation(count)[:_CANDIDATES]
    unread = Rows(unlabelled, drawn, table.rows.y[:1].repeat(len(drawn)))
    both = Extended.of(table, with_columns_of(table.rows.X, unread, "unlabelled"))
    bench = Bench(model, both, loss, random_state=random_state, n_jobs=n_jobs, budget=budget, progress=progress)
    random_gain = bench.rows_gain(add)
    has_signal = bench.beats_guessing or Opinion.quick(bench.rows, classify=bench.task.classifier).has_signal
    chooser = chooser_for(bench) if has_signal and add < len(drawn) else None
    gain = _picked_gain(bench, chooser, add, len(drawn)) if chooser else random_gain
    order, is_random = np.arange(add), np.ones(add, bool)
    if beats_chance := gain.share > random_gain.share:
        assert chooser is not None
        order, is_random = _with_random_share(bench, chooser, both.further, add)
    return Pick(
        rows=drawn[order],
        marks=np.where(is_random, RANDOM, PICKED).tolist(),
        gain=gain if beats_chance else random_gain,
        random_gain=random_gain,
        worth=_worth(bench, gain, add) if beats_chance else add,
        beats_chance=beats_chance,
        has_signal=has_signal,
        findings=bench.findings,
        curve=bench.curve,
    )


def _with_random_share(bench: Bench, chooser: Chooser, offered: Rows, add: int) -> tuple[Ints, Array]:
    """`offered` is in a random order. Its first rows are spread through the list, so that any start has its share."""
    is_random = np.arange(1, add + 1) % _RANDOM_EVERY == 0
    order, first = np.cumsum(is_random) - 1, int(is_random.sum())
    fitted = max(2 * bench.curve.last_size, _REHEARSED_ROWS)  # all the rows, unless a budget cut the curve short
    labelled = some_of(bench.rows, fitted) if fitted < len(bench.rows) else bench.rows
    order[~is_random] = first + chooser.best(labelled, offered.select(slice(first, None)), add - first, bench.seed)
    return order, is_random


def _picked_gain(bench: Bench, chooser: Chooser, add: int, offered: int) -> Gain:
    """The forecast for random rows, and the lead that is usual over them, moved by what a rehearsal shows."""
    fall, least, most = bench.rows_gain(add).falls()
    brief = replace(chooser, rounds=1)
    rehearsed, error = bench.gap(*(partial(_rehearsal, each, bench.task.classifier) for each in (None, brief)))
    if not error < _BLURRED:
        rehearsed, error = np.nan_to_num(rehearsed * (_BLURRED / error) ** 2), _BLURRED
    doublings = min(np.log2(1 + add / len(bench.rows)), 1)
    weights = _LEAD_IN_ERROR_RATE if bench.curve.scale.error_rate else _LEAD
    lead = np.dot(weights, [doublings, fall, doublings * rehearsed]) * (1 - add / offered)
    doubt = np.hypot(np.multiply(_LEAD_DOUBT, lead), Z90 * np.hypot(error * doublings**0.5, LUCK))
    below, above = np.hypot([fall - least, most - fall], doubt)
    return Gain.of_falls(fall + lead + np.array([0, -below, above]))


def _rehearsal(
    chooser: Chooser | None, classify: bool, training: Training, test: Rows, generator: Generator
) -> Training:
    """Hides most labels, and uncovers some: those that `chooser` picks, or random ones."""
    rows = training.rows
    known = np.arange(np.clip(len(rows) // 4, min(_FEWEST_KNOWN, len(rows) // 2), _REHEARSED_ROWS))
    known = np.union1d(known, np.unique(rows.y, return_index=True)[1]) if classify else known
    hidden = generator.permutation(np.delete(np.arange(len(rows)), known))[:_CANDIDATES]
    count = round(_REHEARSED_GROWTH * len(known))
    if chooser and count < len(hidden):
        hidden = hidden[chooser.best(rows.select(known), rows.select(hidden), count, int(generator.integers(2**32)))]
    kept = np.append(known, hidden[:count])
    time = None if training.time is None else training.time[kept]
    return Training(rows.select(kept), np.array([len(kept)]), time=time)


def _worth(bench: Bench, gain: Gain, add: int) -> int:
    counts = np.rint(add * np.geomspace(1, MOST_WORTH)).astype(int).tolist()
    return next((count for count in counts if bench.rows_gain(count).share >= gain.share), counts[-1])
