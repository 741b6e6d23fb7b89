"""Changes to a model, each with the line of code that makes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.linear_model import QuantileRegressor, RidgeClassifierCV
from sklearn.pipeline import make_pipeline

from samplewise.core.words import counted
from samplewise.learners.changes import PIPELINE, code_of_last, prepared, with_last_step, with_settings
from samplewise.learners.encoder import encoder_of
from samplewise.learners.fitting import final_step
from samplewise.learners.least_absolute import LeastAbsolute
from samplewise.learners.least_squares import LeastSquares
from samplewise.learners.monotone import Monotone
from samplewise.learners.named import named_model
from samplewise.learners.recent_window import RecentWindow
from samplewise.learners.tuned_ridge import TunedRidge
from samplewise.paths.steps import unwrap
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.inputs import MOST_COLUMNS, SOME_ROWS

_BAGS = 10  # their mean keeps a tenth of the variance that the halving adds
_MOST_SQUARED = 10  # more features have so many products that they bring a peak of their own
_ALPHAS = (0.1, 1.0, 10.0, 100.0, 1000.0)  # scikit-learn's three, and two more for a peak
# A penalty weighs as much as this many rows. It takes many to hold back a far row, and exact trials cost little.
_LIGHT_FACTORS, _HEAVY_FACTORS, _EXACT_FACTORS = (0.1, 1, 10), (1, 10, 100), (1, 3, 10, 30, 100)
_FLOORS = (0.3, 1, 3, 10)  # in variances of a column; on real tables a tenth seldom sufficed


@dataclass(frozen=True, eq=False)
class Candidate:
    """Only the best of a `group` is reported. `inner` is the work of one fit, in fits of the original.

    One that `widens` the model can still do all that the original could. If it settles on a constant, the rows say so.
    """

    name: str
    estimator: Any
    code: str
    flags: str | None = None
    inner: int = 1
    group: str | None = None
    caution: str = ""
    widens: bool = False


Proposal = Callable[[Case], Iterator[Candidate]]


def tuned_ridge(case: Case) -> Iterator[Candidate]:
    lab, model, intercept = case.lab, case.lab.estimator, case.lab.family.intercept
    argument = "" if intercept else "fit_intercept=False"
    if settings := lab.family.self_tuning:
        yield Candidate("shrinkage tuned on the training rows", *with_settings(model, settings), inner=2)
    elif lab.task.classifier:
        if not lab.scorer.needs_probabilities:
            step = RidgeClassifierCV(alphas=_ALPHAS, fit_intercept=intercept)
            code = f"RidgeClassifierCV(alphas={_ALPHAS}{argument and ', '}{argument})"
            changed = with_last_step(model, step, code, "from sklearn.linear_model import RidgeClassifierCV")
            yield Candidate("ridge tuned on the training rows", *changed, inner=3)
    elif not lab.exact:  # an exact curve takes a fit per training set, where a fixed penalty takes none
        changed = with_last_step(model, TunedRidge(intercept), f"sw.TunedRidge({argument})")
        yield Candidate("ridge tuned on the training rows", *changed)


def stronger_penalty(case: Case) -> Iterator[Candidate]:
    """From the weakest to the strongest."""
    if not (restraints := case.lab.family.restraints):
        yield from _penalties(case, _EXACT_FACTORS[:-1] if case.lab.exact else _LIGHT_FACTORS)
    for settings in restraints:
        if settings.keys() <= case.lab.family.model.get_params().keys():
            spelled = ", ".join(f"{name.rpartition('__')[2]}={value:g}" for name, value in settings.items())
            changed = with_settings(case.lab.estimator, settings)
            yield Candidate(f"a simpler model ({spelled})", *changed, group="a simpler model")


def heavy_penalty(case: Case) -> Iterator[Candidate]:
    return _penalties(case, _EXACT_FACTORS if case.lab.exact else _HEAVY_FACTORS)


def _penalties(case: Case, factors: tuple[float, ...]) -> Iterator[Candidate]:
    """A few penalties on the scale of the features. No label plays a part in choosing them."""
    lab, family = case.lab, case.lab.family
    rows, unit = lab.sample(lab.population, SOME_ROWS), 1.0
    if lab.inputs.width <= MOST_COLUMNS and (X := lab.inputs.matrix(rows)) is not None:
        centred = X - X.mean(axis=0) * family.intercept
        unit = float(np.average(centred**2, axis=0, weights=rows.weights).sum()) or unit
    for factor in factors:
        alpha = float(f"{factor * unit:.1g}")
        if setting := family.stronger_penalty(alpha, factor):
            changed = with_settings(lab.estimator, setting)
        elif family.with_penalty:
            step = family.with_penalty(alpha, family.intercept)
            setting, changed = {"alpha": alpha}, with_last_step(lab.estimator, step, f"sw.{step!r}")
        for name, value in setting.items():
            yield Candidate(f"a stronger penalty ({name}={value:g})", *changed, group="a stronger penalty")


def variance_floor(case: Case) -> Iterator[Candidate]:
    if case.lab.family.variance_floor:
        yield from (with_floor(case, floor) for floor in _FLOORS)


def with_floor(case: Case, floor: float) -> Candidate:
    """The floor is a share of the largest variance, so the columns must be on one scale."""
    model, name = case.lab.estimator, str(case.lab.family.variance_floor)
    is_scaled = unwrap(case.lab.behind_encoder)[0].scale
    changed = with_settings(model, {name: floor}) if is_scaled else prepared(model, "scale", {name: floor})
    return Candidate(f"a floor under the variances ({name}={floor:g})", *changed, group="a floor under the variances")


def intercept(case: Case) -> Iterator[Candidate]:
    model = case.lab.estimator
    if case.lab.family.one_feature:
        changed = with_last_step(model, LeastSquares(), "sw.LeastSquares()")
        yield Candidate("least squares with an intercept", *changed, widens=True)
    elif not case.lab.family.intercept:
        changed = with_settings(model, {"fit_intercept": True})
        yield Candidate("add an intercept", *changed, widens=not case.lab.task.classifier)


def ridge_with_intercept(case: Case) -> Iterator[Candidate]:
    """An intercept alone brings a peak of its own at the smallest sizes, which the penalty removes."""
    if not (case.lab.family.intercept or case.lab.task.classifier or case.lab.exact):
        changed = with_last_step(case.lab.estimator, TunedRidge(), "sw.TunedRidge()")
        yield Candidate("add an intercept, with a tuned ridge", *changed, widens=True)


def logistic_regression(case: Case) -> Iterator[Candidate]:
    """It draws a boundary much like that of a model of each class's features, but assumes nothing of those."""
    if case.lab.family.generative and not case.lab.inputs.is_sparse:
        step, code = named_model("linear", classify=True), "sw.named_model('linear', classify=True)"
        changed = with_last_step(case.lab.estimator, step, code)
        flags = "--model linear" if case.lab.sees_columns else None  # which would lose any steps of the user's own
        yield Candidate("logistic regression instead", *changed._replace(flags=flags))


