"""Rows that were labelled because a model doubted them are no sample of the population, so they make no test."""

from samplewise.core.words import counted
from samplewise.sources.checks.cells import Cells
from samplewise.sources.checks.design import Design

MARK, PICKED, RANDOM = "samplewise_pick", "picked", "random"
"""The column that `pick` adds to a batch, and its two values."""


def train_on_picked_rows(cells: Cells, design: Design) -> None:
    if MARK not in cells.names:
        return
    design.left_out[j := cells.names.index(MARK)] = MARK
    picked = cells.frame.iloc[: cells.trained, j].isin([PICKED]).to_numpy()
    if picked.all():
        design.say("picked", "Every row was picked for being hard, so new rows will give a lower error.", "warning")
    elif count := int(picked.sum()):
        design.picked = picked
        text = f"Column {MARK!r} marks {counted(count, 'row')} as picked, to be trained on and not tested on."
        design.say("picked", text, "info", MARK, rows=count)
