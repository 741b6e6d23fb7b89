"""Older rows hurt. The experiment shuffles the times, which keeps the rows and the design but no order."""

import numpy as np

from samplewise.experiment.lab import Lab
from samplewise.explain.case import Case, place
from samplewise.explain.findings import Cause
from samplewise.insight import moves


def applies(lab: Lab) -> bool:
    return lab.source.describe().time


def explain(case: Case) -> Cause | None:
    lab = case.lab
    shuffled = lab.source.with_shuffled_time(np.random.default_rng(lab.main.seed))
    plan = case.around(points=10)
    plan = plan.at(np.minimum(plan.sizes, shuffled.pool or plan.horizon))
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
