"""How long the rest of a run will take, judged from its first fits."""

import time
from collections.abc import Sequence

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.measure.run import Run

_STEEPEST = 3
"""No fit in common use costs more than the cube of its rows."""
_SHORTEST_TIMING = 1.0
"""Fewer seconds than this say more about the machine's other work than about the model."""


def trend(timed: Sequence[tuple[float, float]], sizes: Ints | int) -> Floats:
    """Seconds at these sizes from (size, seconds) pairs. Past the last pair, the last two give a power law."""
    x, y = np.log(np.maximum(timed, 1e-9)).T
    slope = np.clip((y[-1] - y[-2]) / (x[-1] - x[-2]), 0, _STEEPEST) if len(timed) > 1 else 0.0
    return np.exp(np.interp(np.log(sizes), x, y) + slope * np.maximum(np.log(sizes) - x[-1], 0))


class Pace:
    """Watches the draws that this process measures, one after another."""

    def __init__(self, run: Run, threads: int = 1) -> None:
        self._run, self._draws = run, -1
        self._in_turn = -1 if threads > 1 and run.is_deterministic else None  # a lone largest fit runs beside the rest
        self._started = self._draw_started = time.monotonic()
        self._timed: list[tuple[float, float]] = []
        self._reached = (0, 0.0)

    @property
    def in_this_draw(self) -> float:
        return time.monotonic() - self._draw_started

    def seconds_per_draw(self, points_done: int) -> float | None:
        """To be called before each block. None while it is too early to say."""
        run, sizes, now = self._run, self._run.request.sizes, time.monotonic()
        if not points_done:
            self._draws, self._draw_started = self._draws + 1, now
        if self._draws:
            seconds = (self._draw_started - self._started) / self._draws
        elif points_done >= len(sizes):
            seconds = self.in_this_draw * run.points / points_done
        else:
            self._time_block(points_done)
            if len(self._timed) < 2:
                return None
            seconds = (self.in_this_draw + float(trend(self._timed, sizes[points_done : self._in_turn]).sum())) * len(
                run.estimators
            )
        return seconds if now - self._started >= _SHORTEST_TIMING else None

    def _time_block(self, points_done: int) -> None:
        """Seconds a size, not in all, since the sizes are not evenly spaced."""
        (start, before), self._reached = self._reached, (points_done, self.in_this_draw)
        if len(block := self._run.request.sizes[start:points_done]):
            self._timed.append((block.mean(), (self.in_this_draw - before) / len(block)))
