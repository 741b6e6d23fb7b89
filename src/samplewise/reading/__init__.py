"""Reads users' files: the clean file's result, or a message that names the line, the value and the fix."""

from samplewise.reading.curves import read_curve
from samplewise.reading.dataset import Dataset, read_dataset
from samplewise.reading.examples import EXAMPLES, example_dataset
from samplewise.reading.options import ReadOptions
from samplewise.reading.points import read_points

__all__ = ["EXAMPLES", "Dataset", "ReadOptions", "example_dataset", "read_curve", "read_dataset", "read_points"]
