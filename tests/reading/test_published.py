"""The forms in which tables are published: each gives the frame of the clean CSV."""

import bz2
import gzip
import io
import json
import lzma
import struct
import sys
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import samplewise as sw
from samplewise.core.frames import kind_of
from samplewise.reading import limits
from samplewise.reading.options import ReadOptions
from samplewise.reading.points import read_points

FRAME = pd.DataFrame(
    {
        "width": [1.5, 0, np.nan, 4.25, 2, 0.5] * 2,
        "day": pd.to_datetime(["2024-01-31", "2024-02-13", "2199-12-31"] * 4, format="ISO8601").as_unit("us"),
        "y": ["no", "yes"] * 6,
        "city": ["Köln"] * 6 + ["Paris, l'île"] * 6,
    }
)
CLEAN = FRAME.to_csv(index=False).encode()
ARFF = """% Title: it's a table
@RELATION 'a table'
@attribute width REAL % in cm
@attribute 'day' date "dd.MM.yyyy"
@attribute y\t{no, yes}
@attribute "city" {Köln,
  'Paris, l\\'île'}

@data
"""
ARFF_ROWS = [
    ("?" if np.isnan(width) else f"{width:g}", f"{day:%d.%m.%Y}", y, city if city == "Köln" else "'Paris, l\\'île'")
    for width, day, y, city in FRAME.itertuples(index=False)
]


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_json(**how):
    return FRAME.assign(day=[f"{day:%Y-%m-%d}" for day in FRAME.day]).to_json(**how)


def saved(write, **how):
    write(buffer := io.BytesIO(), **how)
    return buffer.getvalue()


def sparse_row(row):
    return "{" + ", ".join(f"{j} {cell}" for j, cell in enumerate(row) if cell not in ("0", "no", "Köln")) + "}"


FILES = {
    "JSON Lines": as_json(orient="records", lines=True),
    "JSON Lines from Windows": as_json(orient="records", lines=True).replace("\n", "\r\n\r\n").encode("utf-16"),
    **{f"JSON by {orient}": as_json(orient=orient, indent=1) for orient in ("records", "columns", "index", "split")},
    "JSON in a code fence": "```json\n// a survey\n" + as_json(orient="records") + "\n```\n",
    "JSON in a wrapper": '{"source": "a survey", "rows": ' + as_json(orient="records") + "}",
    "ARFF": ARFF + "\n".join(map(", ".join, ARFF_ROWS)) + "\n% the end\n",
    "ARFF with tabs": ARFF + "\n".join(map("\t".join, ARFF_ROWS)),
    "sparse ARFF": ARFF + "\n".join(map(sparse_row, ARFF_ROWS)),
    "Feather": saved(FRAME.to_feather),
    "Stata": saved(FRAME.astype({"y": "category", "width": "f4"}).to_stata, write_index=False, version=118),
    "old Stata": saved(FRAME.to_stata, write_index=False, convert_dates={"day": "td"}, version=114),
    "gzip": gzip.compress(CLEAN),
    "bzip2": bz2.compress(CLEAN),
    "xz": lzma.compress(CLEAN),
    "zstd": pa.compress(CLEAN, "zstd", asbytes=True),
    "zip": zipped(**{"t.csv": CLEAN, "__MACOSX/._t.csv": b"\0"}),
}


@pytest.fixture
def is_clean(read):
    def check(found):
        pd.testing.assert_frame_equal(found, read(CLEAN), check_exact=True)
        assert found["day"].tolist() == FRAME["day"].tolist()

    return check


@pytest.mark.parametrize("name", FILES)
def test_files(read, is_clean, name):
    is_clean(read(FILES[name]))
    is_clean(read(FILES[name], None))


