"""Plain sentences on anything about a run that a reader should distrust."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.core.findings import Finding, Severity
from samplewise.core.sizes import FAR_BELOW
from samplewise.core.words import counted, listed
from samplewise.learners.adapters.program import LONGEST_ENDING, STANDARD_ERROR
from samplewise.learners.memory import remembers
from samplewise.learners.stopping import VALIDATION_SHARE
from samplewise.learners.wrapper import is_validated
from samplewise.measure.defaults import trial_error
from samplewise.measure.run import Run
from samplewise.measure.totals import Totals

_LONGEST_MESSAGE = 240
_LATE_START = 30  # rows; a default grid that begins later, and spans less than this factor, owes an explanation
_STRICT_ENCODER = (
    ". A subset can lack a rare category, so give the encoder handle_unknown='ignore' (for an OrdinalEncoder, "
    "'use_encoded_value')"
)


def at_sizes(sizes: Ints) -> str:
    if len(sizes) > 6:
        return f"at {len(sizes):,} sizes from {sizes[0]:,} to {sizes[-1]:,}"
    return f"at size{'s' * (len(sizes) > 1)} {listed(f'{size:,}' for size in sizes)}"


def _about(sizes: Ints, run: Run, kind: str, before: str, after: str, far: float = FAR_BELOW) -> Iterator[Finding]:
    """If there are any such sizes, a sentence with them in its middle. `far` times below the table, it is a detail."""
    if len(sizes):
        severity: Severity = "detail" if far * sizes[-1] <= (run.source.pool or 0) else "warning"
        yield Finding(kind, f"{before} {at_sizes(sizes)}{after}", severity, values={"sizes": sizes.tolist()})


def shortened(message: str) -> str:
    line = " ".join(message.split()).rstrip(".:")
    longest = _LONGEST_MESSAGE + LONGEST_ENDING * (STANDARD_ERROR in line)  # a program gives the cause last
    short = line if len(line) <= longest else line[: longest - 1] + "…"
    return short + (_STRICT_ENCODER if "unknown categor" in line else "")


def model_notes(run: Run, estimator: Any) -> Iterator[Finding]:
    """Test rows of the user's own are the way to say that the model never saw them."""
    if remembers(estimator, run.fit_params, lambda: run.source.population(run.request.generator())):
        text = "The model, or a part of it, was trained already, and a fit does not reset it."
        if run.source.pool and not run.source.describe().own_test:
            remedy = "Pass an untrained model, or test rows that it never saw (--test)"
            yield Finding("trained", f"{text} If it saw these rows, the risk is far too low. {remedy}.", "critical")
        else:
            yield Finding("trained", f"{text} The sizes do not count the rows of that training.")


def draw_notes(run: Run, totals: Totals, *, chosen_by_budget: bool) -> Iterator[Finding]:
    sizes = run.request.sizes
    if is_validated(run.estimators[0], run.fit_params):
        text = (
            f"Early stopping validated on {VALIDATION_SHARE:.0%} of each training set, and the sizes count those rows."
        )
        yield Finding("early-stopping", text, "info", values={"share": VALIDATION_SHARE})
    late = run.default_sizes and not (chosen_by_budget or run.brief)
    late = late and sizes[0] > max(_LATE_START, sizes[-1] / _LATE_START)
    if late and (error := trial_error(run, int(0.7 * sizes[0]))):
        text = f"The curve starts at {sizes[0]:,} rows, as fits on fewer failed: {shortened(error)}."
        yield Finding("late-start", text, "info", values={"size": int(sizes[0])})
    swapped = np.vstack([tally.swapped for tally in totals.tallies]).any(axis=0)
    text = " would have lacked a class, so one row of it was swapped in."
    far = 1.5 if run.default_sizes else FAR_BELOW  # default sizes start where a swap flatters little
    yield from _about(sizes[swapped], run, "swapped-class", "Some subsets", text, far)
    used = np.vstack([tally.cuts for tally in totals.tallies]).mean(axis=0)
    facts = run.source.describe()
    if facts.groups or facts.copies:
        off = np.abs(used / sizes - 1) > 0.25
        text = f" they hold on average {listed(f'{rows:,.0f}' for rows in used[off])} rows."
        yield from _about(sizes[off], run, "whole-groups", "Subsets grow by whole groups, so", text)
    if facts.few_groups and (extra := len(totals.tallies) % (groups := run.source.folds)):
        tested = "fewer tests than the rest" if len(totals.tallies) > groups else "no test, which the interval ignores"
        tested = "no test, so there is no interval" if len(totals.tallies) == 1 else tested
        yield Finding(
            "uneven-groups",
            f"Of the {groups} groups, {groups - extra} had {tested}. "
            f"A multiple of {2 * groups} repeats tests all alike.",
            "detail" if len(totals.tallies) > groups else "critical",
            values={"groups": groups, "tests": len(totals.tallies)},
        )
    if totals.repeats == 1:
        text = "With one repeat, the luck of the training set is unknown: there is no split and no full interval."
        if run.source.most_repeats == 1:
            text = "The test period has one distinct time, so there is one repeat and no interval."
            text += " Use a finer time column."
        yield Finding("one-repeat", text, "critical")


def fit_notes(totals: Totals, estimator: int, failures: Array, run: Run) -> Iterator[Finding]:
    failed, count = run.request.sizes[failures > 0], counted(int(failures.sum()), "fit")
    text = f", so the risk there is NaN. The first error: {shortened(first_error(totals, estimator))}."
    yield from _about(failed, run, "failed-fits", f"{count} failed", text)
    if warned := next((tally.warnings[estimator] for tally in totals.tallies if tally.warnings[estimator]), None):
        yield Finding("warned", f"The model warned in some fits: {shortened(warned[0])}.")


def curve_notes(columns: dict[str, Any], failures: Array, repeats: int, run: Run) -> Iterator[Finding]:
    sizes, risks = columns["sizes"], columns["evidence"].repeat_risks
    broken, text = np.isnan(columns["risk"]) & (failures == 0), " were not finite, so the risk there is NaN."
    yield from _about(sizes[broken], run, "not-finite", "Some predictions or losses", text)
    if len(risks) < repeats:
        yield Finding(
            "undefined-repeats",
            f"Left out {repeats - len(risks)} of {repeats} repeats, whose test rows had one class or no weight.",
            "info",
            values={"left_out": repeats - len(risks), "repeats": repeats},
        )
    text = ": a few repeats carry the mean, which may be far too low, and so may its interval. The median is steadier."
    yield from _about(sizes[columns["heavy_tail"]], run, "heavy-tails", "Heavy tails", text)
    if run.source.pool is None and len(risks) > 1:
        text = ", so the interval there misses any rare training set."
        yield from _about(sizes[np.ptp(risks, axis=0) == 0], run, "repeats-agree", "All repeats agree", text)


def first_error(totals: Totals, estimator: int) -> str:
    return next((tally.errors[estimator] for tally in totals.tallies if tally.errors[estimator]), "")
