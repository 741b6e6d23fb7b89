"""Rows or model? One decision and its two numbers, for someone who must approve a budget."""

import math
from collections.abc import Iterator

from samplewise.core.curve import Curve
from samplewise.core.words import counted, listed, number
from samplewise.insight.advice import Advice, Saving
from samplewise.insight.hindsight.features import FEWEST_ROWS
from samplewise.questions.analyze.purchase import Purchase, Window
from samplewise.show.page import Chart, Grid, Page
from samplewise.show.pages import parts
from samplewise.show.plot import panels
from samplewise.show.units import Units, percent

_TONES = {"collect": "go", "switch-and-collect": "go", "switch": "change", "stop": "stop", "unsure": "plain"}
_ON_ROWS = {
    "levelled-off": "More rows should buy little.",
    "no-error": "It made no error that more rows could remove.",
    "wrong-measure": "More rows will barely move the error rate, but that is the wrong measure here.",
    "older-rows-hurt": "Train on recent rows only: older ones make it worse.",
    "older-rows-idle": "A longer history should buy little: the recent rows alone do as well.",
    "cut-short": "Too little was measured to tell whether more rows will help.",
}
_WITHOUT_FORECAST = ("older-rows-hurt", "older-rows-idle")  # the forecast was learned on rows that don't age
_LEARNED_REACH = 25  # the advice was fitted on tables that grew up to so many times
_BEATS_CONSTANT = 0.03  # a model that takes a smaller share off the constant's risk has learned next to nothing
_VISIBLE_GAP = 0.02  # a reader who divides the table's figures would notice this much
_RULE_OF_THREE = 3  # the upper 95% bound on a count that came out as none
_SHOWN_RIVAL_NOTES = ("budget", "failed-fits", "not-finite")


def advice_page(advice: Advice, goal: float | None = None) -> Page:
    given = advice.curves[advice.given]
    lead, on_rows = _on_switching(advice), _on_rows(advice)
    return Page(
        subject=parts.subject(given, given.setup.model or advice.given),
        warnings=parts.warnings(given),
        headline=_headline(advice, goal),
        lead=lead or on_rows,
        sureness=on_rows if lead else "",
        tone=_TONES[advice.action],
        figures=_standings(advice),
        points=list(_on_doubt(advice)),
        charts=[Chart("Each model, measured and forecast", panels(advice)["advice"], f"Line chart. {lead} {on_rows}")],
        numbers=[parts.curve_grid(curve, name) for name, curve in advice.curves.items()],
        notes=list(_notes(advice)),
    )


def _notes(advice: Advice) -> Iterator[str]:
    given = advice.curves[advice.given]
    if advice.rival_gains:
        rival = _closest(advice)
        measured = given.scale.gain(given.last_risk, advice.curves[rival].last_risk)
        if measured - max(advice.rival_gains[rival].share, 0) > _VISIBLE_GAP:
            yield f"The gain from {rival} is put below what the table shows, since part of a measured lead is luck."
    for name, curve in advice.curves.items():
        if name != advice.given:
            yield from (f"For {name}: {note}" for note in curve.findings if note.kind in _SHOWN_RIVAL_NOTES)


def _headline(advice: Advice, goal: float | None) -> str:
    switch, alone = advice.model != advice.given, len(advice.curves) == 1
    if advice.reason == "rows-help":
        met = _meets(advice, goal) == advice.model
        if met or (goal is not None and advice.leader == advice.model and advice.risk_today <= goal):
            how = "meets the goal today" if met else "should meet the goal with all of today's rows"
            use = "Switch to" if switch else "Keep"
            return f"{use} {advice.model}: it {how}. Collect more rows only to go beyond it."
        if switch:
            return f"Switch to {advice.model}, and collect more rows."
        return "Collect more rows." if alone else f"Collect more rows. Keep {advice.model} for now."
    on_rows = _ON_ROWS.get(advice.reason, "This table can't tell whether more rows will help.")
    if switch:
        return f"Switch to {advice.model}. {on_rows}"
    return on_rows if alone or advice.action == "unsure" else f"Keep {advice.model}. {on_rows}"


def _effect(units: Units, risk: float, gain: Saving) -> str:
    """For example: 'cut the error rate by 12% (90% range: 5% to 18%)', or 'take the AUC from 0.71 to 0.74 (...)'."""
    after, worst, best = (units.scale.after(risk, share) for share in (gain.share, gain.low, gain.high))
    if units.scale.score:
        move = f"from {units.error(risk)} to {units.error(after)}"
        return f"take the {units.error_name} {move} (90% range: {units.span(best, worst)})"
    if gain.share < 0:
        return f"raise the {units.error_name} by {percent(-gain.share)} (90% range: {_span(-gain.high, -gain.low)})"
    return f"cut the {units.error_name} by {percent(gain.share)} (90% range: {_span(gain.low, gain.high)})"


