"""Chooses the candidates to look at, by differential evolution."""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from samplewise.core.arrays import Floats
from samplewise.textbook.searching.screen import Candidate, Screen
from samplewise.textbook.searching.space import Points

_POPULATION = 30
_GENERATIONS = 30  # then it starts afresh: a flat curve, whose ratio is 1, draws in any population that has no rise yet
_MOST_STARTS = 20  # ends a search whose space is smaller than its budget
_SAME = 1e-6  # ratios that differ by less than this share differ by rounding


class _Spent(Exception):
    pass


def evolve(screen: Screen, generator: np.random.Generator, advance: Callable[[int], None]) -> list[Candidate | None]:
    """What the screen said of each set of points that was tried."""
    seen: dict[Points, Candidate | None] = {}
    lengths = np.array([len(options) for options in screen.space.choices])

    def shortfall(position: Floats) -> float:
        points = screen.space.at(position.astype(int).tolist())
        if points not in seen and screen.space.is_sound(points):
            if len(seen) == screen.allowed:
                raise _Spent
            seen[points] = screen.look(points)
            advance(1)
        return 1 / (1 + found.ratio) if (found := seen.get(points)) else 1.0

    try:
        for _ in range(_MOST_STARTS):
            optimize.differential_evolution(
                shortfall,
                optimize.Bounds(0 * lengths, lengths - 1),
                maxiter=_GENERATIONS,
                tol=0,
                seed=generator,
                polish=False,
                init=generator.integers(lengths, size=(_POPULATION, len(lengths))),
                integrality=True,
            )
    except _Spent:
        pass
    except RuntimeError as error:
        # SciPy takes a ValueError in its first generation for a fault of its own `map`.
        raise error.__cause__ or error from None
    return list(seen.values())


def with_fewer_signs(screen: Screen, best: Candidate) -> Candidate:
    """A mirror image with the same rise and fewer minus signs, which is easier to read."""
    for points in filter(screen.space.is_sound, screen.space.mirrored(best.points)):
        plainer = np.less(points, 0).sum() < np.less(best.points, 0).sum()
        if plainer and (found := screen.look(points)) and found.ratio >= best.ratio * (1 - _SAME):
            return with_fewer_signs(screen, found)
    return best
