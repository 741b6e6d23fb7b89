"""What a reader should know about a table's target, classes and groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array
from samplewise.core.findings import Finding
from samplewise.core.frames import spelled
from samplewise.core.rows import Rows
from samplewise.core.setup import FEW_GROUPS, Setup
from samplewise.core.task import Task
from samplewise.core.words import counted, listed

_FEW_CLASS_ROWS = 5  # with fewer, a test set of a fifth of the rows has less than one on average
_MANY_UNSEEN = 0.1  # of the test rows; so many of other classes are a matter of spelling, and swamp the risk


def on_target(y: Array, task: Task) -> Iterator[Finding]:
    if task.classes is None and np.ptp(y.astype(float)) == 0:
        yield Finding("constant-target", f"The target is constant: it is {y[0]:g} in every row.")
    elif task.classes is None and not (y % 1).any():
        text = "The target holds whole numbers. The task is regression, so predictions are not rounded"
        yield Finding("integer-target", f"{text}; the loss zero-one would score them as classes.", "detail")
    elif task.classifier and y.dtype.kind in "fiu" and (count := len(np.unique(y))) > 2:
        text = f"The target's {count} numbers were read as classes. The loss squared would read them as a quantity."
        yield Finding("numbered-classes", text, "info")


def on_classes(rows: Rows, tested: Array, task: Task, facts: Setup) -> Iterator[Finding]:
    """A class must be both learned and tested, or a low risk says nothing about it."""
    if task.classes is None:
        return
    units = (
        pd.Series(rows.groups).groupby(rows.y).nunique()
        if facts.groups
        else pd.Series(rows.y).value_counts(sort=False).sort_index()
    )
    fewest, noun = (2, "group") if facts.groups else (_FEW_CLASS_ROWS, "row")
    if len(unseen := tested[~pd.Index(tested).isin(units.index)]):
        new, known = (listed(map(repr, map(spelled, np.unique(y).tolist())), 4) for y in (unseen, rows.y))
        text = f"The labels of {counted(len(unseen), 'test row')} ({new}) are not among those trained on ({known})."
        yield Finding("unseen-class", text, "critical" if len(unseen) > _MANY_UNSEEN * len(tested) else "warning")
    elif units.min() < fewest:
        text = f"The class {spelled(units.idxmin())!r} is in only {counted(units.min(), noun)}, too few to learn it"
        yield Finding("rare-class", f"{text} and test on it. The risk says little about that class.")
    elif (tested == tested[0]).all():
        text = "The test rows are all of one class, so the risk says nothing about the others."
        yield Finding("rare-class", text, "critical")


def on_design(facts: Setup) -> Iterator[Finding]:
    if facts.few_groups and not facts.own_test:
        yield Finding(
            "very-few-groups",
            f"Only {facts.groups} groups: each is tested in turn, on a model of up to {facts.pool:,} rows from the "
            "rest. So few prove little about a new group, and the interval is wide and rough. The curve shows "
            "what more rows from the same groups would buy; more groups may buy far more.",
        )
    elif facts.groups and not facts.time and facts.groups < FEW_GROUPS:
        yield Finding("few-groups", f"With only {counted(facts.groups, 'group')}, the interval is itself uncertain.")
    if facts.stratify:
        yield Finding("stratified", "Subsets are stratified, which gives a kinder curve than rows that come at random.")
