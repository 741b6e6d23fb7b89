"""What several models' curves on the same draws say about which to use."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Noted, merged
from samplewise.core.result import unlisted
from samplewise.core.words import counted, listed, number, spread_out
from samplewise.insight.advice.decision import advise
from samplewise.insight.advice.results import Advice
from samplewise.insight.advice.standing import standing_of
from samplewise.insight.gain import Outlook
from samplewise.insight.paired import Crossing, Difference, paired_difference

_REACH = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Noted):
    """Several models on the same training and test rows.

    Attributes
    ----------
    curves
        Each model's learning curve, by name. A model that failed is in `failures` instead.
    sizes
        Training rows.
    leaders
        For each size, the model that is shown to beat all others; None for a tie.
    contenders
        For each size, the models not shown to be worse than the lowest, from the lowest up.
    differences
        For each pair of models, the paired difference with its interval at each size.
    crossings
        Where the better of two models changes, in order of size.
    outlook
        Who is forecast to lead at four times the rows; None if the curves have too few points.
    failures
        The error of each model that could not be measured.
    other_losses
        The same comparison under any further losses, by name.
    findings, notes
        What was noticed and done, as records and as their sentences.
    """

    curves: dict[str, Curve]
    sizes: Ints
    leaders: list[str | None]
    contenders: list[list[str]]
    differences: list[Difference]
    crossings: list[Crossing]
    outlook: Outlook | None
    failures: dict[str, str]
    other_losses: dict[str, "Comparison"] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    advice: Advice | None = unlisted()

    @property
    def last(self) -> int:
        """The position of the largest size at which any model worked."""
        return max(i for i, names in enumerate(self.contenders) if names)

    @property
    def behind(self) -> list[Difference]:
        """The differences of each other model from the one that is lowest there."""
        best = self.contenders[self.last][0]
        turned = [Difference(d.names[::-1], d.sizes, -d.mean, -d.high, -d.low, -d.sign) for d in self.differences]
        return [each for each in (*self.differences, *turned) if each.names[1] == best]

    def __repr__(self) -> str:
        lines = [f"Comparison({counted(len(self.curves), 'model')})", f"{'size':>10} {'lowest':>10}  leader"]
        for i in spread_out(len(self.sizes)):
            if best := self.contenders[i]:
                leader = self.leaders[i] or f"tie of {listed(best)}"
                lines.append(f"{self.sizes[i]:>10} {number(self.curves[best[0]].risk[i]):>10}  {leader}")
        return "\n".join([*lines, *map(repr, self.crossings), *(f"Note: {note}" for note in self.notes)])


def read_comparison(curves: dict[str, Curve], failures: dict[str, str], notes: list[Finding]) -> Comparison:
    pairings = [paired_difference((a, b), curves[a], curves[b]) for a, b in combinations(curves, 2)]
    differences = [found for found, _ in pairings]
    sizes = next(iter(curves.values())).sizes
    contenders = [_contenders(curves, differences, i) for i in range(len(sizes))]
    standing = standing_of(curves)
    advice = advise(standing, (_REACH - 1) * standing.prospect.today) if standing else None
    outlook = replace(advice.later, forecasts=advice.forecasts) if advice and advice.later.leader else None
    ahead = outlook.forecasts if outlook else {}
    said = {name: [*curve.findings, *(ahead[name].findings if name in ahead else ())] for name, curve in curves.items()}
    return Comparison(
        curves=curves,
        sizes=sizes,
        leaders=[names[0] if len(names) == 1 else None for names in contenders],
        contenders=contenders,
        differences=differences,
        crossings=sorted((crossing for _, found in pairings for crossing in found), key=lambda c: c.size),
        outlook=outlook,
        failures=failures,
        advice=advice,
        findings=(
            *(Finding("rival-failed", f"{name} failed and is left out. {error}") for name, error in failures.items()),
            *notes,
            *merged(list(said.items()), "For {}: {}"),
        ),
    )


def _contenders(curves: dict[str, Curve], differences: list[Difference], point: int) -> list[str]:
    working = [name for name, curve in curves.items() if np.isfinite(curve.risk[point])]
    ranked = sorted(working, key=lambda name: curves[name].risk[point])
    wins = {found.names[:: -found.sign[point]] for found in differences if found.sign[point]}
    return [name for name in ranked if (ranked[0], name) not in wins]
