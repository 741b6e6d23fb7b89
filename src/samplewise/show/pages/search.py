"""A distribution on which a model gets worse with more data, or the lack of one."""

from dataclasses import replace

from samplewise.core.words import counted, number
from samplewise.show.page import Grid, Page
from samplewise.show.pages import parts, rises
from samplewise.show.pages.analysis import analysis_page
from samplewise.show.units import Units
from samplewise.textbook.searching.result import PROVES_NOTHING, Search


def search_page(search: Search) -> Page:
    curve, page = search.curve, analysis_page(search.analysis)
    header, *rows = search.table()
    model = f"{curve.setup.estimator}, points={len(rows)}, features={search.source.X.shape[1]}"
    call = parts.python_call("search", curve, model, data=False, sizes=curve.sizes, random_state=search.seed)
    facts = [*page.facts, ("Seed", str(search.seed)), ("Distributions tried", f"{search.tried:,}")]
    page = replace(page, points=list(rises.why(search.analysis)), steps=(), call=call, facts=facts)
    if not search.found:
        return replace(
            page,
            headline=f"No rise was found in {counted(search.tried, 'distribution')}.",
            lead=PROVES_NOTHING,
            sureness="Try more points, more features, other sizes or another seed.",
            figures=Grid("The distribution that came closest to a rise; p is each point's probability.", header, rows),
            points=[],
            notes=[note for note in search.notes if note != PROVES_NOTHING],
        )
    before, after = curve.risk[curve.sizes.searchsorted([search.from_size, search.to_size])]
    return replace(
        page,
        headline=f"Found: more data raises this model's {Units.of(curve).risk_name} {search.rise}.",
        lead=(
            f"It goes from {number(before, 4)} with {counted(search.from_size, 'row')} to {number(after, 4)} with "
            f"{search.to_size:,}, on average over all training sets."
        ),
        sureness=(
            "The rise is proved: the sum covers every training set, and its rounding is bounded."
            if search.proved
            else "The rise is numerical, not proved: the sum covers every training set, but in floating point."
        ),
        figures=Grid("The distribution; p is each point's probability.", header, rows),
        notes=[*search.notes, *page.notes],
    )
