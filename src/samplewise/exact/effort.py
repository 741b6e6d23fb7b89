"""How much work an enumeration is, found before any of it is done."""

import math
from decimal import Decimal

import numpy as np
from scipy import special

from samplewise.core.arrays import Floats, Ints
from samplewise.core.words import counted
from samplewise.exact.counts import count_vectors

MOST_SECONDS = 300
MOST_CELLS = 40_000_000


def expected_vectors(p: Floats, sizes: Ints, cutoff: float) -> Floats:
    """Roughly how many count vectors survive pruning at each size: those inside an ellipsoid."""
    grid = np.geomspace(sizes[0], sizes[-1], 40)
    rising = np.sort(p)
    later = np.cumsum(rising[::-1])[::-1]
    # Each link of the chain of binomials is one axis.
    mean = np.outer(grid, rising[:-1])
    variance = mean * (later[1:] / later[:-1])
    depth = -math.log(cutoff)
    normal = np.sqrt(2 * depth * variance)
    poisson = depth / np.log(math.e + depth / (mean + 1e-300))
    widths = 1 + np.minimum(normal, mean) + np.maximum(normal, poisson)
    axes = np.arange(1, len(p))
    ball_in_box = axes * math.log(math.pi / 4) / 2 - special.gammaln(axes / 2 + 1)
    volumes = np.cumsum(np.log(-np.sort(-widths, axis=1)), axis=1) + ball_in_box
    every = special.gammaln(grid + len(p)) - special.gammaln(grid + 1) - special.gammaln(len(p))
    logs = np.minimum(volumes.max(axis=1, initial=0), every)
    return np.exp(np.minimum(np.interp(np.log(sizes), np.log(grid), logs), 300))


def too_large(points: int, sizes: Ints) -> ValueError:
    largest = int(sizes[-1])
    count = count_vectors(largest, points)
    shown = f"{count:,}" if count < 10**40 else f"about {Decimal(count):.2e}"
    others = f", and {counted(len(sizes) - 1, 'smaller size')} to do as well" if len(sizes) > 1 else ""
    return ValueError(
        f"This enumeration is too large to finish: {counted(points, 'point')} at size {largest:,} make "
        f"{shown} distinct training sets (count vectors){others}. Ask for smaller or fewer sizes, or "
        "estimate the curve by sampling with learning_curve, which takes the same distribution."
    )
