"""A file of test rows, or of new rows, is read as the first file was."""

import json

import numpy as np
import pandas as pd
import pytest

import samplewise as sw
from samplewise.cli.main import main
from samplewise.cli.parser import build_parser
from samplewise.cli.tables import read_columns

QUICK = ["--model=linear", "--no-rivals", "--no-follow-up", "--repeats=2", "--sizes=0.5,1.0", "--json"]


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """150 rows are in train.csv, and the other 50 are for the test to write."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    grade = np.where(
        np.arange(200) < 150, rng.choice(["01", "02", "A", "B", "C", "D"], 200), rng.choice(["01", "02"], 200)
    )
    frame = pd.DataFrame({"x": rng.normal(size=200).round(3), "grade": grade, "site": np.arange(200) // 10})
    frame = frame.assign(day=pd.date_range("2024-01-01", periods=200), w=rng.integers(1, 4, 200))
    frame["paid"] = np.where(frame.x + 2 * (grade == "01") + rng.normal(size=200) > 1, "yes", "no")
    frame[:150].to_csv("train.csv", index=False)
    return frame


def answer(capsys, test, *flags):
    test.to_csv("test.csv", index=False)
    code = main(["analyze", "train.csv", "--target=paid", "--test=test.csv", *QUICK, *flags])
    printed = capsys.readouterr()
    return printed.err if code else json.loads(printed.out)["curve"]


def test_columns_are_matched_by_name_and_labels_however_they_are_spelled(rows, capsys):
    test = rows[150:].assign(paid=rows.paid.str.upper() + ".", note="extra").rename(columns={"x": "X"})
    curve = answer(capsys, test.iloc[:, ::-1].drop(columns="w"), "--drop=w")
    X = rows.drop(columns=["paid", "w"])
    model = sw.named_model("linear", classify=True).fit(X[:150], rows.paid[:150])
    assert curve["sizes"] == [75, 150] and curve["risk"][-1] == pytest.approx(1 - model.score(X[150:], rows.paid[150:]))


def test_the_flags_hold_for_both_files(rows, capsys):
    test = rows[150:].assign(site=rows.site.replace(15, 3))[::-1]
    curve = answer(capsys, test, "--group=site", "--time=day", "--weight=w", "--by=grade")
    assert curve["setup"]["test_rows"] == 40 and "Left out 10 test rows from groups" in " ".join(curve["notes"])
    assert curve["setup"]["weights"] and set(curve["segments"]) == {"01", "02"}


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (lambda test: test.drop(columns="x"), [], "test.csv has no column 'x'"),
        (lambda test: test.drop(columns="paid"), [], "'paid'"),
        (lambda test: test.drop(columns="w"), ["--weight=w"], "test.csv has no column 'w' for --weight"),
        (
            lambda test: test.assign(x="high"),
            [],
            "line 2: column 'x' has 'high', but in the first file it holds numbers",
        ),
        (lambda test: test.assign(day=7), [], "in the first file it holds dates"),
        (lambda test: test.assign(day="2020-01-01"), ["--time=day"], "must come last"),
        (lambda test: test.assign(site=1), ["--group=site"], "all from groups that are trained on"),
        (lambda test: test, ["--save=test.csv"], "test.csv"),
    ],
)
def test_a_file_that_does_not_match_is_refused(rows, capsys, change, flags, message):
    assert message in answer(capsys, change(rows[150:]), *flags)


@pytest.mark.parametrize(
    "command",
    [
        ["compare", "--model=linear", "--model=tree", "--sizes=150"],
        ["sweep", "--param=C", "--values=1,2", "--sizes=150"],
        ["sweep", "--param=constant", "--values=1,2", "--model=sklearn.dummy:DummyClassifier", "--raw"],
    ],
)
def test_the_other_commands_take_it(rows, command, capsys):
    rows[150:].to_csv("test.csv", index=False)
    assert main([*command, "train.csv", "--target=paid", "--test=test.csv", "--repeats=2", "--json"]) == 0
    assert '"own_test": true' in capsys.readouterr().out


def test_new_rows_may_lack_the_target_and_the_columns_with_a_role(rows, tmp_path):
    rows[150:].assign(day=None).drop(columns=["paid", "site"]).to_csv("new.csv", index=False)
    given = build_parser().parse_args(["analyze", "train.csv", "--target=paid", "--group=site"])
    first = read_columns(given, given.file)
    new = read_columns(given, tmp_path / "new.csv", like=first)
    assert new.X.dtypes.equals(first.X.dtypes) and new.y.isna().all()
    assert new.X["grade"].tolist() == rows.grade[150:].tolist()
