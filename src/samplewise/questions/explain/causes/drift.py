"""Older rows hurt. The experiment shuffles the times, which keeps the rows and the design but no order."""

import numpy as np

from samplewise.insight import moves
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.remedies.candidates import recent_window
from samplewise.questions.explain.results import Cause


def explain(case: Case) -> Cause | None:
    lab = case.lab
    shuffled = lab.source.with_shuffled_time(np.random.default_rng(lab.main.seed))
    plan = case.around(shuffled.pool)
    plan = plan.times(min(plan.repeats, shuffled.most_repeats or plan.repeats))
    curve = lab.curve("Shuffling time", plan, source=shuffled)
    if not case.is_gone_from(curve):
        return None
    start, end = case.ends
    change, low, high = moves.growth(curve, *case.points(curve))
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


DRIFT = Explanation("drift", explain, (recent_window,), applies=lambda lab: lab.source.describe().time)
