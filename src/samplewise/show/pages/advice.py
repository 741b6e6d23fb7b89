"""Rows or model? The decision and its price, for someone who must approve a budget."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from samplewise.core.words import counted, listed, number
from samplewise.insight.advice.money import LIKELY, REACH, Offer, Purchase
from samplewise.insight.advice.results import UNSURE, Advice
from samplewise.insight.advice.window import Window
from samplewise.insight.gain import Gain
from samplewise.learners.named import code_of
from samplewise.show.charts.advice import draw_advice, draw_models
from samplewise.show.page import Chart, Grid, Page, Section, Step
from samplewise.show.pages import parts
from samplewise.show.units import Units, amount, chance, percent

_TONES = {"collect": "go", "switch-and-collect": "go", "switch": "change", "stop": "stop", "unsure": "plain"}
_ON_ROWS = {
    "rows-help": "Collect more rows.",
    "levelled-off": "More rows should buy little.",
    "not-worth-it": "More rows are not worth their price.",
    "no-error": "There is no error left that more rows could remove.",
    "no-signal": "Don't collect rows yet: no model clearly beats ignoring the features.",
    "wrong-measure": "Don't collect rows by this measure: the error rate hides the rare class.",
    "rising": "More rows are making {model} worse. Change the model.",
    "older-rows-hurt": "Train on recent rows only: older ones make the model worse.",
    "older-rows-idle": "A longer history should buy little: the recent rows alone do as well.",
    "cut-short": "Too little was measured to tell whether more rows will help.",
    "distrusted": "There is no firm answer until the problem above is dealt with.",
}
_CANT_TELL = "This table can't tell whether more rows will help."
_NO_CHOICE = ("distrusted", "no-signal", "wrong-measure")
"""The reasons with which the order of the models means nothing."""
_LEAST_DOUBT = 0.05  # no forecast is surer than this


def advice_page(
    advice: Advice, bought: Purchase | None = None, goal: float | None = None, window: Window | None = None
) -> Page:
    curve, lead = advice.standing.curve, on_gain(advice, bought)
    draw = partial(draw_advice, advice=advice, bought=bought, goal=goal)
    code = code_of(advice.estimator) if advice.model != advice.given and advice.reason != "distrusted" else None
    return Page(
        subject=parts.subject(curve, f"Model {advice.model!r}"),
        headline=_headline(advice, bought),
        lead=lead,
        sureness=_on_the_model(advice),
        tone=_TONES[advice.action],
        figures=_ladder(advice, bought),
        points=[*_on_window(advice, window), *_on_purchase(advice, bought, goal), *_on_doubt(advice)],
        steps=[Step(f"Build {advice.model} in Python", f"model = {code}.fit(X, y)")] if code else [],
        charts=[Chart(f"What more rows should buy with {advice.model}", draw, f"Line chart. {lead}")],
        sections=[_models(advice)] if len(advice.curves) > 1 else [],
        numbers=[parts.curve_grid(curve, name) for name, curve in advice.curves.items()],
    )


def on_rows(advice: Advice) -> str:
    if advice.reason == "no-signal" and len(advice.curves) == 1:
        return "Don't collect rows yet: this model does not clearly beat ignoring the features."
    return _ON_ROWS.get(advice.reason, _CANT_TELL).format(model=advice.model)


def _headline(advice: Advice, bought: Purchase | None) -> str:
    rows = on_rows(advice)
    if bought and bought.net is not None and advice.reason in ("rows-help", "not-worth-it"):
        offer = f"{counted(bought.rows, 'new row')} for {amount(bought.cost or 0)}"
        rows = f"Buy {offer}." if advice.reason == "rows-help" else f"Don't buy {offer}." if bought.best_rows else rows
        rows = f"It is a toss-up: {offer} would barely pay." if bought.barely_pays else rows
    if bought and bought.goal_rows == 0 and advice.reason == "rows-help" and bought.net is None:
        rows = "Today's rows should meet the goal. Collect more only to go beyond it."
    if len(advice.curves) == 1 or advice.reason in (*_NO_CHOICE, "rising"):
        return rows
    verb = "Use" if advice.given is None else "Keep" if advice.model == advice.given else "Switch to"
    is_open = advice.action == "unsure" and (verb == "Keep" or advice.standing.is_glimpse)
    return rows if is_open else f"{rows} {verb} {advice.model}."


def _effect(advice: Advice, gain: Gain, risk: float | None = None) -> str:
    """For example: 'cut the error rate by 12% (90% range: 5% to 18%)', or 'add 0.012 to the AUC (...)'."""
    prospect, is_loss = advice.standing.prospect, bool(gain.share < 0)
    verb = (("improve", "worsen") if prospect.scale.score or prospect.origin else ("cut", "raise"))[is_loss]
    share, low, high = _gain_figures(advice, Gain(-gain.share, -gain.high, -gain.low) if is_loss else gain, risk)
    return f"{verb} the {Units.of(advice.standing.curve).error_name} by {share} (90% range: {low} to {high})"


def _gain_figures(advice: Advice, gain: Gain, risk: float | None = None) -> list[str]:
    """A share of the error means little for a score, which gains in its own units."""
    prospect, shares = advice.standing.prospect, (gain.share, gain.low, gain.high)
    if not (prospect.scale.score or prospect.origin):
        return list(map(percent, shares))
    height = prospect.risk if risk is None else risk - prospect.origin
    if prospect.scale.error_rate:
        return [f"{100 * share * height:z.2f}" + " points" * (i == 0) for i, share in enumerate(shares)]
    places = 3 + (max(map(abs, shares)) * height < 0.005)
    return [f"{share * height:z.{places}f}" if prospect.scale.score else number(share * height, 2) for share in shares]


def on_gain(advice: Advice, bought: Purchase | None = None) -> str:
    if not advice.rests_on_forecast:
        return ""
    rows, verb = counted(advice.size - advice.size_today, "new row"), "may" if advice.reason in UNSURE else "should"
    sentence = f"{rows} {verb} {_effect(advice, advice.rows_gain)}."
    if not bought or bought.net is None or bought.cost is None or bought.chance is None:
        return sentence
    worth = f"about {amount(bought.net + bought.cost, 2)}" if bought.net + bought.cost > 0 else "nothing"
    priced = f"On average they are worth {worth}, for a cost of {amount(bought.cost)}."
    return f"{sentence} {priced} The chance that they pay is {_chance(bought.chance)}."


def _on_the_model(advice: Advice) -> str:
    """Why this model, and no other."""
    gains, others = advice.rival_gains, [name for name in advice.curves if name != advice.model]
    if advice.reason in _NO_CHOICE or not (others or advice.unfinished):
        return ""
    if advice.standing.is_glimpse:
        return f"{advice.model} will do on {counted(advice.size_measured, 'row')}, but another may be better on all."
    if advice.given not in (None, advice.model):
        given = advice.curves.get(advice.given or "")
        if given is None or given.last_size < advice.size_measured:
            return f"{advice.given} fails on this many rows, so it can't be used."
        return (
            f"Switching from {advice.given} to {advice.model} should "
            f"{_effect(advice, advice.switch_gain, given.last_risk)}, with no new rows."
        )
    if advice.unfinished:
        return f"{listed(advice.unfinished)} could still be better: too little was measured to tell."
    if not gains:
        return f"{listed(others)} showed no sign of overtaking {advice.model}."
    closest = max(gains, key=lambda name: gains[name].share)
    gain, finishers = gains[closest], " of those measured to the end" * (len(gains) < len(others))
    if advice.given is not None:
        return f"No other model is clearly better. The closest{finishers}, {closest}, would {_effect(advice, gain)}."
    if simpler_than := advice.standing.as_good_as:
        return f"{advice.model} is simpler than {simpler_than} and as good, as far as this table shows."
    best = f"{advice.model} is the best of {len(advice.curves)} models."
    return f"{best} The next{finishers}, {closest}, would {_effect(advice, gain)}."


def _ladder(advice: Advice, bought: Purchase | None) -> Grid:
    units, today = Units.of(advice.standing.curve), advice.standing.prospect.outlook(advice.size_today)
    offers = bought.ladder if bought and advice.rests_on_forecast else []
    levels = [today, *(offer.later for offer in offers)]

    def gain(offer: Offer) -> str:
        return "{} ({} to {})".format(*_gain_figures(advice, offer.later.gain))

    columns = {
        "new rows": ["as measured" if _misses_today(advice) else "today", *(f"{offer.rows:,}" for offer in offers)],
        "cost": _cells(offers, "cost", amount),
        units.heading: [units.ranged(each.risk, each.low, each.high) for each in levels],
        "gain": ["", *map(gain, offers)] if offers and not offers[0].cost else [],
        "net": _cells(offers, "net", lambda net: amount(net, 2)),
        "chance it pays": _cells(offers, "chance", _chance),
    }
    if bought and not bought.value_per_point:
        columns["break-even"] = _cells(offers, "break_even", lambda value: amount(value, 2))
    return Grid.of(f"{units.caption}, with 90% ranges", columns)


def _ends_early(advice: Advice) -> bool:
    curve = advice.standing.curve
    return bool(curve.sizes[-1] < (curve.setup.pool or 0))


def _misses_today(advice: Advice) -> bool:
    """Whether the curve ends early, and no forecast carries it on to today's rows."""
    return _ends_early(advice) and math.isnan(advice.later.risk)


