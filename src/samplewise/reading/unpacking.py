"""From a path to the bytes of one table: a file, standard input, an archive, or a folder of parts."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from samplewise.core.files import PathLike
from samplewise.core.words import listed
from samplewise.reading.arrow import PARQUET, arrow
from samplewise.reading.limits import MOST_BYTES, check_size

_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_TEXT_PART = re.compile(r"part[-.]\d+.*|\d+\.part(\.\w+)?")
_COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: arrow("zstd").CompressedInputStream(file, "zstd"),
}


class File(NamedTuple):
    """`name` is for messages. A folder of Parquet has `parts`, by their path in it, and the first as `data`."""

    name: str
    data: bytes
    parts: dict[PurePath, bytes] | None = None


def read_file(path: PathLike) -> File:
    name = "standard input" if str(path) == "-" else str(path)
    try:
        if str(path) == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise OSError("nothing is piped to it")
            return File(name, _unpacked(name, sys.stdin.buffer))
        return _folder(Path(path)) if Path(path).is_dir() else File(name, _contents(Path(path)))
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"Cannot read {name}: {cause}. Give the path of a table that you may read.") from error


def _contents(path: Path) -> bytes:
    check_size(str(path), size=path.stat().st_size)
    with path.open("rb") as file:
        return _unpacked(str(path), file)


def _unpacked(name: str, file: Any) -> bytes:
    data = _up_to_limit(file)
    opener = next((opener for start, opener in _COMPRESSIONS.items() if data.startswith(start)), None)
    if opener:
        data = _up_to_limit(opener(io.BytesIO(data)))
    elif data.startswith(b"PK\x03\x04") and zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_size(name, size=sum(member.file_size for member in archive.infolist()))
        members = [member for member in archive.namelist() if _visible(PurePath(member)) and member[-1] != "/"]
        if not _WORKBOOK_PARTS.intersection(members):
            if len(members) != 1:
                raise ValueError(f"{name} is an archive of {listed(map(repr, members))}. Unpack it and give one table.")
            data = archive.read(members[0])
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise ValueError(f"{name} is a tar archive. Unpack it and give one table.")
    check_size(name, size=len(data))
    return data


def _up_to_limit(file: Any) -> bytes:
    """In pieces: asking for the whole limit at once reserves that much memory."""
    with io.BytesIO() as data:
        while data.tell() <= MOST_BYTES and (piece := file.read(2**20)):
            data.write(piece)
        return data.getvalue()


def _visible(path: PurePath) -> bool:
    """Spark, Dask and macOS mark their bookkeeping so, as in _SUCCESS. A partition may be called _day=1."""
    return not any(step.startswith((".", "_")) and "=" not in step for step in path.parts)


def _folder(folder: Path) -> File:
    if (folder / "_delta_log").exists() or (folder / ".hoodie").exists() or any(folder.glob("metadata/*.avro")):
        raise ValueError(f"{folder} is a versioned table, whose parts include deleted rows. Export it as Parquet.")
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.stat().st_size]
    # part.2 comes before part.10.
    paths = sorted(filter(_visible, paths), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))
    parquet = [path for path in paths if _is_parquet(folder / path)]
    text = [path for path in paths if _TEXT_PART.fullmatch(str(path))]
    if not parquet and not text:
        raise OSError("it is a folder, but not one of Parquet parts, nor of text files named like part-0")
    parts: dict[PurePath, bytes] = {}
    size = 0
    for path in parquet or text:
        parts[path] = _contents(folder / path)
        check_size(str(folder), size=(size := size + len(parts[path])))
    if parquet:
        return File(str(folder), parts[parquet[0]], parts)
    return File(f"{folder} (its parts joined)", b"".join(part.rstrip(b"\r\n") + b"\n" for part in parts.values()))


def _is_parquet(path: Path) -> bool:
    """By its name too, so that a damaged part is refused and not passed over."""
    with path.open("rb") as file:
        return file.read(len(PARQUET)) == PARQUET or path.suffix == ".parquet"
