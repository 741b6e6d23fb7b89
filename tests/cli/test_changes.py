"""The flags that apply a remedy."""

import html
import json
import shlex
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import plants

import samplewise as sw
from samplewise.cli.main import main
from samplewise.cli.parser import build_parser
from samplewise.cli.rerun import command_with

ILL = ["analyze", "ill.csv", "--target", "ill", "--no-rivals", "--repeats=10", "--quiet", "--json"]


@pytest.fixture
def answer(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = plants.rare_levels_in_naive_bayes(0)[1].rows
    rows.X.assign(ill=rows.y).to_csv("ill.csv", index=False)

    def run(*arguments):
        assert main([*ILL, *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_each_remedys_flags_give_its_curve(answer):
    given = ["--model", "naive-bayes", "--sizes", "6,120,800"]
    remedies = answer(*given)["remedies"]
    assert any("--prepare scale --set" in remedy["flags"] for remedy in remedies)
    for remedy in remedies:
        again = answer(*given, "--no-follow-up", *shlex.split(remedy["flags"]))
        assert again["curve"]["risk"][-1] == pytest.approx(remedy["curve"]["risk"][-1])


def test_another_model_as_a_remedy_replaces_the_old_one_and_its_changes(answer, capsys):
    X, ill = plants.flags_and_copies()
    pd.DataFrame(X).add_prefix("x ").assign(ill=ill).to_csv("ill.csv", index=False)
    old = ["--model=naive-bayes", "--set", "var_smoothing=1e-8", "--out", "report.html"]
    assert main([*ILL[:-1], "--drop", "x 20", "--loss=zero-one", *old, "--repeats=40"]) == 0
    lines = capsys.readouterr().out.splitlines()
    command = lines[lines.index("The remedy as a command") + 1]
    assert command == f"samplewise {' '.join(ILL[:-1])} --drop 'x 20' --loss=zero-one --repeats=40 --model linear"
    report = html.unescape(Path("report.html").read_text(encoding="utf-8"))
    assert command in report
    assert "--model=naive-bayes --set var_smoothing=1e-8 --repeats=40 --prepare scale --set" in report
    assert main(shlex.split(command)[1:]) == 0


@pytest.mark.parametrize(
    ("typed", "arguments", "expected"),
    [
        ("f.csv --checkpoint c", [("--set", "C=1")], "f.csv --model forest --set C=1"),
        ("f.csv --model a:b --raw --prepare clip", [("--model", "linear")], "f.csv --model linear"),
        ("f.csv --model a:b --raw --rival a:c", [("--model", "lda")], "f.csv --raw --rival a:c --model lda"),
        ("--model lda -- -f.csv", [("--drop", "-a; b")], "--model lda '--drop=-a; b' -- -f.csv"),
    ],
)
def test_a_remedys_command_is_whole_and_quoted(typed, arguments, expected):
    words = ["analyze", *typed.split()]
    given = build_parser().parse_args(words, Namespace(words=words))
    assert command_with(given, "forest", arguments) == f"samplewise analyze {expected}"


def test_exact_gives_its_cause_in_brief_and_its_remedy_as_a_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text("x,y,p\n1,1,1/1000\n1/10,1,999/1000\n")
    assert main(["exact", "points.csv", "--out", "report.html"]) == 0
    printed, report = capsys.readouterr().out, Path("report.html").read_text(encoding="utf-8")
    assert "Rare rows cause" in printed and "typical row" in report and "typical row" not in " ".join(printed.split())
    lines = printed.splitlines()
    assert main([*shlex.split(lines[lines.index("The remedy as a command") + 1])[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["diagnosis"]["rises"] == []


def test_python_prints_no_command(tmp_path):
    model, table = sw.named_model("naive-bayes", classify=True), plants.rare_levels_in_naive_bayes(0)[1]
    found = sw.analyze(model, table, sizes=[6, 120, 800], repeats=10, rivals=False)
    sw.report(found, tmp_path / "report.html")
    assert found.remedies[0].flags not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_changed_model_races_the_plain_one(answer):
    found = answer("--set", "C=0.001", "--rival", "linear", "--no-follow-up", "--sizes", "50,200")
    assert found["rivals"]["linear"]["risk"] != found["curve"]["risk"]


def test_a_booster_with_a_preparation_gets_its_categories_as_numbers(answer):
    pytest.importorskip("lightgbm")
    table = pd.read_csv("ill.csv")
    table.assign(town=np.where(table.ill, "north", "south")).to_csv("ill.csv", index=False)
    found = answer("--model", "lightgbm", "--prepare", "ranks", "--no-follow-up", "--sizes", "400")
    assert found["curve"]["risk"] == [0]


def test_a_preparation_leaves_the_rivals_as_they_are(answer):
    pytest.importorskip("lightgbm")
    table, rng = pd.read_csv("ill.csv"), np.random.default_rng(0)
    towns = 2 * rng.integers(15, size=len(table)) + table.ill
    table.assign(town=[f"town {number}" for number in towns]).to_csv("ill.csv", index=False)
    given = ["--rival", "lightgbm", "--no-follow-up", "--sizes", "400"]
    plain, prepared = (answer(*given, *more)["rivals"]["lightgbm"]["risk"] for more in ([], ["--prepare", "scale"]))
    assert prepared == plain
