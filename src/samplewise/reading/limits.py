"""How large a file may be."""

MOST_BYTES = 2_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 250_000_000
MOST_CATEGORIES = 100_000


def check_bytes(path: str, size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"{path} holds more than the limit of {MOST_BYTES / 1e9:g} GB. Save a random sample of its rows."
        )


def check_shape(path: str, rows: int, columns: int) -> None:
    for count, most, what, fix in (
        (columns, MOST_COLUMNS, "columns", "Save it with fewer columns"),
        (rows, MOST_ROWS, "rows", "Save a random sample of its rows"),
        (rows * columns, MOST_CELLS, "cells", "Save a random sample of its rows"),
    ):
        if count > most:
            raise ValueError(f"{path} has {count:,} {what}, and the limit is {most:,}. {fix}.")