def clipped_features(case: Case) -> Iterator[Candidate]:
    if case.lab.family.intercept and not case.lab.inputs.is_sparse:
        yield Candidate("clip far-out feature values", *prepared(case.lab.estimator, "clip"), inner=2)


def ranked_features(case: Case) -> Iterator[Candidate]:
    if not case.lab.inputs.is_sparse:
        yield Candidate("replace each feature by its ranks", *prepared(case.lab.estimator, "ranks"), inner=2)


def squares(case: Case) -> Iterator[Candidate]:
    if 0 < case.lab.inputs.width <= _MOST_SQUARED and not (case.lab.family.one_feature or case.lab.family.slow):
        yield Candidate("add squares and products of the features", *prepared(case.lab.estimator, "squares"))


def without_blamed_columns(case: Case) -> Iterator[Candidate]:
    """Not for a model with steps of its own, which may ask for those columns."""
    lab, columns = case.lab, sorted(case.cause.evidence["column_positions"]) if case.cause else []
    if 0 < len(columns) < len(lab.columns) and lab.sees_columns:
        is_encoded = encoder_of(lab.estimator) is not None
        if lab.columns.is_named and not is_encoded and all(isinstance(name, str) for name in lab.columns.frame):
            columns = [lab.columns.name(j) for j in columns]
        dropping = make_column_transformer(("drop", columns), remainder="passthrough")
        model, step = (
            clone(lab.estimator, safe=False),
            f"make_column_transformer(('drop', {columns}), remainder='passthrough')",
        )
        code = f"make_pipeline(model[0], {step}, model[1:])" if is_encoded else f"make_pipeline({step}, model)"
        code = "; ".join(["from sklearn.compose import make_column_transformer", PIPELINE, code])
        shorter = make_pipeline(model[0], dropping, model[1:]) if is_encoded else make_pipeline(dropping, model)
        yield Candidate(f"leave out the {counted(len(columns), 'column')} to blame", shorter, code)


