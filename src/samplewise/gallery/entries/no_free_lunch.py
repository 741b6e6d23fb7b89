"""No free lunch, and the way out."""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import samplewise as sw
from samplewise.gallery.exhibit import GREY, Exhibit, number, panels

INPUTS, SIZES = 5, [1, 2, 3, 4]


def threshold(X: Any, y: Any, new: Any) -> Any:
    """Predicts 1 from the smallest input that it saw labelled 1."""
    return (new[:, 0] >= X[y == 1].min(initial=np.inf)).astype(int)


def memoriser(X: Any, y: Any, new: Any) -> Any:
    """Predicts 1 only at the inputs that it saw labelled 1."""
    return np.isin(new[:, 0], X[y == 1]).astype(int)


def run() -> Exhibit:
    learners = {
        "threshold": sw.FunctionModel(threshold),
        "1-NN": KNeighborsClassifier(1),
        "memoriser": sw.FunctionModel(memoriser),
    }
    figure, axes = panels(2)
    found = {}
    for ax, labellings in zip(axes, ("all", "thresholds"), strict=True):
        for (name, learner), marker in zip(learners.items(), "so.", strict=True):
            lunch = found[labellings, name] = sw.no_free_lunch(learner, INPUTS, sizes=SIZES, labellings=labellings)
            ax.plot(SIZES, lunch.risk, marker=marker, markersize=9, linestyle="", label=name)
        ax.plot(SIZES, lunch.bound, color=GREY, zorder=1, label="bound")
        title = f"{labellings.capitalize()}: {len(lunch.labellings)} labellings"
        ax.set(title=title, xticks=SIZES, ylim=(0, 0.5))
    axes[0].set_ylabel("average zero-one loss")
    axes[0].legend(frameon=False, loc="lower left")

    nearest = found["all", "1-NN"]
    return Exhibit(
        figure,
        f"Averaged over all labellings of k inputs, no learner beats (1 − 1/k)ⁿ / 2. For {INPUTS} inputs and "
        f"{SIZES[-1]} rows that is {number(nearest.bound[-1])}. 1-NN has {number(nearest.risk[-1])}, and "
        f"{number(nearest.worst_risk[-1])} on its worst labelling, {''.join(map(str, nearest.worst_labelling[-1]))}.",
        f"Prior knowledge is the way out. A threshold learner has {number(found['thresholds', 'threshold'].risk[-1])} "
        f"on thresholds, and pays with {number(found['all', 'threshold'].risk[-1])} over all labellings. A memoriser "
        "stays at the bound.",
        alt="Three learners beside the bound",
    )
