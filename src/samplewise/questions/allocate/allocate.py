"""The public function, and the checks of its request."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.sizes import check_count
from samplewise.core.words import nearest
from samplewise.insight.forecast.history import FEWEST_POINTS
from samplewise.insight.gain import can_be_negative
from samplewise.learners.routing import takes_weights
from samplewise.measure.engine import measure
from samplewise.measure.options import Options
from samplewise.measure.running.budget import Budget
from samplewise.measure.scoring import segments_are_classes
from samplewise.questions.allocate.allocation import Allocation
from samplewise.questions.allocate.choice import Chooser
from samplewise.questions.allocate.harm import hurting
from samplewise.questions.allocate.market import MOST_ROWS, Market, labels_to_set_aside, prices_of
from samplewise.questions.allocate.objective import OBJECTIVES, USUAL_OBJECTIVE, Objective
from samplewise.questions.allocate.study import Study, on_set_aside
from samplewise.questions.allocate.trials import Trials
from samplewise.sources.base import Source

_CURVE_SHARE = 0.4  # of a budget; the trials take more fits than the curve


def allocate(
    estimator: Any,
    table: Any,
    add: int = 600,
    objective: str = USUAL_OBJECTIVE,
    costs: Mapping[Any, float] | None = None,
    *,
    loss: Any = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> Allocation:
    """How many rows of each segment to get, and what they should buy.

    The advice is a simple plan, unless trials on the table's own rows show that another is better.

    Parameters
    ----------
    estimator
        Any scikit-learn estimator or pipeline. It is cloned, never changed.
    table
        A `Table` with `segments`.
    add
        The number of new rows. With `costs`, the plan spends what so many rows cost in today's proportions.
    objective
        What to lower: "overall" for the risk over all rows, "balanced" for the mean of the segments' risks, or "worst"
        for the highest of them.
    costs
        The price of one row, by label. A segment that is left out costs 1. A label on under ten rows is
        not planned for, unless it has a price. Rows without a label, or without a score, are never planned for.
    loss, repeats, random_state, n_jobs, fast, checkpoint, budget, progress, fit_params
        As for `learning_curve`. A checkpoint keeps the curve, but not the trials that follow it.

    Returns
    -------
    Allocation
        The rows by label, and the expected result beside those of today's proportions and of reweighting.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = make_classification(500, weights=[0.9], flip_y=0, random_state=0)
    >>> sw.allocate(GaussianNB(), sw.Table(X, y, segments=y), add=600, repeats=10).rows
    {0: 99, 1: 501}
    """
    options, allowance = Options.among(locals()), Budget(budget)
    market = market_for(table, add, objective, costs)
    if isinstance(loss, list | tuple):
        raise ValueError("allocate takes one loss.")
    share = allowance.part(_CURVE_SHARE)
    curve = measure([estimator], table, sizes=None, losses=[loss], options=options, budget=share)[0][0]
    return allocation_from(curve, estimator, table, market, objective, loss, options, allowance)


def market_for(table: Any, add: Any, objective: Any, costs: Any) -> Market:
    """Checks the request, before any long work."""
    if not isinstance(table, Source) or table.segments is None:
        raise ValueError("A plan needs a table with segments: sw.Table(X, y, segments=labels). For classes, pass y.")
    check_count("For a plan, add", add, 1, MOST_ROWS)
    if objective not in OBJECTIVES:
        raise ValueError(f"There is no objective {objective!r}. {nearest(str(objective), OBJECTIVES)}")
    prices = prices_of(table.segments.original_labels, costs)
    return Market(table.segments, prices, int(add), labels_to_set_aside(table.segments, costs))


def allocation_from(
    curve: Curve,
    estimator: Any,
    table: Source,
    market: Market,
    objective: str,
    loss: Any,
    options: Options,
    budget: Budget,
) -> Allocation:
    """`curve` is that of `estimator` on `table`. The trials get the seconds that are left."""
    if can_be_negative(curve):
        raise ValueError("A plan needs a loss that is never negative.")
    if (points := int(np.isfinite(curve.risk).sum())) < FEWEST_POINTS:
        raise ValueError(
            f"A plan needs a forecast, and so a curve of at least {FEWEST_POINTS} sizes, but this one has {points}. "
            "If a budget or a list of sizes cut it short, allow more."
        )
    if (unlearned := (market.claims > 0) & (market.segments.counts == 0)).any():
        label = market.segments.labels[unlearned.argmax()]
        raise ValueError(f"The segment {label!r} has test rows alone, so nothing shows what its rows would buy.")
    market = market if objective == "overall" else market.within(curve.segments)
    aim = Objective(objective, market)
    if objective != "overall" and len(aim.parts(curve)) < 2:
        why = [str(note) for note in curve.findings if note.kind == "unscored-segments"]
        raise ValueError(
            f"The objective {objective!r} needs the risks of at least two segments. "
            f"{' '.join([*why, *on_set_aside(market)])} Choose the objective 'overall', or other segments."
        )
    trials = Trials(estimator, table, curve, aim.parts(curve), loss, options, budget)
    by_class = curve.setup.task == "classification" and segments_are_classes(table)
    market = market if by_class else market.shunning(list(hurting(table, curve, trials)))
    study = Study(curve, Chooser(market, Objective(objective, market), by_class), trials)
    has_own_weights = any(name.endswith("sample_weight") for name in options.fit_params or ())
    return study.allocation(can_weigh=takes_weights(estimator) and not has_own_weights)
