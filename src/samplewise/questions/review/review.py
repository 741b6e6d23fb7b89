"""Whether a new batch is as good as the old rows, and what adding it does."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Noted
from samplewise.core.result import unlisted
from samplewise.core.rows import Rows
from samplewise.core.words import counted
from samplewise.insight.gain import Z90, Gain
from samplewise.questions.bench import LUCK, Bench, table_of
from samplewise.questions.labels.contrast import CLEAR_Z, Contrast, contrast
from samplewise.questions.review.batch import differences, joined
from samplewise.sources.base import Training
from samplewise.sources.nesting import encoded

Verdict = Literal["as-good", "worse", "different", "unsure"]
_AS_GOOD = 0.25  # a batch is cleared once no more than this share of its labels can be random


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Review(Noted):
    """What a batch is like, and what it does.

    Attributes
    ----------
    batch
        "as-good"; "worse" for worse labels; "different" for other rows with labels as good; or "unsure".
    gain, forecast
        What adding it does on rows like the old ones, and what as many sound rows should do.
    as_forecast
        Whether the two intervals overlap.
    more_wrong, more_wrong_low, more_wrong_high
        By how much its share of wrong labels is higher, and the ends of the 90% interval.
    columns, classes
        The features and the classes that differ, most first. The target is among the columns if it is a quantity.
    rows
        Those of the batch that have a label.
    """

    batch: Verdict
    gain: Gain
    forecast: Gain
    as_forecast: bool
    more_wrong: float
    more_wrong_low: float
    more_wrong_high: float
    columns: list[Any]
    classes: list[Any]
    rows: int
    findings: tuple[Finding, ...]
    curve: Curve = unlisted()

    def gains(self) -> dict[str, Gain]:
        """As measured and as forecast, by name."""
        return {"this batch": self.gain, f"{counted(self.rows, 'row')} like the old": self.forecast}

    def __repr__(self) -> str:
        return f"Review({self.batch!r}: {self.rows:,} rows give a gain of {self.gain}; the forecast is {self.forecast})"


def review(
    model: Any,
    table: Any,
    batch: Any,
    *,
    loss: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    budget: float | None = None,
    progress: bool = False,
) -> Review:
    """Say whether a new batch is as good as the old rows, has worse labels or is different, and what adding it does.

    Parameters
    ----------
    model
        The one that will be trained, or None for the blend.
    table, batch
        The old rows and the new, each a `Table` or `(X, y)`. The old table's groups and time decide the test rows.
    loss, random_state, n_jobs, budget, progress
        As for `learning_curve`.

    Returns
    -------
    Review
        The verdict, what differs, and the gain beside the forecast.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> sw.review(sw.named_model("linear", classify=True), (X[::2], y[::2]), (X[1::2], y[::-2])).batch
    'worse'
    """
    both, findings = joined(table_of(table), batch)
    bench = Bench(model, both, loss, random_state=random_state, n_jobs=n_jobs, budget=budget, progress=progress)
    rows, classify = both.after(both.fair_rows()), bench.task.classifier
    is_new = rows.index >= len(both.rows)
    found = contrast(rows, is_new, classify=classify, seed=bench.seed)
    columns, classes = differences(rows, is_new, both.target or "y", classify=classify, features=found.is_shifted)
    forecast = bench.rows_gain(len(both.further))
    new = encoded(rows.select(np.flatnonzero(is_new)), bench.task)
    fall, error = bench.gap(None, partial(_with_batch, new, len(bench.rows)))
    error = float(np.hypot(error, LUCK))
    gain = Gain.of_falls(fall + Z90 * error * np.array([0, -1, 1]))
    # A random label may be the right one.
    shares = np.bincount(bench.rows.y) / len(bench.rows) if classify else np.zeros(1)
    more_wrong = (np.array(found.spoiled) * (1 - shares @ shares)).tolist()
    return Review(
        batch=_verdict(found, fall / error, differs=bool(columns or classes)),
        gain=gain,
        forecast=forecast,
        as_forecast=gain.low <= forecast.high and forecast.low <= gain.high,
        more_wrong=more_wrong[0],
        more_wrong_low=more_wrong[1],
        more_wrong_high=more_wrong[2],
        columns=columns,
        classes=classes,
        rows=len(both.further),
        findings=(*findings, *bench.findings),
        curve=bench.curve,
    )


def _verdict(found: Contrast, gain_z: float, *, differs: bool) -> Verdict:
    """Rows like the old ones that clearly do harm must be labelled in another way, however neatly."""
    if found.is_worse or (gain_z < -CLEAR_Z and not found.is_shifted):
        return "worse"
    if found.is_shifted or differs:
        return "different"
    return "as-good" if found.spoiled.high <= _AS_GOOD and gain_z >= -Z90 else "unsure"


def _with_batch(batch: Rows, today: int, training: Training, test: Rows, generator: np.random.Generator) -> Training:
    """As large a part of the batch as the training has of today's rows, as the newest, but for the test's groups."""
    old, part = training.rows, generator.permutation(len(batch))
    if batch.groups is not None and test.groups is not None:
        part = part[~np.isin(batch.groups[part], test.groups)]
    new = batch.select(part[: max(len(batch) * len(old) // today, 1)])
    time = None if training.time is None else np.append(training.time, np.full(len(new), training.time.max() + 1))
    return Training(old.followed_by(new), np.array([len(old) + len(new)]), time=time)
