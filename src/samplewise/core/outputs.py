"""Asks a fitted model for what a loss needs."""

from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.task import Output, class_positions


def ask(model: Any, output: Output, X: Any, classes: Array | None) -> Array:
    """One output of a fitted model, in the form that `Output` describes."""
    if output == "prediction":
        predictions = np.asarray(model.predict(X)).ravel()
        return predictions if classes is None else class_positions(classes, predictions)
    assert classes is not None
    values = np.asarray(model.predict_proba(X) if output == "probability" else model.decision_function(X))
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    seen = class_positions(classes, np.asarray(getattr(model, "classes_", classes)))
    if values.shape[1] != len(seen) > 1:
        raise ValueError(f"the model gave {values.shape[1]} columns for {len(seen)} classes, not one each ('ovr')")
    aligned = np.full((len(values), len(classes)), 0.0 if output == "probability" else -np.inf)
    aligned[:, seen] = values[:, : len(seen)] if len(seen) == 1 else values
    return aligned
