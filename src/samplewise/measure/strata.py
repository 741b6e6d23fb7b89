"""What a mean over strata hides: the typical training set, and the luck of the table's count of rare rows."""

from collections.abc import Sequence

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.measure.scores import Scores


def median_risk(draws: Sequence[Scores], points: slice) -> Floats:
    """Over training sets, each counted by its chance."""
    if (parts := _unmixed(draws, points)) is None:
        return np.median(np.vstack([draw.risk[:, points] for draw in draws if draw.mass]), axis=0)
    risks, probabilities, _ = parts
    return np.quantile(risks, 0.5, axis=0, weights=probabilities, method="inverted_cdf")


def rarity_effects(draws: Sequence[Scores], points: slice, sizes: Ints, rows: int) -> list[Floats]:
    """A table's m rare rows could as well have been m ± √m. Each moves a training set's count by n / rows."""
    if (parts := _unmixed(draws, points)) is None:
        return []
    risks, probabilities, counts = parts
    harm = risks - risks[0::2].repeat(2, axis=0)
    expected = np.average(counts, axis=0, weights=probabilities)
    moment, spread = (np.sum(probabilities * (counts - expected) * values, axis=0) for values in (harm, counts))
    harm_per_row = np.divide(moment, spread, out=np.zeros_like(spread), where=spread > 1e-12)
    return [harm_per_row * np.sqrt(expected * sizes / rows)]


def _unmixed(draws: Sequence[Scores], points: slice) -> tuple[Floats, Floats, Ints] | None:
    """Each training's risk, chance and count of rare rows; None for plain draws."""
    if not (parts := [draw.unmixed for draw in draws if draw.unmixed]):
        return None
    risks, probabilities, counts = map(np.vstack, zip(*parts, strict=True))
    return risks[:, points], probabilities, counts
