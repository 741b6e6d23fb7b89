"""From the results in a table of curves to risks, which are positive, and better when lower."""

import pandas as pd

from samplewise.reading.curve_names import ACCURACY, ERROR_RATE, RMSE, UNBOUNDED, Measure, is_share, meaning, words_of
from samplewise.reading.curve_results import without_spread
from samplewise.reading.numbers import plain_numbers
from samplewise.reading.sheet import Sheet

_RATES = "The risks lie between 0 and 1, so they were taken as error rates. If not, give --loss."
_UNBOUNDED = "The risks were taken as an unbounded loss. For error rates, also in percent, give --loss zero-one."
_DIRECTION = "Lower values of {!r} were taken to be better. If higher ones are, give --accuracy."


def read_risks(
    sheet: Sheet, held_out: list[str], training: list[str], accuracy: bool, stated: Measure | None
) -> tuple[dict[str, pd.Series], Measure, list[str]]:
    """The risks of each, their measure, and notes for the curve. `accuracy` and `stated` are from the flags."""
    first, every = held_out[0], [*held_out, *training]
    values, units = zip(*(_numbers(sheet, name) for name in every), strict=True)
    tested = pd.concat(values[: len(held_out)]).dropna()
    if tested.empty:
        raise ValueError(f"Column {first!r} of {sheet.path} has no values. Choose another --risk-column.")
    # scikit-learn negates a loss, so that higher is better.
    negated = tested.min() < 0 and tested.max() <= 0 and _may_be_negated(first, stated)
    if negated:
        sheet.notes.append(f"Read {first!r} as a negated loss.")
    measure = _measure(sheet, first, accuracy and not negated, stated, negated)
    # One value above 1 among fractions is a slip, not a sign of percentages.
    percent = not units[0] and (is_share(first) or (measure.rate and tested.median() > 1))
    percent = percent and "absolute" not in words_of(first)
    if percent and tested.max() <= 1:
        problem = "and none is above 1. If they are percentages, write % after each; if not, rename the column."
        sheet.refuse(first, values[0].idxmax(), problem)
    risks = {}
    for name, numbers, unit in zip(every, values, units, strict=True):
        if not unit and (percent or (measure.rate and numbers.median() > 1 and units[0])):
            numbers = (numbers / 100).round(14)
            sheet.notes.append(f"Read column {name!r} as percentages.")
        risks[name] = _risk(sheet, name, numbers.abs() if negated else numbers, measure)
    notes = [] if meaning(first).kind or measure.score or stated else [_DIRECTION.format(first)]
    if measure.loss:
        return risks, measure, notes
    # What is called a loss is seldom an error rate, however small.
    may_be_rates = percent or units[0] or not (negated or "loss" in meaning(first).kind)
    if may_be_rates and max(risks[name].max() for name in held_out) <= 1:
        return risks, ERROR_RATE, [*notes, _RATES]
    own_name = len(held_out) == 1 and meaning(first).rest and not sheet.options.no_header
    return risks, Measure(first) if own_name else UNBOUNDED, [*notes, _UNBOUNDED]


def _numbers(sheet: Sheet, name: str) -> tuple[pd.Series, str]:
    column = sheet.column(name).cleaned(without_spread)
    numbers, unit = plain_numbers(column, ("", "%"), "but it needs plain numbers, such as 0.15.")
    return column.spread(list(map(float, numbers)), float)[sheet.cells[name].notna()], unit


def _may_be_negated(name: str, stated: Measure | None) -> bool:
    """A score such as R² is negative in its own right."""
    own = meaning(name).measure
    if any(measure and measure.score and measure.loss for measure in (own, stated)):
        return False
    return own.score or bool(own.loss or stated) or not {"neg", "negative"}.isdisjoint(words_of(name))


def _measure(sheet: Sheet, name: str, accuracy: bool, stated: Measure | None, negated: bool) -> Measure:
    """A name that gives the measure also gives its direction. The flags settle the rest."""
    own, column = meaning(name).measure, f"Column {name!r} of {sheet.path}"
    if negated and own.score:
        return stated or Measure()
    higher = accuracy or bool(stated and stated.score and (own.score or not meaning(name).kind))
    if accuracy and not own.score and meaning(name).kind not in ("", "risk"):
        raise ValueError(f"{column} holds losses, not scores. Leave out --accuracy.")
    if own.score and stated and not (stated.score or stated.rate):
        raise ValueError(f"{column} holds scores, where higher is better. Leave out --loss {stated.loss}.")
    if own.loss:
        # Under squared loss people are shown a root, which an RMSE is already.
        overridden = stated and stated.score == own.score and stated.loss != own.loss and own != RMSE
        return stated if stated and overridden else own
    if own.score and not higher:
        raise ValueError(
            f"{column} holds scores, but does not say which. Give --accuracy, or name them as in --loss r2 or "
            "--loss f1. If lower is better, name the column 'risk'."
        )
    if higher:
        return stated if stated and stated.score else ACCURACY
    # Under --loss auc, a column of risks holds 1 − AUC.
    return stated._replace(score=False, asked=None) if stated else own


def _risk(sheet: Sheet, column: str, numbers: pd.Series, measure: Measure) -> pd.Series:
    if measure.rate or not measure.score:
        problem = "but it cannot be negative. If it is a negated loss, save it as a positive risk."
        sheet.require(column, ~(numbers < 0), problem)
    if measure.rate or measure.score:
        sheet.require(column, ~(numbers > 1), "but this measure is at most 1, or 100%. Correct it, or check --loss.")
    return (1 - numbers).round(14) if measure.score else numbers
