import csv
import json
import shlex

import numpy as np
import pandas as pd
import pytest

from samplewise.cli.main import main

LINEAR = "--target kind --model linear"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Every third row has a label, and those of rows 3 and 30 are wrong."""
    monkeypatch.chdir(tmp_path)
    size = np.random.default_rng(0).uniform(-1, 1, 600)
    size[[3, 30]] = 0.9, -0.9
    kind = np.where((size > 0) != np.isin(range(600), [3, 30]), "big", "small")
    table = pd.DataFrame({"ref": [f"{i:05}" for i in range(600)], "size": [f"{each:.3f}0" for each in size]})
    table = table.assign(note=["=1+1", "Zürich"] * 300, kind=np.where(table.index % 3, "", kind))
    table.to_csv("table.csv", index=False)
    table.assign(kind=kind)[1::3].to_csv("batch.csv", index=False)
    return table


def answer(command, capsys):
    assert main([*shlex.split(command), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def saved():
    with open("rows.csv", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_picked_rows_are_saved_as_written_and_their_mark_is_respected(table, capsys):
    rows = answer(f"pick table.csv {LINEAR} --add 20 --save-rows rows.csv", capsys)["rows"]
    header, *lines = saved()
    assert header == [*table, "samplewise_pick"]
    assert [line[:4] for line in lines] == table.iloc[rows].replace("=1+1", "'=1+1").to_numpy().tolist()
    assert {line[3] for line in lines} == {""}

    table.loc[rows, "kind"] = np.where(table["size"][rows].astype(float) > 0, "big", "small")
    table.loc[rows, "samplewise_pick"] = [line[4] for line in lines]
    table.to_csv("table.csv", index=False)
    again = answer(f"pick table.csv {LINEAR} --add 5 --from batch.csv --save-rows rows.csv", capsys)
    assert saved()[0] == header
    assert any("18 rows as picked" in each["sentence"] for each in again["findings"])


def test_suspects_are_saved_with_the_label_to_expect(capsys):
    assert sorted(answer(f"recheck table.csv {LINEAR} --count 2 --save-rows rows.csv", capsys)["rows"]) == [3, 30]
    assert sorted((line[0], *line[3:6]) for line in saved()[1:]) == [
        ("00003", "small", "4", "big"),
        ("00030", "big", "31", "small"),
    ]


def test_a_review_has_a_verdict_and_a_report(capsys, tmp_path):
    assert answer(f"review table.csv batch.csv {LINEAR} --out page.html", capsys)["batch"] == "as-good"
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<svg") == 1


def test_the_command_that_analyze_prints_runs(capsys):
    assert main(shlex.split(f"analyze table.csv {LINEAR} --no-rivals --keep size --drop note --loss log")) == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.strip().startswith("samplewise pick"))
    assert {"--drop=note", "--model=linear", "--loss=log"} < set(words := shlex.split(line))
    assert main(words[1:]) == 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pick batch.csv --add 5", "--from FILE"),
        ("pick table.csv --add 401", "from 1 to 400"),
        ("pick table.csv --add 5 --save-rows table.csv", "would destroy"),
        ("recheck table.csv --count 201", "from 1 to 200"),
        ("recheck table.csv --loss log --loss auc", "one --loss"),
        ("review table.csv other.csv", "size"),
    ],
)
def test_bad_input_is_named(table, capsys, command, message):
    table.drop(columns="size").to_csv("other.csv", index=False)
    assert main(shlex.split(f"{command} {LINEAR}")) != 0
    assert message in capsys.readouterr().err
