"""The forecast command."""

from argparse import Namespace

from numpy.typing import ArrayLike

import samplewise as sw
from samplewise.cli.results import deliver
from samplewise.cli.values import parse_share, parse_sizes
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, merged
from samplewise.core.progress import tell
from samplewise.core.result import FORMAT, plain
from samplewise.insight.forecast import look_ahead
from samplewise.reading.curves import CurveOptions, read_curves
from samplewise.reading.options import ReadOptions
from samplewise.show.pages.outlook import forecast_page, models_page
from samplewise.show.plot import Outlooks


def forecast(given: Namespace) -> None:
    sizes = parse_sizes(",".join(given.at) if given.at else None, "--at")
    goal = None if given.goal is None else parse_share(given.goal, "--goal")
    curves, scores = read_curves(given.file, ReadOptions.of(given), CurveOptions.of(given), tell=tell)
    if goal is not None and scores:
        if goal > 1:
            raise ValueError(f"The table holds scores, so --goal is one too: at most 1, or 100%, not {given.goal}.")
        goal = round(1 - goal, 15)
    outlooks, notes = _outlooks(curves, sizes)
    goals = {} if goal is None else {name: sw.rows_needed(curves[name], goal) for name in outlooks}
    models = {
        name: {"curve": curve, "forecast": outlooks.get(name), "goal": goals.get(name)}
        for name, curve in curves.items()
    }
    best = next(iter(outlooks))
    data = plain({"format": FORMAT, **models[best], "model": best, "models": models})
    if len(curves) == 1:
        deliver(outlooks[best], given, data=data, page=lambda: forecast_page(outlooks[best], goals.get(best)))
    else:
        deliver(outlooks, given, data=data, page=lambda: models_page(outlooks, goals, notes))


def _outlooks(curves: dict[str, Curve], sizes: ArrayLike | None) -> tuple[Outlooks, list[str]]:
    """A curve that cannot be forecast costs only its own answer, and gets a note."""
    found, failed = {}, {}
    # The curve that reaches furthest sets the default sizes for all.
    for name, curve in sorted(curves.items(), key=lambda item: -item[1].sizes[-1]):
        try:
            found[name] = look_ahead(curve) if sizes is None else sw.forecast(curve, sizes)
            sizes = found[name].sizes
        except ValueError as error:
            failed[name] = [Finding("no-forecast", str(error))]
    if not found:
        raise ValueError(str(merged(list(failed.items()), "{}: {}")[0]))
    notes = [f"There is no forecast for {name!r}. {problem}" for name, (problem,) in failed.items()]
    return Outlooks(sorted(found.items(), key=lambda item: item[1].risk[-1])), notes
