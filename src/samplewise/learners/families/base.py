"""What a model family says of itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from sklearn.base import is_regressor

from samplewise.core.arrays import Floats
from samplewise.core.losses import Loss


@dataclass(frozen=True, eq=False)
class Family:
    """The defaults describe a model of unknown kind. `family_of` fills in `model`, a pipeline's last step."""

    name: str
    claims: tuple[type | str, ...] = ()  # classes with their subclasses, or how their modules' names start
    linear: bool = False  # it has one parameter per input, and its cost grows no faster than the rows
    local: bool = False  # it predicts from nearby rows alone, so a far row has no influence elsewhere
    slow: bool = False  # even a fit on a few rows takes long; no clock decides this, so that runs repeat
    costly: bool = False  # a fit may take minutes, so a budget has none to spare
    narrow: bool = False  # on thousands of columns or dozens of classes it takes ten times as long as the blend
    quadratic: bool = False  # its cost grows with the square of the rows, or faster
    averages: bool = False  # its regressors predict a mean or median of training targets
    shuffles: bool = False  # it deals its rows at random, so it is no function of their counts
    idle_seed: bool = False  # it draws a seed whether or not it uses one
    deterministic_with: Mapping[str, Any] | None = None  # settings under which no seed or row order changes its fit
    one_feature: bool = False  # it is a line through the origin, and takes no further feature
    self_calibrating: bool = False  # even where it is wrong, its calibration slope on two classes tends to 1
    minimises: Loss | str | None = None  # or the nearest such loss, where no parameter names it
    scored_by: str | None = None  # the loss of its exact curves on the command line, if that is not the usual one
    penalties: tuple[str, ...] = ("reg_param", "C", "alpha")  # the settings that may regularise it
    with_penalty: Callable[[float, bool], Any] | None = None  # if none does: its twin for an alpha and intercept
    restraints: tuple[Mapping[str, float], ...] = ()  # where no ridge penalty suits: ever stronger settings that do
    generative: bool = False  # it models each class's features, and not the boundary between the classes
    minimises_a_loss: bool = True  # False if it is fitted for nothing that its predictions could be scored by
    variance_floor: str | None = None  # if it fits a variance to each class and column: the setting that adds to them
    self_tuning: Mapping[str, Any] = field(default_factory=dict)  # settings by which it finds its own penalty
    wraps: "Family | None" = None  # that of the model inside a search or another wrapper
    model: Any = None

    def __contains__(self, model: Any) -> bool:
        modules = tuple(kind.__module__ for kind in type(model).__mro__ if hasattr(kind, "fit"))
        return any(
            isinstance(model, claim) if isinstance(claim, type) else any(name.startswith(claim) for name in modules)
            for claim in self.claims
        )

    @property
    def intercept(self) -> bool:
        return bool(getattr(self.model, "fit_intercept", not self.one_feature))

    @property
    def members(self) -> int:
        return getattr(self.model, "n_estimators", None) or 1

    @property
    def deterministic(self) -> bool:
        settings = self.deterministic_with
        return settings is not None and all(getattr(self.model, name, None) == settings[name] for name in settings)

    @property
    def stays_among_targets(self) -> bool:
        """Proved bounds rest on this, so a subclass, or a setting that brings in other values, does not count."""
        own_values = getattr(self.model, "strategy", "") == "constant" or callable(getattr(self.model, "weights", 0))
        return self.averages and type(self.model) in self.claims and is_regressor(self.model) and not own_values

    def effective_size(self, directions: int) -> int:
        """How many rows it can fit exactly, on inputs that span this many directions. Firm only if `linear`."""
        return directions + self.intercept

    def cost(self, sizes: Floats, tested: float, width: int) -> tuple[Floats, Floats]:
        """The work of fitting, and of predicting, in fits on a few rows. These are rough laws from timings."""
        if self.linear:
            return sizes * width * (1 + width / 50) / 20_000, (sizes + tested) * width / 100_000
        return (sizes / 500) ** 1.5, (sizes + tested) / 2_000

    def stronger_penalty(self, alpha: float, factor: float) -> dict[str, float]:
        """The setting for a ridge penalty `alpha`, which weighs as much as `factor` rows, if that is more than now."""
        wanted = {"alpha": alpha, "C": float(f"{1 / alpha:.1g}"), "reg_param": round(factor / (1 + factor), 1)}
        for name in self.penalties:
            now = getattr(self.model, name, None)
            if isinstance(now, Real) and (1 / alpha < float(now) if name == "C" else wanted[name] > float(now)):
                return {name: wanted[name]}
        return {}
