"""The same rows, however the file around them is laid out."""

import gzip
import unicodedata

import numpy as np
import pandas as pd
import pytest

from samplewise.reading import limits
from samplewise.reading.options import ReadOptions
from samplewise.reading.table import open_table, typed, written

HEADER = "city,size,y\n"
ROWS = "Köln,1.5,10\nZürich,,20.5\nKöln,-3.25,7\nZürich,4,9\n"
CLEAN = HEADER + ROWS
EXPECTED = pd.DataFrame(
    {"city": pd.Categorical(["Köln", "Zürich"] * 2), "size": [1.5, np.nan, -3.25, 4], "y": [10, 20.5, 7, 9]}
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "cp1252": GERMAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "decomposed accents": CLEAN.replace("Köln", unicodedata.normalize("NFD", "Köln"), 1),
    "stray spaces": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "title": "Sales, by city and y\n\n" + CLEAN,
    "title that names the target": "Target,y\nExported,today\n\n" + CLEAN,
    "Markdown": "| city | size | y |\n|:---|---:|---|\n"
    + "".join(f"|{row}|\n" for row in ROWS.replace(",", "|").split()),
    "sep line": "sep=;\n" + GERMAN,
    "two-row header": "Place,Measures,Measures\n" + CLEAN,
    "units": HEADER + ",m²,€\n" + ROWS,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("Köln,-", HEADER + "Köln,-"),
    "totals and a remark": CLEAN + "Total:,2.25,46.5\n\nSource: a survey\n",
    "row numbers": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "target in capitals": CLEAN.replace(",y\n", ",Y \n"),
}


@pytest.mark.parametrize("target", ["y", None])
@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_clean_result(read, name, target):
    pd.testing.assert_frame_equal(read(SPELLINGS[name], target).rename(columns={"Y": "y"}), EXPECTED)


def test_what_was_assumed_or_skipped_is_said(read):
    assert read(CLEAN).attrs["notes"] == ""
    notes = read(("Report\n" + GERMAN + "Summe;2,25;46,5\n").encode("cp1252")).attrs["notes"].splitlines()
    assert ["cp1252" in notes[0], "'Report'" in notes[1], "line 7: 'Summe'" in notes[2]] == [True] * 3


def test_short_utf8_is_not_taken_for_cp1252(read):
    assert read("a,y\n−2.25,1\n3,2\n")["a"].tolist() == [-2.25, 3]


def test_named_encoding(read):
    data = read("город,y\n1,2\n".encode("cp1251"), encoding="cp1251")
    assert list(data) == ["город", "y"]


def test_gzip(read, save):
    pd.testing.assert_frame_equal(read(save(gzip.compress(CLEAN.encode()), "t.csv.gz")), EXPECTED)


@pytest.mark.parametrize("centre", [0, 50])
def test_totals_without_a_label_are_known_by_their_sums(read, centre):
    frame = pd.DataFrame(np.random.default_rng(0).normal(centre, size=(20, 3)).round(2), columns=list("aby"))
    data = read(pd.concat([frame, frame.sum().to_frame().T]).to_csv(index=False))
    assert data.y.tolist() == frame["y"].tolist()


def test_a_last_row_that_only_resembles_totals_is_data(read):
    assert len(read("grade,y\naverage,1\ngood,2\ngood,5\naverage,8\n").y) == 4
    assert len(read("a,y\n1,1\n2,2\n3,3\n").y) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "has no data"),
        ("a,y\n1,2\n3\n4,5\n", "line 3: '3' has fewer fields"),
        ("a,y\n1,2\n3,4,5\n", "line 3: there are 3 fields.*'5' is left over"),
        ('y,a\n1,b\n2,"c\n3,b\n', "line 3: a quote"),
        ('a,b,y\n"two\nlines",1,1\n\nc,2,2\nc,x,3\n', "line 6: column 'b' has 'x'"),
        ("a;yy\n1,5;2,5\n2,5;3,5\n", "no column 'y'.*Did you mean 'yy'"),
        ("a,b,class\n1,2,y\n3,4,y\n", "no column 'y'"),
        ("a,y,y\n1,2,3\n", "several columns named 'y'"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16-le"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "in no known format"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b"PAR1\x15 cut short", "damaged Parquet"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_path_that_cannot_be_read(read, tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(ValueError, match="Cannot read"):
            read(path)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(ValueError, match="limit"):
        read(CLEAN)


def test_details_as_wide_as_the_table_are_no_header(read):
    frame = read("Station,Kew\nObserver,Ann\n\nx,y\n1,2.5\n2,4\n3,1\n", None)
    assert frame.to_dict("list") == {"x": [1, 2, 3], "y": [2.5, 4, 1]}


def test_without_a_target_a_first_row_of_values_is_no_header(read):
    with pytest.raises(ValueError, match="--no-header"):
        read("5.1,3.5,a\n4.9,3,b\n5.4,3.2,a\n", None)


def test_a_comma_in_a_name_is_no_separator(read):
    assert read("price, net;y\n1,5;2\n2,5;4\n", None).to_dict("list") == {"price, net": [1.5, 2.5], "y": [2, 4]}


@pytest.mark.parametrize("target", ["y", None])
def test_the_options_below_a_surveys_questions_name_its_tick_boxes(read, target):
    rows = [f"{100 + i},{'Cat' * (i % 2)},{'18-24' * (i % 5 == 0)},{'Yes' if i % 3 else 'No'}\n" for i in range(30)]
    frame = read("id,Pets,,y\n,Cat,18-24,Response\n" + "".join(rows), target)
    assert frame.count().to_dict() == {"id": 30, "Pets": 15, "18-24": 6, "y": 30}


def test_two_rows_of_remarks_below_a_header_of_text_columns(read):
    frame = read("q,y\nDo you run?,Do you swim?\n{id: 1},{id: 2}\n" + "Yes,No\nNo,No\nNo,Yes\n" * 5)
    assert (len(frame), frame["y"].nunique()) == (15, 2)


def test_a_first_row_with_one_rare_label_is_data(read):
    assert len(read("q,y\nMaybe,No\n" + "Yes,No\nNo,No\nNo,Yes\n" * 5)) == 16


def test_cells_as_they_were_written(save):
    rows = [["a", "007", "1.50", "31.01.2024", " n/a ", "1"], ["b", "012", "-999", "01.02.2024", "x  y", ""]]
    content = "Title\n;zip;price;day;remark;y;\n" + ";;;;;;\n".join(
        ";".join(row).replace(" n/a ", '" n/a "') + ";\n" for row in rows
    )
    sheet = open_table(save(content + "Total;;;;;1;\n"), ReadOptions(), "y", [])
    frame, text = typed(sheet, skipped=["remark"]), written(sheet)
    assert text.to_numpy().tolist() == rows and text.index.equals(frame.index)
    assert list(text) == ["(column 1)", "zip", "price", "day", "remark", "y"]
