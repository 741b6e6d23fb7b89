"""An identifier that does not repeat tells a model nothing, but for the order in which the rows were filed."""

import numpy as np

from samplewise.sources.checks.cells import Cells
from samplewise.sources.checks.design import Design, way_back
from samplewise.sources.checks.units import find_units, is_named_as_id, may_be_code

_UNLIKELY_TIES = 25  # a quantity that should tie this often and never does is a counter
_MOSTLY_DISTINCT = 0.5


def leave_out_row_numbers(cells: Cells, design: Design) -> None:
    """Text that hardly repeats is left to the encoder, since a model of the user's own may read its letters."""
    units = cells.once(find_units, design)
    for j in np.flatnonzero(cells.whole & (cells.distinct > _MOSTLY_DISTINCT * len(cells.screened))).tolist():
        name = cells.names[j]
        if cells.kinds[j] != "number" or not may_be_code(cells, design, j) or (units and units[0] == j):
            continue
        values = cells.frame.iloc[: cells.trained, j]
        named = is_named_as_id(name) and values.nunique() > _MOSTLY_DISTINCT * len(values)
        if (named or _counts_rows(cells, j)) and design.leave_out(cells, j):
            text = f"Column {name!r} looks like an identifier, so it was left out. To use it: {way_back('keep', name)}."
            design.say("left-out", text, "info", name, distinct=values.nunique())


def _counts_rows(cells: Cells, j: int) -> bool:
    if not cells.is_unique(j):
        return False
    low, high = np.nanquantile(cells.screened[:, j], [0.25, 0.75])
    values = cells.frame.iloc[: cells.trained, j].dropna()
    ties = len(values) ** 2 / (8 * max(high - low, 1))  # of its middle half alone, were the values drawn at random
    steps = np.diff(values.to_numpy(float))
    return bool(ties >= _UNLIKELY_TIES + 10 * values.duplicated().sum() or np.mean(steps == 1) > 0.9)
