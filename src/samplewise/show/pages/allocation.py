"""Which rows to collect."""

from samplewise.core.words import counted, listed, number, printable
from samplewise.insight.gain import Outlook
from samplewise.questions.allocate.allocation import Allocation
from samplewise.show.charts.allocation import draw_courses, draw_rows
from samplewise.show.page import Chart, Grid, Page, Section
from samplewise.show.pages import parts
from samplewise.show.units import Units, percent

_MOST_NAMED = 4
_MOST_LISTED = 20
_MEASURES = {"overall": "overall {}", "balanced": "mean {} over segments", "worst": "{} of the worst segment"}
_PLANS = {
    "proportional": "keeps today's proportions",
    "top-up": "tops the smaller segments up towards equal counts",
    "by-cost": "takes more of the cheap rows and fewer of the dear ones",
    "worst-first": "gives more to the segment that would clearly stay the worst",
}


def allocation_page(allocation: Allocation) -> Page:
    curve = allocation.curve
    return Page(
        subject=parts.subject(curve),
        headline=_headline(allocation),
        lead=_lead(allocation),
        sureness=_basis(allocation),
        tone="change" if allocation.reweighting_suffices else "stop" if allocation.buys_little else "go",
        figures=_rows_grid(allocation, _MOST_LISTED),
        points=_points(allocation),
        charts=_charts(allocation),
        numbers=[_rows_grid(allocation)] * (len(allocation.rows) > _MOST_LISTED),
        notes=curve.findings,
        call=parts.python_call(
            "allocate", curve, add=allocation.add, objective=allocation.objective, costs=allocation.costs
        ),
        facts=parts.facts(curve),
    )


def allocation_section(allocation: Allocation) -> Section:
    """As a part of an analysis, whose ladder has the overall error already."""
    answer, charts = f"{_headline(allocation)} {_lead(allocation)}", _charts(allocation)
    if allocation.objective == "overall":
        answer, charts = f"Get {_order(allocation)}.", charts[:1]
    paragraphs = [answer, " ".join([_basis(allocation), *_points(allocation)])]
    return Section("Which rows to get", paragraphs, charts, [_rows_grid(allocation)])


def _headline(allocation: Allocation) -> str:
    if allocation.reweighting_suffices:
        return "Reweight the rows you have first: that buys about as much as new ones."
    if allocation.buys_little:
        return f"These new rows should buy little. If you do collect, get {_order(allocation)}."
    return f"Get {_order(allocation)}."


def _lead(allocation: Allocation) -> str:
    units = Units.of(allocation.curve)
    measure = _MEASURES[allocation.objective].format(units.error_name)
    sentences = [f"The {measure} is {units.error(allocation.risk_today)} today."]
    if allocation.reweighting_suffices and allocation.reweighted:
        sentences.append(f"Weights alone should make it {_result(allocation, allocation.reweighted)}.")
        sentences.append(f"If you do collect, get {_order(allocation)}.")
    if allocation.expected:
        sentences.append(f"With these rows, expect {_result(allocation, allocation.expected)}.")
    if allocation.rows != allocation.proportional_rows:
        usual = counted(allocation.add, "row")
        sentences.append(f"With {usual} in today's proportions, expect {_result(allocation, allocation.proportional)}.")
    return " ".join(sentences)


def _points(allocation: Allocation) -> list[str]:
    units, found = Units.of(allocation.curve), []
    if (ahead := allocation.advantage) and allocation.rows != allocation.proportional_rows:
        found.append(
            f"The plan leaves {percent(ahead.share)} less error than today's proportions would "
            f"(90%: {percent(ahead.low)} to {percent(ahead.high)})."
            if ahead.low > 0
            else "The table can't tell this plan from rows in today's proportions."
        )
    if (weighted := allocation.reweighted) and allocation.weights and weighted.gain.low > 0:
        weights = listed(f"{number(weight, 2)} for {allocation.name_of(x)}" for x, weight in allocation.weights.items())
        part = f"Weights alone would cut the error by {percent(weighted.gain.share)}. "
        found.append(f"{part * (not allocation.reweighting_suffices)}To reweight, fit with a row weight of {weights}.")
    if (overall := allocation.overall) and allocation.harms_overall:
        found.append(
            f"The plan is likely to make the overall {units.error_name} worse than today: "
            f"{_result(allocation, overall)}. If that is what counts, choose the objective 'overall'."
        )
    if allocation.cost is not None:
        cost, usual = round(allocation.cost, 6), counted(allocation.add, "row")
        found.append(f"The plan costs {cost:,.12g}, no more than {usual} in today's proportions.")
    return found + [note for note in allocation.notes if note not in allocation.curve.notes]


def _rows_grid(allocation: Allocation, most: int | None = None) -> Grid:
    labels = allocation.by_need[:most]
    units, curves = Units.of(allocation.curve), allocation.curve.segments
    columns = {
        "segment": [printable(label) for label in labels],
        "rows today": [f"{allocation.rows_today[label]:,}" for label in labels],
        f"{units.heading}, as measured": [units.error(curves[x].last_risk) if x in curves else "–" for x in labels],
        "price": allocation.costs and [f"{allocation.costs[label]:,g}" for label in labels],
        "get": [f"{allocation.rows[label]:,}" for label in labels],
        "in today's proportions": [f"{allocation.proportional_rows[label]:,}" for label in labels],
    }
    some = f" (the {len(labels)} of {len(allocation.rows):,} that get most)" * (len(labels) < len(allocation.rows))
    return Grid.of(f"New rows by segment{some}", columns)


def _order(allocation: Allocation) -> str:
    wanted = [(rows, allocation.name_of(label)) for label in allocation.by_need if (rows := allocation.rows[label])]
    total = counted(sum(allocation.rows.values()), "row")
    if allocation.strategy == "proportional":
        return f"{total} in today's proportions"
    if len(wanted) == 1:
        return f"{total} of {wanted[0][1]}"
    if len(wanted) > _MOST_NAMED:
        rest = wanted[_MOST_NAMED - 1 :]
        wanted[_MOST_NAMED - 1 :] = [
            (sum(rows for rows, _ in rest), f"{len(rest):,} other {'classes' if allocation.by_class else 'segments'}")
        ]
    return f"{total}: {listed(f'{rows:,} of {name}' for rows, name in wanted)}"


def _result(allocation: Allocation, outcome: Outlook) -> str:
    return Units.of(allocation.curve).ranged(outcome.risk, outcome.low, outcome.high, "90%: ")


def _basis(allocation: Allocation) -> str:
    tried = " In trials on your rows it clearly beat the usual plan for this objective." * allocation.shown_better
    return f"The plan {_PLANS[allocation.strategy]}.{tried}"


def _charts(allocation: Allocation) -> list[Chart]:
    return [
        Chart("Rows by segment", lambda ax: draw_rows(ax, allocation), f"Bar chart. Get {_order(allocation)}."),
        Chart("What each course should gain", lambda ax: draw_courses(ax, allocation), _lead(allocation)),
    ]
