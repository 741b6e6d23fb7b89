"""The changes by which causes are tested. Each function yields none if its cause cannot apply."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from samplewise.core.arrays import Floats, Ints
from samplewise.core.words import counted, listed, number
from samplewise.learners.families.objectives import own_loss
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes.base import Change
from samplewise.questions.explain.columns import Altered, changed
from samplewise.questions.explain.lab import MANY_ROWS
from samplewise.questions.explain.remedies.candidates import stronger_penalty, with_floor

_OFTEN, _AT_TIMES = 0.2, 0.01  # the chances of a collapse from which a column is blamed: the worst first, then all
_FEW_ROWS = 5  # the mean of fewer rows has over a fifth of the noise of one
_RARE = 0.1  # of the rows; in a tiny training set even a common value is in few
_LONG_TAIL = 6  # the excess kurtosis of an exponential distribution
_MOST_COLUMNS = 60  # to try one by one, at two fits each
_UNEVEN = 1.5  # the commonest class has this many times the rows of the rarest, as in a split of 60 to 40


def shuffled_time(case: Case) -> Iterator[Change]:
    if case.curve.setup.time:
        source = case.lab.source.with_shuffled_time(np.random.default_rng(case.lab.main.seed))
        story = "Older rows hurt: they differ from those that the model is tested on, and more rows reach further back."
        yield Change("with the times shuffled", story, {"best_window": case.rise.from_size}, source=source)


def no_steady_columns(case: Case) -> Iterator[Change]:
    """Without the rarest values, commoner ones collapse on fewer rows, so those go next."""
    if not (case.lab.family.variance_floor and len(case.lab.columns)):
        return
    chances = case.lab.columns.chance_of_one_value(case.rise.to_size)
    story = (
        "Rare values make the model too sure. In {}, the training rows of a class can all have the same value. The "
        "model then takes the variance for zero, and lets that one column outvote the rest."
    )
    worst, suspects = _above(chances, _OFTEN), _above(chances, _AT_TIMES)
    for blamed in (worst, suspects)[len(worst) == len(suspects) :]:
        yield from _leaving_out(case, blamed, story, chance_of_collapse=chances)
    if len(suspects):
        story += " No experiment singled out the columns to blame: those named are only the likeliest."
        story, evidence = _blaming(case, suspects, story, chance_of_collapse=chances)
        floored = with_floor(case, 1).estimator  # a column's whole variance, beside which no class's makes it sure
        yield Change("with a floor under every variance", story, evidence | {"columns_confirmed": False}, floored)


def its_own_loss(case: Case) -> Iterator[Change]:
    """A steady fall does not explain a rise that keeps coming back, and an unknown learner's loss is only a guess."""
    loss, scored = own_loss(case.lab.family, case.lab.task), case.curve.loss
    name = getattr(loss, "name", loss)
    if name not in (None, scored) and not case.period and case.lab.family.name != "other":
        story = f"The model gets better at the wrong thing: it is fitted for {name} loss, but scored by {scored} loss."
        yield Change(f"under {name} loss", story, {"own_loss": name}, loss=loss, must_fall=True)


def no_rare_values(case: Case) -> Iterator[Change]:
    shares, top = case.lab.columns.rare_share(), case.rise.to_size
    if len(blamed := _above(np.where(shares < min(_RARE, _FEW_ROWS / top), shares, 0), 0)):
        story = (
            "Rare categories are learned from too few rows. In {}, a rare value is typically in "
            f"{number(top * np.median(shares[blamed]), 2)} of {top:,} training rows. Until one turns up it does no "
            "harm; then the model fits the noise of those few rows."
        )
        yield from _leaving_out(case, blamed, story, rows_per_rare_value=top * shares)


def no_long_tails(case: Case) -> Iterator[Change]:
    columns = case.lab.columns
    kurtosis = np.array([stats.kurtosis(values) if len(values) else 0 for values in columns.quantities])
    if len(blamed := _above(kurtosis, _LONG_TAIL)):
        story = "Long tails mislead the model, in {}. More rows bring more extreme values, and those decide the fit."
        source = Altered(case.lab.source, columns.made_normal(blamed))
        label = "with the same values spaced as on a bell curve"
        yield Change(label, *_blaming(case, blamed, story, excess_kurtosis=kurtosis), source=source)


