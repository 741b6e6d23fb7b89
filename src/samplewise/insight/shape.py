"""Names the shape of a learning curve from its proved or significant moves."""

import math
from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.result import Result, unlisted
from samplewise.core.sizes import FAR_BELOW
from samplewise.core.words import counted, listed
from samplewise.insight import moves, split
from samplewise.insight.peaks import tallest_peak

FLAT = 0.05
"""A curve is flat if all of it is shown to lie within this share of its last risk."""
_FEWEST_RISES = 3  # for a period: two spacings are the fewest that can agree
_JITTER, _REGULAR = 0.15, 0.8  # noise shifts or hides a rise, so most spacings need only be near the typical one


@dataclass(frozen=True)
class Rise:
    """One stretch of growth.

    Attributes
    ----------
    height
        The risk at `to_size` minus that at `from_size`, with its 95% interval or proved bounds.
    p_value
        Adjusted for all comparisons on the curve; 0 where proved, NaN on an imported curve.
    carried_by
        "variance" or "bias", whichever makes up most of the rise; None if the split can't tell.
    """

    from_size: int
    to_size: int
    height: float
    low: float
    high: float
    p_value: float
    carried_by: str | None


@dataclass(frozen=True, repr=False)
class Diagnosis(Result):
    """What a curve's evidence supports.

    Attributes
    ----------
    shape
        "periodic", "peak", "dipping", "rising", "improving", "flat" or "unclear".
    rises
        `(from_size, to_size)` for each maximal stretch of growth.
    period
        The mean spacing of periodic rises, else None.
    evidence
        Each rise's height, interval and p-value.
    last_move
        "rise" or "fall", whichever was shown last along the curve; None if neither was.
    limit
        Which part of the split limits the model, at the largest size where the split is known.
    unproved
        On an exact curve, the steps whose sign is not proved.
    notes
        What the shape rests on where that is weak, and what would settle it.
    """

    shape: str
    rises: list[tuple[int, int]]
    period: float | None
    evidence: list[Rise]
    last_move: str | None
    limit: split.Limit | None
    unproved: list[tuple[int, int]]
    notes: tuple[str, ...]
    curve: Curve = unlisted(compare=False)

    @property
    def matters(self) -> bool:
        """Whether the rises are part of the answer. On a table, those that ended long before its size are not."""
        return self.curve.setup.rows is None or any(matters(self.curve, *rise) for rise in self.rises)

    def __repr__(self) -> str:
        rises = f", rises={listed(self.rises, most=4)}" if self.rises else ""
        period = f", period={self.period:.4g}" if self.period else ""
        return "\n".join([f"Diagnosis({self.shape!r}{rises}{period})", *(f"Note: {n}" for n in self.notes)])


@dataclass(frozen=True)
class _Findings:
    directions: list[int]
    rises: list[Rise]
    flat: bool
    notes: list[str]


def diagnose(curve: Curve) -> Diagnosis:
    """Say whether and where the risk rises or falls. On a curve with no rise, at most 5% of runs claim one.

    Returns
    -------
    Diagnosis
        The shape, and each rise with its evidence.

    Examples
    --------
    >>> import samplewise as sw
    >>> periodic = sw.Discrete([1, "1/10"], [1, 1], ["1/10", "9/10"])
    >>> sw.diagnose(sw.exact_curve(sw.LeastAbsolute(), periodic, sizes=range(1, 41), loss="absolute"))
    Diagnosis('periodic', rises=(11, 12), (22, 23) and (33, 34), period=11)
    """
    if not isinstance(curve, Curve):
        raise ValueError(f"diagnose needs a Curve, not {type(curve).__name__}.")
    if curve.values is not None:
        raise ValueError("diagnose reads learning curves. For a complexity curve see its best_value.")
    unproved = []
    if curve.step_signs is not None:
        found = _proved(curve, curve.step_signs)
        open_steps = np.flatnonzero(np.isnan(curve.step_signs))
        unproved = [(int(curve.sizes[i]), int(curve.sizes[i + 1])) for i in open_steps]
    else:
        found = _significant(curve, np.flatnonzero(np.isfinite(curve.risk)))
    if unproved:
        found.notes.append(f"The sign is not proved for {counted(len(unproved), 'step')}: {listed(unproved, 4)}.")
    rises = [(rise.from_size, rise.to_size) for rise in found.rises]
    period = _period(rises, curve.sizes)
    last_move = {1: "rise", -1: "fall"}[found.directions[-1]] if found.directions else None
    shape = "periodic" if period else _shape(found)
    return Diagnosis(
        shape, rises, period, found.rises, last_move, split.limit(curve), unproved, tuple(found.notes), curve
    )


