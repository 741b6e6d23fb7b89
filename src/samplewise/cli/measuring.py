"""The commands that measure on a user's table: analyze, compare and sweep."""

from argparse import Namespace
from typing import Any

import samplewise as sw
from samplewise.cli.flags import Command
from samplewise.cli.job import Invocation
from samplewise.cli.models import with_changes
from samplewise.cli.rerun import predicting
from samplewise.cli.results import deliver
from samplewise.cli.values import one_loss, parse_costs, parse_rows, parse_sizes, parse_values
from samplewise.core.findings import Noted
from samplewise.core.losses import loss_called
from samplewise.core.progress import tell
from samplewise.insight.goals import read_goal
from samplewise.learners.adapters.command import CommandModel
from samplewise.learners.named import USUAL_RIVALS, spelled_plainly
from samplewise.questions.analyze.analyze import Interrupted
from samplewise.show.page import Step

_NO_FIT_TO_ALL_ROWS = ("distrusted", "no-signal", "older-rows-hurt")


def analyze(given: Namespace) -> None:
    if given.goal is not None and (meant := loss_called(read_goal(given.goal, "--goal").measure)):
        given.loss = given.loss or [meant]
    if (given.objective or given.cost) and not (given.by and given.add):
        raise ValueError("--objective and --cost shape a plan by segment, so they need --by COL and --add ROWS.")
    costs = parse_costs(given.cost)
    sizes, add, job = parse_sizes(given.sizes), parse_rows(given.add, "--add"), Invocation(given)
    # Without a model all of ours compete, unless a flag needs one to act on.
    written = given.model = given.model or ("linear" if given.prepare or given.set or not given.usual_rivals else None)
    model = written and with_changes(job.model(written), given.prepare, given.set)
    # A changed model gets another name, so that the plain one can be its rival.
    name = written and _model_name(written) + " (changed)" * bool(given.prepare or given.set)
    rivals = {_model_name(rival): rival for rival in (*USUAL_RIVALS[::-1] * given.usual_rivals, *given.rival)}
    question: dict[str, Any] = {
        "sizes": sizes,
        "loss": given.loss or None,
        "goal": given.goal,
        "rivals": {label: job.model(rival) for label, rival in rivals.items()},
        "add": add,
        "cost_per_row": given.cost_per_row,
        "value_per_point": given.value_per_point,
        "objective": given.objective and given.objective.lower(),
        "costs": costs,
        "follow_up": given.follow_up,
        "max_fits": given.max_fits,
    }
    try:
        with job.fitting():
            found = sw.analyze(model, job.table, name=name, **question, **job.options)
    except Interrupted as stop:
        deliver(stop.answer, given)
        raise stop.cause from None
    _hint_at_failures(found, job)
    advice, steps = found.advice, []
    if advice and given.file and advice.reason not in _NO_FIT_TO_ALL_ROWS:
        own = advice.model == name
        command = predicting(given, given.model if own else rivals[advice.model], own=own)
        steps.append(Step(f"Predict new rows with {advice.model}", command))
    deliver(found, given, model=written or (advice.model if advice else None), last_steps=steps)


def _hint_at_failures(found: Noted, job: Invocation) -> None:
    if any(finding.kind == "rival-failed" for finding in found.findings) and (hint := job.hint_on_failure()):
        tell(hint)


def _model_name(written: str) -> str:
    """One spelling for each of ours, so that the given model is never its own rival."""
    if isinstance(written, Command):
        return CommandModel(written).title
    return written if ":" in written else spelled_plainly(written)


def compare(given: Namespace) -> None:
    if len(names := given.model) < 2:
        raise ValueError("compare needs two or more models, such as --model linear --model forest.")
    sizes, job = parse_sizes(given.sizes), Invocation(given)
    labels = [_model_name(name) if isinstance(name, Command) else name for name in names]
    labels = [f"{label} ({i + 1})" if label in labels[:i] else label for i, label in enumerate(labels)]
    models = {label: job.model(name) for label, name in zip(labels, names, strict=True)}
    with job.fitting():
        found = sw.compare(models, job.table, sizes=sizes, loss=given.loss or None, **job.options)
    _hint_at_failures(found, job)
    deliver(found, given)


def sweep(given: Namespace) -> None:
    loss = one_loss(given.loss, given.name)
    sizes, values, job = parse_sizes(given.sizes) or [None], parse_values(given.values, "--values"), Invocation(given)
    model = job.model(given.model)
    question = {"param": given.param, "values": values, "loss": loss, **job.options}
    with job.fitting():
        if len(sizes) > 1:
            found: Any = sw.complexity_map(model, job.table, sizes=sizes, **question)
        else:
            found = sw.complexity_curve(model, job.table, size=sizes[0], **question)
    deliver(found, given, data=None if len(sizes) > 1 else found.to_dict() | {"curve": found.to_dict()})
