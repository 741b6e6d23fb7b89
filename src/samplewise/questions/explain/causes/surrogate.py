"""The learner improves at the loss that it minimises. The experiment scores the same fits by that loss."""

import numpy as np

from samplewise.core.words import number
from samplewise.insight import moves
from samplewise.learners.families.objectives import own_loss
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.remedies.candidates import intercept, scored_loss
from samplewise.questions.explain.results import Cause


def explain(case: Case) -> Cause | None:
    lab, scored = case.lab, case.curve.loss
    if (loss := own_loss(lab.family, lab.task)) is None or (name := getattr(loss, "name", loss)) == scored:
        return None
    for plan in case.rounds(case.around()):
        curve = lab.curve(f"Scoring by {name} loss", plan, loss=loss)
        start, end = case.points(curve)
        if len(inside := start + np.flatnonzero(np.isfinite(curve.risk[start : end + 1]))) < 2:
            return None
        start, end = inside[0], inside[-1]
        change, low, high = moves.growth(curve, start, end)
        proved = curve.step_signs is not None and (curve.step_signs[start:end] == -1).all()
        if proved or high < -moves.rounding_error(curve):
            break
        if low > 0:
            return None
    else:
        return None
    summary = (
        f"The model gets better at the wrong thing. {case.story} under {scored} loss. But the model is "
        f"fitted for {name} loss, and on the same fits that falls from {number(curve.risk[start])} to "
        f"{number(curve.risk[end])}."
    )
    evidence = {
        "from_size": int(curve.sizes[start]),
        "to_size": int(curve.sizes[end]),
        "scored_loss": scored,
        "scored_change": case.rise.height,
        "own_loss": name,
        "own_change": change,
        "own_change_interval": [low, high],
    }
    return Cause("surrogate", summary, evidence, {f"{name} loss": curve})


SURROGATE = Explanation("surrogate", explain, (scored_loss, intercept), unless=("drift", "interpolation"))