def matters(curve: Curve, from_size: int, to_size: int) -> bool:
    """Whether a rise ends near the table's size, or the risk has not come back down. With no table, all matter."""
    lasts = curve.last_risk >= curve.risk[np.argmin(np.abs(curve.sizes - from_size))]
    return bool(curve.setup.rows is None or lasts or FAR_BELOW * to_size >= curve.last_size)


def _shape(found: _Findings) -> str:
    slopes = np.array([0, *found.directions])
    if tallest_peak(slopes):
        return "peak"
    if tallest_peak(-slopes):
        return "dipping"
    return {1: "rising", -1: "improving", 0: "flat" if found.flat else "unclear"}[slopes[-1]]


def _period(rises: list[tuple[int, int]], sizes: Ints) -> float | None:
    if len(rises) < _FEWEST_RISES:
        return None
    starts, ends = np.array(rises).T
    # The ends of the grid cut a stretch short, so they mark no turn.
    spacings = [np.diff(ends[ends < sizes[-1]]), np.diff(starts[starts > sizes[0]])]
    typical = np.median(np.concatenate(spacings))
    slack = max(np.diff(sizes).min(), _JITTER * typical)
    regular = [spacing[np.abs(spacing - typical) <= slack] for spacing in spacings]
    if sum(map(len, regular)) < _REGULAR * sum(map(len, spacings)):
        return None
    return float(max(regular, key=len).mean())


def _proved(curve: Curve, signs: np.ndarray) -> _Findings:
    edges = np.diff(np.concatenate([[0], signs == 1, [0]]))
    stretches = zip(np.flatnonzero(edges == 1), np.flatnonzero(edges == -1), strict=True)
    rises = [_rise(curve, int(i), int(j), 0.0) for i, j in stretches]
    directions = signs[np.abs(signs) == 1].astype(int).tolist()
    return _Findings(directions, rises, bool(len(signs) and (signs == 0).all()), [])


def _significant(curve: Curve, points: Ints) -> _Findings:
    if len(points) < 2:
        return _Findings([], [], False, ["A shape needs at least two sizes. Measure more."])
    evidence = curve.evidence
    found = moves.compare_measured(curve, evidence, points) if evidence else moves.compare_imported(curve, points)
    chain = moves.alternating(found)
    p_values = found.p_rise if evidence else np.full(len(found.first), np.nan)
    rises = [_rise(curve, found.first[k], found.second[k], p_values[k]) for way, k in chain if way > 0]
    if evidence:
        flat, notes = (False, []) if chain else _flat_or_unclear(curve, evidence, points)
    else:
        flat = len(points) > 2 and np.ptp(curve.risk[points]) <= FLAT * curve.risk[points[-1]]
        notes = ["This curve has no repeats to pair, so moves are judged from its points alone, not tested."]
    return _Findings([way for way, _ in chain], rises, bool(flat), notes)


def _flat_or_unclear(curve: Curve, evidence: Evidence, points: Ints) -> tuple[bool, list[str]]:
    """Flat needs every size's interval inside the band. All must hold at once, so none needs adjusting."""
    last = np.full(len(points) - 1, points[-1])
    gaps = moves.change(evidence, points[:-1], last)
    band = FLAT * abs(curve.risk[points[-1]]) + moves.rounding_error(curve)
    reach = np.abs(gaps.mean) + gaps.margin(1 - 2 * moves.ALPHA)
    repeats = len(evidence.repeat_risks)
    if repeats > 1 and (reach <= band).all():
        return True, []
    worst = int(np.argmax(np.nan_to_num(reach, nan=np.inf)))
    from_rows = math.hypot(*evidence.row_effects[:, points[worst]] - evidence.row_effects[:, points[-1]])
    lead = "No rise or fall stands out from the noise, and the curve is not shown to be flat."
    if curve.setup.time:
        return False, [f"{lead} A longer test period, with more distinct times, would settle it."]
    if from_rows > gaps.error[worst] / math.sqrt(2):
        return False, [f"{lead} Most of that noise is from the table's few rows: only more rows would settle it."]
    return False, [f"{lead} Most of that noise is from the random splits: try {max(4 * repeats, 20):,} repeats."]


def _rise(curve: Curve, i: int, j: int, p_value: float) -> Rise:
    height, low, high = moves.growth(curve, i, j, training=True)
    numbers = (max(height, 0.0), float(np.maximum(low, 0)), float(high), float(p_value))
    return Rise(int(curve.sizes[i]), int(curve.sizes[j]), *numbers, split.carrier(curve, i, j))
