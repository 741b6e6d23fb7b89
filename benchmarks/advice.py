"""The advice against what ten times the rows really bought, on the stored set of scripts/measure_hindsight.py.

python benchmarks/advice.py CURVES.parquet

Each of five folds by family is scored with lessons that were fitted without it, on the others and on LCDB's curves.
The tables whose role is "test" are also shown apart, since the features and the training were chosen without them.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from forecast_common import FOLDS, print_table
from forecasting.corpus import deal_families
from hindsight.borrowed import read_borrowed
from hindsight.cases import Truth, cases_of
from hindsight.store import Sample, read_samples
from hindsight.tasks import MODELS, tasks
from hindsight.training import fit_lessons

import samplewise as sw
from samplewise.insight.advice import advise

GIVEN, FACTOR = "linear", 10
SMALL, LARGE = 0.03, 0.07
"""A true gain between these is no clear case."""
SHARES = ["right", "wrong", "regret", "false switch", "covered"]


def scored(samples: list[Sample], truth: Truth) -> Iterator[dict]:
    for sample in samples:
        given = sample.curves[GIVEN]
        sizes = given.setup.pool * np.array([1, FACTOR])
        errors = np.exp(truth.logs(sample, sizes) / (given.scale.power or 1))
        if np.isfinite(errors).all() and all(np.isfinite(curve.risk[-1]) for curve in sample.curves.values()):
            labels = {"task": sample.task, "rows": given.setup.rows, "loss": given.loss}
            errors = dict(zip(MODELS, errors, strict=True))
            yield labels | of_advice(sample, sizes[1], errors) | of_forecasts(sample, sizes[1], errors)


def of_advice(sample: Sample, size: int, errors: dict[str, np.ndarray]) -> dict:
    advice = advise(sample.curves, GIVEN, size)
    now, later = np.min(list(errors.values()), axis=0)
    gain, said, advised = 1 - later / now, advice.rows_gain, errors[advice.model][0]
    clear, agrees = not SMALL <= gain <= LARGE, ("collect" in advice.action) == (gain > LARGE)
    return {
        "gain": gain,
        "miss": abs(said.share - gain),
        "right": float(advice.action != "unsure" and agrees) if clear else np.nan,
        "wrong": float(advice.action != "unsure" and not agrees) if clear else np.nan,
        "regret": advised / now - 1,
        "false switch": float(advised > 0.99 * errors[GIVEN][0]) if advice.model != GIVEN else np.nan,
        "covered": float(said.low <= gain <= said.high),
        "width": said.high - said.low,
    }


def of_forecasts(sample: Sample, size: int, errors: dict[str, np.ndarray]) -> dict:
    """`sw.forecast` for one model, in shares of its true error. Without its family it has the curve's shape alone."""
    found = {}
    for name in MODELS[1:]:
        curve, (now, later) = sample.curves[name], errors[name]
        for view, family in (("shape alone", None), ("as shipped", name)):
            try:
                ahead = sw.forecast(replace(curve, setup=replace(curve.setup, family=family)), size)
            except ValueError:
                return {}
            risk, low, high = (curve.scale.error(line[0]) for line in (ahead.risk, ahead.low, ahead.high))
            promised = later / now - risk / curve.scale.error(curve.risk[-1]) if curve.risk[-1] else np.nan
            parts = {"over": promised, "covered": float(low <= later <= high), "width": (high - low) / later}
            found |= {(name, view, part): value for part, value in parts.items()}
    return found


def cross_validated(samples: list[Sample], lcdb: Path, truth: Truth) -> Iterator[dict]:
    family_of, borrowed, cases = {task.name: task.family for task in tasks()}, read_borrowed(lcdb), cases_of(samples)
    fold_of = deal_families([family_of[sample.task] for sample in samples], FOLDS, seed=7)
    for fold in range(FOLDS):
        lessons = fit_lessons(cases.rows(fold_of[cases.labels["sample"]] != fold), borrowed)
        with mock.patch("samplewise.insight.hindsight.lessons.shipped", return_value=lessons):
            yield from scored([samples[i] for i in np.flatnonzero(fold_of == fold)], truth)


def summary(rows: pd.DataFrame) -> pd.Series:
    collect = (rows["gain"] > LARGE)[rows["right"].notna()].mean()
    return pd.Series(
        {
            "cases": f"{len(rows):,}",
            "miss": f"{rows['miss'].mean():.3f}",
            **{name: f"{rows[name].mean():.1%}" for name in SHARES},
            "width": f"{rows['width'].mean():.2f}",
            "always collect": f"{collect:.1%}",
        }
    )


def report(found: pd.DataFrame) -> None:
    usual = found[(found["rows"] == 500) & found["loss"].isin(["zero-one", "squared"])]
    apart = usual[usual["task"].isin([task.name for task in tasks() if task.role == "test"])]
    groups = {"all": found, "500 rows, error rate or squared": usual, "of those, the test role": apart}
    groups |= {f"{rows:,} rows": part for rows, part in found.groupby("rows")} | dict(list(found.groupby("loss")))
    table = pd.DataFrame({name: summary(part) for name, part in groups.items()}).T
    print_table(f"In hindsight, on {found['task'].nunique()} tasks", table.rename_axis("samples"))
    forecasts = {
        column[:2]: {
            "gain over-promised": f"{usual[(*column[:2], 'over')].mean():+.3f}",
            "covered": f"{usual[column].mean():.1%}",
            "median width": f"{usual[(*column[:2], 'width')].median():.0%}",
        }
        for column in found
        if column[2:] == ("covered",)
    }
    print_table("One model's forecast from 500 rows", pd.DataFrame(forecasts).T.rename_axis(["model", "forecast"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("curves", type=Path)
    report(pd.DataFrame(cross_validated(list(read_samples()), parser.parse_args().curves, Truth())))


if __name__ == "__main__":
    main()
