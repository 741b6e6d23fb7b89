"""The distributions that a search may try. Their numbers are short, so a find loses nothing to rounding."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from samplewise.core.losses import make_task
from samplewise.sources.discrete import Discrete

# Many ratios grow for ever with the range, so it needs an end. The published rising curves lie within this one.
_MAGNITUDES = [*(float(f"{digit}e{power}") for power in range(-2, 2) for digit in range(1, 10)), 100.0]
_VALUES = (*(-size for size in reversed(_MAGNITUDES)), 0.0, *_MAGNITUDES)
_CHANCES, _WHOLE = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 3_000, 5_000), 10_000
RANGE = "numbers of one digit from ±0.01 to ±100, or 0, and probabilities of at least 0.0001"
_MOST_SHARES = 100  # all that three points have; beyond it, weighing them costs more than the fits
_MOST_POINTS = _MOST_FEATURES = 10  # a larger table is no longer one that a person can read

Points: TypeAlias = tuple[tuple[float, ...], ...]
"""Each point's features, and then its target."""
Shares: TypeAlias = tuple[Fraction, ...]


@dataclass(frozen=True)
class Space:
    """`labels` are the two classes, or None for a numeric target."""

    points: int
    features: int
    labels: tuple[int, int] | None

    @classmethod
    def checked(cls, estimator: Any, loss: Any, points: Any, features: Any) -> "Space":
        for name, count, least, most in (
            ("points", points, 2, _MOST_POINTS),
            ("features", features, 1, _MOST_FEATURES),
        ):
            if isinstance(count, bool) or not isinstance(count, Integral) or not least <= int(count) <= most:
                raise ValueError(f"{name} must be a whole number from {least} to {most}, not {count!r}.")
        task = make_task(estimator, np.arange(2), [loss])
        # A regressor that is scored on labels may have no intercept, so its classes part at 0.
        return cls(int(points), int(features), None if task.classes is None else (0, 1) if task.classifier else (-1, 1))

    @property
    def choices(self) -> list[tuple[float, ...]]:
        """The values open to each number of each point in turn."""
        return [*[_VALUES] * self.features, self.labels or _VALUES] * self.points

    def at(self, position: list[int]) -> Points:
        """The points that take these of the `choices`."""
        values = [options[i] for options, i in zip(self.choices, position, strict=True)]
        width = self.features + 1
        return tuple(tuple(values[start : start + width]) for start in range(0, len(values), width))

    def is_sound(self, points: Points) -> bool:
        """Whether they are distinct, and hold both classes if there are any."""
        return len(set(points)) == self.points and (not self.labels or {row[-1] for row in points} == {*self.labels})

    def mirrored(self, points: Points) -> Iterator[Points]:
        """With the signs of one column turned, or of one point. Many learners cannot tell these apart."""
        for flip in (*np.eye(self.features + 1)[:, None], *np.eye(self.points)[:, :, None]):
            flips = np.broadcast_to(flip, np.shape(points))
            yield tuple(
                tuple(0 - value if turned else value for value, turned in zip(row, turns, strict=True))
                for row, turns in zip(points, flips, strict=True)
            )

    def example(self) -> Points:
        """Plain points, from which to learn what a fit costs. No two are equally far from a third."""
        X = np.random.default_rng(0).normal(size=(self.points, self.features))
        targets = np.resize(self.labels or (1, 3), self.points)
        return tuple((*row, target) for row, target in zip(X.round(3).tolist(), targets.tolist(), strict=True))

    def shares(self, generator: np.random.Generator) -> list[Shares]:
        """Probabilities in rising order, which loses nothing since the points can swap places."""
        rarer = combinations_with_replacement(_CHANCES, self.points - 1)
        every = [(*chances, rest) for chances in rarer if (rest := _WHOLE - sum(chances)) >= chances[-1]]
        chosen = np.sort(generator.permutation(len(every))[:_MOST_SHARES])
        return [tuple(Fraction(chance, _WHOLE) for chance in every[i]) for i in chosen]


def distribution(points: Points, shares: Shares | None = None) -> Discrete:
    """With equal probabilities by default."""
    shares = shares or (Fraction(1, len(points)),) * len(points)
    return Discrete([row[:-1] for row in points], [row[-1] for row in points], shares)
