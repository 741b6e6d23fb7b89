"""The no-free-lunch theorem, computed by fitting every possible training set."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.losses import make_task
from samplewise.core.outputs import ask
from samplewise.core.result import Result
from samplewise.core.sizes import check_sizes
from samplewise.core.words import counted, listed, number
from samplewise.learners.adapters.base import tell_classes
from samplewise.learners.fitting import fresh, seeded, unseeded_parameters
from samplewise.textbook.labellings import check_domain, check_labellings, check_work, training_sets

_CLASSES = np.array([0, 1])
_ORDER_PROBES = 40


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NoFreeLunch(Result):
    """A classifier's exact 0-1 risk on each labelling of a small domain.

    Attributes
    ----------
    sizes
        Training rows.
    risk
        The average over the labellings, per size; NaN where a fit failed.
    bound
        (1 − 1/k)ⁿ / 2. Averaged over all labellings, no learner does better.
    worst_risk
        The risk on the worst labelling, per size.
    worst_labelling
        That labelling, as sizes × inputs; -1 where a fit failed.
    X
        The k inputs.
    labellings
        Labellings × inputs.
    risks
        Sizes × labellings.
    notes
        Plain sentences on anything to distrust.
    """

    sizes: Ints
    risk: Floats
    bound: Floats
    worst_risk: Floats
    worst_labelling: Ints
    X: Array
    labellings: Ints
    risks: Floats
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        lines = [
            f"NoFreeLunch({len(self.X)} inputs, {counted(len(self.labellings), 'labelling')})",
            f"{'size':>6} {'average':>10} {'bound':>10} {'worst':>10}  on the labelling",
        ]
        for i, size in enumerate(self.sizes):
            cells = " ".join(f"{number(c[i]):>10}" for c in (self.risk, self.bound, self.worst_risk))
            labels = "-" if np.isnan(self.risk[i]) else "".join(map(str, self.worst_labelling[i]))
            lines.append(f"{size:>6} {cells}  {labels}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def no_free_lunch(
    estimator: Any, domain: Any, *, sizes: Any, labellings: Any = "all", ordered: bool = False
) -> NoFreeLunch:
    """A classifier's exact risk, averaged over labellings of k equally likely inputs, beside the bound.

    Parameters
    ----------
    estimator
        Any classifier. Where it refuses a training set of one class, that class is predicted.
    domain
        The inputs, one per row, or a number k for the inputs 0, 1, ..., k − 1.
    sizes
        Training sizes.
    labellings
        "all" for all 2ᵏ, "thresholds" for the k + 1 of the form x ≥ t, or rows of zeros and ones. The bound holds only
        for "all".
    ordered
        Fit every order of each training set, not just the sorted one. It takes many more fits, and matters only for a
        classifier that depends on row order.

    Returns
    -------
    NoFreeLunch
        The risk on each labelling, their mean and the bound.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> lunch = sw.no_free_lunch(KNeighborsClassifier(1), 4, sizes=[1, 2])
    >>> lunch.risk.tolist(), lunch.bound.tolist()
    ([0.375, 0.28125], [0.375, 0.28125])
    """
    if not make_task(estimator, _CLASSES, ["zero-one"]).classifier:
        raise ValueError(f"no_free_lunch needs a classifier, but {type(estimator).__name__} is a regressor.")
    X, sizes = check_domain(domain), check_sizes(sizes)
    labels = check_labellings(labellings, X)
    check_work(labels, sizes, ordered)

    learner = _Learner(seeded(estimator, 0), X, ordered)
    risks = np.array([learner.risks(labels, size) for size in sizes.tolist()])
    if len(learner.errors) == len(sizes):
        raise ValueError(f"The classifier failed at every size. The first error: {learner.errors[sizes[0]]}")
    worst = risks.round(12).argmax(axis=1)  # rounding keeps the first of tied labellings
    failed = np.isnan(risks[:, :1])
    return NoFreeLunch(
        sizes=sizes,
        risk=risks.mean(axis=1),
        bound=(1 - 1 / len(X)) ** sizes / 2,
        worst_risk=risks.max(axis=1),
        worst_labelling=np.where(failed, -1, labels[worst]),
        X=X,
        labellings=labels,
        risks=risks,
        notes=learner.notes(random=bool(unseeded_parameters(estimator))),
    )


class _FitError(Exception):
    """The user's classifier raised."""


@dataclass
class _Learner:
    """Fits the classifier, and remembers what the reader of the result should know about it."""

    estimator: Any
    X: Array
    ordered: bool
    errors: dict[int, str] = field(default_factory=dict)
    refused_one_class: bool = False
    order_matters: bool = False

    def risks(self, labellings: Ints, size: int) -> Floats:
        """The risk on each labelling."""
        samples = training_sets(len(self.X), size, self.ordered)
        try:
            with warnings.catch_warnings(action="ignore"):  # thousands of fits on a handful of rows each
                risks = np.asarray(sum(chance * self._error_rates(labellings, rows) for rows, chance in samples))
                if not self.ordered:
                    self._probe_order(labellings, size)
        except _FitError as error:
            self.errors[size] = str(error)
            return np.full(len(labellings), np.nan)
        return risks

    def _error_rates(self, labellings: Ints, rows: Ints) -> Floats:
        """On each labelling, after training on these rows. Labellings that are alike on them share a fit."""
        seen = np.unique(rows)
        patterns = labellings[:, seen] @ (1 << np.arange(len(seen)))
        _, examples, alike = np.unique(patterns, return_index=True, return_inverse=True)
        predictions = np.array([self._predict(rows, labellings[i]) for i in examples])
        return (predictions[alike] != labellings).mean(axis=1)

    def _predict(self, rows: Ints, labelling: Ints) -> Array:
        y = labelling[rows]
        try:
            tell_classes(model := fresh(self.estimator), _CLASSES)
            model.fit(self.X[rows], y.copy())
            return ask(model, "prediction", self.X.copy(), _CLASSES).reshape(len(self.X))
        except Exception as error:
            if y.min() < y.max():
                raise _FitError(f"{type(error).__name__}: {error}") from error
            self.refused_one_class = True
            return np.full(len(self.X), y[0])

    def _probe_order(self, labellings: Ints, size: int) -> None:
        rng = np.random.default_rng(size)
        for _ in range(_ORDER_PROBES):
            rows, labelling = rng.integers(len(self.X), size=size), rng.choice(labellings)
            if self.order_matters or size == 1:
                return
            self.order_matters = (self._predict(rows, labelling) != self._predict(np.sort(rows), labelling)).any()

    def notes(self, random: bool) -> tuple[str, ...]:
        first_error = next(iter(self.errors.values()), None)
        applies = {
            f"Fits failed at size {listed(self.errors)}. The first error: {first_error}": bool(self.errors),
            "The classifier refused training sets of one class; that class was predicted everywhere.": (
                self.refused_one_class
            ),
            "The classifier depends on the order of its rows. These risks are exact for rows in the order of "
            "the domain; pass ordered=True to average over every order.": self.order_matters,
            "The classifier takes a random_state; these risks are exact for one fixed seed.": random,
        }
        return tuple(note for note, holds in applies.items() if holds)
