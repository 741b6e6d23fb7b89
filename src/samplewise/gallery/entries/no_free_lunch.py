"""No free lunch, and the way out."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier

import samplewise as sw
from samplewise.gallery.exhibit import GREY, Exhibit, number, panels

INPUTS, SIZES = 5, [1, 2, 3, 4]


class Threshold(ClassifierMixin, BaseEstimator):
    """Predicts 1 from the smallest input that it saw labelled 1."""

    def fit(self, X: Any, y: Any) -> Self:
        self.start_ = X[y == 1].min(initial=np.inf)
        return self

    def predict(self, X: Any) -> Any:
        return (X[:, 0] >= self.start_).astype(int)


class Memoriser(ClassifierMixin, BaseEstimator):
    """Predicts 1 only at the inputs that it saw labelled 1."""

    def fit(self, X: Any, y: Any) -> Self:
        self.ones_ = X[y == 1]
        return self

    def predict(self, X: Any) -> Any:
        return np.isin(X[:, 0], self.ones_).astype(int)


def run() -> Exhibit:
    learners = {"threshold": Threshold(), "1-NN": KNeighborsClassifier(1), "memoriser": Memoriser()}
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
        f"Each learner is fitted to every training set from every labelling of {INPUTS} inputs. On average none beats "
        f"(1 − 1/k)ⁿ / 2, since the rows say nothing about an input that they lack. At {SIZES[-1]} rows the bound is "
        f"{number(nearest.bound[-1])}, and 1-NN has {number(nearest.risk[-1])}. It does worst on the labelling "
        f"{''.join(map(str, nearest.worst_labelling[-1]))}, with {number(nearest.worst_risk[-1])}.",
        "Prior knowledge is the way out. If the labelling is a threshold, a learner restricted to thresholds has a "
        f"risk of {number(found['thresholds', 'threshold'].risk[-1])}, and pays for it with "
        f"{number(found['all', 'threshold'].risk[-1])} over all labellings. 1-NN gains too, as it assumes that "
        "neighbours agree. A learner that only memorises stays at the bound.",
        alt="Average risk of three learners beside the bound, over all labellings and over thresholds alone",
    )
