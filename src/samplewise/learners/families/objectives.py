"""The losses that learners minimise."""

import re
from copy import copy
from numbers import Real

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses import Loss, RowLoss, Scale
from samplewise.core.task import Task
from samplewise.learners.families.base import Family


class Margin(RowLoss):
    """A power of how far each class's margin falls short of 1, averaged over the classes."""

    output = "score"

    def __init__(self, name: str, power: int, floor: float = 0) -> None:
        self.scale, self._power, self._floor = Scale(name, name), power, floor

    def per_row(self, y: Array, predictions: Array) -> Floats:
        # A class that the fit never saw has a score of -inf, which counts as -1.
        margins = np.nan_to_num(predictions, neginf=-1) * (2 * np.eye(predictions.shape[-1])[y] - 1)
        return np.mean(np.maximum(1 - margins, self._floor) ** self._power, axis=-1)


HINGE, SQUARED_SCORE = Margin("hinge", 1), Margin("squared score", 2, floor=-np.inf)
_FOR_CLASSES = {"hinge": HINGE, "perceptron": HINGE, "squared_hinge": Margin("squared hinge", 2)}
# As scikit-learn, XGBoost, LightGBM and CatBoost spell them. Huber's loss and its like are nearest to the absolute.
_FOR_NUMBERS = {
    "absolute": "(mean_)?absolute_?error|mae|(regression_)?l1|median|epsilon_insensitive|huber|pseudohubererror|fair",
    "quantile": "quantile(error)?",
    "poisson": "poisson",
    "gamma": "gamma",
    "tweedie": "tweedie",
    "neg_mean_absolute_percentage_error": "mape|mean_absolute_percentage_error",
    "neg_root_mean_squared_log_error": "squaredlogerror",
}
_NAMING = ("application", "objective_type", "objective", "loss_function", "loss", "criterion", "strategy")
_SETTINGS = {"quantile": ("quantile", "quantile_alpha", "alpha"), "tweedie": ("power", "tweedie_variance_power")}


def own_loss(family: Family, task: Task) -> Loss | str | None:
    """The loss that the model minimises, or the nearest to it; None if there is no such loss."""
    if isinstance(loss := copy(_objective(family, task)), Loss):
        loss.task = task
    return loss


def _objective(family: Family, task: Task) -> Loss | str | None:
    if not family.minimises_a_loss or (family.local and task.classifier):
        return None
    if not task.classifier:
        return regression_loss(family)
    if known := _FOR_CLASSES.get(str(getattr(family.model, "loss", "")), family.minimises):
        return known
    return "log" if "probability" in task.outputs else SQUARED_SCORE if "score" in task.outputs else None


def regression_loss(family: Family) -> str:
    """The name of the loss that a regressor minimises, or of the nearest to it."""
    if family.wraps:
        return regression_loss(family.wraps)
    given = family.model.get_params(deep=False) if hasattr(family.model, "get_params") else {}
    # Such as "reg:quantileerror" or "Quantile:alpha=0.9".
    written = next((given[key].lower() for key in _NAMING if isinstance(given.get(key), str)), "")
    objective, _, options = re.sub("^(reg|count):", "", written).partition(":")
    named = (loss for loss, spellings in _FOR_NUMBERS.items() if re.fullmatch(spellings, objective))
    if (loss := str(next(named, family.minimises or "squared"))) not in _SETTINGS:
        return loss
    stated = [
        *re.findall(r"(?:alpha|power)=([\d.]+)", options),
        *(np.ravel(given[key])[0] for key in _SETTINGS[loss] if key in given),
    ]
    usual = 1.5 if loss == "tweedie" else 0.9 if "subsample_for_bin" in given else 0.5  # LightGBM, or CatBoost
    setting = next((float(each) for each in stated if isinstance(each, Real | str)), usual)
    if loss == "tweedie":
        return "squared" if setting < 1 else {1.0: "poisson", 2.0: "gamma"}.get(setting, f"tweedie {setting:g}")
    return "absolute" if setting == 0.5 or not 0 < setting < 1 else f"quantile {setting:g}"
