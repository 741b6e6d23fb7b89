"""The forecast command."""

from argparse import Namespace

import samplewise as sw
from samplewise.cli.results import check_outputs, deliver, tell
from samplewise.cli.values import parse_goal, parse_sizes
from samplewise.core.result import FORMAT, plain
from samplewise.insight.forecast import look_ahead
from samplewise.reading import ReadOptions, read_curve
from samplewise.show.pages.outlook import forecast_page


def forecast(given: Namespace) -> None:
    check_outputs(given)
    sizes, goal = parse_sizes(",".join(given.at) if given.at else None, "--at"), parse_goal(given.goal)
    if given.accuracy and goal is not None:
        if not 0.5 <= goal <= 1:
            raise ValueError(f"With --accuracy, --goal is an accuracy from 0.5 to 1, such as 95%, not {given.goal}.")
        goal = round(1 - goal, 15)
    curve = read_curve(given.file, accuracy=given.accuracy, loss=given.loss, options=ReadOptions.of(given), tell=tell)
    outlook = sw.forecast(curve, sizes) if sizes else look_ahead(curve)
    needed = None if goal is None else sw.rows_needed(curve, goal)
    data = plain({"format": FORMAT, "curve": curve, "forecast": outlook, "goal": needed})
    deliver(outlook, given, data=data, page=lambda: forecast_page(outlook, needed))
