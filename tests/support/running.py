import time
from pathlib import Path

import numpy as np


def assert_identical(curve, other):
    for name in ("sizes", "risk", "low", "high", "train_risk", "median", "variance", "variance_high"):
        np.testing.assert_array_equal(getattr(curve, name), getattr(other, name), err_msg=name)
    first, second = ([note for note in each.notes if not note.startswith("Resumed from")] for each in (curve, other))
    assert first == second


def count_fits(model):
    return len(Path(model.log).read_text().split()) if Path(model.log).exists() else 0


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def assert_close(curve, other):
    for name in ("sizes", "risk", "low", "high", "train_risk", "variance"):
        found, expected = (np.array(getattr(each, name), float) for each in (curve, other))
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9, err_msg=name)
    assert np.isfinite(curve.risk).all()
