"""Reads back what `Curve.save` or `--json` wrote."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.calibration import Slopes
from samplewise.core.curve import RISK_COLUMNS, Curve, NoiseFloor, Sweep
from samplewise.core.evidence import MATRICES, Evidence
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.core.migrations import upgraded_curve
from samplewise.core.result import FORMAT
from samplewise.core.setup import Setup


def load(path: PathLike) -> Curve:
    """Read a curve that `Curve.save` wrote, or the curve inside the output of `--json`.

    Returns
    -------
    Curve
        As it was saved.
    """
    try:
        return parse_curve(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from error


def parse_curve(data: bytes, path: str) -> Curve:
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a saved curve: it is not valid JSON ({error}).") from error
    if not isinstance(saved, dict) or "format" not in saved:
        raise ValueError(f'{path} is not a saved curve: it has no "format" number.')
    if saved["format"] != FORMAT:
        raise ValueError(
            f"{path} has format {saved['format']!r}, but this version reads format {FORMAT}. Upgrade samplewise."
        )
    try:
        return _curve(saved.get("curve", saved))
    except KeyError as error:
        raise ValueError(f"{path} does not hold one whole curve: the field {error} is missing.") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ValueError(f"{path} is damaged: {error}.") from error


def value_axis(values: list[Any]) -> Array:
    """The values of a hyperparameter as a flat array: numeric if they are of one numeric type."""
    if len({type(value) for value in values}) == 1 and isinstance(values[0], int | float | np.number):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))


def _curve(saved: dict[str, Any]) -> Curve:
    sizes = np.array(saved["sizes"], dtype=np.int64)
    saved = upgraded_curve(saved)
    if sizes.ndim != 1 or not sizes.size or sizes.min() < 1 or (np.diff(sizes) < 0).any():
        raise ValueError("sizes must be positive and in order")

    def column(name: str, dtype: type = float, length: int = len(sizes)) -> Any:
        if saved[name] is None and name not in RISK_COLUMNS[:5]:
            return None
        values: Array = np.array(saved[name], dtype=dtype)
        if values.shape != (length,):
            raise ValueError(f"{name} should have {length} entries")
        return values

    sweep, floor, values = saved["sweep"], saved["noise_floor"], saved["values"]
    return Curve(
        sizes=sizes,
        **{name: column(name) for name in (*RISK_COLUMNS, "fit_time")},
        heavy_tail=column("heavy_tail", bool),
        step_signs=column("step_signs", length=len(sizes) - 1),
        loss=str(saved["loss"]),
        method=str(saved["method"]),
        findings=tuple(Finding(**each | {"columns": tuple(each["columns"])}) for each in saved["findings"]),
        noise_floor=floor and NoiseFloor(float(floor["value"]), str(floor["method"])),
        param=saved["param"],
        values=values and value_axis([_restored(value) for value in values]),
        sweep=sweep and Sweep(**sweep | {"regimes": tuple(sweep["regimes"])}),
        segments={each.setup.segment: each for each in map(_curve, saved["segments"].values())},
        setup=Setup(**saved["setup"]),
        evidence=_evidence(saved["evidence"], len(sizes)) if saved["evidence"] else None,
        slopes=saved["slopes"] and _slopes(saved["slopes"]),
    )


def _slopes(saved: dict[str, Any]) -> Slopes:
    sizes = np.array(saved["sizes"], dtype=np.int64)
    slope, instability = (np.array(saved[name], dtype=float) for name in ("slope", "instability"))
    return Slopes(sizes, slope, instability, _evidence(saved["evidence"], len(sizes)), int(saved["classes"]))


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(value)
    return float(value) if value in ("inf", "-inf") else value


def _evidence(saved: dict[str, Any], points: int) -> Evidence:
    matrices: dict[str, Any] = {
        name: np.array(saved[name], float).reshape(len(saved[name]), points) for name in MATRICES
    }
    return Evidence(
        **matrices,
        repeats_per_draw=int(saved["repeats_per_draw"]),
        second_look=saved["second_look"] and _evidence(saved["second_look"], points),
        repeat_weights=tuple(map(float, saved["repeat_weights"])),
        shared_row_variance=float(saved.get("shared_row_variance", 0)),
    )
