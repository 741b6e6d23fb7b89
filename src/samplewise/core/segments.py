"""The parts of a table whose risks are measured apart: classes, sites, markets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.findings import Finding
from samplewise.core.rows import Rows
from samplewise.core.words import counted, listed

FEWEST_ROWS = 20
"""With fewer, an error rate's interval spans most of its range."""
MOST_SEGMENTS = 50
"""Each adds to the time of a curve, and nobody reads more side by side."""
_LARGE_SHARE = 0.1  # in a small table, a segment with this share of the rows is shown however few they are
_POOLED = "(small segments)"


@dataclass(frozen=True, eq=False)
class Segments:
    """Codes are positions in their labels, one per row of X, and -1 where the row has no target.

    Attributes:
        labels: The segments that get a curve. If any are pooled, the last stands for them all.
        pooled: The labels inside that last segment.
        original_rows: How many rows each of the user's own labels has, with those of a test set.
        units: How many rows, or groups, each segment can be tested on.
        test_codes: The codes of the rows that tests are drawn from: those of X, unless the user gave test rows.
    """

    labels: tuple[Any, ...]
    codes: Ints
    counts: Ints
    pooled: tuple[Any, ...]
    original_labels: tuple[Any, ...]
    original_codes: Ints
    original_rows: Ints
    units: Ints
    test_codes: Ints

    @classmethod
    def pooling(cls, labels: list[Any], codes: Ints, test_codes: Ints | None, groups: Ints | None) -> "Segments":
        """`groups` are those of the rows that have a target."""
        kept = codes[codes >= 0]
        shown = _large_enough(np.bincount(kept, minlength=len(labels)))
        place = np.append(np.where(shown, np.cumsum(shown) - 1, shown.sum()), -1)  # the code -1 stays as it is
        pooled = tuple(labels[i] for i in np.flatnonzero(~shown))
        names = (*(labels[i] for i in np.flatnonzero(shown)), *[_POOLED] * bool(pooled))
        tested = place[kept if test_codes is None else test_codes[test_codes >= 0]]
        if groups is not None and test_codes is None:
            tested = np.unique(groups * len(names) + tested) % len(names)
        counts, units = (np.bincount(each, minlength=len(names)) for each in (place[kept], tested))
        every = codes if test_codes is None else np.append(codes, test_codes)
        rows, shown_codes = np.bincount(every[every >= 0], minlength=len(labels)), place[codes]
        test_codes = shown_codes if test_codes is None else place[test_codes]
        return cls(names, shown_codes, counts, pooled, tuple(labels), codes, rows, units, test_codes)

    def of_test(self, test: Rows) -> Ints:
        return self.test_codes[test.index]

    def findings(self) -> Iterator[Finding]:
        if len(lone := np.flatnonzero(~_shown_alone(self.counts))) and not self.pooled:
            rows = counted(self.counts[lone[0]], "row")
            yield Finding(
                "pooled-segments",
                f"The segment {self.labels[lone[0]]!r} has {rows}, too few to judge.",
                values={"rows": int(self.counts[lone[0]])},
            )
        if self.pooled:
            yield Finding(
                "pooled-segments",
                f"{counted(len(self.pooled), 'segment')} with {counted(self.counts[-1], 'row')} in all are too small "
                f"to judge alone, and are pooled as {_POOLED}: {listed(map(repr, self.pooled))}.",
                "info",
                values={"segments": len(self.pooled), "rows": int(self.counts[-1])},
            )


def _shown_alone(counts: Ints) -> np.ndarray:
    return counts >= min(FEWEST_ROWS, _LARGE_SHARE * counts.sum())


def _large_enough(counts: Ints) -> np.ndarray:
    if len(counts) < 2:
        raise ValueError("The segments have the same label in every row, so there is nothing to compare.")
    shown = _shown_alone(counts)
    if not shown.any():
        raise ValueError(
            f"The segments have {len(counts):,} labels, and none has {FEWEST_ROWS} rows. "
            "Choose a column with fewer, or join them into a few bands first."
        )
    if len(counts) > MOST_SEGMENTS:
        shown[np.argsort(-counts, kind="stable")[MOST_SEGMENTS - 1 :]] = False
    return shown | (np.count_nonzero(~shown) == 1)  # a pool of one would only lose its name
