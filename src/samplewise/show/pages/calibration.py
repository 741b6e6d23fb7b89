"""Whether a classifier's probabilities can be trusted."""

import math

import numpy as np

from samplewise.core.calibration import GOOD_SLOPE
from samplewise.core.words import counted, number
from samplewise.insight.calibration import Calibration
from samplewise.show.page import Chart, Grid, Section
from samplewise.show.plot import panels
from samplewise.show.units import percent

_FINDINGS = {
    "too extreme": "are too extreme: their calibration slope is",
    "too timid": "stay too close to the average: their calibration slope is",
    "sound": "are about as spread out as they should be: their calibration slope is",
    "unclear": "have a calibration slope of",
}
_TITLES = {"slope": "Calibration slope against rows", "instability": "Instability against rows"}


def on_calibration(found: Calibration, model: str | None) -> str:
    return (
        f"The probabilities {f'of {model} ' if model else ''}{_FINDINGS[found.finding]} {found.slope[-1]:.2f} "
        f"(95%: {found.low[-1]:.2f} to {found.high[-1]:.2f}), where 1 is right. {_on_rows(found)}"
    )


def _on_rows(found: Calibration) -> str:
    if found.finding == "too timid":
        return "That needs recalibrating, not more rows."
    if math.isinf(found.rows):
        has_hope = found.sizes[-1] < found.rows_low < math.inf
        hope = f" At best, {number(found.rows_low, 2)} rows reach it." if has_hope else ""
        return f"Its course so far does not lead to {GOOD_SLOPE}, so recalibrate if you need them.{hope}"
    if found.rows <= found.sizes[0]:
        return f"It is {GOOD_SLOPE} or more from the smallest size on."
    verb = "passed" if found.rows <= found.sizes[-1] else "should reach"
    reach = f"It {verb} {GOOD_SLOPE} at about {number(found.rows, 2)} training rows"
    most = number(found.rows_high, 2) if math.isfinite(found.rows_high) else "never"
    return f"{reach} (90% range: {number(found.rows_low, 2)} to {most})."


def calibration_section(found: Calibration, model: str | None) -> Section:
    answer = on_calibration(found, model)
    paragraphs = [
        answer,
        f"The slope comes from a logistic regression of new outcomes on the model's log-odds. Below {GOOD_SLOPE}, high "
        "risks are overstated and low ones understated, which the error rate does not show."
        + " With more than two classes, the outcome is whether the likeliest class was right."
        * (found.classes > 2),
    ]
    if len(known := np.flatnonzero(np.isfinite(found.instability))):
        paragraphs.append(
            f"Two fits on {counted(int(found.sizes[known[-1]]), 'different row')} each give the same new row "
            f"probabilities that are {number(100 * found.instability[known[-1]], 2)} percentage points apart, on "
            "average. That is the instability."
        )
    alts = {"slope": answer, "instability": paragraphs[-1]}
    charts = [Chart(_TITLES[name], draw, alts[name]) for name, draw in panels(found).items()]
    return Section("Can the probabilities be trusted?", paragraphs, charts)


def calibration_grid(found: Calibration) -> Grid:
    columns = zip(found.sizes, found.slope, found.low, found.high, found.instability, strict=True)
    rows = [
        [f"{size:,}", f"{slope:.2f}", f"{low:.2f} to {high:.2f}", "–" if math.isnan(gap) else percent(gap)]
        for size, slope, low, high, gap in columns
    ]
    return Grid("Calibration slope and instability", ["rows", "slope", "95% interval", "instability"], rows)
