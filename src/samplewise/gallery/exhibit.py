"""What a gallery entry returns."""

from dataclasses import dataclass

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Exhibit:
    title: str
    paragraphs: list[str]
    figure: Figure
    alt: str
