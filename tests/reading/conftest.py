import pytest

from samplewise.reading import ReadOptions, read_dataset


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(save):
    """Reads a path, or text or bytes as a file. Keywords are those of `read_dataset` and `ReadOptions`."""

    def run(source, target="y", **given):
        roles = {name: given.pop(name) for name in ("drop", "group", "time", "weight") if name in given}
        path = save(source) if isinstance(source, str | bytes) else source
        return read_dataset(path, target=target, options=ReadOptions(**given), **roles)

    return run


@pytest.fixture
def read_cells(read):
    """Reads these cells as the column `a` of a TSV file."""
    return lambda cells, **given: read("a\ty\n" + "".join(f"{cell}\t{i}\n" for i, cell in enumerate(cells)), **given)
