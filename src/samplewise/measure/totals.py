"""Adds up tallies in the order of their draws, so that the sums do not depend on who finished first."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.losses import Loss
from samplewise.measure.pooling import pooled
from samplewise.measure.run import Run
from samplewise.measure.scores import Scores
from samplewise.measure.tally import Tally

_NOTHING = np.zeros(0)


@dataclass
class LossTotals:
    """The draws under one loss. Their influence, which is large, is kept only as sums, weighted by mass."""

    draws: list[Scores] = field(default_factory=list)
    influence: Floats | float = 0.0
    relative_influence: Floats | float = 0.0

    def add(self, scores: Scores) -> None:
        with np.errstate(invalid="ignore"):
            self.influence += scores.mass * scores.influence
            self.relative_influence += scores.mass * scores.relative_influence
        self.draws.append(replace(scores, influence=_NOTHING, relative_influence=_NOTHING))

    def pooled(self, run: Run, loss: Loss, *, whole: bool) -> "LossTotals":
        """With the predictions that were kept for that scored together.

        A segment keeps the draws that say nothing of it, so that all segments' draws match.
        """
        if not (self.draws and self.draws[0].tested):
            return self
        totals = LossTotals()
        for scores in pooled(self.draws, run, loss):
            if scores.mass or not whole:
                totals.add(scores)
        return totals


class Totals:
    def __init__(self, losses: int) -> None:
        self.by_loss = [LossTotals() for _ in range(losses)]
        self.by_segment: list[defaultdict[int, LossTotals]] = [defaultdict(LossTotals) for _ in range(losses)]
        self.calibration = LossTotals()
        self.tallies: list[Tally] = []
        self._early: dict[int, Tally] = {}

    def add(self, tally: Tally) -> None:
        self._early[tally.number] = tally
        while (ready := self._early.pop(len(self.tallies), None)) is not None:
            whole = zip([*self.by_loss, self.calibration], [*ready.scores, ready.calibration], strict=True)
            for totals, scores in whole:
                if scores is not None:
                    totals.add(scores)
            for by_segment, segments in zip(self.by_segment, ready.segments, strict=False):
                for segment, scores in enumerate(segments):
                    by_segment[segment].add(scores)
            self.tallies.append(replace(ready, scores=[], segments=[], calibration=None))

    def has(self, number: int) -> bool:
        return number < len(self.tallies) or number in self._early

    @property
    def repeats(self) -> int:
        return sum(len(tally.failed) for tally in self.tallies)
