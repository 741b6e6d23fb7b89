"""Learning curves for each value of a hyperparameter, as one grid."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.findings import Finding, Noted, merged
from samplewise.core.storage import value_axis
from samplewise.core.words import counted, number, setting, spread_out
from samplewise.insight.choice import luck
from samplewise.measure.options import Options
from samplewise.questions.curves import best_known_curves
from samplewise.sources.base import Source


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ComplexityMap(Noted):
    """Risk over training sizes and the values of one hyperparameter, all on the same rows.

    Attributes
    ----------
    param
        The hyperparameter.
    values
        Its values, in the order given.
    sizes
        Training rows.
    risk
        Values × sizes; NaN where a fit failed.
    loss
        Name of the loss.
    curves
        The learning curve of each value.
    findings, notes
        What was noticed and done, as records and as their sentences.
    """

    param: str
    values: Array
    sizes: Ints
    risk: Floats
    loss: str
    curves: tuple[Curve, ...]
    findings: tuple[Finding, ...] = ()

    @property
    def best_values(self) -> list[Any]:
        """For each size, the value with the lowest risk; NaN where every value failed."""
        values = self.values.tolist()
        return [math.nan if np.isnan(risks).all() else values[np.nanargmin(risks)] for risks in self.risk.T]

    @property
    def best_risks(self) -> Floats:
        """For each size, the risk to expect of its best value: the lowest, without the luck of being that."""
        draws = [curve.evidence for curve in self.curves if curve.evidence]
        columns = ([each.columns([point]) for each in draws] for point in range(len(self.sizes)))
        return np.fmin.reduce(self.risk) + [luck(Evidence.side_by_side(each)) if each else 0 for each in columns]

    def __repr__(self) -> str:
        shape = f"{counted(len(self.values), 'value')} × {counted(len(self.sizes), 'size')}"
        lines = [f"ComplexityMap({self.loss} loss, {shape})", f"{'size':>8} {'risk':>10}  best {self.param}"]
        best, lowest = self.best_values, self.best_risks
        for i in spread_out(len(self.sizes)):
            lines.append(f"{self.sizes[i]:>8} {number(lowest[i]):>10}  {setting(best[i])}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def measure_grid(
    models: list[Any], source: Source, param: str, values: list[Any], sizes: Any, loss: Any, options: Options
) -> ComplexityMap:
    found = best_known_curves(models, source, sizes, loss, options)
    curves, values = list(found.values()), [values[position] for position in found]
    said = [(setting(value), curve.findings) for value, curve in zip(values, curves, strict=True)]
    return ComplexityMap(
        param=param,
        values=value_axis(values),
        sizes=curves[0].sizes,
        risk=np.array([curve.risk for curve in curves]),
        loss=curves[0].loss,
        curves=tuple(curves),
        findings=tuple(merged(said, f"With {param} = {{}}: {{}}")),
    )
