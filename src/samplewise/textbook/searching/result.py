"""What a search found."""

import math
from dataclasses import dataclass, field
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.result import Result, plain, unlisted
from samplewise.core.words import counted, number
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.explain.results import Cause
from samplewise.sources.discrete import Discrete

PROVES_NOTHING = "This proves nothing: the model may still get worse on a distribution that was not tried."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Search(Result):
    """The distribution with the largest rise. If none was `found`, it is the one that came closest.

    Attributes
    ----------
    source
        The distribution, as a `Discrete`. In `to_dict` it is its `X`, `y` and `p`.
    curve
        Its exact learning curve, at all the sizes that were asked for.
    ratio
        The largest R(n) / R(m) with m < n, for the risk R. It is above 1 only if a rise was `found`, and infinite
        if the risk rises from 0.
    from_size, to_size
        That m and n.
    found
        Whether the risk rises: its lower bound at n is above its upper bound at m.
    proved
        Whether those bounds are proved. They are numerical for a model that is fitted in floating point.
    causes
        Why it rises, strongest first.
    analysis
        The whole analysis of the curve, with its shape and remedies; left out of `to_dict`.
    tried
        How many distributions were tried.
    seed
        The `random_state` that gives this result again.
    notes
        What the search covered and left out.
    """

    source: Discrete
    curve: Curve
    ratio: float
    from_size: int
    to_size: int
    found: bool
    proved: bool
    causes: list[Cause]
    analysis: Analysis = unlisted()
    tried: int
    seed: int
    notes: list[str] = field(default_factory=list)

    @property
    def rise(self) -> str:
        """The rise in words, such as "5.2-fold" or "by 18%"."""
        if math.isinf(self.ratio):
            return "above zero"
        return f"{number(self.ratio)}-fold" if self.ratio >= 2 else f"by {number(100 * (self.ratio - 1), 2)}%"

    def table(self) -> list[list[str]]:
        """A header and one row per point, as `samplewise exact` reads them."""
        X = self.source.X
        names = ["x"] if X.shape[1] == 1 else [f"x{j + 1}" for j in range(X.shape[1])]
        rows = zip(*X.T, self.source.y, self.source.p, strict=True)
        return [[*names, "y", "p"], *([f"{value:g}" for value in row] for row in rows)]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"source": {name: plain(getattr(self.source, name)) for name in ("X", "y", "p")}}

    def __repr__(self) -> str:
        if not self.found:
            return f"Search(no rise in {counted(self.tried, 'distribution')})\n{PROVES_NOTHING}"
        span = f"from {self.from_size:,} to {counted(self.to_size, 'row')}"
        heading = f"Search(the risk rises {self.rise} {span}, {'proved' if self.proved else 'numerically'})"
        rows = ("".join(cell.rjust(8) for cell in row) for row in self.table())
        return "\n".join([heading, *rows, *map(repr, self.causes)])
