"""Counts made to measure, from what each segment's rows are seen to buy."""

import numpy as np
from scipy import optimize

from samplewise.core.arrays import Floats
from samplewise.questions.allocate.objective import Objective
from samplewise.questions.allocate.trials import Trials

_MOST_CHANGE = 2.0
"""Segments are halved to see what they buy, so no count is trusted beyond half or twice the simple plan's."""
_TO_CHECK = 5  # fits per repeat to test the result and measure its effect, without which it would be of no use


def tailored(trials: Trials, objective: Objective, counts: Floats, worth: Floats) -> Floats:
    """The factors that make the best of these counts at the same total `worth`. Each segment in turn loses half."""
    free, factors = objective.market.claims > 0, np.ones(len(counts))
    trials.afford(int(free.sum()) + _TO_CHECK)
    counts = counts * trials.reach(counts)
    whole = trials.mixed(counts)
    thinned = (trials.mixed(counts * (1 - one / 2)) for one in np.eye(len(counts))[free])
    risks, *after = (np.array([c.last_risk for c in objective.parts(each).values()]) for each in (whole, *thinned))
    views = np.eye(len(risks)) if objective.name == "worst" else objective.importance(whole)[None]
    factors[free] = best_factors(views @ risks, (after - risks) @ views.T, worth[free] / worth[free].sum())
    return factors


def best_factors(risks: Floats, rises: Floats, spending: Floats) -> Floats:
    """Lowers the highest of `risks`, if each falls as one over the square root of each segment's rows.

    `rises[j, k]` is how far risk k rose when segment j lost half its rows, and `spending` has the shares of the cost.
    """
    unit, unchanged = risks.max() or 1.0, np.ones(len(spending))

    def predicted(factors: Floats) -> Floats:
        return (risks + (factors**-0.5 - 1) / (2**0.5 - 1) @ rises) / unit

    # The last unknown is a bound on the risks, which makes lowering the highest a smooth problem.
    found = optimize.minimize(
        lambda x: x[-1],
        np.append(unchanged, risks.max() / unit),
        method="SLSQP",
        bounds=[(1 / _MOST_CHANGE, _MOST_CHANGE)] * len(spending) + [(None, None)],
        constraints=[
            {"type": "eq", "fun": lambda x: x[:-1] @ spending - 1},
            {"type": "ineq", "fun": lambda x: x[-1] - predicted(x[:-1])},
        ],
    )
    return found.x[:-1] if found.success else unchanged
