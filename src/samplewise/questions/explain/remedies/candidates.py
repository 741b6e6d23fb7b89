"""Changes to a model, each with the line of code that makes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import QuantileRegressor, RidgeClassifierCV

from samplewise.core.words import counted
from samplewise.insight.choice import luck
from samplewise.learners.changes import Arguments, bagged, prepared, with_last_step, with_settings, without_columns
from samplewise.learners.encoder import encoder_of
from samplewise.learners.fitting import fresh
from samplewise.learners.least_absolute import LeastAbsolute
from samplewise.learners.least_squares import LeastSquares
from samplewise.learners.monotone import Monotone
from samplewise.learners.named import named_model
from samplewise.learners.recent_window import RecentWindow
from samplewise.learners.tuned_ridge import TunedRidge
from samplewise.paths.steps import unwrap
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.inputs import MOST_COLUMNS
from samplewise.questions.explain.lab import MANY_ROWS

_BAGS = 10  # their mean keeps a tenth of the variance that the halving adds
_MOST_SQUARED = 10  # more features have so many products that they bring a peak of their own
_ALPHAS = (0.1, 1.0, 10.0, 100.0, 1000.0)  # scikit-learn's three, and two more for a peak
_FACTORS = (0.1, 1, 10)  # a penalty weighs as much as this many rows; it takes ten times that to hold back a far row
_EXACT_FACTORS = (1, 3, 10, 30, 100)  # the same, finer
_FLOORS = (0.3, 1, 3, 10)  # in variances of a column; on real tables a tenth seldom sufficed


@dataclass(frozen=True, eq=False)
class Candidate:
    """Of those that one proposal yields, only the best is reported."""

    name: str
    estimator: Any
    code: str
    arguments: Arguments = ()
    inner: int = 1  # the work of one fit, in fits of the original
    widens: bool = False  # whether it can do all that the original could, so that it is constant only if the rows are
    stand_in: Any = None  # the same around the model behind the encoder, which is quicker to measure
    luck: float = 0.0  # what its risk owes to having been picked from the original's curve


Proposal = Callable[[Case], Iterator[Candidate]]


def tuned_ridge(case: Case) -> Iterator[Candidate]:
    lab, name = case.lab, "ridge tuned on the training rows"
    if settings := lab.family.self_tuning:
        yield Candidate("shrinkage tuned on the training rows", *with_settings(lab.estimator, settings), inner=2)
    elif lab.task.classifier and not lab.scorer.needs_probabilities:
        step = RidgeClassifierCV(alphas=_ALPHAS, fit_intercept=lab.family.intercept)
        yield Candidate(name, *with_last_step(lab.estimator, step), inner=3)
    elif not (lab.task.classifier or lab.exact):  # an exact curve would take a fit per training set
        yield Candidate(name, *with_last_step(lab.estimator, TunedRidge(lab.family.intercept)))


def stronger_penalty(case: Case) -> Iterator[Candidate]:
    """From the weakest to the strongest."""
    if not (restraints := case.lab.family.restraints):
        yield from _penalties(case, 1)
    for settings in restraints:
        if settings.keys() <= case.lab.family.model.get_params().keys():
            spelled = ", ".join(f"{name.rpartition('__')[2]}={value:g}" for name, value in settings.items())
            changed = with_settings(case.lab.estimator, settings)
            yield Candidate(f"a simpler model ({spelled})", *changed)


def heavy_penalty(case: Case) -> Iterator[Candidate]:
    return _penalties(case, 10)


def _penalties(case: Case, weight: float) -> Iterator[Candidate]:
    """A few penalties on the scale of the features. No label plays a part in choosing them."""
    lab, family = case.lab, case.lab.family
    rows, unit = lab.sample(lab.population, MANY_ROWS), 1.0
    if lab.inputs.width <= MOST_COLUMNS and (X := lab.inputs.matrix(rows)) is not None:
        centred = X - X.mean(axis=0) * family.intercept
        unit = float(np.average(centred**2, axis=0, weights=rows.weights).sum()) or unit
    # Exact trials cost little, and a distribution of a few points is sensitive to the penalty.
    for factor in _EXACT_FACTORS if lab.exact else [weight * factor for factor in _FACTORS]:
        alpha = float(f"{factor * unit:.1g}")
        if setting := family.stronger_penalty(alpha, factor):
            changed = with_settings(lab.estimator, setting)
        elif family.with_penalty:
            step = family.with_penalty(alpha, family.intercept)
            setting, changed = {"alpha": alpha}, with_last_step(lab.estimator, step)
        for name, value in setting.items():
            yield Candidate(f"a stronger penalty ({name}={value:g})", *changed)


def variance_floor(case: Case) -> Iterator[Candidate]:
    if case.lab.family.variance_floor:
        yield from (with_floor(case, floor) for floor in _FLOORS)


def with_floor(case: Case, floor: float) -> Candidate:
    """The floor is a share of the largest variance, so the columns must be on one scale."""
    model, name = case.lab.estimator, str(case.lab.family.variance_floor)
    is_scaled = unwrap(case.lab.model)[0].scale
    changed = with_settings(model, {name: floor}) if is_scaled else prepared(model, "scale", {name: floor})
    return Candidate(f"a floor under the variances ({name}={floor:g})", *changed)


def intercept(case: Case) -> Iterator[Candidate]:
    model = case.lab.estimator
    if case.lab.family.one_feature:
        yield Candidate("least squares with an intercept", *with_last_step(model, LeastSquares()), widens=True)
    elif not case.lab.family.intercept:
        changed = with_settings(model, {"fit_intercept": True})
        yield Candidate("add an intercept", *changed, widens=not case.lab.task.classifier)


def ridge_with_intercept(case: Case) -> Iterator[Candidate]:
    """An intercept alone brings a peak of its own at the smallest sizes, which the penalty removes."""
    if not (case.lab.family.intercept or case.lab.task.classifier or case.lab.exact):
        changed = with_last_step(case.lab.estimator, TunedRidge())
        yield Candidate("add an intercept, with a tuned ridge", *changed, widens=True)


def logistic_regression(case: Case) -> Iterator[Candidate]:
    """It draws a boundary much like that of a model of each class's features, but assumes nothing of those."""
    lab, encoder = case.lab, encoder_of(case.lab.estimator)
    if not lab.family.generative or (lab.inputs.is_sparse and not encoder):
        return
    columns = {name: value for name in ("free_text", "drop") if (value := getattr(encoder, name, None))}
    step = named_model("linear", classify=True, **columns)
    code = f"sw.named_model('linear', classify=True{''.join(f', {name}={value!r}' for name, value in columns.items())})"
    if encoder or lab.sees_columns:
        yield Candidate("logistic regression instead", step, code, (("--model", "linear"),))
    else:  # steps of the user's own must stay
        yield Candidate("logistic regression instead", *with_last_step(lab.estimator, step, code))


