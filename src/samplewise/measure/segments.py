"""Each segment's curve, from the fits that make the whole one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.losses import Loss
from samplewise.core.setup import ENOUGH_GROUPS, Setup
from samplewise.core.words import counted, listed
from samplewise.measure.pooling import bias_note
from samplewise.measure.run import Run
from samplewise.measure.summary import summarise
from samplewise.measure.totals import LossTotals


def with_segments(whole: Curve, totals: Sequence[LossTotals], points: slice, run: Run, loss: Loss) -> Curve:
    """A segment's sizes are those of the whole training set. Its training risk is not measured."""
    segments = run.source.segments
    assert segments is not None
    curves, unscored, lonely = {}, [], []
    masses = np.array([sum(draw.mass for draw in scores.draws) for scores in totals])
    for label, rows, units, scores, mass in zip(
        segments.labels, segments.counts, segments.units, totals, masses, strict=True
    ):
        columns = summarise(scores, points, np.isnan(whole.risk), run, loss, segment_units=int(units)) if mass else {}
        if not mass or (whole.last_size and np.isnan(columns["risk"]).all()):
            unscored.append(label)
            continue
        if not _shows_spread(scores, units, whole.setup):
            lonely.append(label)
            columns["low"], columns["high"] = np.full((2, len(whole.sizes)), np.nan)
        facts = replace(
            whole.setup, segment=_saved_form(label), segment_rows=int(rows), segment_share=float(mass / masses.sum())
        )
        facts = replace(facts, baseline=None, perfect_risk=None, typical_risk=whole.last_risk)
        columns |= {"heavy_tail": whole.heavy_tail, "fit_time": whole.fit_time, "setup": facts}
        curves[label] = Curve(**columns, loss=whole.loss, method=whole.method)
    notes = [*whole.findings, *segments.findings()]
    if unscored:
        text = (
            f"No curve for {counted(len(unscored), 'segment')} ({listed(map(repr, unscored))}): {_why_unscored(loss)}."
        )
        notes.append(Finding("unscored-segments", text, values={"segments": list(map(_saved_form, unscored))}))
    if lonely:
        needs = f"rows in at least {ENOUGH_GROUPS} {'test blocks' if whole.setup.time else 'groups'}"
        text = f"No interval for {listed(map(repr, lonely))}: a segment needs {needs}."
        notes.append(Finding("few-groups-in-segments", text, values={"segments": list(map(_saved_form, lonely))}))
    if not any(note.kind == "small-test" for note in notes):
        notes += bias_note(run, loss, min((each.setup.segment_share or 1 for each in curves.values()), default=1))
    return replace(whole, segments=curves, findings=tuple(notes))


def _why_unscored(loss: Loss) -> str:
    if loss.by_row or loss.task.classes is None:
        return "a segment needs test rows" if loss.by_row else "the loss is not defined on so few test rows"
    return f"{loss.scale.score or loss.name} needs two classes inside it, unlike a loss on single rows such as 'log'"


def _shows_spread(scores: LossTotals, units: int, setup: Setup) -> bool:
    """With time the interval comes from the test blocks alone, and a segment may be in only one of them."""
    if setup.time:
        return sum(draw.mass > 0 for draw in scores.draws) >= min(ENOUGH_GROUPS, len(scores.draws))
    return not setup.groups or units >= ENOUGH_GROUPS


def _saved_form(label: Any) -> str | float:
    return label if isinstance(label, str | int | float) else str(label)
