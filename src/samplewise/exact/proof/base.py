"""A way to prove the sign of R(later) − R(earlier)."""

from abc import ABC, abstractmethod

from samplewise.core.arrays import Floats, Ints


class Prover(ABC):
    budget: float = 30
    """The seconds that it may spend on one curve, by the estimate below."""

    @abstractmethod
    def seconds(self, sizes: Ints) -> Floats:
        """The rough cost of the work at each size; infinite where the next prover should do it."""

    @abstractmethod
    def sign(self, earlier: int, later: int) -> float:
        """1, 0 or -1; NaN if undecided."""
