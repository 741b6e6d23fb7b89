"""How a curve was made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

ENOUGH_GROUPS = 5
"""With fewer, whole groups make too few sizes for a curve, so subsets grow by rows and each group is tested alone."""
FEW_GROUPS = 20
"""With fewer, one group more or less among the test rows moves the risk."""


@dataclass(frozen=True, kw_only=True)
class Setup(Mapping[str, Any]):
    """Users read it as a mapping of its fields."""

    # The model. `model` is its name on the command line, and `fit_params` has their names alone.
    estimator: str | None = None
    model: str | None = None
    family: str | None = None
    self_calibrating: bool = False  # its calibration slope must tend to 1 on these test rows
    fit_params: list[str] | None = None
    # The source.
    source: str | None = None
    features: int | None = None
    test_rows: int | None = None
    generator: str | None = None
    points: int | None = None
    # A table.
    target: str | None = None
    rows: int | None = None
    pool: int | None = None
    test_size: float | None = None
    own_test: bool = False
    groups: int | None = None
    time: bool = False
    weights: bool = False
    stratify: bool = False
    segments: int | None = None
    repeated_rows: float | None = None
    rarest_class_rows: int | None = None
    minority_rows: int | None = None  # of the second commonest class
    # `automatic` has the column from which "groups" or "time" was taken. Where only copies are kept together, that for
    # "groups" is None, and so is `groups`. `independent` has those of the two that were given as "none".
    automatic: dict[str, Any] | None = None
    independent: list[str] | None = None
    keep: list[Any] | None = None
    left_out: list[Any] | None = None
    copies: int | None = None
    survival: dict[str, str] | None = None  # the type of each field of a target of events and times
    # The curve of one segment of a table. Its share is that of the weight of the test rows.
    segment: str | float | None = None
    segment_rows: int | None = None
    segment_share: float | None = None
    # A measurement. `loss` is as it was asked for, and `original_risk` that of the curve which this one follows up.
    # `typical_risk` sets the scale where there is no baseline. `perfect_risk` is that of perfect predictions on the
    # same test rows, where it is not 0.
    task: str | None = None
    repeats: int | None = None
    seed: int | None = None
    versions: dict[str, str] | None = None
    loss: str | None = None
    ceiling: float | None = None
    baseline: float | None = None
    perfect_risk: float | None = None
    naive_risk: float | None = None  # of repeating the last value
    typical_risk: float | None = None
    original_risk: float | None = None
    second_look_seed: int | None = None
    # An exact curve.
    proved: bool = False
    order_matters: bool = False
    closed_form: bool = False

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    @property
    def name(self) -> str:
        """What to call the model in a sentence."""
        return (self.model or "").removeprefix("Model ").strip("'") or (self.estimator or "the model").partition("(")[0]

    @property
    def few_groups(self) -> bool:
        """Whether the curve is about more rows from the same few groups, rather than about more groups."""
        return self.groups is not None and self.groups < ENOUGH_GROUPS and not self.time

    @property
    def draws_seed(self) -> int | None:
        """The seed of the draws that the figures come from."""
        return self.seed if self.second_look_seed is None else self.second_look_seed
