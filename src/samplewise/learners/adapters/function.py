"""Any function that trains and predicts."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from samplewise.learners.adapters.answers import Answers
from samplewise.learners.adapters.base import Adapter

_SEED_NAMES = ("seed", "random_state")
_WEIGHT_NAMES = ("weights", "sample_weight")


class FunctionModel(Adapter):
    """A model from a function that trains and predicts, such as a PyTorch loop. It is called once per fit.

    Parameters
    ----------
    fit_predict
        `fit_predict(X_train, y_train, X_new)` builds a fresh model and returns one prediction per row of `X_new`, which
        holds the test rows and then the training rows. If it has an argument `seed` or `random_state`, that gets a
        whole number; `weights` or `sample_weight` gets the row weights, or None. It also gets any `fit_params`.
    classify
        True if it returns labels, or probabilities with one column per class: in sorted order, or named by a DataFrame.
        For the classes 0 and 1, the probability of 1 will do. False if it returns values of a quantity.
    settings
        Further arguments for it, by name. A sweep can vary these, and any argument that has a default.
    random_state
        The seed. None gives each repeat its own, from the seed of the curve.

    Examples
    --------
    >>> import numpy as np
    >>> import samplewise as sw
    >>> def line(X_train, y_train, X_new):
    ...     return np.polyval(np.polyfit(X_train[:, 0], y_train, 1), X_new[:, 0])
    >>> curve = sw.learning_curve(sw.FunctionModel(line, classify=False), sw.noisy_sine(), sizes=[4, 40])
    >>> bool(curve.risk[1] < curve.risk[0])
    True
    """

    def __init__(
        self,
        fit_predict: Callable[..., Any],
        classify: bool = True,
        *,
        settings: Mapping[str, Any] | None = None,
        random_state: int | None = None,
    ) -> None:
        if not callable(fit_predict):
            raise ValueError(f"FunctionModel needs a function (X_train, y_train, X_new), not {fit_predict!r}.")
        self.fit_predict, self.classify = fit_predict, classify
        self.settings, self.random_state = settings, random_state

    @property
    def title(self) -> str:
        function = getattr(self.fit_predict, "func", self.fit_predict)
        return str(getattr(function, "__name__", type(function).__name__))

    @property
    def why_no_weights(self) -> str:
        return "" if self._further().keys() & _WEIGHT_NAMES else "Give the function an argument named weights"

    def _further(self) -> dict[str, Any]:
        """Its named arguments after the three that hold rows, with their defaults."""
        further = list(inspect.signature(self.fit_predict).parameters.values())[3:]
        return {p.name: p.default for p in further if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    def _open_settings(self) -> dict[str, Any]:
        ours = (*_SEED_NAMES, *_WEIGHT_NAMES)
        own = {name: default for name, default in self._further().items() if name not in ours}
        return {name: None if x is inspect.Parameter.empty else x for name, x in own.items()} | super()._open_settings()

    def _answer(self, X_new: Any) -> Answers:
        offered = dict.fromkeys(_SEED_NAMES, self.seed_) | dict.fromkeys(_WEIGHT_NAMES, self.weights_)
        arguments = {name: offered[name] for name in self._further() if name in offered}
        arguments |= {**(self.settings or {}), **self.fit_params_}
        return self._read(self.fit_predict(self.X_, self.y_, X_new, **arguments), X_new)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return self._written(self.title)
