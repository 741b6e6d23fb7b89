"""What all pages share: a curve's charts, its table of numbers, and how to reproduce it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.setup import Setup
from samplewise.core.words import capitalised, counted, number, setting, spread_out
from samplewise.insight.moves import rounding_error
from samplewise.show.page import Chart, Grid
from samplewise.show.plot import Panel
from samplewise.show.units import Units

MOST_ROWS = 60


def at_end(curve: Curve) -> tuple[float, float, float]:
    """The risk at the largest size that has one, and the ends of its interval."""
    last = np.flatnonzero(np.isfinite(curve.risk))[-1]
    return curve.risk[last], curve.low[last], curve.high[last]


def standings(curves: Mapping[str, Curve]) -> dict[str, list[str]]:
    """The columns of a table of models, best first."""
    ranked = dict(sorted(curves.items(), key=lambda item: (-item[1].last_size, item[1].last_risk)))
    units = Units.of(next(iter(ranked.values())))
    return {
        "model": list(ranked),
        "training rows": [f"{curve.last_size:,}" for curve in ranked.values()],
        f"{units.heading} (95% range)": [units.ranged(*at_end(curve)) for curve in ranked.values()],
    }


def subject(curve: Curve, model: str | None = None) -> str:
    """For example: Ridge() predicting 'price' from 53,940 rows."""
    setup = curve.setup
    model = model or setup.model or setup.estimator
    if not model:
        return f"A curve of {counted(len(curve.sizes), 'point')}"
    model = model if len(model) <= 70 else model.partition("(")[0]
    if setup.rows:
        target = f"predicting {setup.target!r} from" if setup.target else "on"
        return f"{model}, {target} {counted(setup.rows, 'row')}"
    if setup.points:
        return f"{model}, on a distribution of {counted(setup.points, 'point')}"
    return f"{model}, on simulated rows" if setup.generator else model


def curve_charts(curve: Curve, drawn: Mapping[str, Panel], name: str | None = None) -> list[Chart]:
    of = f" of {name or curve.setup.name}" if name or curve.setup.estimator else ""
    axis = "the number of training rows" if curve.values is None else str(curve.param)
    charts = [Chart(f"{capitalised(Units.of(curve).heading)}{of} against {axis}", drawn["risk"], describe(curve))]
    if "split" in drawn and curve.variance is not None:
        last = int(np.flatnonzero(np.isfinite(curve.variance))[-1])
        alt = (
            f"The risk split into its parts. At {_place(curve, last)} the variance is "
            f"{number(curve.variance[last])} of a risk of {number(curve.risk[last])}."
        )
        charts.append(Chart(f"What the error{of} is made of", drawn["split"], alt))
    return charts


def describe(curve: Curve) -> str:
    """A curve's course in words, for readers who cannot see its chart."""
    finite = np.flatnonzero(np.isfinite(curve.risk))
    turns = sorted(
        {finite[0], finite[np.argmax(curve.risk[finite])], finite[np.argmin(curve.risk[finite])], finite[-1]}
    )
    course = ", then ".join(f"{number(curve.risk[i])} at {_place(curve, i)}" for i in turns)
    return f"The {Units.of(curve).risk_name} is {course}."


def curve_grid(curve: Curve, name: str | None = None) -> Grid:
    units, digits = Units.of(curve), 6 if curve.method == "exact" else 3
    shown, zero = spread_out(len(curve.sizes), MOST_ROWS), 0 if curve.method == "exact" else rounding_error(curve)

    def cells(values: Any) -> list[str] | None:
        if values is None or np.isnan(values).all():
            return None
        return ["–" if np.isnan(values[i]) else number(values[i] * (abs(values[i]) > zero), digits) for i in shown]

    def spans(low: Any, high: Any) -> list[str] | None:
        ends = zip(cells(low) or [], cells(high) or [], strict=False)
        return [a if a == b else f"{a} to {b}" for a, b in ends] or None

    bias = units.bias_name
    variance = cells(curve.variance) if curve.variance_low is None else spans(curve.variance_low, curve.variance_high)
    columns = {
        curve.param or "rows": [
            f"{curve.sizes[i]:,}" if curve.values is None else setting(curve.values[i]) for i in shown
        ],
        "fit": curve.sweep and [curve.sweep.regimes[i] for i in shown],
        "risk": cells(curve.risk),
        "95% interval": None if curve.method == "exact" else spans(curve.low, curve.high),
        "its root": [units.error(curve.risk[i], digits) for i in shown] if curve.scale.rooted else None,
        "median": cells(curve.median),
        "training": cells(curve.train_risk),
        "variance": variance,
        f"{bias} + noise": cells(curve.bias_plus_noise) if curve.bias is None else None,
        bias: cells(curve.bias),
        "noise": cells(curve.noise),
    }
    part = f" ({len(shown)} of {len(curve.sizes):,} points)" if len(shown) < len(curve.sizes) else ""
    return Grid.of(f"{f'Risk of {name}' if name else 'Risk'} as {units.risk_name}{part}", columns)


def facts(curve: Curve) -> list[tuple[str, str]]:
    setup = curve.setup
    versions = ", ".join(f"{name} {version}" for name, version in (setup.versions or {}).items())
    found = {
        "Model": setup.estimator,
        "Method": curve.method,
        "Seed": setup.seed,
        "Repeats": setup.repeats,
        "Test rows": setup.test_rows,
        "Versions": versions or None,
    }
    return [(name, str(value)) for name, value in found.items() if value is not None]


def python_call(
    function: str, curve: Curve, model: str | None = None, *, data: bool = True, **given: Any
) -> str | None:
    """The call that makes this result again, with the user's own data by name."""
    setup = curve.setup
    if setup.estimator is None:
        return None
    arguments = {"loss": setup.loss or curve.loss, "repeats": setup.repeats, "random_state": setup.seed} | given
    written = [f"{name}={_written(value)}" for name, value in arguments.items() if value is not None]
    written += ["fit_params=fit_params"] * bool(setup.fit_params)
    return f"sw.{function}({', '.join([model or setup.estimator, *[_data_argument(setup)] * data, *written])})"


def _data_argument(setup: Setup) -> str:
    if setup.rows is None:
        return setup.source or "source"
    given = (name for name in ("groups", "time", "weights", "segments") if name not in (setup.automatic or ()))
    extras = [f"{name}={name}" for name in given if setup[name]]
    extras += [f'{name}="none"' for name in setup.independent or ()] + [f"keep={setup.keep}"] * bool(setup.keep)
    extras += ["stratify=True"] * setup.stratify + ["test=(X_test, y_test)"] * setup.own_test
    if not setup.own_test and setup.test_size != 0.2:
        extras.append(f"test_size={setup.test_size}")
    return f"sw.Table(X, y, {', '.join(extras)})" if extras else "X, y"


def _written(value: Any) -> str:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(items, list) and len(items) > 8 and all(type(item) is int for item in items):
        run = range(items[0], items[-1] + 1, max(items[1] - items[0], 1))
        return repr(run if items == list(run) else items)
    return repr(items)


def _place(curve: Curve, i: int) -> str:
    return (
        counted(int(curve.sizes[i]), "row") if curve.values is None else f"{curve.param} = {setting(curve.values[i])}"
    )
