"""The commands that measure on a user's table: analyze, compare and sweep."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import samplewise as sw
from samplewise.cli.flags import Command
from samplewise.cli.job import Invocation
from samplewise.cli.models import is_own, with_changes
from samplewise.cli.results import check_outputs, deliver
from samplewise.cli.values import parse_costs, parse_rows, parse_sizes, parse_values
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.insight.goals import read_goal
from samplewise.learners.adapters.command import CommandModel
from samplewise.learners.named import spelled_plainly
from samplewise.learners.rivals import USUAL_RIVALS
from samplewise.questions.explain.results import Remedy


def analyze(given: Namespace) -> None:
    check_outputs(given, given.save, given.checkpoint)
    if given.goal is not None:
        read_goal(given.goal, "--goal")
    if (given.objective or given.cost) and not (given.by and given.add):
        raise ValueError("--objective and --cost shape a plan by segment, so they need --by COL and --add ROWS.")
    costs = parse_costs(given.cost)
    sizes, add, job = parse_sizes(given.sizes), parse_rows(given.add, "--add"), Invocation(given)
    name, (model, table) = _model_name(given.model), job.entrant(given.model, prepared=bool(given.prepare))
    # A changed model gets another name, so that the plain one can be its rival.
    changed = " (changed)" if given.prepare or given.set else ""
    name, model = name + changed, with_changes(model, given.prepare, given.set)
    rivals = {_model_name(rival): rival for rival in (*USUAL_RIVALS * given.usual_rivals, *given.rival)}
    question: dict[str, Any] = {
        "sizes": sizes,
        "loss": given.loss or None,
        "goal": given.goal,
        "rivals": {label: job.rival(rival) for label, rival in rivals.items()},
        "add": add,
        "cost_per_row": given.cost_per_row,
        "objective": given.objective and given.objective.lower(),
        "costs": costs,
        "follow_up": given.follow_up,
        "max_fits": given.max_fits,
    }
    with job.fitting():
        found = sw.analyze(model, table, name=name, **question, **job.options)
    found = replace(job.noted(found, found.curve), curve=_labelled(found.curve, job, given.model, changed))
    if any(is_own(rival) and label not in (name, *found.rivals) for label, rival in rivals.items()):
        found = replace(found, findings=(*found.findings, *job.on_failure()))
    if found.remedies and not is_own(given.model) and not given.free_text:
        form = f"impute={job.forms.has_gaps}" + ", sparse=True" * job.forms.sparse
        call = f"sw.named_model({given.model!r}, classify={job.classify}, {form})"
        call += ", with the changes of your --prepare and --set" * bool(changed)
        found = replace(
            found, findings=(*found.findings, Finding("follow-up", f"In a remedy's code, model is {call}.", "info"))
        )
    if given.set:
        found = replace(found, remedies=list(map(_without_settings, found.remedies)))
    deliver(found, given)


def _without_settings(remedy: Remedy) -> Remedy:
    """Another model would refuse the settings of this one."""
    if not (remedy.flags or "").startswith("--model"):
        return remedy
    return replace(remedy, summary=f"{remedy.summary} It is another model, so leave out your --set.")


def _model_name(written: str) -> str:
    """One spelling for each of ours, so that the given model is never its own rival."""
    if isinstance(written, Command):
        return CommandModel(written).title
    return written if ":" in written else spelled_plainly(written)


def compare(given: Namespace) -> None:
    check_outputs(given, given.checkpoint)
    if len(names := given.model) < 2:
        raise ValueError("compare needs two or more models, such as --model linear --model forest.")
    sizes, job = parse_sizes(given.sizes), Invocation(given)
    labels = [_model_name(name) if isinstance(name, Command) else name for name in names]
    labels = [f"{label} ({i + 1})" if label in labels[:i] else label for i, label in enumerate(labels)]
    models = {label: job.entrant(name) for label, name in zip(labels, names, strict=True)}
    with job.fitting():
        found = sw.compare(models, models[labels[0]].source, sizes=sizes, loss=given.loss or None, **job.options)
    if found.failures:
        found = replace(found, findings=(*found.findings, *job.on_failure()))
    deliver(job.noted(found, next(iter(found.curves.values()))), given)


def sweep(given: Namespace) -> None:
    check_outputs(given, given.checkpoint)
    if len(given.loss) > 1:
        raise ValueError("sweep takes one --loss. Run it once for each.")
    sizes, values, job = parse_sizes(given.sizes) or [None], parse_values(given.values, "--values"), Invocation(given)
    model, table = job.entrant(given.model)
    options: dict[str, Any] = job.options | {
        "param": given.param,
        "values": values,
        "loss": next(iter(given.loss), None),
    }
    if len(sizes) > 1:
        with job.fitting():
            grid = sw.complexity_map(model, table, sizes=sizes, **options)
        deliver(job.noted(grid, grid.curves[0]), given)
        return
    with job.fitting():
        curve = _labelled(sw.complexity_curve(model, table, size=sizes[0], **options), job, given.model)
    deliver(curve, given, data=curve.to_dict() | {"curve": curve.to_dict()})


def _labelled(curve: Curve, job: Invocation, model: str, changed: str = "") -> Curve:
    label = _model_name(model) if isinstance(model, Command) else model
    return replace(job.noted(curve, curve), setup=replace(curve.setup, model=f"Model {label!r}{changed}"))
