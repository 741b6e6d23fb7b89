"""The command that fits on all the rows, and predicts new ones."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from samplewise.cli.job import Invocation
from samplewise.cli.models import silenced, with_changes
from samplewise.cli.results import printing
from samplewise.cli.rows import csv_of, save_rows
from samplewise.cli.tables import read_columns
from samplewise.core.frames import spelled
from samplewise.core.losses import make_task
from samplewise.core.outputs import ask
from samplewise.core.progress import tell
from samplewise.core.task import Task
from samplewise.core.words import counted
from samplewise.learners.adapters.base import tell_classes
from samplewise.learners.fitting import global_seed, seeded
from samplewise.learners.routing import check_weights_arrive, fit_rows
from samplewise.measure.notes import shortened
from samplewise.sources.table import Table


def predict(given: Namespace) -> None:
    job = Invocation(given)
    new = read_columns(given, given.new, like=job.columns)
    model = seeded(with_changes(job.model(given.model), given.prepare, given.set), given.seed)
    task = make_task(model, job.table.rows.y, given.loss or [None])
    for finding in job.table.findings(task):
        if finding.severity == "critical" or finding.kind in ("left-out", "missing-target"):
            tell(finding.sentence)
    try:
        with silenced(), global_seed(given.seed):
            answers = _answers(_fitted(model, job.table, task), new.X, task)
    except Exception as error:
        cause = shortened(f"{type(error).__name__}: {error}")
        raise ValueError(f"The model failed. {cause}. {job.hint_on_failure()}".strip()) from error
    if given.save_rows is None:
        with printing():
            print(csv_of(new.written(), answers, "\n"), end="")
        return
    save_rows(new.written(), answers, given.save_rows)
    tell(f"Fitted on {counted(len(job.table.rows), 'row')}, and predicted {len(answers):,}: {given.save_rows}")


def _fitted(model: Any, table: Table, task: Task) -> Any:
    rows = table.rows if table.time is None else table.rows.select(np.argsort(table.time, kind="stable"))
    if rows.weights is not None:
        check_weights_arrive(model)
    tell_classes(model, task.classes)
    fit_rows(model, rows.features(), rows.y, rows.weights, rows.groups)
    return model


def _answers(model: Any, X: pd.DataFrame, task: Task) -> pd.DataFrame:
    if not task.classifier or task.classes is None:
        return pd.DataFrame({"prediction": ask(model, "prediction", X, None).astype(float)})
    said = ask(model, "prediction", X, task.classes)
    labels = np.array(list(map(spelled, task.classes.tolist())), object)
    chances = ask(model, "probability", X, task.classes).T if "probability" in task.outputs else ()
    names = (f"probability_{label}" for label in labels)
    return pd.DataFrame({"prediction": labels[said]} | dict(zip(names, chances, strict=False)))
