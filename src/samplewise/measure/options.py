"""The options that every measuring function shares."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from samplewise.core.files import PathLike

MOST_REPEATS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Options:
    """As documented on `learning_curve`. A string for `progress` labels the bar."""

    repeats: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    fast: bool = True
    checkpoint: PathLike | None = None
    budget: float | None = None
    progress: bool | str = False
    fit_params: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            # As in scikit-learn, it moves on, so that the next call differs.
            object.__setattr__(self, "random_state", int.from_bytes(self.random_state.bytes(4)))
        if self.repeats is not None and not (_whole(self.repeats) and 1 <= self.repeats <= MOST_REPEATS):
            raise ValueError(f"repeats must be a whole number from 1 to {MOST_REPEATS:,}, not {self.repeats!r}.")
        if self.random_state is not None and not (_whole(self.random_state) and self.random_state >= 0):
            raise ValueError(f"The seed must be a whole number of at least 0, not {self.random_state!r}.")
        if self.n_jobs is not None and not (_whole(self.n_jobs) and self.n_jobs != 0):
            raise ValueError(f"The number of jobs must be positive, or -1 for all cores, not {self.n_jobs!r}.")
        if self.budget is not None and not (isinstance(self.budget, Real) and self.budget > 0):
            raise ValueError(f"budget must be a positive number of seconds, not {self.budget!r}.")
        if self.fit_params is not None and not isinstance(self.fit_params, Mapping):
            raise ValueError('fit_params must hold the arguments of fit by name, such as {"sample_weight": weights}.')

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> "Options":
        """From the `locals()` of a public function, whose signature names them all."""
        return cls(**{item.name: arguments[item.name] for item in fields(cls)})

    def for_model(self, name: str) -> "Options":
        """Each of several models has a checkpoint file of its own."""
        digest = hashlib.sha256(f"{name!r}\0".encode(errors="replace")).hexdigest()
        checkpoint = self.checkpoint and f"{self.checkpoint}.{digest[:8]}"
        return replace(self, checkpoint=checkpoint, progress=self.progress and f"Measuring {name}")

    @property
    def label(self) -> str | None:
        return self.progress if isinstance(self.progress, str) else "Measuring" if self.progress else None


def _whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