def _span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"


def _closest(advice: Advice) -> str:
    """The rival to switch to, or else the one that comes nearest to that."""
    gains = advice.rival_gains
    return advice.model if advice.model in gains else max(gains, key=lambda name: gains[name].share)


def _on_switching(advice: Advice) -> str:
    given, gains = advice.curves[advice.given], advice.rival_gains
    if not gains:
        others = [name for name in advice.curves if name != advice.given]
        why = "could not be measured as far as" if advice.unfinished else "fell too far behind to catch up with"
        return f"Today: {listed(others)} {why} {advice.given}." if others else ""
    closest = _closest(advice)
    effect = _effect(Units.of(given), given.last_risk, gains[closest])
    if closest == advice.model:
        return f"Today: switching from {advice.given} to {closest} should {effect}."
    return f"Today: no other model is clearly better. The closest, {closest}, would {effect}."


def _on_rows(advice: Advice) -> str:
    if advice.reason in ("no-error", *_WITHOUT_FORECAST):
        return ""
    curve = advice.curves[advice.given]
    verb = "may" if advice.rows_to_tell or advice.action == "unsure" else "should"
    effect = _effect(Units.of(curve), advice.risk_today, advice.rows_gain)
    rows = f"going from {advice.size_today:,} to {advice.size:,} training rows"
    if len(advice.risk_later) == 1:
        return f"More rows: {rows} {verb} {effect}."
    # The figure for today is the leader's, which need not be the model to use.
    best = "the best model" if advice.leader == advice.model else f"the best model (today {advice.leader}, unproven)"
    return f"More rows: with {best}, {rows} {verb} {effect}. By then {advice.model_later} is expected to lead."


def _standings(advice: Advice) -> Grid:
    units, rows = Units.of(advice.curves[advice.given]), []
    looks_ahead = advice.reason not in _WITHOUT_FORECAST
    for name, curve in advice.curves.items():
        last = parts.last_point(curve)
        where = "" if curve.last_size == advice.size_measured else f" at {curve.last_size:,}"
        row = [name, units.error(curve.last_risk) + where, units.span(curve.low[last], curve.high[last])]
        later = units.error(advice.risk_later[name]) if name in advice.risk_later else "–"
        rows.append([*row, later] if looks_ahead else row)
    header = [
        "model",
        f"with {advice.size_measured:,} rows",
        "95% range",
        *[f"expected with {advice.size:,}"] * looks_ahead,
    ]
    return Grid(units.caption, header, rows)


def _on_doubt(advice: Advice) -> Iterator[str]:
    curve = advice.curves[advice.given]
    setup, enough = curve.setup, f"about {number(advice.rows_to_tell or 0, 2)} rows"
    if advice.size_measured < advice.size_today:
        yield (
            f"The models were measured on up to {advice.size_measured:,} of today's {advice.size_today:,} training "
            "rows, so what they do with all of them is a forecast too. A larger budget or larger sizes would settle it."
        )
    for name in advice.unfinished:
        rival = advice.curves[name]
        place = "is already ahead" if rival.last_risk < advice.risk_today else "could still be the best"
        yield f"{name} {place}, but was measured on only {counted(rival.last_size, 'row')}. Measure it further."
    if advice.reason == "few-events":
        yield (
            f"What counts is the rarest class, and the table has only {counted(setup.rarest_class_rows or 0, 'row')} "
            f"of it. At that rate, {enough} would tell."
        )
    elif advice.reason == "too-close":
        yield f"The gain is too close to what is worth having, and too uncertain. A table of {enough} would tell."
    elif advice.reason == "no-error" and curve.scale.error_rate and setup.rows:
        highest = percent(min(_RULE_OF_THREE / setup.rows, 1))
        yield f"No error on {counted(setup.rows, 'row')} still allows a true error rate of up to {highest}."
    elif advice.reason == "too-few-sizes":
        yield "The curve must reach back to a quarter of the rows to show how it bends. Measure smaller sizes too."
    elif parts.has_rare_class(curve):
        yield f"What counts is the rarest class: the table has {counted(setup.rarest_class_rows or 0, 'row')} of it."
    if advice.reason == "rows-help":
        yield from _on_collecting(advice)
    if setup.baseline and advice.risk_today > (1 - _BEATS_CONSTANT) * setup.baseline:
        step = "Better features may be worth more."
        step = "Judge by another measure before you spend anything." if parts.hides_rare_class(curve) else step
        yield f"So far no model does clearly better than ignoring the features. {step}"
    if advice.size_measured < FEWEST_ROWS:
        yield f"The advice was learned on larger tables. Below {FEWEST_ROWS} training rows, read it as a rough guide."
    if advice.size > _LEARNED_REACH * advice.size_measured:
        yield f"The advice was checked up to {_LEARNED_REACH} times the rows. Beyond that, read it as a rough guide."


