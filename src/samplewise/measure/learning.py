"""The public functions that measure a learning curve."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.measure.engine import measure
from samplewise.measure.options import Options
from samplewise.sources.resolve import as_source


def learning_curve(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    sizes: Any = None,
    repeats: int | None = None,
    loss: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> Curve:
    """Measure the risk against the number of training rows, with a 95% interval and its split.

    Parameters
    ----------
    estimator
        Any scikit-learn estimator or pipeline. It is cloned, never changed.
    data
        The features X, or a `Table`, `Simulator` or `Discrete` alone.
    y
        The target, if `data` is X.
    sizes
        Integers are rows and floats are fractions of the training rows. The default is geometric, from the smallest
        workable size to all of them.
    repeats
        Training sets per size. The default is 40 up to 2,000 rows, 20 up to 20,000, 10 above that, and 100 for a
        distribution. Ensembles, networks and searches get at most 10, or 20 on a distribution.
    loss
        "squared", "absolute", "quantile 0.9", "poisson", "gamma", "tweedie 1.5", "zero-one", "brier", "log", "auc", a
        function `(y, prediction)` that returns one loss per row, or a scikit-learn scorer or its name. By default a
        regressor gets the loss that it minimises, and a classifier zero-one. Where one class has over 85% of a table's
        rows, it gets AUC, or else Brier or balanced accuracy, and a finding says so.
    random_state
        The seed of every split and sample, and of any estimator whose own `random_state` is None.
    n_jobs
        The cores to use, or -1 for all. The result does not depend on it.
    fast
        Use a one-pass path where there is one. False refits at every size.
    checkpoint
        A file that keeps finished repeats, so that the same call resumes.
    budget
        Seconds to spend. Sizes and repeats are cut to fit, and the notes say how.
    progress
        Show progress on standard error.
    fit_params
        Further arguments for the estimator's `fit`; in a pipeline a bare name is the last step's. Those with one value
        per row of X are cut to the training rows. Early stopping validates on a fifth of each training subset.

    Returns
    -------
    Curve
        The risk at each size, with its interval, split and notes.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.datasets import load_diabetes
    >>> curve = sw.learning_curve(sw.LeastSquares(), *load_diabetes(return_X_y=True), sizes=[30, 300])
    >>> curve.risk.round(-3).tolist(), bool(curve.low[1] < curve.risk[1] < curve.high[1])
    ([5000.0, 3000.0], True)
    """
    options = Options.among(locals())
    if isinstance(loss, list | tuple):
        raise ValueError("learning_curve takes one loss. For several, call learning_curves(..., losses=[...]).")
    return _curves(estimator, data, y, sizes, [loss], options)[0]


def learning_curves(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    losses: Sequence[Any],
    sizes: Any = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> dict[str, Curve]:
    """One curve per loss, by the loss's name, all from one set of fits.

    Parameters
    ----------
    losses
        Anything that `learning_curve` takes as `loss`. The other arguments are the same as there.

    Returns
    -------
    dict[str, Curve]
        Each curve under the name that its loss was asked by.

    Examples
    --------
    >>> import samplewise as sw
    >>> curves = sw.learning_curves(sw.LeastSquares(), sw.noisy_sine(), losses=["squared", "absolute"], sizes=[9])
    >>> list(curves)
    ['squared', 'absolute']
    """
    losses = loss_list(losses)
    return by_loss(losses, _curves(estimator, data, y, sizes, losses, Options.among(locals())))


def _curves(estimator: Any, data: Any, y: Any, sizes: Any, losses: Sequence[Any], options: Options) -> list[Curve]:
    """A caller who reads only the numbers must hear that the model may have seen its test rows."""
    curves = measure([estimator], as_source(data, y, estimator), sizes=sizes, losses=losses, options=options)[0]
    for finding in curves[0].findings:
        if finding.kind == "trained" and finding.severity == "critical":
            warnings.warn(str(finding), stacklevel=3)
    return curves


def loss_list(loss: Any) -> list[Any]:
    losses = list(loss) if isinstance(loss, list | tuple) else [loss]
    if not losses:
        raise ValueError("The list of losses is empty; name at least one.")
    return losses


def by_loss(losses: Sequence[Any], curves: Sequence[Curve]) -> dict[str, Curve]:
    """Each curve under the name that its loss was asked by. Functions of one name are numbered."""
    named: dict[str, Curve] = {}
    for position, (loss, curve) in enumerate(zip(losses, curves, strict=True), 1):
        name = loss if isinstance(loss, str) else curve.setup.loss or curve.loss
        named[f"{name} {position}" if name in named else name] = curve
    return named
