"""Forecasts and advice against what more rows really bought, cross-validated by family: make benchmark-forecasts

Each fold trains its own weights on the other families, and the library answers with them in place of the shipped ones.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
from forecasting import stored
from forecasting.examples import Examples, examples
from forecasting.train import fit
from scipy.optimize import nnls

import samplewise as sw
from samplewise.insight.advice.decision import advise
from samplewise.insight.advice.money import Prices, offer_of
from samplewise.insight.advice.standing import standing_of
from samplewise.learners.named import USUAL_RIVALS

FOLDS, FACTORS, FEWEST_SHOWN = 5, (4, 16), 6
BREAK_EVENS = (0.05, 0.1, 0.2, 0.3)


def advice(sample: stored.Sample) -> Iterator[dict]:
    """On ten times the rows, or twice in order of time. At each price the rows just pay at one of several gains."""
    standing = standing_of({name: sample.curves[name] for name in USUAL_RIVALS}, constant=sample.constant)
    said, prospect = advise(standing), standing.prospect
    add = said.size - said.size_today
    sizes, scale, gain = np.array([said.size_today, said.size]), prospect.scale, said.rows_gain
    now, later = sample.true_risk(USUAL_RIVALS, sizes)
    if not (np.isfinite([later, gain.share]).all() and prospect.risk):
        return
    true, points = scale.gain(now, later), scale.error(prospect.risk) / scale.point
    offers = {even: offer_of(prospect, add, Prices(1, add / (even * points))) for even in BREAK_EVENS}
    source = next(
        (twist for twist in ("made-up", "shuffled 1", "shuffled", "groups", "time") if twist in sample.task), ""
    )
    yield {
        "tables": source or f"real, {sample.role}",
        "loss": scale.name,
        "rows": "400" if said.size_today == 400 else "45 to 300" if said.size_today < 400 else "600 to 5,000",
        "true gain": true,
        "miss": abs(gain.share - true),
        "covered": gain.low <= true <= gain.high,
        "width": gain.high - gain.low,
        "later covered": said.later.low <= later <= said.later.high,
        "right": np.mean([(not standing.obstacle and o.net > 0) == (true > even) for even, o in offers.items()]),
        "Brier": np.mean([(offer.chance - (true > even)) ** 2 for even, offer in offers.items()]),
        "collects": said.action == "collect",
        "regret": -scale.gain(now, sample.true_risk([said.model], sizes)[0]),
    }


def measured(sample: stored.Sample) -> Iterator[dict]:
    """One model's own curve. Misses and widths are shares of the true risk."""
    curve = sample.curves[stored.OWN]
    for factor in FACTORS:
        size = factor * curve.sizes[-1]
        true = sample.true_risk([stored.OWN], np.array([size]), constant=False)[0]
        if np.isfinite(true) and np.isfinite(curve.risk).sum() >= FEWEST_SHOWN:
            found = _scored(curve, size, true)
            shares = {name: value / true for name, value in found.items() if name != "covered"}
            yield {"loss": curve.loss, "factor": factor} | found | shares


def imported(curve: sw.Curve) -> Iterator[dict]:
    """The last point of an LCDB curve, from its earlier ones."""
    for factor in FACTORS:
        if (count := np.sum(curve.sizes <= curve.sizes[-1] / factor)) >= FEWEST_SHOWN:
            shown, four = slice(count), np.linspace(0, count - 1, 4).round().astype(int)
            trained = sw.Curve.from_points(curve.sizes[shown], curve.risk[shown], train_risk=curve.train_risk[shown])
            views = {
                "errors at four sizes": sw.Curve.from_points(curve.sizes[four], curve.risk[four]),
                "errors at all sizes": sw.Curve.from_points(curve.sizes[shown], curve.risk[shown]),
                "and training errors": trained,
                "and standard errors": replace(trained, low=curve.low[shown], high=curve.high[shown]),
            }
            later = "gets worse by over 0.01" if curve.risk[-1] > trained.risk[-1] + 0.01 else "does not"
            for view, part in views.items():
                yield {"factor": factor, "given": view, "later": later} | _scored(part, curve.sizes[-1], curve.risk[-1])


