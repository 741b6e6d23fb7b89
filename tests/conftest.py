import matplotlib
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import samplewise.learners.named  # noqa: F401  (loads the native libraries that the limit below acts on)

matplotlib.use("Agg")
threadpool_limits(1)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
