"""Bridges between Fractions, floats and python-flint's rationals and balls."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

ROUNDING = 2.0**-53
"""The most that one float operation can be off, as a share of its result."""
UNDERFLOW = 1e-300
"""More than all that a sum can lose to results too small for a float."""


def to_fmpq(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


@contextmanager
def refusing_overflow() -> Iterator[None]:
    try:
        with np.errstate(over="raise", under="ignore"):
            yield
    except (OverflowError, FloatingPointError) as error:
        raise ValueError("Some fits have a loss too large for floating point; rescale X or y.") from error


def sign(value: arb | fmpq) -> float:
    """1, 0 or -1; NaN for a ball that holds zero and other numbers too."""
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0 if value == 0 else math.nan


def dot(first: Sequence[fmpq], second: Sequence[fmpq]) -> fmpq:
    return sum((a * b for a, b in zip(first, second, strict=True)), fmpq(0))


def as_integers(values: Sequence[fmpq]) -> tuple[list[int], int]:
    """The values times their least common denominator, and that denominator."""
    scale = math.lcm(*(int(value.q) for value in values))
    return [int((value * scale).p) for value in values], scale
