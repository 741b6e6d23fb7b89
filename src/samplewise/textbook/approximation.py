"""The risk as the best that the model class can do, plus what a finite sample adds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.outputs import ask
from samplewise.core.result import Result
from samplewise.core.uncertainty import estimate
from samplewise.core.words import number, spread_out
from samplewise.learners.fitting import seeded
from samplewise.learners.routing import fit_rows, takes_weights
from samplewise.measure.notes import at_sizes, shortened
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare
from samplewise.measure.run import Run
from samplewise.questions.curves import best_known_curves
from samplewise.sources.base import Distribution
from samplewise.sources.resolve import as_distribution

_FEWEST_REFERENCE_ROWS = 5_000
_REFERENCE_FACTOR = 20
_MOST_REFERENCE_ROWS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Approximation(Result):
    """`curve.risk` is `approximation + estimation`.

    Attributes
    ----------
    sizes
        Training rows.
    approximation
        The risk of the best model in the class, noise included. More rows cannot lower it.
    noise
        The part of it that no class can remove; None unless the truth is known and the loss is squared or Brier.
    estimation
        The rest of the risk, per size.
    estimation_low, estimation_high
        The ends of its 95% interval, or of its bounds on a discrete distribution.
    curve
        The learning curve.
    notes
        Plain sentences on anything to distrust, the curve's own included.
    """

    sizes: Ints
    approximation: float
    noise: float | None
    estimation: Floats
    estimation_low: Floats
    estimation_high: Floats
    curve: Curve
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        noise = "" if self.noise is None else f", of which noise {number(self.noise)}"
        lines = [
            f"Approximation({self.curve.loss} loss, best in the class {number(self.approximation)}{noise})",
            f"{'size':>8} {'risk':>10} {'estimation':>11}",
        ]
        for i in spread_out(len(self.sizes)):
            lines.append(f"{self.sizes[i]:>8} {number(self.curve.risk[i]):>10} {number(self.estimation[i]):>11}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def approximation_error(
    estimator: Any,
    source: Any,
    *,
    sizes: Any,
    loss: Any = None,
    best: Any = None,
    reference_size: int | None = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> Approximation:
    """Split a learning curve into approximation and estimation error, for a known distribution.

    The best model in the class is found by fitting the distribution itself: the points of a `Discrete`
    weighted by their probabilities, or one very large sample from a `Simulator`.

    Parameters
    ----------
    estimator
        Any estimator.
    source
        A `Simulator` or a `Discrete`.
    sizes
        This, `loss` and the other options are as for `learning_curve`.
    best
        An estimator that minimises `loss` over the same class, if `estimator` does not.
    reference_size
        Rows behind the best model; by default 20 times the largest size, and at least 5,000.

    Returns
    -------
    Approximation
        The curve and its two parts.

    Examples
    --------
    >>> import samplewise as sw
    >>> source = sw.Discrete([1, "1/10"], [1, 1], ["1/1000", "999/1000"])
    >>> split = sw.approximation_error(sw.LeastSquares(fit_intercept=False), source, sizes=[1, 70])
    >>> round(split.approximation, 4), split.estimation.round(4).tolist()
    (0.0736, [0.0081, 0.0223])
    """
    refusal = "The best model in a class needs a known distribution: pass a Simulator or a Discrete."
    source = as_distribution(source, refusal)
    if reference_size is not None and not (
        isinstance(reference_size, Integral) and 4 <= reference_size <= _MOST_REFERENCE_ROWS
    ):
        raise ValueError(
            f"reference_size must be an integer from 4 to {_MOST_REFERENCE_ROWS:,}, not {reference_size!r}."
        )
    curve = best_known_curves([estimator], source, sizes, loss, Options.among(locals()))[0]
    rows = reference_size or max(_FEWEST_REFERENCE_ROWS, _REFERENCE_FACTOR * int(curve.sizes[-1]))
    # The same seed gives the curve's own test rows, so their noise cancels in the difference.
    same_draws = Options(repeats=curve.setup.repeats or 1, random_state=curve.setup.seed or 0, fast=False)
    same_draws = replace(same_draws, fit_params=fit_params if best is None else None)
    run = prepare(
        [estimator if best is None else best], source, [1], [loss or curve.setup.loss or curve.loss], same_draws
    )
    models = [_reference_fit(run, source, count) for count in (rows, rows // 4)]
    limit, earlier, noise = np.array(list(_scores(run, models))).T

    approximation = float(limit.mean())
    low, high = curve.low - approximation, curve.high - approximation
    if curve.evidence is not None and len(curve.evidence.repeat_risks) == len(limit):
        gap = estimate(replace(curve.evidence, repeat_risks=curve.evidence.repeat_risks - limit[:, None]))
        low, high = gap.mean - gap.margin(), gap.mean + gap.margin()
    split = Approximation(
        sizes=curve.sizes,
        approximation=approximation,
        noise=None if np.isnan(noise).any() else min(float(noise.mean()), approximation),
        estimation=curve.risk - approximation,
        estimation_low=low,
        estimation_high=high,
        curve=curve,
    )
    notes = _notes(split, rows, float(earlier.mean()) - approximation, own_best=best is not None)
    return replace(split, notes=(*curve.notes, *notes))


def _reference_fit(run: Run, source: Distribution, count: int) -> Any:
    model = seeded(run.estimators[0], run.request.seed)
    rows = source.stand_in(count, run.request.generator())
    weights = rows.weights if takes_weights(model) else None
    task = run.request.task
    try:
        fit_rows(model, rows.features(), task.decode(task.encode(rows.y)), weights, None, run.fit_params)
    except Exception as error:
        raise ValueError(
            f"The fit on {count:,} rows that stands for the best model failed: {shortened(str(error))}."
        ) from error
    return model


def _scores(run: Run, models: list[Any]) -> Iterator[list[float]]:
    """For each repeat, each model's risk on its test rows, and their noise."""
    loss, task = run.losses[0], run.request.task
    for draw in range(run.draws):
        test = run.source.draw(run.request, draw).test
        shares = np.full(len(test), 1 / len(test)) if test.weights is None else test.weights
        classes = task.classes if task.classifier else None
        answers = np.array([ask(model, loss.output, test.features(), classes) for model in models])
        noise = run.source.noise(loss, test) if loss.scale.noise_is_floor else None
        scores = [*loss.score(test.y, answers, shares)[0], np.nan if noise is None else noise]
        yield from [scores] * run.repeats_in(draw)


def _notes(split: Approximation, rows: int, drop: float, *, own_best: bool) -> Iterator[str]:
    rounding = 1e-9 * float(np.nanmax(split.curve.median, initial=split.approximation))
    # A risk that falls as 1/n has a third of this drop still to come.
    if drop > max(np.nanmin(np.abs(split.estimation)) / 2, rounding):
        yield (
            f"The best model still gained {number(drop)} between {rows // 4:,} and {rows:,} rows, so the "
            "approximation error is too high. Raise reference_size."
        )
    if (beaten := split.estimation_high < -rounding).any():
        yield (
            f"The learner beats its own large-sample fit {at_sizes(split.sizes[beaten])}, so that fit is not "
            "the best in the class. Pass an estimator that minimises this loss as best."
        )
    elif not split.curve.scale.rooted and not own_best:
        yield (
            f"Unless the learner minimises {split.curve.loss} loss itself, its class may hold a better model "
            "than its large-sample fit, and the approximation error is only an upper bound."
        )
