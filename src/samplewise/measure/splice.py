"""Joins curves that cover different sizes, or some sizes twice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.curve import RISK_COLUMNS, Curve
from samplewise.core.evidence import Evidence
from samplewise.core.findings import Finding

_COLUMNS = (*RISK_COLUMNS, "fit_time", "heavy_tail")
_ABOUT_THE_DRAWS = ("heavy-tails", "repeats-agree", "one-repeat")
_ABOUT_GAPS = ("failed-fits", "not-finite")  # they explain a NaN, which a look at other sizes leaves in place


def side_by_side(curves: Sequence[Curve], by_size: bool = False) -> dict[str, Any]:
    """The columns and evidence of curves that were measured on the same draws, as fields of one curve."""
    sizes = np.concatenate([curve.sizes for curve in curves])
    order = np.argsort(sizes) if by_size else np.arange(len(sizes))
    evidence = [curve.evidence for curve in curves if curve.evidence is not None]
    fields = {"sizes": sizes[order], "evidence": Evidence.side_by_side(evidence).columns(order) if evidence else None}
    for name in _COLUMNS:
        parts = [(getattr(curve, name), len(curve.sizes)) for curve in curves]
        if any(part is not None for part, _ in parts):
            fields[name] = np.concatenate([np.full(n, np.nan) if part is None else part for part, n in parts])[order]
    return fields


def joined(first: Curve, rest: Curve) -> Curve:
    """One model's curve, from its smaller sizes and its larger ones on the same draws."""
    segments = {
        label: joined(first.segments[label], curve) for label, curve in rest.segments.items() if label in first.segments
    }
    findings = tuple(dict.fromkeys([*first.findings, *rest.findings]))
    slopes = rest.slopes
    if first.slopes and slopes:
        columns: dict[str, Any] = {
            name: np.append(getattr(first.slopes, name), getattr(slopes, name))
            for name in ("sizes", "slope", "instability")
        }
        slopes = replace(slopes, **columns, evidence=Evidence.side_by_side([first.slopes.evidence, slopes.evidence]))
    return replace(rest, **side_by_side([first, rest]), findings=findings, segments=segments, slopes=slopes)


def overlaid(curve: Curve, closer: Curve) -> Curve:
    """`curve`, with the figures of `closer`, from other draws, at the sizes that both have."""
    assert curve.evidence is not None and closer.evidence is not None
    places = np.searchsorted(curve.sizes, closer.sizes)

    def placed(base: Any, values: Array | None) -> Any:
        if base is None or values is None:
            return base
        joined = np.array(base)
        joined[..., places] = values
        return joined

    look = Evidence.of([closer.evidence], lambda own: placed(np.full((len(own), len(curve.sizes)), np.nan), own))
    columns = {name: placed(getattr(curve, name), getattr(closer, name)) for name in _COLUMNS}
    evidence = replace(curve.evidence, second_look=look)
    return replace(curve, **columns, findings=_findings(curve, closer), evidence=evidence)


def superseded(curve: Curve, closer: Curve) -> Curve:
    """`closer`, which covers every size, with what only the main run found out about the table."""
    setup = replace(curve.setup, repeats=closer.setup.repeats, second_look_seed=closer.setup.seed)
    return replace(
        closer, findings=_findings(curve, closer), noise_floor=curve.noise_floor, segments=curve.segments, setup=setup
    )


def _findings(curve: Curve, closer: Curve) -> tuple[Finding, ...]:
    """A finding that both curves make, in other numbers, is kept in the words of `closer`."""
    replaced = {note.kind for note in closer.findings}
    whole = len(closer.sizes) >= len(curve.sizes)
    replaced = replaced.union(_ABOUT_THE_DRAWS) if whole else replaced.difference(_ABOUT_GAPS)
    kept = (note for note in curve.findings if note.kind not in replaced)
    return tuple(dict.fromkeys((*kept, *closer.findings)))
