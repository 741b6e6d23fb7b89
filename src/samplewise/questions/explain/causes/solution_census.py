"""Which solutions a learner gives at each size, and how often: summed exactly, or counted over fits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints, numeric_matrix
from samplewise.core.losses import Buckets, Loss, Scale
from samplewise.core.rows import Rows
from samplewise.core.task import Output, Task
from samplewise.exact.solutions import solutions
from samplewise.insight.moves import ROUNDING
from samplewise.measure.plans import Plan, View
from samplewise.questions.enumeration import exact_cost
from samplewise.questions.explain.lab import Lab
from samplewise.sources.base import Draw, Request, Source
from samplewise.sources.nesting import encoded

_PROJECTIONS = 3  # different fits all but never agree on this many random sums
_SAME = 0.02  # fits are one solution if they differ by less than this share of the spread of all but the wildest
_MOST_KEPT = 30  # several times as many solutions as could count as switching
_PROBE_ROWS = 20_000  # enough to hold the rare rows on which two solutions differ


@dataclass(frozen=True, eq=False)
class Census:
    """`probabilities` is (solutions, sizes), likeliest solution first. `mean_risk` includes those left out."""

    sizes: Ints
    probabilities: Floats
    risks: Floats
    details: list[dict[str, Any]]
    mean_risk: Floats


def summed_over_sets(lab: Lab, sizes: Ints) -> Census:
    assert lab.source.support
    lab.budget.spend(exact_cost(lab.estimator, lab.source.support, sizes, lab.loss))
    probabilities: dict[Any, Floats] = {}
    records, mean_risk = {}, np.zeros(len(sizes))
    for i, size in enumerate(sizes.tolist()):
        table = solutions(lab.estimator, lab.source.support, size=size, loss=lab.loss)
        mean_risk[i] = table["probability"] @ table["risk"]
        for record in table.nlargest(_MOST_KEPT, "probability").to_dict("records"):
            probability = record.pop("probability")
            key = tuple(_rounded(value) for name, value in record.items() if name != "risk")
            probabilities.setdefault(key, np.zeros(len(sizes)))[i] += probability
            records[key] = record
    keys = sorted(probabilities, key=lambda key: -probabilities[key].sum())
    risks = np.array([records[key].pop("risk") for key in keys])
    details = [{name: value for name, value in records[key].items() if value == value} for key in keys]
    return Census(sizes, np.array([probabilities[key] for key in keys]), risks, details, mean_risk)


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    return f"{round(value, 9) + 0.0:.6g}" if isinstance(value, float) else value


def counted_over_fits(lab: Lab, plan: Plan, probe_rows: int = _PROBE_ROWS, *, by_scores: bool) -> Census:
    """Every fit answers on the same rows, and a few random sums of its answers tell it from other fits."""
    probe = _distinct(encoded(lab.sample(lab.population, probe_rows), lab.task))
    preferred: tuple[Output, ...] = ("score", "probability") if lab.task.classifier and by_scores else ()
    output: Output = next((output for output in preferred if output in lab.task.outputs), "prediction")
    marks = [_Projection(lab.task, output, seed) for seed in range(_PROJECTIONS)]
    source = _OnProbe(lab.source, probe)
    curves = lab.measure("Counting solutions", plan, lab.estimator, source=source, losses=[lab.loss, *marks])
    risks, *sums = (curve.evidence.repeat_risks for curve in curves if curve.evidence)
    known = np.isfinite([risks, *sums]).all(axis=(0, 1))
    risks, labels = risks[:, known], _clusters(np.stack(sums, axis=-1)[:, known])
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    probabilities = np.array([(labels == label).mean(axis=0) for label in order])
    solution_risks = np.array([risks[labels == label].mean() for label in order])
    return Census(plan.sizes[known], probabilities, solution_risks, [{} for _ in order], risks.mean(axis=0))


def _distinct(rows: Rows) -> Rows:
    """Each row once, weighted by how often it comes. Tables that make a learner flip have many equal rows."""
    if (X := numeric_matrix(rows.features())) is None:
        return rows
    _, firsts, which = np.unique(np.column_stack([X, rows.y]), axis=0, return_index=True, return_inverse=True)
    return replace(rows.select(firsts), weights=np.bincount(which.ravel(), rows.weights).astype(float))


def _clusters(marks: Floats) -> Ints:
    """A label for each fit; -1 once there are too many to matter."""
    flat = marks.reshape(-1, marks.shape[-1])
    reach = _SAME * np.linalg.norm(np.ptp(np.quantile(flat, [_SAME, 1 - _SAME], axis=0), axis=0))
    labels = np.full(len(flat), -1)
    for label in range(_MOST_KEPT):
        if not len(waiting := np.flatnonzero(labels < 0)):
            break
        near = np.linalg.norm(flat[waiting] - flat[waiting[-1]], axis=1) <= reach + ROUNDING * np.abs(flat).max()
        labels[waiting[near]] = label
    return labels.reshape(marks.shape[:-1])


class _Projection(Loss):
    """Not a loss, but it travels like one, and so gets workers and one-pass paths."""

    scale = Scale("projection", "projection")

    def __init__(self, task: Task, output: Output, seed: int) -> None:
        self.task, self.output, self.seed = task, output, seed

    def score(
        self, y: Array, predictions: Array, shares: Floats, buckets: Buckets | None = None
    ) -> tuple[Floats, Floats | None]:
        answers = np.nan_to_num(predictions.reshape(len(predictions), -1), neginf=-1)
        return answers @ np.random.default_rng(self.seed).uniform(-1, 1, answers.shape[1]), None

    def score_prefixes(self, y: Array, predictions: Array, weights: Floats | None, sizes: Ints) -> Floats:
        return np.zeros(len(sizes))


class _OnProbe(View):
    def __init__(self, source: Source, probe: Rows) -> None:
        super().__init__(source)
        self._probe = probe

    def draw(self, request: Request, number: int) -> Draw:
        return replace(self._source.draw(request, number), test=self._probe, test_units=None)
