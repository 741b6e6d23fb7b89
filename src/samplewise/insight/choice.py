"""The best of several measured risks is partly the luckiest. This says by how much."""

import numpy as np

from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import difference, estimate

_MOST_CONTENDERS = 50  # their pairs are compared, and a further one all but never wins
_WILD = 2  # times the winner's standard error: a few wild fits make such a risk, and no contender
_SIMULATIONS = 4_000  # these give the luck to within a fiftieth of a standard error


def luck(evidence: Evidence) -> float:
    """What to add to the lowest mean among these columns, to have the risk that choosing it leads to.

    Choosing on some draws and scoring on others is not enough, since all draws share the table's rows. But if z has
    the covariance of the means x, rows included, then x + z and x - z are independent, like two halves of the table.
    So the choice is made on one and scored on the other. That is unbiased if all are equally good, and 0 if one is
    clearly best.
    """
    own = estimate(evidence, training=False)
    order = np.argsort(own.mean)
    order = order[own.error[order] <= _WILD * own.error[order[0]]][:_MOST_CONTENDERS]
    if len(order) < 2:
        return 0.0
    first, second = (evidence.columns(each.ravel()) for each in np.meshgrid(order, order))
    apart = estimate(difference(first, second), training=False).error.reshape(len(order), -1) ** 2
    gaps, covariance = own.mean[order] - own.mean[order[0]], (apart[0] + apart[:, :1] - apart) / 2
    generator = np.random.default_rng(0)
    noise = generator.multivariate_normal(np.zeros(len(order)), covariance, _SIMULATIONS // 2, check_valid="ignore")
    noise = np.vstack([noise, -noise])
    chosen = np.argmin(gaps + noise, axis=1)
    return max(float(np.mean((gaps - noise)[np.arange(len(noise)), chosen])), 0.0)
