"""What a forest and boosting share: the rows of one fit, and what a way to fit them says of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from samplewise.core.arrays import Array, Floats
from samplewise.paths.quick import Answers

NO_LIMIT = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of one fit.

    Attributes:
        X: The training rows, and below them the rows that are only predicted. No value is missing.
        y: The training rows' targets, or their classes numbered from 0 with none left out.
        classes: How many there are; 0 for a regression.
    """

    X: Array
    y: Array
    weights: Floats | None
    classes: int


@dataclass(frozen=True)
class Ensemble:
    """A quicker way to the fit of some estimators.

    Attributes:
        name: That of its module.
        settings: The parameters that `fit` heeds or that change no prediction. Others must have their defaults.
        rounds: The parameter that counts its trees, or its rounds of them.
        fit: Gives the answers of a seeded model, or None for a sample that it can't vouch for.
        trial: The parameters of a small fit that shows whether the installed scikit-learn still fits this way.
        suits: Whether `fit` is for this model on so many rows.
        long: On more rows than this the library fits in another way, which needs a trial of its own.
    """

    name: str
    models: tuple[type, ...]
    settings: frozenset[str]
    rounds: str
    fit: Callable[[Any, Sample], Answers | None]
    trial: dict[str, Any]
    suits: Callable[[Any, int], bool]
    long: int = NO_LIMIT


def has_defaults(model: Any, but: frozenset[str]) -> bool:
    defaults = vars(type(model)())
    return all(
        type(value := getattr(model, name)) is type(default) and value == default
        for name, default in defaults.items()
        if name not in but and (default is None or isinstance(default, str | int | float))
    )
