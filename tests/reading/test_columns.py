"""How the cells of one column are read."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplewise as sw
from samplewise.core.frames import kind_of, numbers_of
from samplewise.reading.numerals import numeral

NAN = np.nan
JANUARY_31 = 45322  # 2024, as a spreadsheet counts


def floats(column):
    return numbers_of(column, kind_of(column))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1\u00a0234,5", "2'000", "12,34,567"], [1234.5, 2000, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1,5", "2.5"], [1.5, 2.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["−1", "(2.5)", "3-", "+4", "５", "1E-2", ".5"], [-1, -2.5, -3, 4, 5, 0.01, 0.5]),
        (["$1,200.50", "-$3", "5"], [1200.5, -3, 5]),
        (["12 kg", "3.5 kg"], [12, 3.5]),
        (["300", "5k", "1.5M", "2B"], [300, 5000, 1.5e6, 2e9]),
        (["€850K", "€1.2M", "€0"], [850_000, 1_200_000, 0]),
        (["900 kB", "1.5 MB", "2 GB"], [9e5, 1.5e6, 2e9]),
        (["280 K", "300 K"], [280, 300]),
        (["<0.1", "0.1", "0.35", "2", ">2"], [0, 0.1, 0.35, 2, 3]),
        (["18", "40", "64", "65+", "≤17"], [18, 40, 64, 65, 17]),
        (["< 0,05", "0,2", "1,5"], [0.04, 0.2, 1.5]),
        (["<1%", "5%", "12%"], [0, 0.05, 0.12]),
        (["under 1", "30 or more"] * 3 + list(range(1, 30)), [0, 30] * 3 + list(range(1, 30))),
        (["7%", "2,9 %"], [0.07, 0.029]),
        (["1", "NA", "n/a", "-", "?", "None", "#DIV/0!", "NULL", "nan"], [1, *[NAN] * 8]),
        (["true", "FALSE", "", "True"], [1, 0, NAN, 1]),
        (["2024-01-31", "2024/1/31", "31 Jan 2024", "January 31, 2024", "31-Jan-24"], [JANUARY_31] * 5),
        (["31.01.2024", "01.02.2024 12:00"], [JANUARY_31, JANUARY_31 + 1.5]),
        (["1/31/24", "2/1/24 6:00 PM"], [JANUARY_31, JANUARY_31 + 1.75]),
        (["2024-01-31T01:00:00+01:00", "2024-01-31T06:00Z"], [JANUARY_31, JANUARY_31 + 0.25]),
        (["6:00", "12:00 AM", "6:00 pm", "36:00:00"], [0.25, 0, 0.75, 1.5]),
        (["18.00.00", "06.00.00", "12.00.00"], [0.75, 0.25, 0.5]),
        (["31/01/2024 18.00.00", "01/02/2024 06.00.00"], [JANUARY_31 + 0.75, JANUARY_31 + 1.25]),
        (["31.01.24", "01.02.24"], [JANUARY_31, JANUARY_31 + 1]),
        (["1 days 12:00:00", "-1 days +18:00:00", "2 days, 6:00:00"], [1.5, -0.25, 2.25]),
    ],
)
def test_values(read_cells, cells, values):
    np.testing.assert_array_equal(floats(read_cells(cells)), values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["12", "1,234"], "line 3: column 'a' has '1,234'.*--decimal point for 1234"),
        (["950", "1.500"], "line 3.*--decimal comma for 1500"),
        (["1,5", "2.5", "1.234"], "line 4.*--decimal"),
        (["1", "2", "about 3"], "line 4: column 'a' has 'about 3'.*--text a"),
        (["trace"] * 40 + [f"{i}.5" for i in range(40)], "line 2: column 'a' has 'trace'.*--missing=trace"),
        (["about 20"] * 5 + list(range(40)), "line 2: column 'a' has 'about 20'"),
        (["300", "5m", "20"], "line 3: column 'a' has '5m'"),
        ([f"{i} kg" for i in range(30)] + ["5 g"], "line 32: column 'a' has '5 g'"),
        (["1.5", "inf"], "line 3.*not finite"),
        (["01/01/2024", "01/02/2024"], "line 3.*--date-order dmy or --date-order mdy"),
        (["13/02/2024", "02/14/2024", "15/02/2024"], "line 3: column 'a' has '02/14/2024'"),
        (["2024-02-01", "2024-02-30"], "line 3: column 'a' has '2024-02-30'"),
        (["2024-02-01", "2024-02-02", "soon"], "line 4: column 'a' has 'soon'"),
        (["3. März 2024", "4. Oktober 2024"], "line 2.*like 2024-01-31"),
    ],
)
def test_doubt_names_the_line_the_value_and_the_fix(read_cells, cells, message):
    with pytest.raises(ValueError, match=message):
        read_cells(cells)


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["12", "1,234"], {"decimal": "point"}, [12, 1234]),
        (["12", "1,234"], {"decimal": ","}, [12, 1.234]),
        (["12", "1.234"], {"decimal": "comma"}, [12, 1234]),
        (["01/02/2024"], {"date_order": "dmy"}, [JANUARY_31 + 1]),
        (["01/02/2024"], {"date_order": "mdy"}, [JANUARY_31 - 29]),
        (["24-02-01"], {"date_order": "ymd"}, [JANUARY_31 + 1]),
        (["1.5", "-999.0", "inf", "n.m."], {"missing": ("-999", "inf", "N.M.")}, [1.5, NAN, NAN, NAN]),
    ],
)
def test_flags_settle_doubt(read_cells, cells, options, values):
    np.testing.assert_array_equal(floats(read_cells(cells, **options)), values)


def test_other_columns_settle_the_decimal_mark(read):
    assert read("a;y\n1.234;0,5\n2.000;1,5\n")["a"].tolist() == [1234, 2000]
    assert read("a;y\n1.234;0.5\n2.000;1.5\n")["a"].tolist() == [1.234, 2]
    with pytest.raises(ValueError, match="--decimal"):
        read("a;y\n1.234;0\n2.000;1\n")


def test_a_surprise_far_down_a_column_is_still_read(read_cells):
    assert read_cells(["0.5"] * 30_000 + ["1,234"]).iloc[-1] == 1234
    with pytest.raises(ValueError, match="line 30002: column 'a' has 'x'"):
        read_cells(["0.5"] * 30_000 + ["x"])


@pytest.mark.parametrize(
    ("cells", "options", "labels"),
    [
        (["yes", "Yes ", "yes", "no"], {}, ["no", "yes"]),
        (["AA", "Aa", "aa"], {"text": ("A",)}, ["AA", "Aa", "aa"]),
        (["1.1", "1.10", "2.0", "2"], {"text": ("a",)}, ["1.1", "1.10", "2"]),
        (["shed", "None", "NA", "", "-"], {}, ["shed", "None"]),
        (["+", "-"], {}, ["+", "-"]),
        (["<=50K", ">50K"], {}, ["<=50K", ">50K"]),
        (["2", "4", "more"] * 2, {}, ["2", "4", "more"]),
        (["2020 Q1", "2020 Q2"], {}, ["2020 Q1", "2020 Q2"]),
        (["a;b", "b; a", "a;b", "a", "c|a|b", "b|c|a", "b|c|a"], {}, ["a", "a;b", "b|c|a"]),
        (["EUR/USD", "USD/EUR"], {}, ["EUR/USD", "USD/EUR"]),
        (["A+", "A", "AB+"], {}, ["A", "A+", "AB+"]),
        (["1st", "2nd"], {}, ["1st", "2nd"]),
        (["1-A", "2-A"], {}, ["1-A", "2-A"]),
        (["1.2.10", "3.1.11"], {}, ["1.2.10", "3.1.11"]),
    ],
)
def test_labels(read_cells, cells, options, labels):
    column = read_cells(cells * 2, **options)
    assert list(column.cat.categories) == labels
    assert column.isna().sum() == 6 * ("NA" in cells)


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_grouped_number_keeps_its_value_under_its_own_mark(value, marks):
    written = f"{value:,}".translate(str.maketrans(",.", marks))
    assert float(numeral(written).read(marks[1])) == float(value)


def test_fractions_of_a_second_are_kept(read_cells):
    stamps = read_cells(["2024-01-31 10:00:00.123456", "2024-01-31 10:00:01"])
    assert stamps.tolist() == [pd.Timestamp("2024-01-31 10:00:00.123456"), pd.Timestamp("2024-01-31 10:00:01")]
    assert read_cells(["10:00:00.25", "0:00"]).tolist() == [pd.Timedelta(seconds=36_000.25), pd.Timedelta(0)]


RNG = np.random.default_rng(0)
AGES, RATINGS, CHANGES = RNG.integers(18, 91, 200), RNG.integers(1, 6, 200), RNG.normal(0, 8, 200).round(1)
INCOMES = RNG.lognormal(10, 1, 200).round()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AGES, [999]),
        (AGES, [-1] * 9),
        (AGES, [998, 999, -99] * 4),
        (AGES, [32767] * 5),
        (RATINGS, [-9, -8] * 5),
        (RATINGS, [99] * 20),
        (CHANGES, [-99.9] * 300),
        (CHANGES, [-200] * 30),
        (INCOMES, [-999] * 2),
        (INCOMES, [9_999_999] * 10),
    ],
)
def test_a_code_that_lies_apart_is_a_gap_unless_it_is_called_a_value(read_cells, values, codes):
    cells = [*codes, *values]
    np.testing.assert_array_equal(read_cells(cells), [*[NAN] * len(codes), *values])
    assert f"--not-missing={codes[0]}" in read_cells(cells).attrs["notes"]
    np.testing.assert_array_equal(read_cells(cells, not_missing=list(map(str, codes))), cells)


@pytest.mark.parametrize(
    "cells",
    [
        [*INCOMES + 10**7, *[0] * 50],
        [*AGES, *[99] * 10],
        [*AGES, *[999] * 900],
        [*AGES, 5000],
        [*RATINGS - 2],
        [*INCOMES, *[999_999] * 5, 500_000],
        [-1, 1] * 50,
        [0, 1, 10, 1000] * 20,
        [4.99, 9.99, 14.99, 99.99] * 20,
    ],
    ids=["zeros", "near", "the usual value", "an outlier", "a scale", "a cap", "signs", "doses", "prices"],
)
def test_an_extreme_value_is_no_code(read_cells, cells):
    np.testing.assert_array_equal(read_cells(cells), cells)


def test_a_spelling_of_missing_may_be_called_a_value(read_cells):
    assert read_cells(["NA", "EU"] * 2, not_missing=["NA"]).tolist() == ["NA", "EU"] * 2


def test_a_lone_spelling_of_missing_is_not_read_letter_by_letter(read_cells):
    assert read_cells(["9", "19", "1", "5"], missing="19").fillna(0).tolist() == [9, 0, 1, 5]


def test_a_lone_column_to_drop_is_one_name(save):
    assert list(sw.read_table(save("id,a\n1,2\n3,4\n"), drop="id")) == ["a"]
