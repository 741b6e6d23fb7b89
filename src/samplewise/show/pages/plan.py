"""How many rows a risk model needs, before there are any."""

from samplewise.core.words import counted, number
from samplewise.questions.plan.plan import Plan
from samplewise.show.page import Chart, Grid, Page, Section
from samplewise.show.plot import panels
from samplewise.show.units import chance

_MEANING = (
    "A model fitted to too few rows gives probabilities that are too extreme. The calibration slope measures this on "
    "new rows: 1 is right, and below 0.9 is usually called overfitted. It differs from sample to sample, so the table "
    "gives the median fit and the middle 80% of fits: one in ten is lower, and one in ten higher.",
    "The risk error is how far the median fit's probabilities lie from the true ones, on average: 0.04 is four "
    "percentage points.",
)


def plan_page(plan: Plan) -> Page:
    drawn = panels(plan)
    rows, events = counted(plan.rows, "row"), f"with about {counted(plan.events, 'event')}"
    headline, lead = f"Plan for {rows}, {events}.", f"That gives {plan.aim}."
    if plan.notes:
        headline, lead = f"Plan for more than {rows}: see the notes.", f"{rows}, {events}, give {plan.aim}."
    odds = " Half of all samples of this size fall short; for better odds, set an assurance." * (not plan.assurance)
    asked = {name: getattr(plan, name) for name in ("features", "prevalence", "auc", "slope", "assurance")}
    return Page(
        subject=f"{counted(plan.features, 'feature')}, prevalence {plan.prevalence:g}, AUC {plan.auc:g}",
        headline=headline,
        lead=lead + odds,
        sureness=f"{plan.precision}.",
        tone="change" if plan.notes else "go",
        figures=_figures(plan),
        points=["It assumes a plain logistic regression of the right form, normal features and independent rows."],
        charts=[
            Chart("Calibration slope by rows", drawn["slope"], f"The calibration slope against rows. {headline}"),
            Chart("Chance of reaching the slope", drawn["assurance"], f"The share of fits that reach {plan.slope:g}."),
        ],
        sections=[Section("What it assumes", plan.assumptions), Section("The numbers", [*_MEANING, *_formula(plan)])],
        notes=plan.notes,
        call=f"sw.plan({', '.join(f'{name}={value}' for name, value in asked.items())}, random_state={plan.seed})",
        facts=[("Seed", str(plan.seed)), ("Simulated fits", f"{plan.fits:,}")],
    )


def _figures(plan: Plan) -> Grid:
    rows = [
        [
            f"{size:,}" + " (plan)" * (size == plan.rows),
            f"{plan.slopes[i]:.2f}",
            f"{plan.slopes_low[i]:.2f} to {plan.slopes_high[i]:.2f}",
            chance(plan.reached[i], 0.01),
            number(plan.probability_errors[i], 2),
        ]
        for i, size in enumerate(plan.sizes.tolist())
    ]
    header = ["rows", "median slope", "middle 80%", f"fits at {plan.slope:g} or more", "risk error"]
    return Grid("With fewer or more rows. The risk error is the mean distance from the true probability.", header, rows)


def _formula(plan: Plan) -> list[str]:
    if plan.formula_rows is None:
        return []
    return [
        f"For comparison, the shrinkage formula of Riley and others gives {counted(plan.formula_rows, 'row')}. It "
        "aims at the average fit, and runs low when the AUC is high."
    ]
