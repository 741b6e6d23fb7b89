"""Picks the fastest path that gives the same predictions as refitting."""

from collections.abc import Sequence
from typing import Any

from samplewise.paths.base import Job, Path
from samplewise.paths.refit import REFIT


def choose_path(estimators: Sequence[Any], job: Job) -> Path:
    """The path for these estimators on jobs like `job`, whose last size is the largest that will be asked."""
    return REFIT
