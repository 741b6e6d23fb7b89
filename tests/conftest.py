import time

import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import samplewise.learners.named  # noqa: F401  (loads the native libraries that the limit below acts on)

matplotlib.use("Agg")
threadpool_limits(1)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only while a model sleeps, so that budgets are tested without waiting."""
    now = [0.0]
    monkeypatch.setattr(time, "sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))
    for name in ("monotonic", "perf_counter", "time"):
        monkeypatch.setattr(time, name, lambda: now[0])
    return now
