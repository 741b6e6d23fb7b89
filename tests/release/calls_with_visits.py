"""Calls on a table that 0.3.0 split at random, and whose checkpoints it wrote. They must not change."""

import pandas as pd
from release.calls import FILES, json_of
from sklearn.linear_model import Ridge

import samplewise as sw

_COMMAND = "analyze visits.csv --target cost --model linear --no-rivals --no-follow-up --repeats 4 --sizes 20,40,80"


def command(checkpoint, *flags):
    return json_of(_COMMAND, *flags, "--checkpoint", checkpoint)["curve"]


def python(checkpoint, **design):
    """Every row is there twice."""
    rows = pd.concat([pd.read_csv(FILES / "visits.csv")] * 2, ignore_index=True)
    table = sw.Table(rows[["dose", "weight"]], rows["cost"], **design)
    return sw.learning_curve(Ridge(), table, sizes=[20, 40, 80], repeats=4, checkpoint=checkpoint).to_dict()
