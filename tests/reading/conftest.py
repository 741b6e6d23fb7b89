import pytest

import samplewise as sw
from samplewise.cli.parser import build_parser
from samplewise.cli.tables import read_columns


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(save):
    """Reads a path, or text or bytes as a file. Keywords are those of `read_table`."""

    def run(source, target="y", **given):
        return sw.read_table(save(source) if isinstance(source, str | bytes) else source, target=target, **given)

    return run


@pytest.fixture
def read_cells(read):
    """Reads these cells as the column `a` of a TSV file."""

    def run(cells, **given):
        return read("a\ty\n" + "".join(f"{cell}\t{i}\n" for i, cell in enumerate(cells)), **given)["a"]

    return run


@pytest.fixture
def command(save):
    """The columns by their role, as `analyze` reads them from this text with these flags."""

    def run(content, *flags):
        target = [] if any(flag.startswith("--target") for flag in flags) else ["--target", "y"]
        source = [] if content is None else [str(save(content)), *target]
        given = build_parser().parse_args(["analyze", *source, *flags])
        return read_columns(given, given.file)

    return run
