"""A wrong model cannot suit both rare, far rows and the rest. The experiment leaves those out, and the rise must go."""

from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, numeric_matrix
from samplewise.core.curve import Curve
from samplewise.core.rows import Rows
from samplewise.core.sizes import geometric_sizes
from samplewise.core.words import counted, listed, number
from samplewise.insight.moves import ROUNDING
from samplewise.measure.plans import View
from samplewise.measure.running.budget import OutOfBudget
from samplewise.questions.explain.case import HIDDEN_REPEATS, HOPELESS_REPEATS, Case, Suspicion, measured_sizes
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.causes.rare_rows import ORDINARY_ROWS, RareRows, drawn, frequencies, rare_rows
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import clipped_features, heavy_penalty, intercept
from samplewise.questions.explain.results import Cause
from samplewise.sources.base import Draw, Request
from samplewise.sources.nesting import encoded, nest

_WORTH_A_LOOK = 0.02  # of the risk; a lower rise could not be confirmed, and would not matter
_WANTED_Z = 8  # a little above that for a visible rise, since this height is only predicted
_SCREEN_SIZES, _SCREEN_REPEATS = 10, 32  # a few hundred fits, spent on every curve with rare rows
_TESTED, _RARE_TESTED = 500, 50  # rows that score a fit of the screen, weighted back to their shares
_WINSORISED = 0.15  # at each end of the harms, so that one wild fit cannot call for a second look
_PLAIN_FITS = 5  # at each end of a rise: enough for a median
_MOSTLY = 2 / 3  # of a rise, which is then put down to one kind of training set
_MOST_NAMED, _MOST_SHOWN, _MOST_SAID, _WIDEST_SHOWN = 1_000, 10, 6, 5  # what fits a file, table, sentence and cell


def suspect(lab: Lab, curve: Curve) -> Suspicion | None:
    """Default repeats may never draw a rare row. So put one in, and weigh its effect by its chance."""
    if lab.family.slow or (rare := rare_rows(lab)) is None:
        return None
    known = measured_sizes(curve)
    ordinary = np.inf if lab.source.support else np.count_nonzero(~rare.mask) // 2
    largest = int(min(known[-1], 1 / rare.share, ordinary))
    if largest <= known[0]:
        return None
    near = [known[np.argmin(np.abs(np.log(known / n)))] for n in geometric_sizes(known[0], largest, _SCREEN_SIZES)]
    plan = lab.fresh(np.minimum(near, largest), _SCREEN_REPEATS)
    (spiked,) = lab.measure("Screening rare rows", plan, lab.estimator, source=_Spiked(lab, rare))
    assert spiked.evidence is not None
    risks = spiked.evidence.repeat_risks
    usual, harm = np.median(risks[0::2], axis=0), risks[1::2] - risks[0::2]
    harm = np.clip(harm, *np.quantile(harm, [_WINSORISED, 1 - _WINSORISED], axis=0))
    probability = 1 - (1 - rare.share) ** plan.sizes
    extra = probability * harm.mean(axis=0)
    # From the row size to the column size. A rise that the ordinary rows make is not this cause's.
    heights = np.triu(extra - extra[:, None] + np.minimum(usual - usual[:, None], 0), 1)
    # Plain draws must wait for a rare row. With a split, only the size of its harm is left to chance.
    luck = probability * (probability / 2 if rare.split else 1 - probability)
    noise = np.mean(harm**2, axis=0) * luck + np.var(risks[0::2], axis=0)
    worthwhile = heights > _WORTH_A_LOOK * np.abs(usual + extra)
    squared_z = np.nan_to_num(np.where(worthwhile, heights**2 / (noise + noise[:, None]), 0))
    if not squared_z.any():
        return None
    start, end = np.unravel_index(np.argmax(squared_z), squared_z.shape)
    repeats = max(_WANTED_Z**2 / squared_z[start, end], HIDDEN_REPEATS)
    if repeats > HOPELESS_REPEATS:
        return None
    return Suspicion(int(plan.sizes[start]), int(plan.sizes[end]), repeats, hidden=True, split=rare.split)


class _Spiked(View):
    """Pairs of training sets that differ in one row: ordinary in the first, rare in the second."""

    def __init__(self, lab: Lab, rare: RareRows) -> None:
        super().__init__(lab.source)
        self._rows, self._often, self._rare = lab.population, frequencies(lab), rare
        self._by_point, self.pool, self.repeats_per_draw = lab.source.support is not None, None, 2

    def draw(self, request: Request, number: int) -> Draw:
        generator, count, share = request.generator(number, 0), int(request.sizes[-1]), self._rare.share

        def pick(among: Array, wanted: int) -> Array:
            if not self._by_point:
                return generator.permutation(np.flatnonzero(among))[:wanted]
            return generator.choice(len(among), wanted, p=self._often * among / self._often[among].sum())

        ordinary, rare = pick(~self._rare.mask, count + _TESTED), pick(self._rare.mask, _RARE_TESTED)
        plain, tested = ordinary[:count], ordinary[count:]
        weights = np.repeat([(1 - share) / len(tested), share / len(rare)], [len(tested), len(rare)])
        if not self._by_point:
            weights[len(tested)] = 0  # a row that is trained on must not be tested on
        orders = (plain, np.concatenate([rare[:1], plain[1:]]))
        trainings = tuple(nest(self._encoded(order, None, request), request) for order in orders)
        return Draw(trainings, self._encoded(np.concatenate([tested, rare]), weights, request))

    def _encoded(self, positions: Array, weights: Floats | None, request: Request) -> Rows:
        rows = self._rows.select(positions)
        return encoded(Rows(rows.X, rows.index, rows.y, weights), request.task)


