"""Where labels could be spent better than on random new rows."""

from collections.abc import Iterator

from samplewise.core.findings import Finding
from samplewise.insight.advice.standing import Standing
from samplewise.questions.labels.opinion import Opinion
from samplewise.questions.labels.wrong import wrong_share
from samplewise.sources.base import Source
from samplewise.sources.table import Table

_FEWEST_UNLABELLED = 50  # fewer leave little to choose among
_CLEARLY_WRONG = 0.02  # the low end of the interval; none of 22 real tables passed it without planted errors


def leads(table: Source, standing: Standing | None) -> Iterator[Finding]:
    """The labels are read by one more fit of the blend, and only if it has run, so that its code is loaded."""
    if not isinstance(table, Table) or standing is None or standing.obstacle in ("no-signal", "distrusted"):
        return
    if table.test is None and table.dropped >= _FEWEST_UNLABELLED:
        text = (
            f"Of the {table.dropped:,} unlabelled rows, the most doubtful are often worth twice as many random ones: "
            "samplewise pick (sw.pick) lists them, with their gain."
        )
        yield Finding("unlabelled-rows", text, "info", values={"rows": table.dropped})
    if (curve := standing.curves.get("blend")) is not None:
        classify = curve.setup.task == "classification"
        wrong = wrong_share(Opinion.quick(table.fair_rows(), classify=classify))
        if wrong.low >= _CLEARLY_WRONG:
            text = (
                f"About {wrong.share:.0%} of the labels look wrong (90%: {wrong.low:.0%} to {wrong.high:.0%}), "
                "though they may be true surprises. samplewise recheck (sw.recheck) says what correcting them would "
                "buy."
            )
            yield Finding("wrong-labels", text, values=wrong._asdict())
