"""What a run noticed or did, as a record that is saved with its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from samplewise.core.result import Result
from samplewise.core.words import listed

Severity: TypeAlias = Literal["critical", "warning", "info", "detail"]


@dataclass(frozen=True)
class Finding:
    """One thing that was noticed, or done, about a table or a run. `str` gives its sentence.

    Attributes
    ----------
    kind
        A name for programs, such as "leak" or "failed-fits".
    sentence
        The same for people.
    severity
        "critical" leaves no firm answer, "warning" is a reason for distrust, "info" says what was done, and "detail"
        does not bear on the answer.
    columns
        The names of the columns that it is about.
    values
        Its figures, by name.
    """

    kind: str
    sentence: str
    severity: Severity = "warning"
    columns: tuple[Any, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return self.sentence


class Noted(Result):
    """A result with findings."""

    findings: tuple[Finding, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """The sentences of the findings."""
        return tuple(map(str, self.findings))

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: None stands for NaN and "inf" for infinity."""
        return super().to_dict() | {"notes": list(self.notes)}


def merged(by_name: Sequence[tuple[str, Iterable[Finding]]], form: str) -> list[Finding]:
    """Each finding once. Unless all names have it, `form` puts those that do before its sentence."""
    concerned: dict[Finding, list[str]] = {}
    for name, findings in by_name:
        for finding in dict.fromkeys(findings):
            concerned.setdefault(finding, []).append(name)
    return [
        each if len(names) == len(by_name) else replace(each, sentence=form.format(listed(names), each))
        for each, names in concerned.items()
    ]