def explain(case: Case) -> Cause | None:
    lab = case.lab
    if (rare := rare_rows(lab)) is None or (curve := _curve_without(case, rare)) is None:
        return None
    rows, positions = lab.population, np.flatnonzero(rare.mask)
    errors = rare.rule.errors(rows.select(positions), lab.task.classifier)
    order = np.argsort(-(rare.leverage[positions] * (np.abs(errors) + lab.task.classifier)), kind="stable")
    positions, errors = positions[order], errors[order]
    others = drawn(lab, ~rare.mask, ORDINARY_ROWS, np.random.default_rng([lab.main.seed, 1]))
    other_errors = rare.rule.errors(others, lab.task.classifier)
    often = frequencies(lab)
    middle = np.quantile(rare.leverage, 0.5, weights=often, method="inverted_cdf")
    ratio = float(np.median(rare.leverage[positions]) / middle)
    check = [
        _residuals("rare", rare.share, errors, often[positions]),
        _residuals("others", 1 - rare.share, other_errors, None),
    ]
    if lab.task.classifier:
        misfit = f"gets {check[0]['mean_error']:.0%} of them wrong, and {check[1]['mean_error']:.0%} of the others"
    else:
        floor = ROUNDING * check[0]["typical_error"]
        theirs, usual = (number(row["typical_error"] * (row["typical_error"] > floor)) for row in check)
        misfit = f"misses them by {theirs}, and the others by {usual}"
    centred = "" if lab.family.intercept else ", measured from the features' mean"
    summary = (
        f"Rare rows cause the rise: {_who(lab, rare, positions)}. They lie far from the rest, with "
        f"{number(ratio)} times the leverage of a typical row{centred}. A fit to the rest {misfit}. "
        f"{_how(case, rare, positions)} {case.story}; without them it {case.move(curve)}."
    )
    evidence: dict[str, Any] = {"share": rare.share, "leverage_ratio": ratio, "residual_check": check}
    if not lab.source.fresh_rows:
        evidence = {"rows": rows.index[positions[:_MOST_NAMED]].tolist(), "count": len(positions), **evidence}
    evidence["most_influential"] = _examples(lab, positions[:_MOST_SHOWN], rare.leverage / middle, errors)
    return Cause("leverage", summary, evidence, {"without the rare rows": curve})


def _curve_without(case: Case, rare: RareRows) -> Curve | None:
    """Without rare rows, few repeats usually do. More are measured only if those leave it open."""
    source = case.lab.source.without(rare.test)
    for plan in case.rounds(case.around(source.pool)):
        curve = case.lab.curve("Leaving out rare rows", plan, source=source)
        if case.is_gone_from(curve):
            return curve
        start, end = case.points(curve)
        if curve.low[end] > curve.high[start]:
            break
    return None


def _how(case: Case, rare: RareRows, positions: Array) -> str:
    """Leaving rare rows out of both training and test does not tell which training sets do the harm."""
    lacking = (1 - rare.share) ** case.rise.to_size
    start, top = (_loss_unseen(case.lab, rare, positions[:_MOST_NAMED], size) for size in case.ends)
    owed = lacking * rare.share * (top - start) / case.rise.height
    if owed > _MOSTLY:
        return (
            f"The harm comes from the training sets that lack them, as {number(100 * lacking, 2)}% do at "
            f"{case.rise.to_size:,} rows: the more ordinary rows a fit has, the further it misses the rare ones."
        )
    if owed < 1 - _MOSTLY:
        return "More rows mean more chances to draw them, and they pull the fit away from the rest."
    return "A fit that has them is pulled away from the rest, and one that lacks them misses them."


def _loss_unseen(lab: Lab, rare: RareRows, positions: Array, size: int) -> float:
    """The typical loss on these rare rows of a fit to `size` ordinary ones; NaN if it cannot be had."""
    generator, tested = np.random.default_rng([lab.main.seed, 2]), lab.population.select(positions)
    often = frequencies(lab)[positions]
    try:
        fits = (lab.fit(drawn(lab, ~rare.mask, size, generator)) for _ in range(_PLAIN_FITS))
        return float(np.median([lab.loss_of(fit, tested, often) for fit in fits]))
    except (ValueError, OutOfBudget):  # as when so few rows have one class, which must not cost the cause
        return np.nan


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
    names = listed(_labels(rows, positions) if by_label else rows.index[positions].tolist(), most=_MOST_SAID)
    plural = "s" * (len(positions) > 1)
    where = f"{noun}{plural} {names}" if by_label else f"position{plural} {names}, counting from 0"
    return f"{counted(len(positions), noun)}, drawn {odds} ({where})"


def _examples(lab: Lab, positions: Array, leverage: Floats, errors: Floats) -> list[dict[str, Any]]:
    rows = lab.population.select(positions)
    X = numeric_matrix(rows.features())
    table = []
    for i, label in enumerate(_labels(lab.population, positions)):
        entry = {} if lab.source.fresh_rows else {"row": label}
        if X is not None and X.shape[1] <= _WIDEST_SHOWN:
            entry["x"] = X[i].tolist() if X.shape[1] > 1 else X[i, 0].item()
        table.append(
            entry | {"y": rows.y[i].item(), "leverage_ratio": float(leverage[positions[i]]), "error": float(errors[i])}
        )
    return table


_REMEDIES = (intercept, heavy_penalty, clipped_features)
_UNLESS = ("drift", "variance-collapse", "interpolation", "switching")
LEVERAGE = Explanation("leverage", explain, _REMEDIES, suspect, unless=_UNLESS)
