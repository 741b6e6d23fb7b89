"""Older rows hurt. The experiment shuffles the times, which keeps the rows and the design but no order."""

import numpy as np

from samplewise.experiment.lab import Lab
from samplewise.experiment.tables import rebuilt
from samplewise.explain.case import Case, place
from samplewise.explain.findings import Cause
from samplewise.insight import moves
from samplewise.sources.table import Table


def applies(lab: Lab) -> bool:
    return isinstance(lab.source, Table) and lab.source.time is not None


def explain(case: Case) -> Cause | None:
    lab, table = case.lab, case.lab.source
    assert isinstance(table, Table)
    shuffled = rebuilt(table, np.arange(len(table.rows)), _shuffled_times(table, lab.main.seed))
    plan = case.around(points=10)
    plan = plan.at(np.minimum(plan.sizes, shuffled.pool))
    plan = plan.times(min(plan.repeats, shuffled.most_repeats or plan.repeats))
    curve = lab.curve("Shuffling time", plan, source=shuffled)
    if not case.is_gone_from(curve):
        return None
    start, end = case.ends
    change, low, high = moves.growth(curve, place(curve, start), place(curve, end))
    summary = (
        f"Older rows hurt. {case.story}, as the training rows reach further back in time. With the times "
        f"shuffled it {case.move(curve)}. So the old rows differ from those that the model is tested on."
    )
    evidence = {
        "best_window": start,
        "to_size": end,
        "rise": case.rise.height,
        "change_when_shuffled": change,
        "change_when_shuffled_interval": [low, high],
    }
    return Cause("drift", summary, evidence, {"times shuffled": curve})


def _shuffled_times(table: Table, seed: int) -> np.ndarray:
    """Groups move as wholes. Spread over all times, each would be in every test block, leaving no pool."""
    assert table.time is not None
    generator = np.random.default_rng(seed)
    if table.groups is None:
        return generator.permutation(table.time)
    order = np.argsort(generator.permutation(table.groups.max() + 1)[table.groups], kind="stable")
    return np.sort(table.time)[np.argsort(order)]
