"""The whole job: measure, decide, explain and price."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.core.progress import tracker
from samplewise.insight.advice.window import Window, best_history
from samplewise.learners.fitting import fresh
from samplewise.measure.learning import by_loss
from samplewise.measure.options import Options
from samplewise.measure.resuming.checkpoint import locked
from samplewise.measure.running.budget import Budget
from samplewise.questions.allocate.allocate import allocation_from
from samplewise.questions.analyze.follow_up import Explained, conclude, explain
from samplewise.questions.analyze.leads import leads
from samplewise.questions.analyze.question import Question, question_of
from samplewise.questions.analyze.race import Race
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.curves import summed_curves
from samplewise.questions.enumeration import patience
from samplewise.questions.explain.lab import Lab
from samplewise.sources.resolve import as_source

_SHARE_BEFORE_A_PLAN = 0.7  # of a budget; the rest is for the plan's trials


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after something was measured. `answer` is the analysis of that."""

    def __init__(self, answer: Analysis, cause: KeyboardInterrupt) -> None:
        self.answer, self.cause = answer, cause


def analyze(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    sizes: Any = None,
    loss: Any = None,
    goal: float | str | None = None,
    rivals: bool | Mapping[str, Any] | None = None,
    add: int | None = None,
    cost_per_row: float | None = None,
    value_per_point: float | None = None,
    objective: str | None = None,
    costs: Mapping[Any, float] | None = None,
    name: str | None = None,
    follow_up: bool = True,
    max_fits: int | None = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> Analysis:
    """Will more data help, and if not, why? Says which model to use, and whether rows are worth their price.

    On a `Discrete` the curves are exact where that is possible and quick, and sampled otherwise. After Ctrl-C, the
    `answer` of the KeyboardInterrupt holds the analysis of what had been measured, if anything had.

    Parameters
    ----------
    estimator
        Any scikit-learn estimator or pipeline, which is cloned and never changed. With None, all of ours compete.
    data
        The features X, or a `Table`, `Simulator` or `Discrete` alone.
    y
        The target, if `data` is X.
    sizes
        As for `learning_curve`. More may be added around a rise, and a note then names them.
    loss
        As for `learning_curve`, or a list. The first is analysed; the rest go to `other_curves`.
    goal
        A risk to reach, or a measure by name such as "F1 0.8" or "RMSE 50". The answer says how many rows it takes.
    rivals
        The models to measure beside `estimator`, on the same rows. By default, on a table, they are "linear",
        "forest", "boosting" and "blend". True adds those on any source, False none, and a mapping your own by name.
    add
        The new rows that the advice is about. By default they are the best purchase if there are prices, or else nine
        times today's rows, or with `time` as many again.
    cost_per_row, value_per_point
        The price of a new row, and what it is worth to you to improve by a point: 0.01 of a rate or score such as the
        AUC, or one unit of the target for RMSE and MAE. With both, the decision is whether the rows pay.
    objective, costs
        As for `allocate`. With a table that has segments, `add` also gives an `allocation` for the advised model.
    name
        What the advice calls `estimator`; by default the class of its last step. A rival of that name is skipped.
    follow_up
        False to skip the experiments that confirm, explain and remedy a rise.
    max_fits
        The most fits for those experiments; a large fit counts as several. The default is 30,000 or the work of the
        main curve if that is more, and for a slow model such as a forest half of that work.
    repeats, random_state, n_jobs, fast, checkpoint, budget, progress, fit_params
        As for `learning_curve`. Each model gets a checkpoint file of its own and a share of the budget; a network,
        search, function or program gets most of it. Follow-ups get the seconds that the curves leave. `fit_params` are
        for `estimator` alone, and with them no causes or remedies are tried.

    Returns
    -------
    Analysis
        The advice and its price, with the curve, its shape, causes and remedies.

    Examples
    --------
    >>> import samplewise as sw
    >>> rising = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    >>> found = sw.analyze(sw.LeastSquares(fit_intercept=False), rising)
    >>> found.diagnosis.rises, found.causes[0].kind, found.remedies[0].name
    ([(1, 70)], 'leverage', 'add an intercept')
    """
    options, allowance = Options.among(locals()), Budget(budget)
    question = question_of(as_source(data, y, estimator), locals())
    with locked(checkpoint), tracker(options.label, 0, limited=bool(budget)):
        if isinstance(summed := _summed(question, options, allowance), Analysis):
            return summed
        for_curves = allowance.part(_SHARE_BEFORE_A_PLAN if question.market else 1)
        race = Race(question.models, question.given, question.source, question.losses, options, for_curves)
        race.findings += summed
        try:
            race.run(question.sizes)
            race.steady()
            return _answer(question, race, options, allowance)
        except KeyboardInterrupt as stop:
            if not race.stop():
                raise
            so_far = Explained(race.curves(question.given or race.advised())[0])
            raise Interrupted(_concluded(question, race, so_far), stop) from None


def _summed(question: Question, options: Options, budget: Budget) -> Analysis | list[Finding]:
    """The analysis of an exact curve, or why there is none. Beside rivals, only the same draws give a paired gap."""
    name, source = next(iter(question.models)), question.source
    fits = 0 if len(question.models) > 1 else patience(question.sizes, budget)
    found, findings = summed_curves(
        [question.models[name]], source, question.sizes, question.losses, options, fits, budget
    )
    if found is None:
        return findings
    if options.repeats:
        findings.append(Finding("exact", "The curve is exact, so it needed no repeats.", "info"))
    curve, *others = found[0]
    answer = conclude(_explained(question, name, curve, options, budget), name, goal=question.goal, findings=findings)
    return replace(answer, other_curves=by_loss(question.losses[1:], others), asked=question.asked)


def _answer(question: Question, race: Race, options: Options, budget: Budget) -> Analysis:
    """The user's own curve is explained, if there is one. All else is about the model that is advised."""
    advised = race.advised()
    race.calibrate(advised)
    subject = question.given or advised
    found = _concluded(question, race, _explained(question, subject, race.curves(subject)[0], options, budget))
    if question.follow_up and budget.seconds_left > 0:
        found = replace(found, findings=(*found.findings, *leads(question.source, race.standing())))
    if question.market is None:
        return found
    curve, model, own = race.curves(advised)[0], question.models[advised], advised == question.given
    options = options if own else replace(options, fit_params=None)
    try:
        plan = allocation_from(
            curve, model, question.source, question.market, question.objective, race.loss, options, budget
        )
    except ValueError as error:
        return replace(found, findings=(*found.findings, Finding("no-plan", f"There is no plan by segment. {error}")))
    return replace(found, allocation=plan)


def _explained(question: Question, name: str, curve: Curve, options: Options, budget: Budget) -> Explained:
    if not question.follow_up:
        return Explained(curve, followed_up=False)
    model, loss, default = question.models[name], question.losses[0], question.sizes is None
    lab = Lab(model, question.source, loss, curve, options, budget, question.max_fits, default_sizes=default)
    return explain(lab, curve)


def _concluded(question: Question, race: Race, explained: Explained) -> Analysis:
    subject = question.given or race.advised()
    found = conclude(explained, subject, standing=race.standing(), goal=question.goal, findings=race.findings)
    if found.advice:
        found = replace(found, advice=replace(found.advice, estimator=fresh(question.models[found.advice.model])))
    curve = race.curves(race.advised())[0]
    if curve.setup.time:
        rows, older_rows_hurt = best_history(curve)
        found = replace(found, window=Window(rows, question.source.time_of_newest(rows), older_rows_hurt))
    others = by_loss(question.losses[1:], race.curves(subject)[1:])
    found = replace(found, rivals=race.rivals_of(subject), other_curves=others, asked=question.asked)
    return found.priced(**vars(question.prices))
