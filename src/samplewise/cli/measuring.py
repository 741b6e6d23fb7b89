"""The commands that measure on a user's table: analyze, compare and sweep."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import samplewise as sw
from samplewise.cli.job import Invocation
from samplewise.cli.results import check_outputs, deliver
from samplewise.cli.values import parse_rows, parse_sizes, parse_values
from samplewise.core.curve import Curve
from samplewise.core.setup import Setup
from samplewise.insight.goals import read_goal
from samplewise.learners.rivals import USUAL_RIVALS


def analyze(given: Namespace) -> None:
    check_outputs(given, given.save, given.checkpoint)
    if given.goal is not None:
        read_goal(given.goal, "--goal")
    sizes, add, job = parse_sizes(given.sizes), parse_rows(given.add, "--add"), Invocation(given)
    name, model = _model_name(given.model), job.model(given.model)
    rivals = {_model_name(rival): rival for rival in (*USUAL_RIVALS * given.usual_rivals, *given.rival)}
    question: dict[str, Any] = {
        "sizes": sizes,
        "loss": given.loss or None,
        "goal": given.goal,
        "rivals": {label: job.model(rival) if rival in given.rival else rival for label, rival in rivals.items()},
        "add": add,
        "cost_per_row": given.cost_per_row,
        "follow_up": given.follow_up,
        "max_fits": given.max_fits,
    }
    with job.cluster():
        found = sw.analyze(model, job.table, name=name, **question, **job.options)
    found = replace(found, curve=_labelled(found.curve, job, given.model))
    if found.remedies and ":" not in given.model:
        form = f"impute={job.has_gaps}" + ", sparse=True" * job.sparse
        call = f"sw.named_model({given.model!r}, classify={job.classify}, {form})"
        found = replace(found, notes=(*found.notes, f"In a remedy's code, model is {call}."))
    deliver(found, given)


def _model_name(written: str) -> str:
    """One spelling for each of ours, so that the given model is never its own rival."""
    return written if ":" in written else written.strip().lower().replace("_", "-")


def compare(given: Namespace) -> None:
    check_outputs(given, given.checkpoint)
    if len(names := given.model) < 2:
        raise ValueError("compare needs two or more models, such as --model linear --model forest.")
    sizes, job = parse_sizes(given.sizes), Invocation(given)
    models = {name if name not in names[:i] else f"{name} ({i + 1})": job.model(name) for i, name in enumerate(names)}
    with job.cluster():
        found = sw.compare(models, job.table, sizes=sizes, loss=given.loss or None, **job.options)
    deliver(job.noted(found, next(iter(found.curves.values()))), given)


def sweep(given: Namespace) -> None:
    check_outputs(given, given.checkpoint)
    if len(given.loss) > 1:
        raise ValueError("sweep takes one --loss. Run it once for each.")
    sizes, values, job = parse_sizes(given.sizes) or [None], parse_values(given.values, "--values"), Invocation(given)
    model = job.model(given.model)
    options: dict[str, Any] = job.options | {
        "param": given.param,
        "values": values,
        "loss": next(iter(given.loss), None),
    }
    if len(sizes) > 1:
        with job.cluster():
            grid = sw.complexity_map(model, job.table, sizes=sizes, **options)
        deliver(job.noted(grid, grid.curves[0]), given)
        return
    with job.cluster():
        curve = _labelled(sw.complexity_curve(model, job.table, size=sizes[0], **options), job, given.model)
    deliver(curve, given, data=curve.to_dict() | {"curve": curve.to_dict()})


def _labelled(curve: Curve, job: Invocation, model: str) -> Curve:
    return replace(job.noted(curve, curve), setup=curve.setup | Setup(model=f"Model {model!r}"))
