"""Changes to a model, each with the line of code that makes it."""

import keyword
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.linear_model import QuantileRegressor, RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, RobustScaler

from samplewise.core.losses import make_loss
from samplewise.experiment.parts import MOST_COLUMNS, SOME_ROWS
from samplewise.explain.case import Case
from samplewise.learners.fitting import final_step, route_to_last
from samplewise.learners.least_absolute import LeastAbsolute
from samplewise.learners.least_squares import LeastSquares
from samplewise.learners.monotone import Monotone
from samplewise.learners.recent_window import RecentWindow
from samplewise.learners.tuned_ridge import TunedRidge

_CLONE = "from sklearn.base import clone"
_PIPELINE = "from sklearn.pipeline import make_pipeline"
_PREPROCESSING = "from sklearn.preprocessing import"
_BAGS = 10  # their mean keeps a tenth of the variance that the halving adds
_CLIP = 3  # interquartile ranges, which are four standard deviations of a normal feature
_MOST_SQUARED = 10  # more features have so many products that they bring a peak of their own
_ALPHAS = (0.1, 1.0, 10.0, 100.0, 1000.0)  # scikit-learn's three, and two more for a peak
# A penalty weighs as much as this many rows. It takes many to hold back a far row, and exact trials cost little.
_LIGHT_FACTORS, _HEAVY_FACTORS, _EXACT_FACTORS = (0.1, 1, 10), (1, 10, 100), (1, 3, 10, 30, 100)


@dataclass(frozen=True, eq=False)
class Candidate:
    """Only the best of a `group` is reported. `inner` is the work of one fit, in fits of the original."""

    name: str
    estimator: Any
    code: str
    inner: int = 1
    group: str | None = None
    caution: str = ""


Proposal = Callable[[Case], Iterator[Candidate]]


def tuned_ridge(case: Case) -> Iterator[Candidate]:
    model, intercept = case.lab.estimator, case.lab.family.intercept
    argument = "" if intercept else "fit_intercept=False"
    if settings := case.lab.family.self_tuning:
        yield Candidate("shrinkage tuned on the training rows", *_set(model, **settings), 2)
    elif case.lab.task.classifier:
        if not make_loss(case.lab.loss, case.lab.task).needs_probabilities:
            step = RidgeClassifierCV(alphas=_ALPHAS, fit_intercept=intercept)
            code = f"RidgeClassifierCV(alphas={_ALPHAS}{argument and ', '}{argument})"
            changed = _swap(model, step, code, "from sklearn.linear_model import RidgeClassifierCV")
            yield Candidate("ridge tuned on the training rows", *changed, 3)
    elif not case.lab.exact:  # an exact curve takes a fit per training set, where a fixed penalty takes none
        changed = _swap(model, TunedRidge(intercept), f"sw.TunedRidge({argument})")
        yield Candidate("ridge tuned on the training rows", *changed)


def stronger_penalty(case: Case) -> Iterator[Candidate]:
    return _penalties(case, _EXACT_FACTORS[:-1] if case.lab.exact else _LIGHT_FACTORS)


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
            changed = _set(lab.estimator, **setting)
        elif family.with_penalty:
            step = family.with_penalty(alpha, family.intercept)
            setting, changed = {"alpha": alpha}, _swap(lab.estimator, step, f"sw.{step!r}")
        for name, value in setting.items():
            yield Candidate(f"a stronger penalty ({name}={value:g})", *changed, group="a stronger penalty")


def intercept(case: Case) -> Iterator[Candidate]:
    model = case.lab.estimator
    if case.lab.family.one_feature:
        yield Candidate("least squares with an intercept", *_swap(model, LeastSquares(), "sw.LeastSquares()"))
    elif not case.lab.family.intercept:
        yield Candidate("add an intercept", *_set(model, fit_intercept=True))


def ridge_with_intercept(case: Case) -> Iterator[Candidate]:
    """An intercept alone brings a peak of its own at the smallest sizes, which the penalty removes."""
    model = case.lab.estimator
    if not (case.lab.family.intercept or case.lab.task.classifier or case.lab.exact):
        yield Candidate("add an intercept, with a tuned ridge", *_swap(model, TunedRidge(), "sw.TunedRidge()"))


def clipped_features(case: Case) -> Iterator[Candidate]:
    model = case.lab.estimator
    if case.lab.family.intercept and not case.lab.inputs.is_sparse:
        limits = {"a_min": -_CLIP, "a_max": _CLIP}
        last = clone(final_step(model), safe=False)
        step = make_pipeline(RobustScaler(), FunctionTransformer(np.clip, kw_args=limits), last)
        code = f"make_pipeline(RobustScaler(), FunctionTransformer(np.clip, kw_args={limits}), {_last(model)})"
        imports = ("import numpy as np", _PIPELINE, f"{_PREPROCESSING} FunctionTransformer, RobustScaler")
        yield Candidate("clip far-out feature values", *_swap(model, step, code, *imports), 2)


