"""A wrong model cannot suit both rare, far rows and the rest. The experiment leaves those out, and the rise must go."""

from contextlib import suppress
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, numeric_matrix
from samplewise.core.curve import Curve
from samplewise.core.rows import Rows
from samplewise.core.words import counted, listed, number
from samplewise.insight import moves
from samplewise.measure.running.budget import OutOfBudget
from samplewise.questions.explain.case import HIDDEN_REPEATS, POINTS, Case, Suspicion, largest_climb, measured_sizes
from samplewise.questions.explain.causes.base import Change, cured
from samplewise.questions.explain.causes.rare_rows import RareRows, drawn, rare_rows
from samplewise.questions.explain.lab import MANY_ROWS, Lab
from samplewise.questions.explain.results import Cause

_WORTH_A_LOOK = 0.02  # of the risk; a lower rise could not be confirmed, and would not matter
_SCREEN_REPEATS = 32  # with a few sizes, a few hundred fits
_MOST_NAMED = 1_000  # rows in the evidence, which is what fits a file


def suspect(lab: Lab, curve: Curve) -> Suspicion | None:
    """Default repeats may never draw a rare row. So a few are measured with one and without.

    Near a table's own size they are drawn often enough. Below it, they matter only if they make most of the error.
    """
    if lab.family.slow or (lab.skips_passed_rises and lab.task.classifier) or (rare := rare_rows(lab)) is None:
        return None
    squares, sizes = rare.rule.errors(lab.population) ** 2, measured_sizes(curve)
    is_minor = lab.skips_passed_rises and squares[rare.mask].sum() <= squares[~rare.mask].sum()
    if is_minor or len(sizes := sizes[sizes * rare.share <= 1]) < 2:
        return None
    plan = lab.fresh(sizes, _SCREEN_REPEATS if rare.split else HIDDEN_REPEATS, rare.split).thinned(POINTS)
    foot, top, height = largest_climb(screened := lab.measure("Screening rare rows", plan))
    if height <= _WORTH_A_LOOK or moves.z_score(screened, foot, top) <= 1:
        return None
    repeats = max(moves.repeats_to_show(screened, foot, top), HIDDEN_REPEATS)
    return Suspicion(int(plan.sizes[foot]), int(plan.sizes[top]), repeats, hidden=True, split=rare.split)


def explain(case: Case) -> Cause | None:
    lab, rare = case.lab, rare_rows(case.lab)
    if rare is None or not (curve := cured(case, Change("without them", source=lab.source.without(rare.test)))):
        return None
    rows, positions, often = lab.population, np.flatnonzero(rare.mask), lab.frequencies
    errors, leverage = rare.rule.errors(rows.select(positions)), rare.rule.leverage(rows)
    order = np.argsort(-(leverage[positions] * (np.abs(errors) + lab.task.classifier)), kind="stable")
    positions, errors = positions[order], errors[order]
    others = drawn(lab, ~rare.mask, MANY_ROWS, np.random.default_rng([lab.main.seed, 1]))
    ratios = leverage[positions] / np.quantile(leverage, 0.5, weights=often, method="inverted_cdf")
    check = [
        _residuals("rare", rare.share, errors, often[positions]),
        _residuals("others", 1 - rare.share, rare.rule.errors(others), None),
    ]
    if lab.task.classifier:
        misfit = f"gets {check[0]['mean_error']:.0%} of them wrong, and {check[1]['mean_error']:.0%} of the others"
    else:
        floor = moves.ROUNDING * check[0]["typical_error"]
        theirs, usual = (number(row["typical_error"] * (row["typical_error"] > floor)) for row in check)
        misfit = f"misses them by {theirs}, and the others by {usual}"
    centred = "" if lab.family.intercept else ", measured from the features' mean"
    gist = f"Rare rows cause the rise: {_who(lab, rare, positions)}. {_how(case, rare, positions[:_MOST_NAMED])}"
    summary = (
        f"{gist} The rare rows have {number(np.median(ratios))} times the leverage of a typical row{centred}. "
        f"A fit to the rest {misfit}. {case.story}; without them it {case.move(curve)}."
    )
    evidence: dict[str, Any] = {"share": rare.share, "leverage_ratio": np.median(ratios), "residual_check": check}
    if not lab.source.fresh_rows:
        evidence = {"rows": rows.index[positions[:_MOST_NAMED]].tolist(), "count": len(positions), **evidence}
    evidence["most_influential"] = _examples(lab, positions[:10], ratios, errors)
    return Cause("leverage", summary, evidence, {"without the rare rows": curve}, gist=gist)


def _how(case: Case, rare: RareRows, positions: Array) -> str:
    """Leaving rare rows out of both training and test does not tell which training sets do the harm."""
    lab, generator = case.lab, np.random.default_rng([case.lab.main.seed, 2])
    tested, often = lab.population.select(positions), lab.frequencies[positions]

    def loss_unseen(size: int) -> float:
        fits = (lab.fit(drawn(lab, ~rare.mask, size, generator)) for _ in range(5))
        return np.median([lab.loss_of(fit, tested, often) for fit in fits])

    lacking = (1 - rare.share) ** case.rise.to_size
    with suppress(ValueError, OutOfBudget):  # as when so few rows have one class, which must not cost the cause
        owed = lacking * rare.share * (loss_unseen(case.rise.to_size) - loss_unseen(case.rise.from_size))
        if owed > 2 / 3 * case.rise.height:
            return (
                f"The harm comes from the training sets that lack them, as {number(100 * lacking, 2)}% do at "
                f"{case.rise.to_size:,} rows: the more ordinary rows a fit has, the further it misses the rare ones."
            )
        if owed < 1 / 3 * case.rise.height:
            return "More rows mean more chances to meet them, and they pull the fit away from the rest."
    return "A fit that has them is pulled away from the rest, and one that lacks them misses them."


def _residuals(name: str, share: float, errors: Floats, weights: Floats | None) -> dict[str, Any]:
    mean, square = (float(np.average(values, weights=weights)) for values in (errors, errors**2))
    return {"rows": name, "share": share, "mean_error": mean, "typical_error": square**0.5}


def _labels(rows: Rows, positions: Array) -> list[Any]:
    index = rows.index[positions]
    return (rows.X.index[index] if hasattr(rows.X, "iloc") else index).tolist()


def _who(lab: Lab, rare: RareRows, positions: Array) -> str:
    odds = f"1 in {1 / rare.share:,.0f}"
    if lab.source.fresh_rows:
        return f"about {odds}"
    rows, noun = lab.population, "point" if lab.source.support else "row"
    by_label = hasattr(rows.X, "iloc") and noun == "row"
    names = listed(_labels(rows, positions) if by_label else rows.index[positions].tolist(), most=6)
    plural = "s" * (len(positions) > 1)
    where = f"{noun}{plural} {names}" if by_label else f"position{plural} {names}, counting from 0"
    return f"{counted(len(positions), noun)}, with a chance of {odds} ({where})"


def _examples(lab: Lab, positions: Array, ratios: Floats, errors: Floats) -> list[dict[str, Any]]:
    rows = lab.population.select(positions)
    X = numeric_matrix(rows.features())
    table = []
    for i, label in enumerate(_labels(lab.population, positions)):
        entry = {} if lab.source.fresh_rows else {"row": label}
        if X is not None and X.shape[1] <= 5:  # what fits a cell
            entry["x"] = X[i].tolist() if X.shape[1] > 1 else X[i, 0].item()
        table.append(entry | {"y": rows.y[i].item(), "leverage_ratio": float(ratios[i]), "error": float(errors[i])})
    return table
