"""The measured set in two small files, so that fits and benchmarks need not measure it again.

A sample's evidence is cut down to what advice and forecasts read of it: at each size, the spread over repeats and
the covariance of the three risks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from hindsight.tasks import MODELS

from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.setup import Setup
from samplewise.core.uncertainty import estimate
from samplewise.insight.hindsight.standings import gap_noise

TRUTH, SAMPLES = (Path(__file__).with_name(name) for name in ("truth.csv.gz", "samples.npz"))
_COLUMNS = ("risk", "low", "high", "train_risk", "median", "variance")
_FACTS = ("rows", "pool", "features", "rarest_class_rows", "baseline")


class Sample(NamedTuple):
    task: str
    seed: int
    curves: dict[str, Curve]


def add_truth(fits: Iterable[dict]) -> None:
    """Each fit holds a task, a size, and the risks of `truth.risks`. Their means are kept."""
    cells = [
        (fit["task"], loss, fit["size"], model, risk)
        for fit in fits
        for model, risks in fit["risks"].items()
        for loss, risk in risks.items()
    ]
    table = pd.DataFrame(cells, columns=["task", "loss", "size", "model", "risk"])
    means = table.pivot_table("risk", ["task", "loss", "size"], "model")[list(MODELS)]
    means = pd.concat([read_truth(), means]).sort_index() if TRUTH.exists() else means
    means.to_csv(TRUTH, float_format="%.5g", compression={"method": "gzip", "mtime": 0})


def read_truth() -> pd.DataFrame:
    return pd.read_csv(TRUTH, index_col=["task", "loss", "size"])


def add_samples(samples: Iterable[Sample]) -> None:
    labels, facts, points = [], [], []
    if SAMPLES.exists():
        with np.load(SAMPLES) as file:
            labels, facts, points = file["labels"].tolist(), file["facts"].tolist(), [file["points"]]
    for task, seed, curves in samples:
        first = curves[MODELS[0]]
        labels.append((task, first.loss))
        facts.append((seed, len(first.sizes), *(first.setup.get(name) or 0 for name in _FACTS)))
        points.append(_points([curves[name] for name in MODELS]) / first.setup.baseline)
    # Sizes last, and in half precision, which is good to one part in 2,000.
    packed = np.concatenate(points, axis=-1).clip(-6e4, 6e4).astype(np.float16)
    np.savez_compressed(SAMPLES, labels=labels, facts=np.array(facts, np.float32), points=packed)


def _points(curves: list[Curve]) -> np.ndarray:
    """(columns, models, sizes): `_COLUMNS`, the spread over repeats, and a root of the covariance."""
    evidence, blank = [curve.evidence for curve in curves], np.full(len(curves[0].sizes), np.nan)
    columns = [[blank if getattr(c, name) is None else getattr(c, name) for c in curves] for name in _COLUMNS]
    jitter = [each.repeat_risks.std(axis=0, ddof=1) / len(each.repeat_risks) ** 0.5 for each in evidence]
    variances = np.array([estimate(each, training=False).error ** 2 for each in evidence]).T
    covariance = variances[:, None] * np.eye(len(curves))
    for i, j in combinations(range(len(curves)), 2):
        apart = gap_noise(evidence[i], evidence[j]) ** 2
        covariance[:, i, j] = covariance[:, j, i] = (variances[:, i] + variances[:, j] - apart) / 2
    values, vectors = np.linalg.eigh(np.nan_to_num(covariance))
    return np.array([*columns, jitter, *(vectors * np.sqrt(values.clip(0))[:, None]).T])


def read_samples() -> Iterator[Sample]:
    with np.load(SAMPLES) as file:
        labels, facts, points = file["labels"].tolist(), file["facts"], file["points"].astype(float)
    for (task, loss), row, end in zip(labels, facts.tolist(), facts[:, 1].astype(int).cumsum(), strict=True):
        (seed, count, *counts), baseline = map(int, row[:-1]), row[-1]
        setup = Setup(**{name: value or None for name, value in zip(_FACTS, [*counts, baseline], strict=True)})
        sizes = setup.pool // 2 ** np.arange(count)[::-1]
        parts = points[..., end - count : end].swapaxes(0, 1) * baseline
        curves = {m: _curve(sizes, part, loss, replace(setup, family=m)) for m, part in zip(MODELS, parts, strict=True)}
        yield Sample(task, seed, curves)


def _curve(sizes: np.ndarray, points: np.ndarray, loss: str, setup: Setup) -> Curve:
    columns = dict(zip(_COLUMNS, points, strict=False))
    jitter, effects = points[len(_COLUMNS)], points[len(_COLUMNS) + 1 :]
    # Four repeats with that spread, in two draws with equal means, so that it is not counted beside `effects` too.
    runs = columns["risk"] + np.outer([-1, 1, -1, 1], jitter * 3**0.5)
    evidence = Evidence(runs, 2, effects, effects, effects[:0])
    return Curve(sizes=sizes, **columns, loss=loss, method="refit", setup=setup, evidence=evidence)
