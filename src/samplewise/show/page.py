"""The one layout of every answer. The report shows all of a page, and the terminal its answer and main notes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samplewise.core.findings import Finding, Severity
from samplewise.learners.changes import Arguments
from samplewise.show.style import Axes

TABLE = "FILE --target COL"
"""In a step's command, it stands for the file and the flags that read it."""


@dataclass(frozen=True)
class Grid:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @classmethod
    def of(cls, caption: str, columns: Mapping[str, Any]) -> "Grid":
        """From each column's cells. One that has none is left out."""
        kept = {name: cells for name, cells in columns.items() if cells}
        return cls(caption, list(kept), list(zip(*kept.values(), strict=True)))


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[Axes], None]
    alt: str


@dataclass(frozen=True)
class Step:
    """Something to run next, which is printed unbroken so that it can be pasted."""

    title: str
    code: str
    arguments: Arguments = ()
    """The flags of a remedy, with which the command line shows a command instead."""


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    grids: Sequence[Grid] = ()
    code: str | None = None
    arguments: Arguments = ()


@dataclass(frozen=True, kw_only=True)
class Page:
    """`headline` is the decision, `lead` the numbers behind it, and `tone` its colour: go, change, stop or plain."""

    subject: str
    headline: str
    lead: str = ""
    sureness: str = ""
    tone: str = "plain"
    figures: Grid | None = None
    points: Sequence[str] = ()
    steps: Sequence[Step] = ()
    call_with: Callable[[Arguments], str] | None = None
    """From the command line: the whole command with a remedy's arguments."""
    charts: Sequence[Chart] = ()
    further: Sequence[Section] = ()
    """Answers to further questions that were asked, of which the terminal prints the text and the first table."""
    sections: Sequence[Section] = ()
    numbers: Sequence[Grid] = ()
    notes: Sequence[str | Finding] = ()
    call: str | None = None
    facts: Sequence[tuple[str, str]] = ()

    def noted(self, *severities: Severity) -> list[str]:
        """The notes of these severities, each once. A bare sentence is a warning."""
        return list(
            dict.fromkeys(str(note) for note in self.notes if getattr(note, "severity", "warning") in severities)
        )
