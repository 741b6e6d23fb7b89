"""Curves with a known continuation."""

import numpy as np

import samplewise as sw

SIZES = np.array([25, 50, 100, 200, 400, 800, 1600])


def law(n, floor=0.1, rate=0.5):
    return floor + 0.4 * (np.asarray(n) / 25) ** -rate


def clean(sizes=SIZES, loss="zero-one", **shape):
    return sw.Curve.from_points(sizes, law(sizes, **shape), loss=loss)


def says(result, words):
    return any(words in note for note in result.notes)