def clipping(case: Case) -> Iterator[Candidate]:
    if case.lab.family.intercept and not case.lab.inputs.is_sparse:
        yield Candidate("clip far-out feature values", *prepared(case.lab.estimator, "clip"), inner=2)


def ranks(case: Case) -> Iterator[Candidate]:
    if not case.lab.inputs.is_sparse:
        yield Candidate("replace each feature by its ranks", *prepared(case.lab.estimator, "ranks"), inner=2)


def squares(case: Case) -> Iterator[Candidate]:
    if 0 < case.lab.inputs.width <= _MOST_SQUARED and not (case.lab.family.one_feature or case.lab.family.slow):
        yield Candidate("add squares and products of the features", *prepared(case.lab.estimator, "squares"))


def fewer_columns(case: Case) -> Iterator[Candidate]:
    """Not for a model with steps of its own, which may ask for those columns. A category goes as a whole."""
    lab, encoder = case.lab, encoder_of(case.lab.estimator)
    if not (case.cause and lab.sees_columns):
        return
    own = lab.columns.frame.columns.tolist()
    if encoder and (schema := encoder.schema_of(lab.own_source.example()[0])):
        own = [each.name for each in schema.features for _ in (not encoder.categories and each.levels) or [each]]
    elif not all(isinstance(name, str) for name in own):
        own = list(range(len(own)))
    blamed = list(dict.fromkeys(own[j] for j in sorted(case.cause.evidence["column_positions"])))
    if len(blamed) < len(set(own)):
        name = f"leave out the {counted(len(blamed), 'column')} to blame"
        yield Candidate(name, *without_columns(lab.estimator, blamed))


def scored_loss(case: Case) -> Iterator[Candidate]:
    """A learner that minimises the loss that is scored."""
    model, keeps = case.lab.estimator, case.lab.family.intercept
    power = None if case.lab.task.classifier else case.curve.scale.power
    if power == 2:
        yield Candidate("fit for squared loss", *with_last_step(model, LeastSquares(fit_intercept=keeps)))
    elif power == 1 and not keeps and case.lab.inputs.width == 1:
        yield Candidate("fit for absolute loss", *with_last_step(model, LeastAbsolute()))
    elif power == 1:
        step = QuantileRegressor(alpha=0, fit_intercept=keeps)
        yield Candidate("fit for absolute loss", *with_last_step(model, step), inner=8)


def recent_window(case: Case) -> Iterator[Candidate]:
    rows, draws = case.rise.from_size, case.curve.evidence
    window, stand_in = (RecentWindow(fresh(model), rows) for model in (case.lab.estimator, case.lab.model))
    name, code = f"train on the newest {rows:,} rows, passed oldest first", f"sw.RecentWindow(model, {rows})"
    lucky = luck(draws.columns(case.curve.sizes <= case.rise.to_size)) if draws else 0
    yield Candidate(name, window, code, stand_in=stand_in, luck=lucky)


def averaging(case: Case) -> Iterator[Candidate]:
    if not case.lab.family.slow:  # most slow models are averages already
        name = f"average {_BAGS} fits on half the rows each"
        yield Candidate(name, *bagged(case.lab.estimator, _BAGS, case.lab.task.classifier), inner=2 * _BAGS)


def monotone(case: Case) -> Iterator[Candidate]:
    loss = case.lab.loss
    # A function has no spelling, so the line calls it `loss`.
    argument = "" if loss is None else f", loss={loss!r}" if isinstance(loss, str) else ", loss=loss"
    guarded, stand_in = (Monotone(fresh(model), loss=loss) for model in (case.lab.estimator, case.lab.model))
    name, rungs = "keep a larger fit only if it is no worse", int(case.curve.sizes[-1]).bit_length() + 1
    yield Candidate(name, guarded, f"sw.Monotone(model{argument})", inner=rungs, stand_in=stand_in)


QUICK_RESORTS: tuple[Proposal, ...] = (ridge_with_intercept, logistic_regression)
"""These suit no cause in particular, so each is tried only if nothing so far is a useful cure at no price."""
LAST_RESORTS: tuple[Proposal, ...] = (squares, monotone, averaging)
"""These take many fits, so they are for a rise that bears on the user's own size, and that nothing has removed."""