def scored_loss(case: Case) -> Iterator[Candidate]:
    """A learner that minimises the loss that is scored."""
    model, keeps = case.lab.estimator, case.lab.family.intercept
    if case.lab.task.classifier:
        return
    if case.curve.scale.power == 2:
        step = LeastSquares(fit_intercept=keeps)
        yield Candidate("fit for squared loss", *with_last_step(model, step, f"sw.{step!r}"))
    elif case.curve.scale.power == 1 and not keeps and case.lab.inputs.width == 1:
        yield Candidate("fit for absolute loss", *with_last_step(model, LeastAbsolute(), "sw.LeastAbsolute()"))
    elif case.curve.scale.power == 1:
        step = QuantileRegressor(alpha=0, fit_intercept=keeps)
        changed = with_last_step(model, step, repr(step), "from sklearn.linear_model import QuantileRegressor")
        yield Candidate("fit for absolute loss", *changed, inner=8)


def recent_window(case: Case) -> Iterator[Candidate]:
    rows = case.rise.from_size
    yield Candidate(
        f"train on the newest {rows:,} rows",
        RecentWindow(clone(case.lab.estimator, safe=False), rows),
        f"sw.RecentWindow(model, {rows})",
        caution="The window was picked from this curve. Pass the rows oldest first.",
    )


def averaging(case: Case) -> Iterator[Candidate]:
    if case.lab.family.slow:  # most such models are averages already
        return
    model, kind = case.lab.estimator, BaggingClassifier if case.lab.task.classifier else BaggingRegressor
    step = kind(clone(final_step(model), safe=False), _BAGS, max_samples=0.5, bootstrap=False)
    code = f"{kind.__name__}({code_of_last(model)}, {_BAGS}, max_samples=0.5, bootstrap=False)"
    changed = with_last_step(model, step, code, f"from sklearn.ensemble import {kind.__name__}")
    yield Candidate(f"average {_BAGS} fits on half the rows each", *changed, inner=2 * _BAGS)


def monotone(case: Case) -> Iterator[Candidate]:
    loss = case.lab.loss
    # A function has no spelling, so the line calls it `loss`.
    argument = "" if loss is None else f", loss={loss!r}" if isinstance(loss, str) else ", loss=loss"
    guarded = Monotone(clone(case.lab.estimator, safe=False), loss=loss)
    rungs = int(case.curve.sizes[-1]).bit_length() + 1
    yield Candidate("keep a larger fit only if it is no worse", guarded, f"sw.Monotone(model{argument})", inner=rungs)


QUICK_RESORTS: tuple[Proposal, ...] = (ridge_with_intercept, logistic_regression)
"""These suit no cause in particular, so each is tried only if nothing so far is a useful cure at no price."""
LAST_RESORTS: tuple[Proposal, ...] = (squares, monotone, averaging)
"""These take many fits, so they are for a rise that bears on the user's own size, and that nothing has removed."""