def held_back(case: Case) -> Iterator[Change]:
    if case.fits_own_rows and (penalties := list(stronger_penalty(case))):
        top, strongest = case.points(case.curve)[1], penalties[-1]
        training, risk = float(case.curve.train_risk[top]), case.curve.risk[top]
        story = (
            "The model starts to fit noise. On the fewest rows it can do little, and so does little harm. At "
            f"{case.ends[1]:,} rows its training loss is {number(training)}, against {number(risk)} on new rows."
        )
        yield Change(f"with {strongest.name}", story, {"training_loss": training}, strongest.estimator)


def no_misfit_columns(case: Case) -> Iterator[Change]:
    lab, top = case.lab, case.points(case.curve)[1]
    varying = np.flatnonzero(lab.columns.commonest_share() < 1)
    if case.fits_own_rows or not (lab.family.linear and 1 < len(varying) <= _MOST_COLUMNS):
        return
    many = lab.sample(lab.population, MANY_ROWS)

    def loss_without(held: Ints) -> float:
        rows = replace(many, X=changed(many.features(), lab.columns.held(held)), index=np.arange(len(many)))
        return lab.loss_of(lab.fit(rows), rows)

    alone = np.full(len(lab.columns), np.inf)
    alone[varying] = [loss_without(np.array([j])) for j in varying]
    order = np.argsort(alone, kind="stable")
    # Columns that say the same hide each other's harm, so they go together: the fewest that undo most of the rise.
    together = np.array([loss_without(order[:count]) for count in range(1, len(varying))])
    blamed = order[: 1 + int(np.argmax(together <= together.min() + case.rise.height / 5))]
    story = (
        "The model's form does not suit {}. More rows only make it surer of a wrong answer: at "
        f"{case.ends[1]:,} rows its loss is {number(case.curve.train_risk[top])} even on its own training rows."
    )
    yield from _leaving_out(case, blamed, story, training_loss_without_it=alone)


def level_classes(case: Case) -> Iterator[Change]:
    classes, counts = case.lab.task.classes, case.lab.task.counts
    if classes is None or counts is None or case.lab.exact or not case.curve.scale.error_rate:
        return
    if counts.max() >= _UNEVEN * counts.min():
        rare, share = classes.tolist(), float(counts.max() / counts.sum())
        common = rare.pop(np.argmax(counts))
        story = (
            f"The error rate favours a model that always says {common!r}, as {share:.0%} of the rows are. With more "
            f"rows the model names {listed(map(repr, rare), most=4)} more often, and that adds more false alarms than "
            "finds. If the rarer rows matter to you, score by balanced_accuracy or auc."
        )
        evidence = {"commonest_class": common, "its_share": share, "rarer_classes": rare}
        yield Change("with every class given the same weight", story, evidence, loss="balanced_accuracy")


def _above(values: Floats, threshold: float) -> Ints:
    """Their positions, highest first."""
    return np.argsort(-values, kind="stable")[: np.count_nonzero(values > threshold)]


def _leaving_out(case: Case, blamed: Ints, story: str, **measure: Floats) -> Iterator[Change]:
    """With no column left any rise would go, which shows nothing."""
    if 0 < len(blamed) < np.count_nonzero(case.lab.columns.commonest_share() < 1):
        label = "without those columns" if len(blamed) > 1 else "without that column"
        source = Altered(case.lab.source, case.lab.columns.held(blamed))
        yield Change(label, *_blaming(case, blamed, story, **measure), source=source)


def _blaming(case: Case, blamed: Ints, story: str, **measure: Floats) -> tuple[str, dict[str, Any]]:
    """The story with the columns in its gap, and its evidence. `measure` has a value for every column."""
    names, ((title, values),) = case.lab.columns.frame.columns[blamed].tolist(), measure.items()
    where = listed(map(repr, names), most=6)
    if not case.lab.columns.is_named:
        where = f"position{'s' * (len(names) > 1)} {where}, counting from 0"
    table = [{"column": name, title: float(values[j])} for j, name in zip(blamed, names, strict=True)]
    evidence = {"columns": names, "column_positions": blamed.tolist(), "columns_to_blame": table}
    return story.format(f"{counted(len(names), 'column')} ({where})"), evidence | {"columns_confirmed": True}
