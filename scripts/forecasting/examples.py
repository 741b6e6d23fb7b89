"""Cuts curves into examples: a window, and the points that came after it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from forecasting.corpus import Record
from forecasting.formulas import draw_formula

from samplewise.insight.forecast.history import FEWEST_POINTS, History, read_history
from samplewise.insight.forecast.window import Windows, window_of

TARGETS = 8
# Only examples as measured calibrate the intervals. Borrowed ones are error rates posing as another loss.
AS_MEASURED, VARIED, BORROWED, FORMULA = range(4)


class Examples(NamedTuple):
    """One row per window. `octaves`, `changes` and `weights` have a column per later point."""

    windows: Windows
    octaves: np.ndarray
    changes: np.ndarray
    weights: np.ndarray
    record: np.ndarray
    kind: np.ndarray

    def rows(self, index: np.ndarray) -> "Examples":
        return Examples(Windows(*(part[index] for part in self.windows)), *(part[index] for part in self[1:]))


def cut_examples(records: list[Record], *, error_rate: bool, variations: int, formulas: int) -> Examples:
    """With `error_rate` false, every curve counts as one of unknown unit, even if it is an error rate."""
    rng = np.random.default_rng(0)
    windows, rest = [], []

    def add(index: int, kind: int, shown: History, later: History) -> None:
        windows.append(window_of(shown.descent))
        rest.append((*_targets(shown.descent, later, rng), index, kind))

    for index, record in enumerate(records):
        if len(record.curve.sizes) > FEWEST_POINTS:
            for cut in _cuts(replace(read_history(record.curve), error_rate=error_rate), variations, rng):
                add(index, *cut)
    for _ in range(formulas):
        add(-1, FORMULA, *draw_formula(error_rate, rng))
    columns = map(np.array, zip(*rest, strict=True))
    return Examples(Windows(*map(np.concatenate, zip(*windows, strict=True))), *columns)


def with_borrowed(own: Examples, borrowed: Examples, own_records: int) -> Examples:
    borrowed = borrowed._replace(record=borrowed.record + own_records, kind=np.full_like(borrowed.kind, BORROWED))
    windows = Windows(*map(np.concatenate, zip(own.windows, borrowed.windows, strict=True)))
    return Examples(windows, *map(np.concatenate, zip(own[1:], borrowed[1:], strict=True)))


def _cuts(whole: History, variations: int, rng: np.random.Generator) -> Iterator[tuple[int, History, History]]:
    for shown in range(FEWEST_POINTS, len(whole.sizes)):
        yield AS_MEASURED, whole.part(slice(shown)), whole.part(slice(shown, None))
        for _ in range(variations):
            varied = _rescaled(whole, rng)
            yield VARIED, _on_other_grid(varied.part(slice(shown)), rng), varied.part(slice(shown, None))


def _rescaled(history: History, rng: np.random.Generator) -> History:
    """The same shape at other sizes and another height, so that no table can be recognised by them."""
    factor = (
        min(np.exp(rng.normal(0, 0.12)), 1 / history.risk.max()) if history.error_rate and history.risk.any() else 1.0
    )
    return replace(
        history,
        sizes=history.sizes * np.exp2(rng.normal(0, 0.5)),
        risk=history.risk * factor,
        train_risk=history.train_risk * factor,
        jitter=history.jitter * factor,
    )


def _on_other_grid(history: History, rng: np.random.Generator) -> History:
    """Fewer sizes: coarser, uneven, or starting later."""
    count = len(history.sizes)
    keep = np.arange(count)[::-1]
    style = rng.random()
    if style < 0.15:
        keep = keep[:: rng.choice([2, 2, 3, 4])]
    elif style < 0.3:
        keep = keep[np.append(True, rng.random(count - 1) < 0.6)]
    if rng.random() < 0.25:
        keep = keep[: rng.integers(FEWEST_POINTS, count + 1)]
    return history.part(keep[::-1]) if len(keep) >= FEWEST_POINTS else history


def _targets(shown: History, later: History, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    octaves = np.log2(later.sizes / shown.sizes[-1])
    # Far points are rarer than near ones, but every distance needs examples.
    chosen = np.sort(np.argsort(rng.exponential(size=len(octaves)) * np.maximum(octaves / 5, 1) ** 2)[:TARGETS])
    changes = np.log(np.maximum(later.risk[chosen], shown.bottom) - shown.origin) - shown.logs[-1]
    padded = np.zeros((3, TARGETS))
    padded[:, : len(chosen)] = octaves[chosen], changes, np.ones(len(chosen))
    return tuple(padded)
