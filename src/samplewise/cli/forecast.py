"""The forecast command."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import samplewise as sw
from samplewise.cli.flags import Output
from samplewise.cli.reading import ReadOptions, read_curve
from samplewise.cli.results import check_outputs, deliver, tell
from samplewise.cli.values import parse_goal, parse_sizes
from samplewise.core.result import FORMAT, plain
from samplewise.show.pages.outlook import forecast_page
from samplewise.study.analyze import REACH


def forecast(
    path: Path,
    at: Sequence[str],
    goal: str | None,
    accuracy: bool,
    loss: str | None,
    output: Output,
    reading: ReadOptions,
) -> None:
    check_outputs(output, path)
    sizes, aim = parse_sizes(",".join(at) if at else None, "--at"), parse_goal(goal)
    if accuracy and aim is not None:
        if not 0.5 <= aim <= 1:
            raise ValueError(f"With --accuracy, --goal is an accuracy from 0.5 to 1, such as 0.95 or 95%, not {goal}.")
        aim = round(1 - aim, 15)
    curve = read_curve(path, accuracy=accuracy, loss=loss, options=reading, tell=tell)
    largest = int(curve.sizes[np.isfinite(curve.risk)].max(initial=1))
    outlook = sw.forecast(curve, sizes or [factor * largest for factor in REACH])
    needed = None if aim is None else sw.rows_needed(curve, aim)
    data = plain({"format": FORMAT, "curve": curve, "forecast": outlook, "goal": needed})
    deliver(outlook, output, data=data, page=lambda: forecast_page(outlook, needed))
