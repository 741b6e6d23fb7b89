"""The one record for measured, exact and imported curves."""

import json
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from samplewise.core.arrays import Array, Floats, Ints, MaybeNone
from samplewise.core.calibration import Slopes
from samplewise.core.evidence import Evidence
from samplewise.core.files import PathLike, write_atomically
from samplewise.core.findings import Finding, Noted
from samplewise.core.losses import Scale, scale_of
from samplewise.core.points import average_points
from samplewise.core.result import plain, unlisted
from samplewise.core.setup import Setup
from samplewise.core.words import counted, listed, number, spread_out

RISK_COLUMNS = (
    *("risk", "low", "high", "train_risk", "median", "variance", "bias_plus_noise"),
    *("variance_low", "variance_high", "bias", "noise"),
)


@dataclass(frozen=True)
class NoiseFloor:
    """An estimate of the risk that no model can beat with these features. It is not part of the split."""

    value: float
    method: str


@dataclass(frozen=True)
class Sweep:
    """What a complexity curve says about its values. The whole numbers are positions in `Curve.values`.

    `luck` is how much too low the risk of the best was measured, for being the lowest of several.
    """

    best: int
    simplest: int
    interpolation: int | None
    regimes: tuple[str, ...]
    luck: float = 0.0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curve(Noted):
    """Risk against training size, or against a hyperparameter. All arrays have one entry per point.

    Attributes
    ----------
    sizes
        Training rows.
    risk
        Expected loss on a new row; NaN where a fit failed.
    low, high
        The ends of the 95% interval for the population, or proved bounds on an exact curve.
    train_risk
        Loss on the training rows.
    median
        Median risk over repeats.
    variance
        The part of the risk that comes from the luck of the training set. NaN where only a bracket is known; None if
        the loss or the design has no split.
    bias_plus_noise
        The rest of the risk.
    variance_low, variance_high
        The ends of the bracket on the variance.
    bias
        Bias (bias² under squared loss); None unless the source knows the truth.
    noise
        Noise; None unless the source knows the truth.
    fit_time
        Mean seconds per fit.
    heavy_tail
        True where a few repeats carry the mean, so that the median is the safer summary.
    loss
        Name of the loss.
    method
        "refit", "exact", "imported" or the name of a one-pass path.
    findings, notes
        What was noticed and done, as records and as their sentences.
    noise_floor
        A labelled estimate of the lowest reachable risk, where the data allows one.
    param
        The hyperparameter of a complexity curve.
    values
        Its values, which are the axis of a complexity curve.
    step_signs
        On an exact curve, the proved sign (1, 0, -1) of each step to the next size; NaN where it is not proved. It is
        one shorter than the other arrays.
    segments
        For a table with segments, the curve of each by its label, from the same fits. Its sizes count all training
        rows, and it has no training risk.
    setup
        How the curve was made: estimator, source, seed, repeats and versions.
    evidence
        The risks of each repeat of a measured curve, by which curves are paired.
    slopes
        What `analyze` makes its `calibration` from.
    """

    sizes: Ints
    risk: Floats
    low: Floats
    high: Floats
    train_risk: Floats
    median: Floats
    variance: Floats | MaybeNone = None
    bias_plus_noise: Floats | MaybeNone = None
    variance_low: Floats | MaybeNone = None
    variance_high: Floats | MaybeNone = None
    bias: Floats | MaybeNone = None
    noise: Floats | MaybeNone = None
    fit_time: Floats | None = None
    heavy_tail: Array | None = None
    loss: str
    method: str
    findings: tuple[Finding, ...] = ()
    noise_floor: NoiseFloor | None = None
    param: str | None = None
    values: Array | MaybeNone = None
    sweep: Sweep | MaybeNone = None
    step_signs: Floats | MaybeNone = None
    segments: "dict[Any, Curve]" = field(default_factory=dict)
    setup: Setup = field(default_factory=Setup)
    evidence: Evidence | None = unlisted(default=None)
    slopes: Slopes | None = unlisted(default=None)

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if isinstance(value, np.ndarray):
                frozen = value.copy()
                frozen.flags.writeable = False
                object.__setattr__(self, item.name, frozen)

    @classmethod
    def from_points(
        cls, sizes: ArrayLike, risk: ArrayLike, *, train_risk: ArrayLike | None = None, loss: str = "zero-one"
    ) -> "Curve":
        """Import a curve measured elsewhere. Sizes may be unsorted; repeated sizes are averaged.

        Returns
        -------
        Curve
            With the method "imported".

        Examples
        --------
        >>> import samplewise as sw
        >>> sw.Curve.from_points([200, 100, 100], [0.1, 0.2, 0.3]).risk.tolist()
        [0.25, 0.1]
        """
        columns, findings = average_points(sizes, risk, train_risk, loss)
        return cls(**columns, loss=loss, method="imported", findings=findings)

    @property
    def scale(self) -> Scale:
        """The range and units of the curve's loss."""
        scale = scale_of(self.loss, self.setup.loss)
        return replace(scale, ceiling=self.setup.ceiling or scale.ceiling)

    @property
    def last_size(self) -> int:
        """The largest size with a finite risk; 0 if there is none."""
        return int(self.sizes[np.isfinite(self.risk)].max(initial=0))

    @property
    def last_risk(self) -> float:
        """The risk at `last_size`."""
        return float(self.risk[np.isfinite(self.risk)][-1]) if self.last_size else np.nan

    @property
    def best_value(self) -> Any:
        """On a complexity curve, the value with the lowest risk."""
        return self._value_at(self.sweep.best if self.sweep else None)

    @property
    def best_risk(self) -> tuple[float, float, float] | MaybeNone:
        """On a complexity curve, the risk to expect of `best_value`, and the ends of its interval."""
        if self.sweep is None:
            return None
        risk, low, high = (float(each[self.sweep.best]) for each in (self.risk, self.low, self.high))
        return risk + self.sweep.luck, low + self.sweep.luck, min(high + self.sweep.luck, self.scale.ceiling)

    @property
    def simplest_value(self) -> Any:
        """On a complexity curve, the simplest value whose risk is within noise of the best."""
        return self._value_at(self.sweep.simplest if self.sweep else None)

    @property
    def interpolation_threshold(self) -> Any:
        """On a complexity curve, the simplest value at which the training risk reaches zero, or None."""
        return self._value_at(self.sweep.interpolation if self.sweep else None)

    def noting(self, *findings: Finding) -> "Curve":
        """The same curve, with these findings before its own."""
        return replace(self, findings=(*findings, *self.findings))

    def _value_at(self, position: int | None) -> Any:
        return None if position is None or self.values is None else self.values.tolist()[position]

    def to_frame(self) -> "pd.DataFrame":
        """One row per point, with every column that the curve has."""
        columns = {"value": self.values, "size": self.sizes}
        columns |= {name: getattr(self, name) for name in (*RISK_COLUMNS, "fit_time", "heavy_tail")}
        if self.sweep:
            columns["regime"] = np.array(self.sweep.regimes)
        return pd.DataFrame({name: column for name, column in columns.items() if column is not None})

    def save(self, path: PathLike) -> None:
        """Write the curve and its evidence as strict JSON, for `samplewise.load`."""
        write_atomically(path, json.dumps(self._saved(), allow_nan=False))

    def _saved(self) -> dict[str, Any]:
        segments = {str(label): curve._saved() for label, curve in self.segments.items()}
        return self.to_dict() | {"evidence": plain(self.evidence), "slopes": plain(self.slopes), "segments": segments}

    def __repr__(self) -> str:
        axis = self.sizes if self.values is None else self.values
        lines = [
            f"Curve({self.loss} loss, {counted(len(axis), 'point')}, method={self.method!r})",
            f"{self.param or 'size':>12} {'risk':>10} {'low':>10} {'high':>10} {'training':>10}",
        ]
        for i in spread_out(len(axis)):
            cells = (self.risk[i], self.low[i], self.high[i], self.train_risk[i])
            label = number(axis[i]) if isinstance(axis[i], float) else str(axis[i])
            lines.append(f"{label:>12} " + " ".join(f"{'-' if np.isnan(c) else number(c):>10}" for c in cells))
        if self.sweep and self.sweep.luck:
            lines.append(
                f"Of the best, {self.best_value}, expect {number(self.best_risk[0])}: the lowest is partly luck."
            )
        if self.segments:
            ends = (f"{label!r} {number(curve.last_risk)}" for label, curve in self.segments.items())
            lines.append(f"Segments at the last size: {listed(ends)}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])
