"""What the causes that blame columns share: how they name them, and leave them out."""

from typing import Any

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.words import counted, listed
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.columns import Altered

_MOST_SAID = 6  # what fits a sentence


def named(case: Case, positions: Ints) -> str:
    """Such as "2 columns ('age' and 'income')"."""
    columns = case.lab.columns
    names = listed((repr(columns.name(j)) for j in positions), most=_MOST_SAID)
    where = names if columns.is_named else f"position{'s' * (len(positions) > 1)} {names}, counting from 0"
    return f"{counted(len(positions), 'column')} ({where})"


def cure_without(case: Case, positions: Ints) -> Curve | None:
    """The curve without these columns, if that removes the rise."""
    return case.cure("Leaving out columns", source=Altered(case.lab.source, case.lab.columns.held(positions)))


def without(positions: Ints) -> str:
    return "without those columns" if len(positions) > 1 else "without that column"


def evidence(case: Case, positions: Ints, **measures: Floats) -> dict[str, Any]:
    """The columns, worst first. Each of `measures` has a value for every column of the table."""
    names = [case.lab.columns.name(j) for j in positions]
    table = [
        {"column": name} | {measure: float(values[j]) for measure, values in measures.items()}
        for j, name in zip(positions, names, strict=True)
    ]
    return case.span | {"columns": names, "column_positions": positions.tolist(), "columns_to_blame": table}