def _cells(offers: list[Offer], name: str, shown: Callable[[float], str]) -> list[str]:
    values = [getattr(offer, name) for offer in offers]
    return ["", *map(shown, values)] if values and None not in values else []


def _chance(share: float) -> str:
    return chance(share, _LEAST_DOUBT)


def _on_purchase(advice: Advice, bought: Purchase | None, goal: float | None) -> Iterator[str]:
    if bought is None:
        return
    units = Units.of(advice.standing.curve)
    if advice.rests_on_forecast and bought.break_even is not None and math.isfinite(bought.break_even):
        first = min(bought.ladder, key=lambda offer: offer.break_even or math.inf)
        smaller = f", and {first.rows:,} if more than {amount(first.break_even or 0, 2)}" * (first.rows < bought.rows)
        yield (
            f"{counted(bought.rows, 'new row')} pay if {units.point} is worth more than "
            f"{amount(bought.break_even, 2)} to you{smaller}."
        )
    if bought.best_rows and bought.best_rows != bought.rows and advice.rests_on_forecast:
        best = next(offer for offer in bought.ladder if offer.rows == bought.best_rows)
        yield (
            f"The best purchase is {counted(best.rows, 'row')} for {amount(best.cost or 0)}, with an expected net of "
            f"{amount(best.net or 0, 2)}."
        )
    if bought.first_batch and advice.rests_on_forecast:
        yield (
            f"It is a close call. Buy a first batch of {counted(bought.first_batch, 'row')}, and run this again "
            "before you buy the rest."
        )
    if goal is not None and bought.goal_rows is not None:
        yield f"The goal of {units.with_risk(goal)} {_on_goal(advice, bought)}."


