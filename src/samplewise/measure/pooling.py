"""Scores such as F1, from the predictions of several draws together. A mean of many small scores is biased."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samplewise.core.findings import Finding
from samplewise.core.losses import Buckets, Loss
from samplewise.core.losses.scorers import SCORED_ROWS, ScorerLoss
from samplewise.measure.run import Run
from samplewise.measure.scores import Scores, bucket_count, is_defined, is_pooled, rows_per_test


def pooled(draws: Sequence[Scores], run: Run, loss: Loss) -> Iterator[Scores]:
    """The same draws with their risks and influence. One turn of the test rows is pooled, or all the time blocks."""
    turns = 1 if run.source.repeats_per_draw == 1 else max(len(draws) // run.source.folds, 1)
    for turn in np.array_split(np.arange(len(draws)), turns):
        yield from _scored([draws[i] for i in turn], loss, bucket_count(run.source.units, loss.most_buckets))


def _scored(draws: list[Scores], loss: Loss, count: int) -> Iterator[Scores]:
    """A repeat's risk is the pooled one plus how far it moves that (a jackknife), so that their mean is the pooled."""
    repeats = [(each.tested, predictions) for each in draws if each.tested for predictions in each.tested.predictions]
    y, weights, buckets = (
        np.concatenate([vars(rows)[name] for rows, _ in repeats]) for name in ("y", "weights", "buckets")
    )
    predictions = np.concatenate([each for _, each in repeats], axis=1)
    owners = np.arange(len(repeats)).repeat([len(rows.y) for rows, _ in repeats])
    risks, influence = np.zeros((len(repeats), len(predictions))), np.zeros((len(predictions), count))
    defined = is_defined(loss, y, weights) and np.ptp(y) > 0  # one row, tested twice, has no R²
    shares, counted, risk = weights / (weights.sum() or 1), weights > 0, risks[0]

    def by(labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        parts = Buckets(labels[counted], count)
        return loss.score(y[counted], predictions[:, counted], shares[counted], parts)  # type: ignore[return-value]

    if defined:
        risk, moves = by(owners, len(repeats))
        own_shares = np.bincount(owners, shares, len(repeats))[:, None]
        risks = risk + moves.T / np.where(own_shares > 0, own_shares, 1) - moves.sum(axis=1)
        influence = by(buckets, count)[1] if count else influence
    relative = influence * np.divide(1, risk, out=np.zeros_like(risk), where=risk > 0)[:, None]
    bucket_shares = np.bincount(buckets, shares, count)[:count].astype(float)
    for each, own in zip(draws, np.split(risks, np.cumsum([len(each.risk) for each in draws])), strict=False):
        found = {"influence": influence * len(own), "relative_influence": relative * len(own)}
        yield replace(each, risk=own, **found, mass=each.mass * defined, bucket_shares=bucket_shares, tested=None)


def bias_note(run: Run, loss: Loss, share: float = 1) -> Iterator[Finding]:
    """For a scorer that gets this share of the test rows at a time, and cannot be pooled."""
    rows = share * rows_per_test(run)
    if isinstance(loss, ScorerLoss) and not (loss.is_total or is_pooled(run, loss, share)) and rows < SCORED_ROWS:
        text = f"{'A segment' if share < 1 else 'The model'} is scored on about {rows:.0f} test rows at a time"
        yield Finding("small-test", f"{text}, which can bias this score.", values={"rows": rows})
