"""Which rows to label, which labels to look at again, and what a batch is worth."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from samplewise.core.words import counted, listed, number
from samplewise.insight.gain import Gain
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.pick.pick import MOST_PICKED, MOST_WORTH, Pick
from samplewise.questions.recheck.recheck import Recheck
from samplewise.questions.review.review import Review
from samplewise.show.charts.allocation import draw_gains
from samplewise.show.page import TABLE, Chart, Grid, Page, Step
from samplewise.show.pages import parts
from samplewise.show.units import Units, amount, percent
from samplewise.sources.checks.picked import MARK, RANDOM

_NO_SIGNAL = "The features are not seen to predict the target"
_VERDICTS = {
    "as-good": "The batch is as good as the old rows.",
    "worse": "The batch has worse labels than the old rows.",
    "different": "The batch comes from a different population.",
    "unsure": "These rows can't tell whether the batch is as good.",
}


def pick_page(found: Pick) -> Page:
    rows, marked = counted(len(found.rows), "row"), found.marks.count(RANDOM)
    if not found.beats_chance:
        why = "With this model and these rows, no lead is expected" if found.has_signal else _NO_SIGNAL
        headline = f"Picking would not beat chance here, so the list is {rows} at random."
        return _page(found, headline=headline, lead=f"{why}.", tone="plain" if found.has_signal else "stop")
    worth = f"{'at least' if found.worth == MOST_WORTH * len(found.rows) else 'about'} {number(found.worth, 2)}"
    return _page(
        found,
        headline=f"Label these {rows}: they {'should' if found.gain.low > 0 else 'may'} be worth {worth} random ones.",
        lead="They are those that the model doubts most, and unlike each other. The best come first.",
        tone="go",
        points=[
            f"Picked rows are harder than most, so they make no fair test. Keep the column {MARK!r} when you add them "
            f"to the table: tests then use the old rows and the {marked:,} of these that were drawn at random."
        ],
    )


def recheck_page(found: Recheck) -> Page:
    if not found.has_signal:
        lead = f"{_NO_SIGNAL}, so the list is no better than chance. Only rechecking can show how many are wrong."
        return _page(found, headline="This table can't tell a wrong label from a right one.", lead=lead, tone="stop")
    rows, gain, other = counted(len(found.rows), "row"), found.gain.share, found.rows_gain.share
    if not found.wrong_low:
        headline, tone = f"No label is shown to be wrong, though up to {percent(found.wrong_high)} may be.", "plain"
    elif gain > max(other, 0):
        headline, tone = (
            f"Recheck these {rows}: that is likely to buy more than {counted(found.new_rows, 'new row')}.",
            "go",
        )
    else:
        headline, tone = "Some labels look wrong, but new rows should buy as much as rechecking.", "change"
    return _page(
        found,
        headline=headline,
        lead=f"About {percent(found.wrong_share)} of the labels look wrong (90%: {percent(found.wrong_low)} to "
        f"{percent(found.wrong_high)}), and about {round(found.chances.sum()):,} of the {rows} listed.",
        sureness="A table can't tell a wrong label from a true surprise, nor see a mistake that is made every time. "
        "Rechecking 100 random rows would show the share.",
        tone=tone,
        points=[*_on_money(found), "The gains are against right labels. A test with wrong ones shows less."],
    )


def _on_money(found: Recheck) -> Iterator[str]:
    if found.cost:
        prices = listed(
            f"{amount(found.cost / (100 * gain.share), 2)} by {way}"
            for way, gain in (("rechecking", found.gain), ("new rows", found.rows_gain))
            if gain.share > 0
        )
        yield f"Either costs {amount(found.cost)}. " + f"Each 1% off the error costs {prices}." * bool(prices)


def review_page(found: Review) -> Page:
    gain, is_worse = found.gain, found.batch == "worse"
    if gain.high < 0:
        action, tone = "Leave it out: with it, the error on rows like the old ones is higher.", "stop"
    elif is_worse:
        action, tone = "Have it rechecked before you buy more.", "change"
    else:
        action, tone = ("Add it." if gain.low > 0 else "Adding it makes no clear difference."), "go"
    side = "in line with" if found.as_forecast else "above" if gain.share > found.forecast.share else "below"
    ends = f"90%: {percent(found.more_wrong_low)} to {percent(found.more_wrong_high)}"
    labels = (
        f"About {percent(found.more_wrong)} more of its labels look wrong ({ends})."
        if is_worse and found.more_wrong_low
        else "Its rows look like the old ones, so its labels must follow another rule."
        if is_worse
        else "Its labels are not shown to be worse than those of like rows."
        if found.batch == "different"
        else f"Its labels are not shown to be worse, though up to {percent(found.more_wrong_high)} more may be wrong."
    )
    differing = {"These columns differ": found.columns, "These classes have other shares": found.classes}
    return _page(
        found,
        headline=f"{_VERDICTS[found.batch]} {action}",
        lead=f"{labels} What it buys is {side} the forecast.",
        tone="plain" if found.batch == "unsure" else tone,
        points=[
            *(f"{what}: {listed(map(repr, names))}." for what, names in differing.items() if names),
            *["If pick chose these rows, they differ by design: they are the hard ones."]
            * (found.batch == "different"),
        ],
    )


def lead_steps(analysis: Analysis) -> Iterator[Step]:
    found = {finding.kind: finding.values for finding in analysis.findings}
    if "wrong-labels" in found:
        yield Step("List the labels to recheck", f"samplewise recheck {TABLE} --save-rows to_recheck.csv")
    if "unlabelled-rows" in found:
        add = min(found["unlabelled-rows"]["rows"] // 5, analysis.curve.setup.rows or 1, MOST_PICKED)
        yield Step("Choose the rows to label", f"samplewise pick {TABLE} --add {add} --save-rows to_label.csv")


def _page(found: Pick | Recheck | Review, **words: Any) -> Page:
    curve, gains = found.curve, found.gains()
    units, chart = Units.of(curve), partial(draw_gains, gains=gains)
    error = f"gap to a perfect {units.error_name}" if curve.scale.score else units.error_name
    rows = [[name, percent(gain.share), _ends(gain)] for name, gain in gains.items()]
    return Page(
        subject=parts.subject(curve),
        figures=Grid(f"The share of today's {error} that goes", ["", "gain", "90% range"], rows),
        charts=[
            Chart(
                f"What each should buy with {curve.setup.name}",
                chart,
                listed(f"{name}: {gain}" for name, gain in gains.items()),
            )
        ],
        notes=found.findings,
        facts=parts.facts(curve),
        **words,
    )


def _ends(gain: Gain) -> str:
    return f"{percent(gain.low)} to {percent(gain.high)}"
