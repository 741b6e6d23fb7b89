"""The error rate rewards never naming a rare class. The experiment scores the same fits with the classes level."""

import numpy as np

from samplewise.core.words import listed
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import stronger_penalty, variance_floor
from samplewise.questions.explain.results import Cause

_UNEVEN = 1.5  # the commonest class has this many times the rows of the rarest, as in a split of 60 to 40


def explain(case: Case) -> Cause | None:
    lab, classes, counts = case.lab, case.lab.task.classes, case.lab.task.counts
    assert classes is not None and counts is not None
    for plan in case.rounds(case.around()):
        curve = lab.curve("Weighing the classes equally", plan, loss="balanced_accuracy")
        if case.is_gone_from(curve):
            break
    else:
        return None
    labels, common = classes.tolist(), int(np.argmax(counts))
    rare, share = [label for i, label in enumerate(labels) if i != common], counts[common] / counts.sum()
    summary = (
        f"The error rate favours a model that always says {labels[common]!r}, as {share:.0%} of the rows are. With "
        f"more rows the model names {listed(map(repr, rare), most=4)} more often, and that adds more false alarms than "
        f"finds. {case.story}. With every class given the same weight, the error of the same fits (1 minus the "
        f"balanced accuracy) {case.move(curve)}. If the rarer rows matter to you, score by balanced_accuracy or auc."
    )
    evidence = case.span | {"commonest_class": labels[common]}
    evidence |= {"its_share": float(share), "rarer_classes": rare}
    return Cause("imbalance", summary, evidence, {"classes weighted equally": curve})


def _applies(lab: Lab) -> bool:
    counts = lab.task.counts
    uneven = lab.task.classifier and counts is not None and counts.max() >= _UNEVEN * counts.min()
    return bool(uneven and lab.scorer.scale.error_rate and not lab.exact)


IMBALANCE = Explanation("imbalance", explain, (stronger_penalty, variance_floor), applies=_applies, fallback=True)
