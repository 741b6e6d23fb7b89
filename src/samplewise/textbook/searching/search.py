"""Finds a small distribution on which a learner gets worse with more data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.progress import tracker
from samplewise.core.sizes import check_sizes
from samplewise.core.words import counted, listed
from samplewise.exact.curve import exact_curve
from samplewise.measure.options import Options
from samplewise.measure.threads import one_thread
from samplewise.questions.analyze.follow_up import Explained, conclude, explain
from samplewise.questions.explain.lab import Lab
from samplewise.sources.discrete import Discrete
from samplewise.textbook.searching.evolution import evolve, with_fewer_signs
from samplewise.textbook.searching.result import PROVES_NOTHING, Search
from samplewise.textbook.searching.screen import Candidate, Screen, ratios
from samplewise.textbook.searching.space import RANGE, Space, distribution

_FINALISTS = 3  # the screen checks only a few fits for row order, so its winner may yet fall


def search(
    estimator: Any,
    points: int = 2,
    features: int = 1,
    sizes: Any = range(1, 41),
    loss: Any = "squared",
    random_state: int | None = 0,
    *,
    follow_up: bool = True,
    progress: bool = False,
) -> Search:
    """Find a small distribution on which this learner gets worse with more data, and say why it does.

    It looks for the largest ratio R(n) / R(m) of the risks at two sizes m < n. It tries only numbers of one digit, so
    that a person can read the result, and then computes the winner's exact curve. Finding no rise proves nothing.

    Parameters
    ----------
    estimator
        Any regressor or classifier that ignores row order. For least squares, ridge and `LeastAbsolute` the search
        takes seconds and the rise is proved. Others are refitted, so fewer distributions are tried and the bounds are
        numerical. A classifier gets two classes.
    points
        The points of the distribution, from 2 to 10. A model with an intercept often needs 3.
    features
        The features of each point, from 1 to 10.
    sizes
        Training sizes, as integers; at least two.
    loss
        As for `exact_curve`. It must never be negative.
    random_state
        The seed of the search, and of an estimator that has none.
    follow_up
        False to skip the experiments that explain the rise.
    progress
        True to show progress on standard error.

    Returns
    -------
    Search
        The distribution, its exact curve, the ratio and the causes.

    Examples
    --------
    >>> import samplewise as sw
    >>> worst = sw.search(sw.LeastSquares(alpha=1, fit_intercept=False))
    >>> worst.ratio > 100, worst.proved, worst.causes[0].kind
    (True, True, 'leverage')
    """
    space, sizes = Space.checked(estimator, loss, points, features), check_sizes(sizes)
    if len(sizes) < 2:
        raise ValueError("A rise needs at least two sizes. Give a range, such as 1 to 40.")
    seed = Options(random_state=random_state).random_state
    seed = int(np.random.default_rng().integers(2**32) if seed is None else seed)
    generator = np.random.default_rng(seed)
    with one_thread():
        screen = Screen(estimator, loss, space, sizes, space.shares(generator), seed)
        with tracker("Searching" if progress else None, screen.allowed, limited=True) as advance:
            seen = evolve(screen, generator, advance)
        source, curve = _winner(screen, seen, sizes)
    found = bool((ratios(curve.low, curve.high) > 1).any())
    ratio, start, end = _largest_ratio(curve)
    if found and follow_up:
        lab = Lab(screen.estimator, source, loss, curve, Options(random_state=seed, progress=progress))
        analysis = conclude(explain(lab, curve))
    else:
        analysis = conclude(Explained(curve))
    return Search(
        source=source,
        curve=curve,
        ratio=ratio if found else min(ratio, 1.0),
        from_size=int(sizes[start]),
        to_size=int(sizes[end]),
        found=found,
        proved=found and curve.setup.proved,
        causes=analysis.causes,
        analysis=analysis,
        tried=sum(map(bool, seen)) * len(screen.shares),
        seed=seed,
        notes=list(_notes(screen, seen, sizes, found)),
    )


def _winner(screen: Screen, seen: list[Candidate | None], sizes: Ints) -> tuple[Discrete, Curve]:
    for best in sorted(filter(None, seen), key=lambda each: -each.ratio)[:_FINALISTS]:
        plainest = with_fewer_signs(screen, best)
        source = distribution(plainest.points, plainest.shares)
        curve = exact_curve(screen.estimator, source, sizes=sizes, loss=screen.loss, method="sum")
        if not curve.setup.order_matters:
            return source, curve
    raise ValueError(
        "The model has no exact curve on the distributions that were tried: its fits fail, or depend on the order of "
        "the rows. Try more points, or larger sizes."
    )


def _largest_ratio(curve: Curve) -> tuple[float, int, int]:
    """With the positions of its two sizes. Two risks of 0 are equal."""
    risk = np.maximum(curve.risk, 0)
    found, best_before = ratios(risk, risk), np.fmin.accumulate(risk[:-1])
    found[risk[1:] == best_before] = 1
    # Every rise from 0 is infinite, so the highest of them is taken.
    end = int(np.argmax(np.where(found == np.nanmax(found), risk[1:], -1))) + 1
    return float(found[end - 1]), int(np.nanargmin(risk[:end])), end


def _notes(screen: Screen, seen: list[Candidate | None], sizes: Ints, found: bool) -> Iterator[str]:
    yield "A larger rise may exist: the search tries only some distributions." if found else PROVES_NOTHING
    yield f"The search kept to {RANGE}."
    if len(screen.sizes) < len(sizes):
        shown = [f"{size:,}" for size in screen.sizes]
        which = listed(shown) if len(shown) <= 8 else f"from {shown[0]} to {shown[-1]}"
        yield f"Candidates were compared at only {len(shown)} of the {len(sizes):,} sizes ({which})."
    if skipped := seen.count(None):
        yield (
            f"The search left out {counted(skipped, 'set')} of points, of {len(seen):,}, on which the fit failed, was "
            "ill-conditioned or depended on the order of the rows."
        )
