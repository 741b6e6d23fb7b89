"""How large a file may be."""

MOST_BYTES = 2_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 250_000_000
MOST_MODELS = 100


def check_size(path: str, rows: int = 0, columns: int = 0, size: int = 0, cells: int = 0) -> None:
    counts = {"bytes": size, "columns": columns, "rows": rows, "cells": cells or rows * columns}
    for (what, count), most in zip(counts.items(), (MOST_BYTES, MOST_COLUMNS, MOST_ROWS, MOST_CELLS), strict=True):
        if count > most:
            fix = "it with fewer columns" if what == "columns" else "a random sample of its rows"
            raise ValueError(f"{path} has {count:,} {what} or more, and the limit is {most:,}. Save {fix}.")