@pytest.mark.parametrize("content", [CLEAN, FILES["gzip"], FILES["ARFF"].encode(), FRAME.to_parquet()], ids=len)
def test_standard_input(is_clean, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    is_clean(sw.read_table("-", target="y"))


def test_a_spark_folder_with_partitions_and_int96_dates(read, is_clean, tmp_path):
    table = pa.Table.from_pandas(FRAME)
    pq.write_to_dataset(table, tmp_path / "t", partition_cols=["city"], use_deprecated_int96_timestamps=True)
    (tmp_path / "t" / "_SUCCESS").touch()
    (tmp_path / "t" / ".part-0.crc").write_bytes(b"crc")
    is_clean(read(tmp_path / "t"))
    (tmp_path / "t" / "_delta_log").mkdir()
    with pytest.raises(ValueError, match="deleted rows"):
        read(tmp_path / "t")


def test_an_int96_date_past_the_range_of_nanoseconds(read, tmp_path):
    table = pa.table({"until": np.array(["2024-01-31", "9999-12-31"], "datetime64[us]"), "y": [1.5, 2]})
    pq.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(tmp_path / "t")["until"].astype(str).tolist() == ["2024-01-31", "9999-12-31"]


def test_a_dask_folder_is_read_in_order_without_its_index(read, is_clean, tmp_path):
    (folder := tmp_path / "t").mkdir()
    for i in range(12):
        FRAME.iloc[[i]].rename_axis("__null_dask_index__").to_parquet(folder / f"part.{i}.parquet", index=True)
    is_clean(read(folder))
    FRAME.drop(columns="city").to_parquet(folder / "other.parquet")
    with pytest.raises(ValueError, match="different columns"):
        read(folder)


def test_a_folder_of_text_parts(read, is_clean, tmp_path):
    (folder := tmp_path / "t").mkdir()
    for i in (0, 1):
        FRAME[6 * i : 6 * i + 6].to_csv(folder / f"part-0000{i}.csv.gz", index=False)
    is_clean(read(folder))


def test_nested_records_and_vectors(read):
    records = [
        {"user": {"age": 30, "paid": True}, "vector": [1, 2.5], "y": 1},
        {"y": 2, "user": None, "vector": [3, 4]},
        {"user": {"age": 0.5, "paid": False}, "y": 4},
    ]
    for content in ("\n".join(map(json.dumps, records)), pd.DataFrame(records).to_parquet()):
        X = read(content).drop(columns="y").astype(float)
        assert list(X) == ["user.age", "user.paid", "vector.0", "vector.1"]
        np.testing.assert_array_equal(X, [[30, 1, 1, 2.5], [np.nan, np.nan, 3, 4], [0.5, 0, np.nan, np.nan]])


def test_numbers_among_declared_strings_are_labels(read):
    content = "@attribute boat string\n@attribute y real\n@data\n" + "2 1\n11, 2\n2,3\nD,4\n" * 2
    assert read(content)["boat"].cat.categories.tolist() == ["11", "2", "D"]


def test_declared_labels_are_categories_even_as_numbers(command):
    content = "@relation r\n@attribute doors {2,3,5more}\n@attribute on {0,1}\n@attribute y {1,2,3}\n@data\n"
    data = command(content + "2,1,1\n3,0,2\n2,0,3\n" * 2)
    assert (list(data.X["doors"].cat.categories), data.classify, data.X["on"].sum()) == (["2", "3"], True, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,31.01.2024,maybe,Köln", "line 10: column 'y' has 'maybe'"),
        (ARFF + "1,31.01.2024,no", "line 10 has 3 values"),
        (ARFF + "1,01.31.2024,no,Köln", "line 10: column 'day' has '01.31.2024'"),
        (ARFF + "{0 1, 4 2}", "line 10 is not a sparse row"),
        (ARFF + "1,31.01.2024,no,Köln,{5}", "line 10 ends with a weight"),
        (ARFF, "has no data"),
        ("@relation r\n@attribute bag relational\n@data\n", "line 2"),
        ('{"a": 1, "y": 1}\n{"a": 2, "y"\n', "line 3 is not valid JSON"),
        ('{"a": 1, "y": 1}\n\n{"a": 2, "y": 1}\n{"a": "x", "y": 2}', "line 4: column 'a' has 'x'"),
        ('{"a": 1, "y": 1}\n7\n', "line 2 is not a record"),
        ('{"a":' * 100_000, "nested too deeply"),
        (zipped(**{"iris.data": "1", "iris.names": "2"}), "'iris.data' and 'iris.names'. Unpack"),
        (ARFF + "1,31.01.2024,no,New York", "line 10 has 5 values.*quotes around a value with spaces"),
        (FILES["Stata"][:200], "cannot be read as a Stata or SAS file"),
        (FILES["Feather"][:200], "damaged Parquet or Feather"),
        ("1,2 1:0.5\n3 2:1\n", "libsvm with one label a row"),
        ("1 1:0.5\n0 2:1\n", "give --target 1"),
        (FILES["gzip"][:-20], "Cannot read"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_records_that_each_bring_their_own_names_are_refused_before_they_are_laid_out(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 2000)
    with pytest.raises(ValueError, match="2,550 cells"):
        read("\n".join(json.dumps({f"word{i}": 1, "y": i}) for i in range(50)))


UCI = ["5.1,3.5,good", "4.9,3,bad", "4.7,?,good", "5.6,3.1,bad", "5,3.6,good", "5.4,3.9,bad"]


@pytest.mark.parametrize("separator", [",", ", ", ";", "   ", "\t"])
def test_a_table_with_no_header(read, command, separator):
    content = "\n".join(UCI).replace(",", separator)
    for target in ("class", "good"):
        with pytest.raises(ValueError, match=r"no header.*--no-header"):
            read(content, target)
    for target in ("3", "last", "column 3"):
        data = command(content, "--target", target, "--no-header")
        assert (list(data.X), data.X.iloc[0].tolist(), len(data.y)) == (["column 1", "column 2"], [5.1, 3.5], 6)


@pytest.mark.parametrize(("header", "target"), [("0,1,2", "2"), ("1990,2005,2010", "2010"), ("a,b,1", "1")])
def test_numbers_may_be_names(read, header, target):
    assert len(read(header + "\n" + "0,1,2.5\n1,0,1\n0.5,2,0\n", target)) == 3


def test_with_no_header_a_last_column_counts_however_seldom_it_is_filled(read, tmp_path):
    frame = pd.DataFrame({"a": [1, 2, 5, 8, 4], "b": [2, 3, 6, 1, 1], "c": [3, *[np.nan] * 4]})
    frame.to_excel(tmp_path / "t.xlsx", header=False, index=False)
    for source in (frame.to_csv(header=False, index=False), tmp_path / "t.xlsx"):
        np.testing.assert_array_equal(read(source, "1", no_header=True), frame)


def test_points_with_no_header(save):
    assert read_points(save("1,2,1/4\n3,4,3/4\n"), ReadOptions(no_header=True)) == (
        [["1"], ["3"]],
        ["2", "4"],
        ["1/4", "3/4"],
    )


@pytest.mark.parametrize(
    ("header", "rows", "target"),
    [
        ("y   a   b\tname\n", '1.5   2.5   3\t"ford pinto"\n2.5   1   4\t"vw golf"\n', "name"),
        ("", '1.5   2.5   3\t"ford, pinto"\n2.5   1   4\t"vw golf"\n', "4"),
        ("", "1.5\t2.5\t3\t1\n2.5\t\t1\t4\t2\n", "4"),
    ],
)
def test_columns_lined_up_with_spaces_and_tabs(command, header, rows, target):
    X = command(header + rows * 3, "--target", target, *["--no-header"] * (not header)).X
    assert X.to_numpy().tolist() == [[1.5, 2.5, 3], [2.5, 1, 4]] * 3


def test_codes_among_numbers_are_an_identifier_but_remarks_are_not(read):
    def content(odd):
        return "a,b,y\n" + "".join(f"{odd * (i % 4 == 0)}{17000 + 37 * i},{i % 7},{i}\n" for i in range(60))

    for prefix in ("PC ", "A/5 ", "id"):
        assert kind_of(read(content(prefix))["a"]) == "identifier"
    for remark in ("about ", "About ", "~"):
        with pytest.raises(ValueError, match="mostly holds numbers"):
            read(content(remark))


def ods(rows):
    office, table, text = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    body = f'<office:body><office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content {office} {table} {text}>{body}</office:body></office:document-content>"
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(**{"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods_row(*cells):
    def cell(value):
        kind = 'string"' if isinstance(value, str) else f'float" office:value="{value}"'
        return f'<table:table-cell office:value-type="{kind}><text:p>{value}</text:p></table:table-cell>'

    return f"<table:table-row>{''.join(c if str(c)[0] == '<' else cell(c) for c in cells)}</table:table-row>"


def test_equal_rows_that_ods_stores_once_are_no_strays(read):
    repeated = ods_row(3, 4).replace("-row>", '-row table:number-rows-repeated="500">', 1)
    assert len(read(ods(ods_row("a", "y") + ods_row(1, 2) + repeated)).y) == 501


def test_cells_merged_down_a_column_of_ods_do_not_pass_for_gaps(read):
    def content(spanned):
        merged = f'<table:table-cell table:number-rows-spanned="{spanned}" office:value-type="float" office:value="7"/>'
        return ods(ods_row("a", "y") + ods_row(merged, 1) + ods_row("<table:covered-table-cell/>", 2))

    assert read(content(1))["a"].count() == 1
    assert read(content(2))["a"].tolist() == [7, 7]


def test_a_stray_cell_far_out_in_a_workbook_is_skipped_or_named(read, tmp_path):
    def with_stray(place):
        book = openpyxl.Workbook()
        for row in (["a", "y"], [1, 2], [3, 5]):
            book.active.append(row)
        book.active[place] = "x"
        book.save(tmp_path / "t.xlsx")
        return read(tmp_path / "t.xlsx")

    assert with_stray("ZZ9").to_dict("list") == {"a": [1, 3], "y": [2, 5]}
    with pytest.raises(ValueError, match="row 4000: column 'y' has 'x'"):
        with_stray("B4000")
    with pytest.raises(ValueError, match="Delete any cell far outside the table"):
        with_stray("XFD1048576")


def test_a_very_wide_sparse_table(read):
    content = "".join(f"@attribute w{j} numeric\n" for j in range(2000)) + "@attribute y {a,b}\n@data\n"
    data = read(content + "".join(f"{{{i} 2, 2000 {'ab'[i % 2]}}}\n" for i in range(20)))
    np.testing.assert_array_equal(data.drop(columns="y"), 2 * np.eye(20, 2000))


def test_libsvm(read):
    frame = read("# made by hand\n+1 1:0.5 3:2 # a remark\n-1\n-1 2:1e-2\n", "1")
    assert frame.to_numpy().tolist() == [[1, 0.5, 0, 2], [-1, 0, 0, 0], [-1, 0, 0.01, 0]]
    with pytest.raises(ValueError, match="the limit is 50,000"):
        read("1 1:1 900000000:1\n", "1")


@pytest.mark.parametrize(
    ("pattern", "cell"),
    [("d/M/yy H:m:s", "3/4/01 1:2:3"), ("EEEE, d MMMM yyyy h:mm:ss a", "Tuesday, 3 April 2001 1:02:03 AM")],
)
def test_javas_date_patterns(read, pattern, cell):
    frame = read(f"@attribute day date '{pattern}'\n@attribute y real\n@data\n'{cell}',1\n?,2\n")
    assert frame["day"].tolist() == [pd.Timestamp("2001-04-03 01:02:03"), pd.NaT]


def test_json_with_numbers_for_names_is_not_turned_round(read):
    tall = pd.DataFrame(np.arange(0.5, 18).reshape(6, 3))
    for target in ("2", None):
        np.testing.assert_array_equal(read(tall.to_json(), target), tall)
    np.testing.assert_array_equal(read(tall.T.to_json(), "5"), tall.T)
    with pytest.raises(ValueError, match=r"in two ways.*orient='records'"):
        read(tall.to_json(orient="index"), "2")


@pytest.mark.parametrize("content", ['{"y":1}\n' * 4 + "{", "[" + '{"y":1}, ' * 4 + "{", "[" + "[1,2]," * 4 + "["])
def test_json_is_counted_before_it_is_parsed(read, monkeypatch, content):
    monkeypatch.setattr(limits, "MOST_ROWS", 3)
    with pytest.raises(ValueError, match="the limit is 3"):
        read(content)


@pytest.mark.parametrize("write", ["to_parquet", "to_feather"])
def test_the_limit_is_on_what_a_file_unpacks_to(read, monkeypatch, write):
    content = saved(getattr(pd.DataFrame({"y": np.zeros(100_000)}), write))
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    assert len(content) < 100_000
    with pytest.raises(ValueError, match="the limit is 100,000"):
        read(content)


def test_a_text_that_parquet_repeats_is_held_once(read):
    content = pd.DataFrame({"terms": ["a" * 2000, "b" * 2000] * 10_000, "y": 1.5}).to_parquet()
    tracemalloc.start()
    frame, peak = read(content), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert frame["terms"].nunique() == 2 and peak < 2000 * len(frame) / 5


def test_sas_transport(read):
    def card(text):
        return text.encode().ljust(80)

    def header(kind, numbers="0" * 30):
        return card(f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{numbers}")

    stamp = "01JAN24:00:00:00"
    variable = struct.pack(">4h8s68xl", 1, 0, 8, 1, b"y".ljust(8), 0).ljust(160, b"\0")
    content = header("LIBRARY") + card(f"{'SAS     SAS     SASLIB':64}{stamp}") + card(stamp)
    content += header("MEMBER", "000000000000000001600000000140") + header("DSCRPTR")
    content += card(f"{'SAS     T       SASDATA':64}{stamp}") + card(stamp)
    content += header("NAMESTR", "0000000001" + "0" * 20) + variable + header("OBS")
    # IBM's floats for 1.5 and 0, and SAS's full stop for a gap.
    content += b"".join(cell.ljust(8, b"\0") for cell in (b"\x41\x18", b"", b".")).ljust(80)
    assert read(content)["y"].tolist() == [1.5, 0]
