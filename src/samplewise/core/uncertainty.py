"""Standard errors and intervals from a curve's evidence, for a risk or for a paired difference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from samplewise.core.arrays import Floats
from samplewise.core.evidence import Evidence
from samplewise.core.setup import ENOUGH_GROUPS

_WINSORISED_SHARE, _MOST_WINSORISED = 0.3, 30
# Both were chosen on simulated tables, other than those of benchmarks/intervals.py.
_SKEW = 0.5
"""Bad training sets are rarer and further out than good ones, so a few repeats lie low more often than high."""
_FEWEST_DEGREES = 1.3
"""A lone pair's gap is partly the test rows' noise, which is counted already. At 1 intervals are half as wide again."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """One mean per column, with its standard error and degrees of freedom."""

    mean: Floats
    error: Floats
    degrees_of_freedom: Floats

    def margin(self, level: float = 0.95) -> Floats:
        return special.stdtrit(self.degrees_of_freedom, (1 + level) / 2) * self.error

    def p_above_zero(self) -> Floats:
        """One-sided p-values against a true mean of zero or less; 1 where nothing is known."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num(special.stdtr(self.degrees_of_freedom, -self.mean / self.error), nan=1.0)


def difference(first: Evidence, second: Evidence) -> Evidence:
    """Column by column, first minus second. Both must come from the same draws."""
    if first.repeat_weights != second.repeat_weights:
        return combined([first, second], [1, -1])
    return Evidence.of([first, second], np.subtract)


def combined(parts: Sequence[Evidence], factors: Sequence[float] | Floats) -> Evidence:
    """Column by column, a weighted sum of curves on the same draws, such as the mean over segments.

    The parts may weigh the draws differently, so each repeat enters by how far it moves its own part's mean.
    """
    moves = [replace(part, repeat_risks=_deviations(part) + part.repeat_risks.mean(axis=0)) for part in parts]
    return replace(Evidence.of(moves, lambda *matrices: np.tensordot(factors, matrices, axes=1)), repeat_weights=())


def estimate(evidence: Evidence, *, training: bool = True) -> Estimate:
    """The population's value of each column: the spread over draws, plus the table being one finite sample.

    `training=False` leaves out the training rows' share, which is a bound and costs tests much of their power.
    """
    errors, degrees = _two_kinds_of_luck(evidence, training)
    error = np.hypot(*errors)
    shares = np.divide(errors, error, out=np.ones_like(errors), where=error > 0) ** 2
    satterthwaite = np.clip(1 / np.sum(shares**2 / degrees, axis=0), 1, _most_degrees(evidence))
    return Estimate(evidence.repeat_risks.mean(axis=0), error, satterthwaite)


def risk_interval(evidence: Evidence, ceiling: float, floor: float = 0) -> tuple[Floats, Floats]:
    """A 95% interval that respects the loss's range and its skew.

    Each kind of luck gets its own t (Banerjee, 1961). A common one is too small just when few repeats happen to agree.
    """
    mean, (errors, degrees) = evidence.repeat_risks.mean(axis=0), _two_kinds_of_luck(evidence, training=True)
    fewest = _FEWEST_DEGREES if len(evidence.row_effects) else 1
    below = np.hypot(*errors * special.stdtrit(np.minimum(np.maximum(degrees, fewest), _most_degrees(evidence)), 0.975))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        from_draws = np.nan_to_num(errors[0] / np.hypot(*errors)) ** 2
        above = below * (1 + _SKEW * from_draws / np.sqrt(len(evidence.repeat_risks)))
        low, high = _shaped(mean, -below, ceiling), _shaped(mean, above, ceiling)
    plain = (floor < 0) | ~np.isfinite(low + high) | (below == 0)
    low, high = np.where(plain, mean - below, low), np.where(plain, mean + above, high)
    return np.minimum(np.maximum(low, floor), mean), np.maximum(np.minimum(high, ceiling), mean)


def _shaped(mean: Floats, step: Floats, ceiling: float) -> Floats:
    """One end. For a rate it is Wilson's, for the number of rows that would give this margin."""
    if not np.isfinite(ceiling):
        return mean * np.exp(step / mean)
    share, reach = mean / ceiling, step / ceiling
    shrink = reach**2 / (share * (1 - share))
    return ceiling * (share + shrink / 2 + np.sign(step) * np.sqrt(reach**2 + shrink**2 / 4)) / (1 + shrink)