def goals(curve: sw.Curve) -> Iterator[dict]:
    """The goal is the last error, if that is a new low; the truth is where the curve first reaches it."""
    goal, met = curve.risk[-1], int(np.argmax(curve.risk <= curve.risk[-1]))
    for factor in FACTORS:
        if FEWEST_SHOWN <= (count := np.sum(curve.sizes <= curve.sizes[-1] / factor)) <= met:
            true = math.exp(np.interp(goal, curve.risk[[met, met - 1]], np.log(curve.sizes[[met, met - 1]])))
            part = sw.Curve.from_points(curve.sizes[:count], curve.risk[:count], train_risk=curve.train_risk[:count])
            said = sw.rows_needed(part, goal)
            yield {
                "factor": factor,
                "within 2×": true / 2 <= said.size <= 2 * true,
                "covered": said.low <= math.ceil(true - 1e-6) <= said.high,
                "called out of reach": math.isinf(said.size),
            }


def _scored(curve: sw.Curve, size: int, true: float) -> dict:
    """The power law is a + b·n^−c by non-negative least squares, weighted by n, at the best of 30 exponents."""
    ahead, sizes, risk = (
        sw.forecast(curve, size),
        curve.sizes[np.isfinite(curve.risk)],
        curve.risk[np.isfinite(curve.risk)],
    )
    root = np.sqrt(sizes)
    fits = [(nnls(np.column_stack([root, root * sizes**-c]), root * risk), c) for c in np.geomspace(0.05, 2, 30)]
    ((a, b), _), c = min(fits, key=lambda each: each[0][1])
    misses = {"miss": ahead.risk[0], "no change": risk[-1], "power law": a + b * size**-c}
    interval = {"covered": ahead.low[0] <= true <= ahead.high[0], "width": ahead.high[0] - ahead.low[0]}
    return {name: abs(value - true) for name, value in misses.items()} | interval


def folds_of(every: Examples) -> dict[str, int]:
    """By family. LCDB's are dealt by themselves, so that they stay the same as the other tables change."""
    lcdb = [family for family, curves in stored.lcdb() for _ in curves]
    others = [family for family in every.labels["family"] if family and not family.startswith("LCDB")]
    return {f: k for part in (lcdb, others) for f, k in zip(part, stored.fold_of(part, FOLDS, seed=7), strict=True)}


def cross_validated() -> dict:
    jobs = [(sample.family, job, sample) for sample in stored.samples() for job in (advice, measured)]
    jobs += [(name, job, c) for name, curves in stored.lcdb() for c in curves.values() for job in (imported, goals)]
    every, found = examples(), defaultdict(list)
    folds = folds_of(every)
    for fold in range(FOLDS):
        weights = fit(every, (every.labels["family"].map(folds) != fold).to_numpy())
        with mock.patch("samplewise.insight.forecast.network.shipped", return_value=weights):
            for _, job, case in filter(lambda each: folds.get(each[0]) == fold, jobs):
                found[job] += job(case)
    return {job: pd.DataFrame(rows) for job, rows in found.items()}


def show(title: str, rows: pd.DataFrame, by: list[str], medians: tuple[str, ...] = ()) -> None:
    groups = rows.groupby(by)
    table = groups.agg({name: "median" if name in medians else "mean" for name in rows.select_dtypes([float, bool])})
    print(f"\n{title}\n{table.assign(cases=groups.size()).round(4).to_string()}")


def report(found: dict) -> None:
    usual = found[advice].query("rows == '400' and loss in ('zero-one', 'squared')")
    show("Advice from 400 rows, under error rate or squared error", usual, ["tables"])
    show("All of those", usual, ["rows"])
    for by in ("rows", "loss", "tables"):
        show(f"Advice on all samples, by {by}", found[advice], [by])
    show("Measured curves: medians", found[measured], ["factor", "loss"], ("miss", "no change", "power law", "width"))
    show("LCDB", found[imported], ["factor", "given"])
    show(
        "LCDB, by what the curve does next",
        found[imported].query("given == 'and training errors'"),
        ["factor", "later"],
    )
    show("Rows needed on LCDB", found[goals], ["factor"])


if __name__ == "__main__":
    report(cross_validated())
