"""Cuts curves into examples: what the networks would see, and how far the log risk then fell."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from forecasting import stored
from forecasting.made_up import formula

from samplewise.core.losses import scale_of
from samplewise.core.setup import Setup
from samplewise.insight.forecast.features import describe
from samplewise.insight.forecast.history import FEWEST_POINTS, History, read_history
from samplewise.insight.forecast.network import terms
from samplewise.learners.named import USUAL_RIVALS

TARGETS = 8
FORMULAS = 8_000
FACTORS = np.array([1.5, 2, 3, 5, 10, 16, 25])
"""Multiples of a sample's rows."""
HIDDEN = {"train_risk": 0.4, "variance": 0.6, "interval": 0.65}
"""How often a curve that stands for an imported one lacks each of these."""
_DROPPED_FROM = 650
"""On more rows than this, a race has dropped the rivals that are far behind."""


class Examples(NamedTuple):
    """One row each. `terms` and `falls` have an entry per later size, and the fall is NaN where it is not known."""

    labels: pd.DataFrame
    features: np.ndarray
    unit: np.ndarray
    terms: np.ndarray
    falls: np.ndarray


def examples() -> Examples:
    return gathered([*of_tables(stored.samples()), *of_tables(stored.samples(stored.THREE_MODELS)), *of_the_rest()])


def gathered(rows: list[tuple]) -> Examples:
    labels = pd.DataFrame([row[:4] for row in rows], columns=["kind", "family", "task", "worth"])
    return Examples(labels, *(np.array(column, np.float32) for column in list(zip(*rows, strict=True))[4:]))


def of_tables(samples: Iterable[stored.Sample]) -> Iterator[tuple]:
    rng = np.random.default_rng(0)
    for sample in samples:
        if all(np.isfinite(curve.risk[-FEWEST_POINTS:]).sum() == FEWEST_POINTS for curve in sample.curves.values()):
            histories = {name: read_history(curve) for name, curve in sample.curves.items()}
            for kind, row in (*_races(sample, histories, rng), *_single_curves(sample, histories, rng)):
                yield "in time" if sample.curves["linear"].setup.time else kind, sample.family, sample.task, *row


def of_the_rest() -> Iterator[tuple]:
    """LCDB's curves, and formulas."""
    rng = np.random.default_rng(0)
    for number, (family, curves) in enumerate(stored.lcdb()):
        histories = [read_history(curve) for curve in curves.values() if len(curve.sizes) > FEWEST_POINTS]
        yield from ((kind, family, f"LCDB {number}", *row) for kind, row in _of_lcdb(histories, rng))
    for _ in range(FORMULAS):
        curve, shown = formula(rng)
        yield "formula", "", "", *_cut([read_history(curve)], np.arange(shown), rng, lowest=rng.random() < 0.3)


def _races(sample: stored.Sample, histories: dict[str, History], rng: np.random.Generator) -> Iterator[tuple]:
    """The usual race, one with the user's model too, one of a few models and one of a single model."""
    names, first = list(histories), next(iter(histories.values()))
    size, today = first.sizes[-1], first.setup.rows
    start, ahead = np.log2(today / size), np.log2(today * FACTORS / size)
    spans = np.append(0, np.full(len(ahead), start)), np.append(start, ahead)
    races = [("race", list(USUAL_RIVALS)), ("race", names)] if stored.OWN in names else [("three", names)]
    races += [("few", rng.choice(names, count, replace=False).tolist()) for count in (rng.integers(2, 4), 1)]
    for kind, models in races:
        true = np.log(sample.true_risk(models, np.append([size, today], today * FACTORS)))
        shown = [histories[name].descent for name in models]
        if kind == "race" and size > _DROPPED_FROM:
            limit = min(each.risk[-1] for each in shown) * rng.uniform(1.1, 2)
            shown = [each for each in shown if each.risk[-1] <= limit or each is shown[0]]
        yield kind, _row(shown, *spans, np.append(true[0] - true[1], true[1] - true[2:]), lowest=True)


def _single_curves(sample: stored.Sample, histories: dict[str, History], rng: np.random.Generator) -> Iterator[tuple]:
    for name, history in histories.items():
        risk = sample.true_risk([name], history.sizes[-1] * np.append(1, FACTORS), constant=False)
        true, shown = np.log(risk - history.origin), history if rng.random() < 0.7 else _as_imported(history, rng)
        yield "alone", _row([shown.descent], 0 * FACTORS, np.log2(FACTORS), true[0] - true[1:], lowest=False)
    if own := histories.get(stored.OWN):
        cuts = np.flatnonzero((own.sizes >= 20) & (own.octaves <= -1.5) & (np.arange(len(own.sizes)) >= 5))
        if cuts.size:
            yield "cut", _cut([_as_imported(own, rng)], _some_of(rng.choice(cuts) + 1, rng), rng, lowest=False)


