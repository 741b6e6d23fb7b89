"""A target that drifts with a date is tested on its future. The date stays a feature, since it is known in time."""

import re

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from samplewise.core.arrays import Floats, Ints
from samplewise.sources.checks.cells import CLEAR_Z, FEWEST_ROWS, Cells, standardised
from samplewise.sources.checks.copies import find_copies
from samplewise.sources.checks.design import Design, way_back
from samplewise.sources.checks.units import find_units, is_named_as_id

_BIRTH_NAME = re.compile(r"(?i)birth|born|(^|[\W_])dob$")  # such a date is an age, not when the row was made
_TREND = 0.15  # a weaker correlation with time explains under 2% of the target


def split_by_date(cells: Cells, design: Design) -> None:
    if design.time is not None or "time" in design.independent or cells.trained < len(cells.y) or not cells.has_columns:
        return
    names = {j: name for j in cells.dates if (name := cells.names[j]) not in design.keep}
    dated = [j for j, name in names.items() if not (_BIRTH_NAME.search(str(name)) or is_named_as_id(name))]
    drifts = {j: _drift(cells, j, _clusters(cells, design)) for j in dated}
    if not any(drifts.values()):
        return
    j = max(drifts, key=drifts.__getitem__)
    name, time = cells.names[j], cells.matrix[:, j]
    drifting, gaps = f"The target drifts with column {name!r}", np.isnan(time)
    if not design.can_split(cells, design.groups, time):
        text = f"{drifting}, but too few rows or dates would be left to test on its future. Later rows may do worse."
        design.say("needs-time", text, "warning", name, correlation=drifts[j])
        return
    design.time, design.automatic["time"] = time, name
    design.dropped |= gaps
    undated = f", without the {gaps.sum():,} that have no date" * bool(gaps.any())
    text = f"{drifting}, so tests are on later rows{undated}. For a random split: {way_back('time')}."
    design.say("timed", text, "info", name, correlation=drifts[j], undated=int(gaps.sum()))


def _clusters(cells: Cells, design: Design) -> Ints:
    """The rows of a unit, and copies, are alike at any date."""
    if design.groups is not None:
        return design.groups
    if units := cells.once(find_units, design):
        return units[1]
    return np.arange(len(cells.y)) if (copies := cells.once(find_copies, design)) is None else copies


def _drift(cells: Cells, j: int, clusters: Ints) -> float:
    """How far the target, what other columns leave of it, or its slope on one of them, follows this date."""
    rows = cells.sample[np.isfinite(cells.matrix[cells.sample, j])]
    rows = rows[np.argsort(cells.matrix[rows, j], kind="stable")]
    if len(rows) < FEWEST_ROWS:
        return 0.0
    commonest = np.argsort(-np.bincount(cells.levels), kind="stable")[:4]
    target = standardised(cells.levels[rows, None] == commonest if cells.classify else cells.scores[rows, None])
    others = cells.matrix[rows][:, [k for k in cells.suspects if k not in cells.dates]]
    features = standardised(ndtri(rankdata(np.nan_to_num(others), axis=0) / (len(rows) + 1)))
    left = target - features @ np.linalg.lstsq(features, target)[0]
    left *= left.std(axis=0) > 1e-9  # rounding errors are no signal
    series = standardised(np.hstack([target, left, features * left[:, :1]]))
    trend, units = series * standardised(rankdata(cells.matrix[rows, j]))[:, None], clusters[rows]
    apart = units[1:] != units[:-1]
    steps = (series[1:] * series[:-1])[apart]
    pairs = np.minimum(units[1:], units[:-1]) * len(clusters) + np.maximum(units[1:], units[:-1])
    return _if_clear(np.hstack([trend, -trend]), units) or _if_clear(steps, pairs[apart])


def _if_clear(products: Floats, clusters: Ints) -> float:
    """The largest correlation among these columns of products, if it is strong enough and beyond chance."""
    if len(products) < FEWEST_ROWS:
        return 0.0
    means = products.mean(axis=0)
    sums = pd.DataFrame(products - means).groupby(clusters).sum().to_numpy()
    variance = np.max([(sums**2).sum(axis=0), (products**2).sum(axis=0)], axis=0).clip(len(products))
    return float(np.max(means * (means >= np.maximum(CLEAR_Z * np.sqrt(variance) / len(products), _TREND))))
