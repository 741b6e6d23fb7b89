"""The flags that several commands share. Nothing heavy is imported here, so that `--help` stays quick."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from samplewise.cli.read_options import ReadOptions


def _flags(group: str) -> Parameter:
    return Parameter(name="*", group=group, negative=(), show_default=False)


@_flags("Data")
@dataclass(frozen=True, kw_only=True)
class Data:
    """Which columns play which part.

    Attributes:
        target: The column to predict.
        example: A bundled table instead of FILE: diabetes, iris, wine, breast-cancer or digits.
        drop: A column to leave out. Can be repeated.
        group: A column, such as a patient, whose rows are never split between training and testing.
        time: A column of dates or numbers. Training rows then always precede test rows.
        weight: A column of row weights, used in the fit and in the loss.
        stratify: Keep the class shares in every subset, which gives a kinder curve.
    """

    target: str | None = None
    example: str | None = None
    drop: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    stratify: bool = False


@_flags("Effort")
@dataclass(frozen=True, kw_only=True)
class Effort:
    """How much to measure, and where.

    Attributes:
        repeats: Training sets per size. The default suits the table's size.
        seed: The seed of all draws; 0 by default.
        jobs: Worker processes, or -1 for one per core. The result does not depend on it.
        budget: Seconds to spend. Sizes and repeats are cut to fit.
        checkpoint: A file that keeps finished repeats, so that the same command resumes.
        scheduler: The address of a Dask scheduler to run on.
        refit: Refit at every size, even where one pass would give the same curve.
    """

    repeats: int | None = None
    seed: int = 0
    jobs: int | None = None
    budget: float | None = None
    checkpoint: Path | None = None
    scheduler: str | None = None
    refit: bool = False


@_flags("Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where the result goes.

    Attributes:
        out: Write the report to this HTML file.
        plot: Write the plot to this PNG, SVG or PDF file.
        json: Print the result as JSON instead of words.
        quiet: Show no progress.
    """

    out: Path | None = None
    plot: Path | None = None
    json: bool = False
    quiet: bool = False
    command: Annotated[str, Parameter(parse=False)] = ""


Reading = Annotated[ReadOptions, _flags("Reading the file")]
Repeated = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)]
Switch = Annotated[bool, Parameter(negative=(), show_default=False)]
