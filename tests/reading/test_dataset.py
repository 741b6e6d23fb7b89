"""Which columns become features, and how the target is judged."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplewise.reading import CurveOptions, ReadOptions, example_dataset, features, read_curves, read_points

VISITS = """Patient,Day,W,a,b,y
9007199254740993,2024-01-31,1,1,5,0
9007199254740992,2024-02-01,0.5,2,6,1
,,,3,7,
"""


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def test_columns_with_a_role_are_not_features(read):
    data = read(VISITS, group="patient", time=" DAY", weight="w", drop=["B"])
    assert data.X.to_dict() == {"a": {1: 1, 2: 2, 3: 3}}
    assert data.groups.tolist()[:2] == ["9007199254740993", "9007199254740992"]
    assert (data.time.tolist()[:2], data.weights.tolist()[:2]) == ([45322, 45323], [1, 0.5])
    assert data.y.isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("content", "given", "message"),
    [
        (VISITS, {"group": "patent"}, "no column 'patent' for --group. Did you mean 'Patient'"),
        (VISITS, {"drop": ["Y"]}, "'y' is the target"),
        (VISITS, {"target": "a", "group": "patient"}, "line 4: column 'Patient' has no value"),
        ("w,a,y\n-1,1,1\n", {"weight": "w"}, "line 2.*negative"),
        ("t,a,y\nspring,1,1\n", {"time": "t"}, "line 2.*--time needs numbers, or dates"),
        ("a,y\n1,2\n", {"drop": ["a"]}, "no column left"),
        ("a,y\n1,\n2,NA\n", {}, "has no values"),
        (table(a=range(30), y=[f"name {i}" for i in range(30)]), {}, "neither classes nor numbers"),
        ("a,y\n1,2\n", {"decimal": "x"}, "point or comma"),
        ("a,y\n1,2\n", {"encoding": "klingon"}, "not known"),
    ],
)
def test_mistakes(read, content, given, message):
    with pytest.raises(ValueError, match=message):
        read(content, **given)


def test_a_mistyped_name_is_caught_before_the_rows_are_read(read):
    with pytest.raises(ValueError, match="no column 'bb' for --drop"):
        read("a,b,y\n1,2,3\n1,2,3\n1,2,3,4\n", drop=["bb"])


def test_a_dropped_column_is_not_read(read):
    assert list(read("a,b,y\n1,1,1\n2,2,2\nx,3,5\n", drop=["a"]).X.columns) == ["b"]


@pytest.mark.parametrize(
    ("values", "classify"),
    [
        (["cat", "dog"], True),
        (["None", "Mild"], True),
        ([True, False], True),
        ([0.0, 1.0], True),
        (range(10), True),
        (range(11), False),
        ([0.5, 1.5], False),
        ([7], False),
    ],
)
def test_task(read, values, classify):
    data = read(table(a=range(4 * len(values)), y=list(values) * 4))
    assert (data.classify, data.y.nunique()) == (classify, len(values))
    assert "--loss overrides" in data.task_note


def test_useless_columns_are_left_out_by_name(read):
    content = table(name=[f"P{i}" for i in range(30)], same="x", empty="", a=range(30), y=range(30))
    data = read(content)
    assert list(data.X.columns) == ["a"]
    assert [str(note).split("'")[1] for note in data.notes] == ["name", "same", "empty", "a", "a"]  # a copy, and an id
    assert read(content, text=("name",)).X.shape == (30, 31)


def test_a_text_copy_of_the_target_is_named(read):
    data = read(table(verdict=["good", "bad"] * 20, other=list("aabb") * 10, y=[1, 0] * 20))
    assert len(data.notes) == 1
    assert "'verdict' copies the target" in str(data.notes[0])


def test_rare_categories_are_pooled_whatever_the_row_order(read):
    labels = [f"c{i:03}" for i in range(150)] * 3 + ["c149"] * 5
    data, backwards = (read(table(a=order, y=range(455))) for order in (labels, labels[::-1]))
    assert data.X.shape[1] == 100
    assert data.X[["a=c149", "a=(other)"]].sum().tolist() == [8, 51 * 3]
    assert "The 51 rarest, in 153 rows" in str(data.notes[0])
    assert (data.X.to_numpy() == backwards.X.to_numpy()[::-1]).all()


def test_the_matrix_stays_bounded(read, monkeypatch):
    content = table(a=list("abcdefghij") * 10, b=list("xy") * 50, y=range(100))
    monkeypatch.setattr(features, "MOST_CELLS", 600)
    assert read(content).X.shape == (100, 6)
    monkeypatch.setattr(features, "MOST_CATEGORIES", 9)
    with pytest.raises(ValueError, match=r"10 categories, and the limit is 9\. Give --drop a"):
        read(content)


def test_examples():
    cancer, diabetes = example_dataset("Breast_Cancer"), example_dataset("diabetes", drop=["BMI"])
    assert (cancer.X.shape, cancer.classify) == ((569, 30), True)
    assert (diabetes.X.shape, diabetes.classify) == ((442, 9), False)
    with pytest.raises(ValueError, match="Did you mean 'iris'"):
        example_dataset("irs")


CELLS = ["1", "2", "0.5", "0.25", "1,234", "", "NA", "5%", "Total", "1/2", "1/2/03", "a", '"', "inf", "²", "y"]


@settings(max_examples=100)
@given(
    header=st.sampled_from(["x;y;p", "size;risk;y", ";y;"]),
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=4),
)
def test_any_table_is_read_or_refused_with_a_message(read, save, header, rows):
    path = save("\n".join([header, *map(";".join, rows)]))
    options = ReadOptions()
    for reader in (read, lambda p: read_points(p, options), lambda p: read_curves(p, options, CurveOptions())):
        try:
            reader(path)
        except ValueError as error:
            assert "table.csv" in str(error) or "target" in str(error)