def _on_goal(advice: Advice, bought: Purchase) -> str:
    def priced(rows: float) -> str:
        cost = f" ({amount(rows * bought.cost_per_row)})" if bought.cost_per_row else ""
        return counted(int(rows), "new row") + cost

    rows, likely = bought.goal_rows or 0, bought.goal_likely_rows or 0
    best_chance = f"at {REACH} times today's rows, the chance is {_chance(bought.goal_best_chance or 0)}"
    if not likely:
        return "is probably met with today's rows"
    if not advice.rests_on_forecast:
        return "is not met today, and nothing shows that rows would reach it" if rows else "may be met already"
    if math.isinf(rows):
        return f"is unlikely to be met by more rows: {best_chance}"
    even = f"takes {priced(rows)} for an even chance" if rows else "may be met already, with a chance above half"
    surer = f"; {best_chance}" if math.isinf(likely) else f", and {priced(likely)} for a chance of {LIKELY:.0%}"
    return even + surer


def _on_doubt(advice: Advice) -> Iterator[str]:
    curve = advice.standing.curve
    setup, enough = curve.setup, f"about {number(advice.rows_to_tell or 0, 2)} rows"
    if _ends_early(advice):
        today = "may be far better" if _misses_today(advice) else "is a forecast too"
        yield (
            f"The models were measured on up to {advice.size_measured:,} of today's {advice.size_today:,} rows, so "
            f"today's figure {today}. A larger budget or larger sizes would settle it."
        )
    if curve.last_size < curve.sizes[-1]:
        yield f"{advice.model} fails on more than {counted(curve.last_size, 'row')}."
    if advice.reason == "few-events":
        yield f"The rare class has only {counted(setup.minority_rows or 0, 'row')}. At that rate, {enough} would tell."
    elif advice.reason == "too-close":
        yield f"The gain is too close to what is worth having. It takes prices, more repeats or a table of {enough}."
    elif advice.reason == "too-few-sizes":
        yield "The curve needs four sizes, reaching back to a quarter of the rows, to show how it bends."
    elif advice.reason == "no-signal":
        first = "Try other models" if len(advice.curves) == 1 else "Look for better features"
        yield f"Any gain from rows would be a guess. {first} first, or check the labels."
    elif advice.reason == "wrong-measure":
        yield "Always guessing the commonest class does as well. The loss auc or average_precision says more."
    elif advice.reason == "rows-help" and setup.groups and not (setup.few_groups or setup.time):
        yield "The gain is for rows from new groups. More rows from the same groups may buy less."
    if advice.rests_on_forecast and advice.model_later != advice.model:
        yield (
            f"With {advice.size:,} rows, {advice.model_later} is expected to overtake {advice.model}. The gain counts "
            "on that."
        )
    if advice.rests_on_forecast and advice.size > REACH * advice.size_today:
        yield f"Forecasts were checked up to {REACH} times the rows. Beyond that, read them as a rough guide."


def _models(advice: Advice) -> Section:
    text = (
        "All were trained and tested on the same rows. Some rows are always kept for testing, so these figures are "
        f"for up to {advice.size_measured:,} training rows, and not for all {advice.size_today:,}."
    )
    chart = Chart(
        "Each model, as measured", partial(draw_models, advice=advice), f"Line chart. {_on_the_model(advice)}"
    )
    grid = Grid.of(f"{Units.of(advice.standing.curve).caption}, by model", parts.standings(advice.curves))
    return Section("How the models compare", [text], [chart], [grid])


def _on_window(advice: Advice, window: Window | None) -> Iterator[str]:
    best = f"The best window of history for {advice.model}"
    if window and window.rows == advice.standing.curve.last_size:
        yield f"{best} is all of it. More rows here means older ones, or waiting for new ones."
    elif window:
        rest = "Older ones make it worse" if window.older_rows_hurt else "Older ones add nothing that shows"
        yield f"{best} is the newest {counted(window.rows, 'row')}, from {window.since} on. {rest}."