def _most_degrees(evidence: Evidence) -> float:
    """With few groups every term echoes those, however many draws there are."""
    return len(evidence.row_effects) - 1 if 0 < len(evidence.row_effects) < ENOUGH_GROUPS else np.inf


def _two_kinds_of_luck(evidence: Evidence, training: bool) -> tuple[Floats, Floats]:
    """The standard errors that the training sets and the test rows bring, and their degrees of freedom."""
    deviations, rows = _deviations(evidence), evidence.row_effects
    sources = [_draw_effects(evidence), rows, evidence.training_effects[: None if training else 0]]
    if not any(map(len, sources)):
        return np.full((2, deviations.shape[1]), np.nan), np.ones((2, deviations.shape[1]))
    # Near n = d risks reach 1e80, whose fourth power overflows.
    scale = np.abs(np.vstack([deviations, *sources])).max(axis=0)
    scale[scale == 0] = 1
    (draws, degrees), (tested, row_degrees), (offered, _) = (_sum_of_squares(each / scale) for each in sources)
    if len(rows) and (repeats := len(deviations)) > evidence.repeats_per_draw == 2:
        draws = np.maximum(draws - evidence.shared_row_variance * tested, 0)
        # With the test rows' luck known, the gap within each pair is one more look at that of the training sets.
        gaps = (deviations[: repeats - 1 : 2] - deviations[1::2]) / scale
        within = np.mean(gaps**2, axis=0) / (2 * repeats)
        draws += np.maximum(within - draws, 0) * len(gaps) / (repeats - 1)
        degrees = _sum_of_squares(deviations / scale)[1]
    return scale * np.sqrt([draws + offered, tested]), np.array([degrees, row_degrees])


def unseen_share(rows: float) -> float:
    """How common a kind of row could be that so many rows happen to lack (the rule of three, two-sided)."""
    return float(1 - 0.025 ** (1 / rows))


def _draw_effects(evidence: Evidence) -> Floats:
    risks = evidence.repeat_risks
    step = evidence.repeats_per_draw if len(risks) > evidence.repeats_per_draw else 1
    starts = np.arange(0, len(risks), step)
    if len(starts) < 2:
        return risks[:0]
    sums = np.add.reduceat(_deviations(evidence), starts)
    return sums / len(risks) * np.sqrt(len(starts) / (len(starts) - 1))


def _deviations(evidence: Evidence) -> Floats:
    return evidence.repeat_risks - np.outer(evidence.repeat_weights or 1.0, evidence.repeat_risks.mean(axis=0))


def _sum_of_squares(effects: Floats) -> tuple[Floats, Floats]:
    """Each column's sum of squares, and its degrees of freedom, which are few if a few entries carry it."""
    squares = effects * effects
    total, most = squares.sum(axis=0), max(len(effects) - 1, 1)
    unevenness = np.einsum("ij,ij->j", squares, squares) - total**2 / max(len(effects), 1)
    degrees_of_freedom = np.divide(2 * total**2, unevenness, out=np.full_like(total, most), where=unevenness > 0)
    return total, np.minimum(degrees_of_freedom, most)


def winsorised(evidence: Evidence) -> Evidence:
    """The worst repeats of each column, cut down to a quantile.

    That can only lower a mean. So if a winsorised risk exceeds another raw risk, the raw risks differ too, and
    this shows even where they have no finite variance. Many repeats cut a smaller share, so they see
    further into the tail.
    """
    share = min(_WINSORISED_SHARE, _MOST_WINSORISED / len(evidence.repeat_risks))
    risks = np.minimum(evidence.repeat_risks, np.quantile(evidence.repeat_risks, 1 - share, axis=0))
    row_effects = evidence.relative_row_effects * risks.mean(axis=0)
    before, after = np.ptp(evidence.repeat_risks, axis=0), np.ptp(risks, axis=0)
    shrunk = np.divide(after, before, out=np.ones_like(after), where=before > 0)
    training_effects = evidence.training_effects * shrunk
    return replace(evidence, repeat_risks=risks, row_effects=row_effects, training_effects=training_effects)