def _of_lcdb(histories: list[History], rng: np.random.Generator) -> Iterator[tuple[str, tuple]]:
    """Each curve from every size on: as it is, varied, and posing as one of another loss. Then races."""
    for history in histories:
        for count in range(FEWEST_POINTS, len(history.sizes)):
            yield "lcdb", _cut([_as_imported(history, rng)], np.arange(count), rng, lowest=False)
            for kind in ("lcdb", "lcdb", "posing"):
                varied = _as_imported(_rescaled(history, rng, posing=kind == "posing"), rng)
                yield kind, _cut([varied], _some_of(count, rng), rng, lowest=False)
    for _ in range(5 * len(histories)):
        # The better learners are drawn more often, as the usual rivals are good ones.
        order = np.argsort([np.log(each.risk[3:].mean() + 0.01) + rng.normal(0, 0.4) for each in histories])
        few = [histories[i] for i in order[: rng.choice([1, 3, 4, 4, 5])]]
        sizes = sorted(set.intersection(*(set(each.sizes) for each in few)))
        if len(sizes) > 7:
            few = [each.part(np.isin(each.sizes, sizes)) for each in few]
            shown = np.arange(rng.integers(6, min(len(sizes) - 1, 18)), -1, -2)[4::-1]
            yield "lcdb race", _cut(few, shown, rng, lowest=True)


def _rescaled(history: History, rng: np.random.Generator, *, posing: bool) -> History:
    """The same shape at other sizes and another height, so that no table can be recognised by them."""
    factor = min(np.exp(rng.normal(0, 0.12)), 1 / max(history.risk.max(), 0.1))
    columns = {name: getattr(history, name) * factor for name in ("risk", "low", "high", "train_risk")}
    scale = scale_of(rng.choice(["custom", "custom", "auc", "brier"])) if posing else history.scale
    return replace(history, sizes=history.sizes * np.exp2(rng.normal(0, 0.5)), scale=scale, **columns)


def _as_imported(history: History, rng: np.random.Generator) -> History:
    hidden = {name: np.nan * history.risk for name, chance in HIDDEN.items() if rng.random() < chance}
    if hidden.pop("interval", None) is not None:
        hidden |= {"low": history.risk, "high": history.risk}
    return replace(
        history,
        setup=Setup(),
        scale=history.scale if rng.random() < 0.8 or history.scale.error_rate else scale_of("custom"),
        **hidden,
    )


def _some_of(count: int, rng: np.random.Generator) -> np.ndarray:
    """Positions that end with the last of so many: all, or coarser, uneven or starting later."""
    kept, style = np.arange(count)[::-1], rng.random()
    if style < 0.15:
        kept = kept[:: rng.choice([2, 2, 3, 4])]
    elif style < 0.25:
        kept = kept[np.append(True, rng.random(count - 1) < 0.6)]
    if rng.random() < 0.2:
        kept = kept[: rng.integers(FEWEST_POINTS, count + 1)]
    return kept[::-1] if len(kept) >= FEWEST_POINTS else np.arange(count)


def _cut(wholes: list[History], shown: np.ndarray, rng: np.random.Generator, *, lowest: bool) -> tuple:
    """The truth is the later points of the same curves. Far ones are rarer than near ones, but all are needed."""
    histories, last = [whole.part(shown).descent for whole in wholes], shown[-1]
    ahead = np.log2(wholes[0].sizes[last + 1 :] / wholes[0].sizes[last])
    chosen = np.argsort(rng.exponential(size=len(ahead)) * np.maximum(ahead / 5, 1) ** 2)[:TARGETS]
    risk = np.min([whole.risk[last:] for whole in wholes], axis=0)
    logs = np.log(risk + 1e-3 * risk[0] + 1e-9 if lowest else risk - histories[0].origin)
    return _row(histories, 0 * chosen, ahead[chosen], logs[0] - logs[1:][chosen], lowest=lowest, lucky=not lowest)


def _row(
    histories: list[History],
    start: np.ndarray,
    end: np.ndarray,
    falls: np.ndarray,
    *,
    lowest: bool,
    lucky: bool = False,
) -> tuple:
    """With `lucky`, the falls are from the last point as measured, whose luck the forecast takes off by itself."""
    description, lacking = describe(histories, lowest=lowest), (0, TARGETS - len(falls))
    falls = falls + lucky * description.luck
    before, after = (terms(description, np.pad(octaves, lacking).astype(float))[0] for octaves in (start, end))
    best, unit = min(histories, key=lambda history: history.risk[-1]), description.unit
    # Misses count in the gain's unit, or for a single curve in its own moves, or a few wild ones would decide all.
    level = best.risk[-1] - best.origin if best.scale.error_rate else 0.3
    worth = 1 / (best.scale.power or 1) if lowest else level / (level * unit + 0.003) ** 0.9
    return worth, description.features, unit, after - before, np.pad(falls.clip(-3, 4), lacking, constant_values=np.nan)