def _on_collecting(advice: Advice) -> Iterator[str]:
    curve, twice = advice.curves[advice.given], 2 * advice.size_today
    if advice.size < twice and advice.rows_gain.share < _VISIBLE_GAP:
        effect = _effect(Units.of(curve), advice.risk_today, advice.gain_at(twice))
        yield f"Rows help, but so few new ones will hardly show. Doubling them to {twice:,} should {effect}."
    if curve.setup.groups and not (curve.setup.few_groups or curve.setup.time):
        yield "The gain is for rows from new groups. More rows from the same groups may buy less."


def on_purchase(advice: Advice, bought: Purchase, goal: float | None) -> Iterator[str]:
    units = Units.of(advice.curves[advice.given])
    if bought.cost is not None:
        price = f"{counted(bought.rows, 'new row')} would cost {_amount(bought.cost)}"
        yield f"{price}{_per_point(advice, bought.cost, units)}."
    if goal is None or bought.goal_rows is None or bought.goal_low is None or bought.goal_high is None:
        return
    aim = f"The goal of {units.with_risk(goal)}"
    if met := _meets(advice, goal):
        doubt = " That is close enough to be luck." if bought.goal_high else ""
        yield f"{aim} needs no new rows: {met} has {units.error(advice.curves[met].last_risk)} today.{doubt}"
    elif not bought.goal_rows:
        yield f"{aim} should need no new rows, only training on all {advice.size_today:,} of today's."
    elif advice.reason in _WITHOUT_FORECAST or math.isinf(bought.goal_low):
        yield f"{aim} is out of reach of more rows."
    elif math.isinf(bought.goal_rows):
        hope = f"{_rows(bought.goal_low)} new rows reach it" if bought.goal_low else "it is met already"
        yield f"{aim} is probably out of reach of more rows. At the hopeful end of the range, {hope}."
    else:
        price = "" if bought.goal_cost is None else f", which would cost about {number(bought.goal_cost, 2)}"
        span = f"90% range: {_rows(bought.goal_low)} to {_rows(bought.goal_high)}"
        far = advice.size_today + bought.goal_rows > _LEARNED_REACH * advice.size_measured
        caution = " So far ahead, that is only a rough guide." * far
        yield f"{aim} needs about {_rows(bought.goal_rows)} new rows with the best model ({span}){price}.{caution}"


def _meets(advice: Advice, goal: float | None) -> str | None:
    """The advised model if it was measured to reach the goal, or else the best one that was."""
    names = sorted(advice.risk_later, key=lambda name: (name != advice.model, advice.curves[name].last_risk))
    return next((name for name in names if goal is not None and advice.curves[name].last_risk <= goal), None)


def _per_point(advice: Advice, cost: float, units: Units) -> str:
    """The price of one step of the measure, to set against what such a step is worth."""
    share, risk = advice.rows_gain.share, advice.risk_today
    if share <= 0 or risk <= 0 or advice.reason in _WITHOUT_FORECAST:
        return ""
    if units.scale.error_rate:
        return f": about {number(cost / (100 * risk * share), 2)} for each point of {units.error_name}"
    if units.scale.score:
        return f": about {number(cost / (100 * risk * share), 2)} for each 0.01 of {units.error_name}"
    return f": about {number(cost / (100 * share), 2)} for each 1% off the {units.error_name}"


def _amount(cost: float) -> str:
    return f"{cost:,.2f}".removesuffix(".00") if cost >= 0.01 else number(cost)


def _rows(count: float) -> str:
    return "out of reach" if math.isinf(count) else f"{count:,.0f}" if count < 100 else number(count, 2)


def on_window(window: Window, curve: Curve, model: str | None = None) -> str:
    best = f"The best window of history{f' for {model}' if model else ''}"
    if window.rows == curve.last_size:
        return f"{best} is all of it. More rows here means older ones, or waiting for new ones."
    rest = "Older ones make it worse" if window.older_rows_hurt else "Older ones add nothing that shows"
    return f"{best} is the newest {counted(window.rows, 'row')}, from {window.since} on. {rest}."
