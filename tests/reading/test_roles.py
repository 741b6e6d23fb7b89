"""Which role the command gives each column, and how the target is judged."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samplewise as sw
from samplewise.reading.curves import CurveOptions, read_curves
from samplewise.reading.options import ReadOptions
from samplewise.reading.points import read_points

VISITS = """Patient,Day,W,a,b,y
9007199254740993,2024-01-31,1,1,5,0
9007199254740992,2024-02-01,0.5,2,6,1
,,,3,7,
"""


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def test_columns_with_a_role_are_not_features(command):
    data = command(VISITS, "--group", "patient", "--time", " DAY", "--weight", "w", "--drop", "B")
    assert data.X.to_dict() == {"a": {1: 1, 2: 2, 3: 3}}
    assert {role: values.tolist()[:2] for role, values in data.roles.items()} == {
        "groups": ["9007199254740993", "9007199254740992"],
        "time": [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")],
        "weights": [1, 0.5],
    }
    assert data.y.isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("content", "given", "message"),
    [
        (VISITS, {"group": "patent"}, "no column 'patent' for --group. Did you mean 'Patient'"),
        (VISITS, {"drop": "Y"}, "'y' is the target"),
        (VISITS, {"target": "a", "group": "patient"}, "line 4: column 'Patient' has no value"),
        ("w,a,y\n-1,1,1\n", {"weight": "w"}, "line 2.*negative"),
        ("t,a,y\nspring,1,1\n", {"time": "t"}, "line 2.*--time needs numbers, or dates"),
        ("a,y\n1,2\n", {"drop": "a"}, "no column left"),
        ("a,y\n1,\n2,NA\n", {}, "has no values"),
        (table(a=range(30), y=[f"name {i}" for i in range(30)]), {}, "neither classes nor numbers"),
        ("a,y\n1,2\n", {"decimal": "x"}, "point or comma"),
        ("a,y\n1,2\n", {"encoding": "klingon"}, "not known"),
    ],
)
def test_mistakes(command, content, given, message):
    with pytest.raises(ValueError, match=message):
        command(content, *(f"--{flag}={value}" for flag, value in given.items()))


def test_a_mistyped_name_is_caught_before_the_rows_are_read(read):
    with pytest.raises(ValueError, match="no column 'bb' for --drop"):
        read("a,b,y\n1,2,3\n1,2,3\n1,2,3,4\n", drop=["bb"])


def test_a_dropped_column_is_not_read(read):
    assert list(read("a,b,y\n1,1,1\n2,2,2\nx,3,5\n", drop=["a"])) == ["b", "y"]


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
def test_task(command, values, classify):
    data = command(table(a=range(4 * len(values)), y=list(values) * 4))
    assert (data.classify, data.y.nunique()) == (classify, len(values))


def test_a_text_copy_of_the_target_is_named(command):
    data = command(table(verdict=["good", "bad"] * 20, other=list("aabb") * 10, y=[1, 0] * 20))
    curve = sw.learning_curve(sw.named_model("linear", classify=True), data.X, data.y, sizes=[20], repeats=2)
    assert [finding.columns for finding in curve.findings if finding.kind == "leak"] == [("verdict",)]


def test_examples(command):
    cancer, diabetes = command(None, "--example=Breast_Cancer"), command(None, "--example=diabetes", "--drop=BMI")
    assert (cancer.X.shape, cancer.classify) == ((569, 30), True)
    assert (diabetes.X.shape, diabetes.classify) == ((442, 9), False)
    with pytest.raises(ValueError, match="Did you mean 'iris'"):
        command(None, "--example=irs")


CELLS = ["1", "2", "0.5", "0.25", "1,234", "", "NA", "5%", "Total", "1/2", "1/2/03", "a", '"', "inf", "²", "y"]


@settings(max_examples=100)
@given(
    header=st.sampled_from(["x;y;p", "size;risk;y", ";y;"]),
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=4),
)
def test_any_table_is_read_or_refused_with_a_message(command, save, header, rows):
    path = save("\n".join([header, *map(";".join, rows)]))
    options = ReadOptions()
    for reader in (
        lambda p: command(p.read_text()),
        lambda p: read_points(p, options),
        lambda p: read_curves(p, options, CurveOptions()),
    ):
        try:
            reader(path)
        except ValueError as error:
            assert "table.csv" in str(error) or "target" in str(error)
