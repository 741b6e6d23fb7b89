"""Forecasts of error rates on LCDB, cross-validated by family.

python benchmarks/forecast.py CURVES.parquet

Each fold trains and calibrates its own ensemble on the other families, and `sw.forecast` and `sw.rows_needed`
answer with it in place of the shipped one.
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from forecast_common import FOLDS, power_law, power_law_error, print_table, scored, showing, tasks
from forecasting import recipes
from forecasting.corpus import Record, deal_families, read_lcdb

import samplewise as sw
from samplewise.core.curve import Curve

MAIN = "with training error"
WORSE = 0.01


def views(curve: Curve, shown: np.ndarray) -> Iterator[tuple[str, Curve]]:
    yield MAIN, showing(curve, shown)
    yield "sizes and errors alone", showing(curve, shown, training=False)
    yield "with standard errors too", showing(curve, shown, errors=True)
    four = shown[np.linspace(0, len(shown) - 1, 4).round().astype(int)]
    yield "four points, errors alone", showing(curve, four, training=False)


def forecasts(record: Record) -> Iterator[dict]:
    for factor, shown in tasks(record.curve):
        laws: dict[int, float] = {}
        for view, part in views(record.curve, shown):
            if len(part.sizes) not in laws:
                laws[len(part.sizes)] = power_law_error(part, record.curve)
            labels = {"factor": factor, "input": view, "learner": record.learner}
            yield labels | scored(part, record.curve) | {"law": laws[len(part.sizes)]}


def goals(record: Record) -> Iterator[dict]:
    """The goal is the last error, if that is a new low; the truth is where the curve first reaches it."""
    curve, goal = record.curve, record.curve.risk[-1]
    for factor, shown in tasks(curve):
        if curve.risk[shown].min() <= goal:
            continue
        met = int(np.argmax(curve.risk <= goal))
        truth = math.exp(np.interp(goal, curve.risk[[met, met - 1]], np.log(curve.sizes[[met, met - 1]])))
        answer = sw.rows_needed(showing(curve, shown), goal)
        a, b, c = power_law(curve.sizes[shown], curve.risk[shown])
        law = math.log(b / (goal - a)) / c if goal > a and b > 0 else math.inf
        yield {
            "factor": factor,
            "ours": abs(math.log(answer.size / truth)) <= math.log(2),
            "law": abs(law - math.log(truth)) <= math.log(2),
            "covered": answer.low <= math.ceil(truth - 1e-6) <= answer.high,
            "bounded": math.isfinite(answer.high),
            "refused": math.isinf(answer.size),
        }


def cross_validate(records: list[Record]) -> tuple[pd.DataFrame, pd.DataFrame]:
    examples, fold_of = recipes.error_rate_examples(records), deal_families([r.family for r in records], FOLDS, seed=7)
    found, needed = [], []
    for fold in range(FOLDS):
        held_out = np.flatnonzero(fold_of == fold)
        ensemble = recipes.fit_error_rates(examples.rows(~np.isin(examples.record, held_out)), records)
        with mock.patch("samplewise.insight.forecast.fan.shipped", return_value=ensemble):
            for index in held_out:
                found += forecasts(records[index])
                needed += goals(records[index])
    return pd.DataFrame(found), pd.DataFrame(needed)


def accuracy(rows: pd.DataFrame) -> pd.Series:
    error = rows["ours"].mean()
    return pd.Series(
        {
            "curves": f"{len(rows):,}",
            "mean absolute error": f"{error:.4f}",
            "÷ last value's": f"{error / rows['last'].mean():.3f}",
            "÷ power law's": f"{error / rows['law'].mean():.3f}",
            "coverage": f"{rows['covered'].mean():.1%}",
            "mean width": f"{rows['width'].mean():.3f}",
        }
    )


def coverage(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    cells = rows.groupby([by, "factor"])["covered"].agg(lambda hit: f"{hit.mean():.0%} of {len(hit):,}")
    return cells.unstack().rename(columns="{}×".format)


def report(found: pd.DataFrame, needed: pd.DataFrame) -> None:
    print_table("Error rates", found.groupby(["factor", "input"]).apply(accuracy))
    main = found[found["input"] == MAIN]
    baselines = main.groupby("factor")[["last", "law"]].mean().round(4)
    print_table("Baselines' mean absolute error", baselines.set_axis(["last value", "power law"], axis=1))
    print_table("Coverage by learner", coverage(main, "learner"))
    names = ["gets better or stays", f"gets worse by up to {WORSE}", f"gets worse by over {WORSE}"]
    later = pd.cut(main["worse"], [-1, 0, WORSE, 1], labels=names)
    print_table("Coverage by what the curve does next", coverage(main.assign(curve=later), "curve"))
    shares = needed.groupby("factor").mean().map("{:.1%}".format)
    shares.columns = ["within 2×", "power law within 2×", "coverage", "finite upper end", "called out of reach"]
    print_table("Rows needed", shares.assign(goals=needed.groupby("factor").size()))


def timing(curve: Curve, calls: int = 200) -> pd.DataFrame:
    jobs = {
        "forecast, with back-test": lambda: sw.forecast(curve, 4 * curve.sizes[-1]),
        "rows_needed": lambda: sw.rows_needed(curve, 0.9 * curve.risk[-1]),
        "weighted power law": lambda: power_law(curve.sizes, curve.risk),
    }
    times = {}
    for name, job in jobs.items():
        job()
        start = time.process_time()
        for _ in range(calls):
            job()
        times[name] = f"{(time.process_time() - start) / calls * 1000:.1f}"
    return pd.Series(times, name="milliseconds").rename_axis(f"{len(curve.sizes)} sizes").to_frame()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("curves", type=Path)
    records = read_lcdb(parser.parse_args().curves)
    report(*cross_validate(records))
    print_table("Time per call", timing(records[0].curve))


if __name__ == "__main__":
    main()
