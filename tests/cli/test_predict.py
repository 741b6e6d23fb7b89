import csv
import io
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samplewise as sw
from samplewise.cli.main import main
from samplewise.cli.rows import csv_of
from samplewise.reading.cells import tidy


@pytest.fixture
def files(tmp_path):
    generator = np.random.default_rng(0)
    size, town = generator.normal(size=120).round(2), generator.choice(["Oslo", "Zürich"], 120)
    frame = pd.DataFrame({"size": size, "town": town, "sold": np.where(size + (town == "Oslo") > 0.5, "yes", "no")})
    frame.assign(price=(1000 * size).round(1)).to_csv(tmp_path / "old.csv", index=False)
    new = "Ref;TOWN;size;note\n007;oslo;2,50;=1+1\n008;Zürich;-2,00;-5 kg\n009;Rome;;\n"
    (tmp_path / "new.csv").write_text(new, encoding="utf-8")
    return tmp_path


def run(files, *flags, new="new.csv"):
    return main(["predict", str(files / "old.csv"), str(files / new), *map(str, flags)])


def test_the_users_cells_come_first_as_written_and_ours_after(files):
    assert run(files, "--target", "sold", "--drop", "price", "--save-rows", files / "out.csv") == 0
    header, *rows = csv.reader((files / "out.csv").open(encoding="utf-8-sig"))
    assert header == ["Ref", "TOWN", "size", "note", "prediction", "probability_no", "probability_yes"]
    assert [row[:5] for row in rows[:2]] == [
        ["007", "oslo", "2,50", "'=1+1", "yes"],
        ["008", "Zürich", "-2,00", "'-5 kg", "no"],
    ]
    assert [float(row[5]) + float(row[6]) for row in rows] == pytest.approx([1, 1, 1], abs=1e-6)


@pytest.mark.parametrize("name", ["linear", "boosting"])
def test_it_predicts_what_the_named_model_does_on_all_the_rows(files, capsys, name):
    assert run(files, "--target", "price", "--model", name, new="old.csv") == 0
    X = sw.read_table(files / "old.csv")
    y = X.pop("price")
    expected = sw.named_model(name, classify=False).fit(X, y).predict(X)
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["prediction"].to_numpy() == pytest.approx(expected)


def test_a_missing_column_is_named_and_no_input_is_overwritten(files, capsys):
    assert run(files, "--target", "sold") == 2
    assert "no column 'price'" in capsys.readouterr().err
    before = (files / "new.csv").read_bytes()
    assert run(files, "--target", "sold", "--drop", "price", "--save-rows", files / "new.csv") == 2
    assert (files / "new.csv").read_bytes() == before


def test_our_column_never_takes_the_name_of_one_of_the_users():
    text = csv_of(pd.DataFrame({"prediction": ["a"]}), pd.DataFrame({"prediction": [1.5]}))
    assert text.splitlines() == ["prediction,prediction (column 2)", "a,1.5"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("=+-@ 1.,A(\t", min_size=1, max_size=6))
def test_no_saved_cell_is_a_formula_and_each_reads_back(cell):
    saved = list(csv.reader(io.StringIO(csv_of(pd.DataFrame({"a": [cell]}), pd.DataFrame({"b": [1]})))))[1][0]
    assert saved in (cell, f"'{cell}")
    assert tidy(saved) == tidy(cell)
    if saved.strip()[:1] in tuple("=+-@"):
        assert saved.strip()[0] in "+-"
        assert not set(saved.strip()[1:]) & set("=+-@A(")


def test_the_answer_of_analyze_ends_with_the_command_that_predicts(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=120)
    pd.DataFrame({"x": x, "note": x, "the y": 2 * x + np.sin(40 * x)}).to_csv("my rows.csv", index=False)
    pd.DataFrame({"x": [1.0]}).to_csv("NEW.csv", index=False)
    flags = ["--target", "the y", "--drop", "note", "--no-rivals", "--set", "alpha=1e-6", "--repeats", "4"]
    assert main(["analyze", "my rows.csv", *flags]) == 0
    command = capsys.readouterr().out.splitlines()[-1]
    assert "--set=alpha=1e-6" in command and main(shlex.split(command)[1:]) == 0
    assert pd.read_csv("predictions.csv")["prediction"][0] == pytest.approx(2, abs=0.3)


def test_the_command_that_predicts_with_a_rival_leaves_out_raw(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=120)
    pd.DataFrame({"x": x, "y": 2 * x + np.sin(40 * x)}).to_csv("rows.csv", index=False)
    pd.DataFrame({"x": [1.0]}).to_csv("NEW.csv", index=False)
    flags = ["--model", "sklearn.dummy:DummyRegressor", "--raw", "--no-rivals", "--rival", "linear", "--repeats", "4"]
    assert main(["analyze", "rows.csv", "--target", "y", *flags]) == 0
    command = capsys.readouterr().out.splitlines()[-1]
    assert "--model=linear" in command and main(shlex.split(command)[1:]) == 0
