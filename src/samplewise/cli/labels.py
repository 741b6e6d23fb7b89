"""The commands that spend labels: pick, recheck and review."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import samplewise as sw
from samplewise.cli.job import Invocation
from samplewise.cli.models import with_changes
from samplewise.cli.results import deliver
from samplewise.cli.rows import save_rows
from samplewise.cli.tables import Columns, read_columns
from samplewise.cli.values import one_loss, parse_rows
from samplewise.core.arrays import Ints
from samplewise.core.progress import tell
from samplewise.sources.checks.picked import MARK


def pick(given: Namespace) -> None:
    add, job = parse_rows(given.add, "--add"), Invocation(given)
    offered = read_columns(given, given.new, like=job.columns) if given.new else job.columns
    positions = np.flatnonzero(offered.y.isna() | bool(given.new))
    if not len(positions):
        raise ValueError("Every row has a target, so there is none to pick. Give unlabelled rows with --from FILE.")
    found = _asked(sw.pick, given, job, offered.X.iloc[positions], add=add)
    found = replace(found, rows=positions[found.rows])
    _save(given, offered, found.rows, {MARK: found.marks})
    deliver(found, given)


def recheck(given: Namespace) -> None:
    count, job = parse_rows(given.count, "--count"), Invocation(given)
    prices = {"cost_per_check": given.cost_per_check, "cost_per_row": given.cost_per_row}
    found = _asked(sw.recheck, given, job, count=count, **prices)
    ours = {"row": found.rows + 1, "expected_label": found.expected, "chance_wrong": found.chances.round(2)}
    _save(given, job.columns, found.rows, ours)
    deliver(found, given)


def review(given: Namespace) -> None:
    job = Invocation(given)
    new = read_columns(given, given.new, like=job.columns, as_test=True)
    batch: Any = (new.X, new.y, new.roles.get("weights"))
    if "groups" in new.roles:
        batch = sw.Table(new.X, new.y, groups=new.roles["groups"], time="none", weights=batch[2], keep=new.keep)
    deliver(_asked(sw.review, given, job, batch), given)


def _asked(question: Any, given: Namespace, job: Invocation, *rows: Any, **own: Any) -> Any:
    loss = one_loss(given.loss, given.name)
    model = with_changes(job.model(given.model), given.prepare, given.set)
    options = {name: job.options[name] for name in ("random_state", "n_jobs", "budget", "progress")}
    with job.fitting():
        return question(model, job.table, *rows, loss=loss, **own, **options)


def _save(given: Namespace, columns: Columns, rows: Ints, ours: dict[str, Any]) -> None:
    if given.save_rows:
        own = columns.written(rows).drop(columns=[MARK] * (MARK in ours), errors="ignore")  # an earlier round's
        save_rows(own, pd.DataFrame(ours), given.save_rows)
        tell(f"The rows, in their order: {given.save_rows}")
    elif not given.json:
        tell("To get the rows as a spreadsheet, add --save-rows FILE.csv.")
