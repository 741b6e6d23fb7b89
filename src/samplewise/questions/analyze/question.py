"""What a call of `analyze` asks, checked before any long work."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from samplewise.core.arrays import Ints
from samplewise.core.losses import loss_called, make_loss, make_task, scale_of, wants_labels
from samplewise.core.sizes import check_count, check_sizes
from samplewise.core.task import holds_classes
from samplewise.insight.advice.money import Prices
from samplewise.insight.goals import Goal, read_goal
from samplewise.learners.adapters.base import title_of
from samplewise.learners.named import USUAL_RIVALS, name_of, named_model
from samplewise.measure.learning import loss_list
from samplewise.questions.allocate.allocate import market_for
from samplewise.questions.allocate.market import Market
from samplewise.questions.allocate.objective import USUAL_OBJECTIVE
from samplewise.questions.compare.compare import MOST_MODELS
from samplewise.sources.base import Source

_LARGEST_COUNT = 10**12
_REPEATED = (
    "sizes",
    "repeats",
    "goal",
    "max_fits",
    "budget",
    "rivals",
    "add",
    "cost_per_row",
    "value_per_point",
    "objective",
    "costs",
)
"""The arguments that a report writes out, so that the call can be made again."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """`models` are in the order in which to measure them. `given` names the user's own, if there is one."""

    source: Source
    models: dict[str, Any]
    given: str | None
    losses: list[Any]
    sizes: Ints | None
    goal: Goal | None
    prices: Prices
    market: Market | None
    objective: str
    follow_up: bool
    max_fits: int | None
    asked: dict[str, Any]


def question_of(source: Source, call: Mapping[str, Any]) -> Question:
    """`call` has the arguments of `analyze` by name."""
    for name, least in (("max_fits", 0), ("add", 1)):
        if call[name] is not None:
            check_count(name, call[name], least, _LARGEST_COUNT)
    prices = Prices(call["cost_per_row"], call["value_per_point"])
    sizes = None if call["sizes"] is None else check_sizes(call["sizes"], source.pool)
    goal = None if call["goal"] is None else read_goal(call["goal"])
    losses = loss_list(loss_called(goal.measure) if goal and call["loss"] is None else call["loss"])
    given, models = models_of(call["estimator"], call["name"], call["rivals"], source, losses)
    if goal:  # one in another measure is refused
        scored = make_loss(losses[0], make_task(next(iter(models.values())), source.example()[1], losses))
        goal.risk(scale_of(scored.name, losses[0] if isinstance(losses[0], str) else None))
    objective = USUAL_OBJECTIVE if call["objective"] is None else call["objective"]
    is_planned = call["objective"] is not None or call["costs"] is not None or bool(call["add"] and source.segments)
    asked = {name: call[name] for name in _REPEATED} | {flag: False for flag in ("follow_up", "fast") if not call[flag]}
    return Question(
        source=source,
        models=models,
        given=given,
        losses=losses,
        sizes=sizes,
        goal=goal,
        prices=prices,
        market=market_for(source, call["add"], objective, call["costs"]) if is_planned else None,
        objective=objective,
        follow_up=call["follow_up"],
        max_fits=call["max_fits"],
        asked=asked | {"sizes": sizes},
    )


def models_of(
    estimator: Any, name: str | None, rivals: Any, source: Source, losses: list[Any]
) -> tuple[str | None, dict[str, Any]]:
    """The one that is likeliest to win goes first, so that the others can be dropped against it."""
    if not (rivals is None or isinstance(rivals, bool) or (isinstance(rivals, Mapping) and len(rivals) <= MOST_MODELS)):
        raise ValueError(f'rivals must be None, True, False, or up to {MOST_MODELS} models by name: {{"tree": ...}}.')
    own = {str(label): model for label, model in rivals.items()} if isinstance(rivals, Mapping) else {}
    y, usual = source.example()[1], list(reversed(USUAL_RIVALS))
    if estimator is None:
        classify = any(map(wants_labels, losses)) if all(isinstance(loss, str) for loss in losses) else holds_classes(y)
        usual = usual[-1:] if rivals is False else usual
        return None, {label: named_model(label, classify=classify, drop=source.left_out) for label in usual} | own
    if rivals is True or (rivals is None and source.pool):
        classify = make_task(estimator, y, losses).classes is not None
        own = {label: named_model(label, classify=classify, drop=source.left_out) for label in usual}
    name = name or name_of(estimator)
    given = name or title_of(estimator) + " (given)" * (title_of(estimator) in own)
    return given, {given: estimator} | {label: model for label, model in own.items() if label != given}
