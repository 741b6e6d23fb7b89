"""Joins curves that cover different sizes, or some sizes twice."""

from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.curve import RISK_COLUMNS, Curve
from samplewise.core.evidence import Evidence

_COLUMNS = (*RISK_COLUMNS, "fit_time", "heavy_tail")
_ABOUT_THE_DRAWS = ("heavy-tails", "repeats-agree", "one-repeat")


def merged(curve: Curve, more: Curve) -> Curve:
    """`curve` with further sizes that were measured on the same draws."""
    assert curve.evidence is not None and more.evidence is not None
    order = np.argsort(np.concatenate([curve.sizes, more.sizes]))
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(curve, name), getattr(more, name)])[order]
        for name in ("sizes", *_COLUMNS)
        if getattr(curve, name) is not None
    }
    return replace(curve, **columns, evidence=Evidence.side_by_side([curve.evidence, more.evidence]).columns(order))


def overlaid(curve: Curve, closer: Curve) -> Curve:
    """`curve`, with the figures of `closer`, from other draws, at the sizes that both have."""
    assert curve.evidence is not None and closer.evidence is not None
    places = np.searchsorted(curve.sizes, closer.sizes)

    def placed(base: Array | None, values: Array | None) -> Array | None:
        if base is None or values is None:
            return base
        joined = np.array(base)
        joined[..., places] = values
        return joined

    blank = closer.evidence.columns(np.zeros(len(curve.sizes), dtype=int))
    matrices: dict[str, Any] = {
        name: placed(np.full_like(matrix, np.nan), getattr(closer.evidence, name))
        for name, matrix in vars(blank).items()
        if isinstance(matrix, np.ndarray)
    }
    columns: dict[str, Any] = {name: placed(getattr(curve, name), getattr(closer, name)) for name in _COLUMNS}
    return replace(
        curve,
        **columns,
        notes=_notes(curve, closer),
        evidence=replace(curve.evidence, second_look=replace(blank, **matrices)),
    )


def superseded(curve: Curve, closer: Curve) -> Curve:
    """`closer`, which covers every size, with what only the main run found out about the table."""
    return replace(closer, notes=_notes(curve, closer), noise_floor=curve.noise_floor)


def _notes(curve: Curve, closer: Curve) -> tuple[str, ...]:
    """A note that both curves make, in other numbers, is kept in the words of `closer`."""
    replaced = {note.kind for note in closer.kinded_notes}
    replaced.update(_ABOUT_THE_DRAWS if len(closer.sizes) >= len(curve.sizes) else ())
    return (*(note for note in curve.kinded_notes if note.kind not in replaced), *closer.kinded_notes)
