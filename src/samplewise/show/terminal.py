"""A page's answer as terminal text."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samplewise.core.words import printable
from samplewise.show.page import Grid, Page

_WIDTH = 100
_COLOURS = {"go": "green", "change": "yellow", "stop": "cyan", "plain": ""}


def print_answer(page: Page) -> None:
    console = Console(highlight=False)
    console.width = min(console.width, _WIDTH)

    def say(text: str, style: str = "", bullet: str = "") -> None:
        lines = Text(printable(text)).wrap(console, console.width - len(bullet))
        for i, line in enumerate(lines):
            console.print(Text((" " * len(bullet) if i else bullet) + line.plain.rstrip(), style))

    def tabulate(grid: Grid) -> None:
        say(grid.caption, "dim")
        console.print(_table(grid))

    if critical := page.noted("critical"):
        say("Deal with this first.", "bold red")
        for warning in critical:
            say(warning, bullet="- ")
        console.print()
    say(page.headline, f"bold {_COLOURS[page.tone]}")
    for sentence in filter(None, (page.lead, page.sureness)):
        say(sentence)
    console.print()
    say(page.subject, "dim")
    if page.figures:
        tabulate(page.figures)
    if page.points:
        console.print()
    for point in page.points:
        say(point, bullet="- ")
    for section in page.further:
        console.print()
        say(section.title, "bold")
        for paragraph in section.paragraphs:
            say(paragraph)
        for grid in section.grids[:1]:
            console.print()
            tabulate(grid)
    for title, severity in (("What was done", "info"), ("Mind", "warning")):
        if notes := page.noted(severity):  # type: ignore[arg-type]
            console.print(f"\n{title}", style="bold")
        for note in notes:
            say(note, bullet="- ")
    for i, step in enumerate(page.steps):
        console.print(Text("\n" * (not i) + printable(step.title), "bold"))
        console.print(Text(printable(step.code)), soft_wrap=True)  # unbroken, so that it can be pasted


def _table(grid: Grid) -> Table:
    table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    for i, name in enumerate(grid.header):
        table.add_column(Text(printable(name)), justify="right" if i else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
