"""Reads users' files: the clean file's result, or a message that names the line, the value and the fix."""

from samplewise.reading.curves import CurveOptions, read_curves
from samplewise.reading.dataset import Dataset, read_dataset
from samplewise.reading.examples import EXAMPLES, example_dataset
from samplewise.reading.options import ReadOptions
from samplewise.reading.points import read_points

__all__ = [
    "EXAMPLES",
    "CurveOptions",
    "Dataset",
    "ReadOptions",
    "example_dataset",
    "read_curves",
    "read_dataset",
    "read_points",
]