def squares(case: Case) -> Iterator[Candidate]:
    model = case.lab.estimator
    if 0 < case.lab.inputs.width <= _MOST_SQUARED and not case.lab.family.one_feature:
        step = make_pipeline(PolynomialFeatures(2, include_bias=False), clone(final_step(model), safe=False))
        imports = (_PIPELINE, f"{_PREPROCESSING} PolynomialFeatures")
        code = f"make_pipeline(PolynomialFeatures(2, include_bias=False), {_last(model)})"
        yield Candidate("add squares and products of the features", *_swap(model, step, code, *imports))


def scored_loss(case: Case) -> Iterator[Candidate]:
    """A learner that minimises the loss that is scored."""
    model, keeps = case.lab.estimator, case.lab.family.intercept
    if case.lab.task.classifier:
        return
    if case.curve.scale.power == 2:
        step = LeastSquares(fit_intercept=keeps)
        yield Candidate("fit for squared loss", *_swap(model, step, f"sw.{step!r}"))
    elif case.curve.scale.power == 1 and not keeps and case.lab.inputs.width == 1:
        yield Candidate("fit for absolute loss", *_swap(model, LeastAbsolute(), "sw.LeastAbsolute()"))
    elif case.curve.scale.power == 1:
        step = QuantileRegressor(alpha=0, fit_intercept=keeps)
        changed = _swap(model, step, repr(step), "from sklearn.linear_model import QuantileRegressor")
        yield Candidate("fit for absolute loss", *changed, 8)


def recent_window(case: Case) -> Iterator[Candidate]:
    rows = case.rise.from_size
    yield Candidate(
        f"train on the newest {rows:,} rows",
        RecentWindow(clone(case.lab.estimator, safe=False), rows),
        f"sw.RecentWindow(model, {rows})",
        caution="The window was picked from this curve. Pass the rows oldest first.",
    )


def averaging(case: Case) -> Iterator[Candidate]:
    model, kind = case.lab.estimator, BaggingClassifier if case.lab.task.classifier else BaggingRegressor
    step = kind(clone(final_step(model), safe=False), _BAGS, max_samples=0.5, bootstrap=False)
    code = f"{kind.__name__}({_last(model)}, {_BAGS}, max_samples=0.5, bootstrap=False)"
    changed = _swap(model, step, code, f"from sklearn.ensemble import {kind.__name__}")
    yield Candidate(f"average {_BAGS} fits on half the rows each", *changed, 2 * _BAGS)


def monotone(case: Case) -> Iterator[Candidate]:
    loss = case.lab.loss
    # A function has no spelling, so the line calls it `loss`.
    argument = "" if loss is None else f", loss={loss!r}" if isinstance(loss, str) else ", loss=loss"
    guarded = Monotone(clone(case.lab.estimator, safe=False), loss=loss)
    rungs = int(case.curve.sizes[-1]).bit_length() + 1
    yield Candidate("keep a larger fit only if it is no worse", guarded, f"sw.Monotone(model{argument})", rungs)


LAST_RESORTS: tuple[Proposal, ...] = (ridge_with_intercept, squares, monotone, averaging)
"""These take many fits, so each is tried only if nothing so far removes the rise."""


def _last(model: Any) -> str:
    """The code that gets the last step."""
    return "model" + "[-1]" * len(route_to_last(model))


def _set(model: Any, **settings: Any) -> tuple[Any, str]:
    named = {"__".join([*route_to_last(model), name]): value for name, value in settings.items()}
    arguments = _arguments({name: repr(value) for name, value in named.items()})
    return clone(model).set_params(**named), f"{_CLONE}; clone(model).set_params({arguments})"


def _swap(model: Any, step: Any, code: str, *imports: str) -> tuple[Any, str]:
    if not (name := "__".join(route_to_last(model))):
        return step, "; ".join([*imports, code])
    line = f"clone(model).set_params({_arguments({name: code})})"
    return clone(model).set_params(**{name: step}), "; ".join([_CLONE, *imports, line])


def _arguments(values: dict[str, str]) -> str:
    """A step may have any name, such as "my model"."""
    plain = all(name.isidentifier() and not keyword.iskeyword(name) for name in values)
    if plain:
        return ", ".join(f"{name}={value}" for name, value in values.items())
    return "**{" + ", ".join(f"{name!r}: {value}" for name, value in values.items()) + "}"
