"""Copies of a row stay on one side of every split. Rows that agree by chance are no copies: new rows will too."""

from itertools import islice

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints
from samplewise.sources.checks.cells import FEWEST_ROWS, STRAY, Cells, neighbouring
from samplewise.sources.checks.design import Design, way_back
from samplewise.sources.checks.near_copies import near_copies
from samplewise.sources.checks.units import find_units
from samplewise.sources.duplicates import matrix_hashes

_FEWEST_SETS, _MOST_STAMPS = 3, 3
_BEYOND_CHANCE = (3, 6, 30)
"""So many times the twins of chance are copies: if most rows have one, if their targets are equal, and otherwise."""
_MOST_DRAWS = 8  # rows of each kind, in the median; with more, in uneven numbers, they are draws from a few kinds
_COMMONPLACE = 0.05  # a row that makes up this share of a table, such as a blank one, is a kind of row


def keep_copies_together(cells: Cells, design: Design) -> None:
    if "groups" in design.independent or (sets := cells.once(find_copies, design)) is None:
        return
    back, tested = f"If they are independent: {way_back('groups')}.", np.arange(len(sets)) >= cells.trained
    # Groups, times and a test set can't give way to copies, so there the later copy goes.
    astray = _on_another_side(sets, tested, design)
    if tested.any() and np.sum(tested & ~astray) < 2:
        design.say("copied-test", f"The test rows copy training rows, so they prove nothing. {back}", "critical")
    elif (_matter(astray[tested]) or _matter(astray[~tested])) and np.sum(~astray & ~tested) >= FEWEST_ROWS:
        design.dropped |= astray
        design.copies = count = int(astray.sum())
        text = f"Left out {count:,} rows that copy a row on another side of the split. {back}"
        design.say("copies", text, rows=count, test_rows=int(astray[tested].sum()))
    extra = (sets != np.arange(len(sets)))[~tested]
    if design.groups is None and design.time is None and _matter(extra):
        design.groups, design.automatic["groups"] = np.where(tested, np.arange(len(sets)), sets), None
        design.copies += (count := int(extra.sum()))
        text = f"{count:,} of {len(extra):,} rows copy another, or nearly, and stay on its side of every split."
        design.say("copies", f"{text} {back}", rows=count)


def _on_another_side(sets: Ints, tested: Array, design: Design) -> Array:
    """Whether a row is in another group, moment or file than the earliest of its copies."""
    time = np.zeros(len(sets)) if design.time is None else np.nan_to_num(design.time, nan=np.inf)
    sides = pd.Series(np.where(tested, -np.inf, time if design.groups is None else design.groups))
    order = np.argsort(time, kind="stable")
    return (sides != sides[order].groupby(sets[order]).transform("first").sort_index()).to_numpy()


def _matter(copies: Array) -> bool:
    return bool(copies.sum() >= max(STRAY * len(copies), _FEWEST_SETS))


def find_copies(cells: Cells, design: Design) -> Ints | None:
    """For each row, the first of its copies and near copies, or else itself. None if there are none."""
    labels = (j for j, kind in enumerate(cells.kinds) if kind == "identifier" or j in cells.dates)
    names = [*design.left_out, *(cells.once(find_units, design) or ())[:1], *filter(cells.is_unique, labels)]
    if not (varied := [j for j in np.flatnonzero(cells.distinct > 1).tolist() if j not in names]):
        return None
    # A copy may have a serial number of its own. Where many columns never repeat, they are measurements.
    stamps = list(islice((j for j in varied if cells.kinds[j] != "prose" and cells.is_unique(j)), _MOST_STAMPS + 1))
    few = 0 < len(stamps) <= min(len(varied) / 3, _MOST_STAMPS)
    for columns in [[j for j in varied if j not in stamps]] * few + [varied]:
        kinds = pd.factorize(matrix_hashes(cells.matrix, columns))[0]
        firsts = np.flatnonzero(~pd.Series(kinds).duplicated())
        if copied := _are_copies(cells, columns, kinds, firsts):
            break
    sets = firsts[kinds] if copied else np.arange(len(kinds))
    if (near := near_copies(cells, firsts, columns)) is not None:
        sets[firsts] = firsts[near]
        sets = sets[sets]
    elif not copied:
        return None
    sizes = np.bincount(sets)
    common = sizes > max(_COMMONPLACE * len(sets), _MOST_DRAWS * np.median(sizes[sizes > 1]))
    return np.where(common[sets], np.arange(len(sets)), sets)


def _are_copies(cells: Cells, columns: list[int], kinds: Ints, firsts: Ints) -> bool:
    counts = np.bincount(kinds)
    if len(counts) < FEWEST_ROWS / 2 or (repeated := np.count_nonzero(counts > 1)) < _FEWEST_SETS:
        return False
    first, second = neighbouring(kinds)
    same = cells.levels[first] == cells.levels[second]
    if len(columns) == 1:  # a short value alone is a category
        return bool(same.all() and cells.frame.iloc[first[:FEWEST_ROWS], columns[0]].map(str).str.len().mean() > 12)
    if np.median(counts) > _MOST_DRAWS or len(counts) < FEWEST_ROWS:
        return bool(np.ptp(counts) == 0 and same.all())
    if np.average(cells.unlike(first, second), weights=1 / (counts[kinds[first]] - 1)) > 0.5:
        return False
    doubt = 0 if 2 * repeated > len(counts) else 1 if same.mean() > 0.95 else 2
    return bool(repeated > _BEYOND_CHANCE[doubt] * _twins_by_chance(cells, columns, firsts))


def _twins_by_chance(cells: Cells, columns: list[int], rows: Ints) -> float:
    """How many of these distinct rows chance would repeat, going by how many agree in all columns but one."""
    parts = [matrix_hashes(cells.matrix, each)[rows] for each in _variables(cells, columns)]
    whole, most = np.sum(parts, axis=0, dtype=np.uint64), 0.0
    for part in parts:
        rest, value = pd.factorize(whole - part)[0], pd.factorize(part)[0]
        agreeing = (np.bincount(value)[value] - 1).mean() / (len(rows) - 1)
        twins = (np.bincount(rest)[rest] - 1) * agreeing / max(1 - agreeing, 1e-9) / 2
        most = max(most, float(np.sum(-np.expm1(-twins))))
    return most


def _variables(cells: Cells, columns: list[int]) -> list[list[int]]:
    """Neighbouring 0/1 columns that exclude each other are one category."""
    found: list[list[int]] = []
    taken = None
    for j in columns:
        on = cells.screened[:, j] > np.nanmin(cells.screened[:, j]) if cells.distinct[j] == 2 else None
        if on is None or taken is None or (on & taken).any():
            found.append([j])
            taken = on
        else:
            found[-1].append(j)
            taken = taken | on
    return found
