"""No output destroys what the run reads, and people's names come out as they went in."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from samplewise.cli.flags import Command
from samplewise.cli.main import main
from samplewise.cli.outputs import check_outputs
from samplewise.core.words import printable

TABLE = "a,y\n" + "".join(f"{i % 7},{i * i % 11}.5\n" for i in range(40))
BRIEFLY = ["--target=y", "--no-rivals", "--no-follow-up", "--repeats=2", "--sizes=8,16", "--quiet"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts").mkdir()
    for name in ("t.csv", "other.csv", "parts/part-0.csv", "train.R", "net.yml", "own_net.py", "helper.py"):
        Path(name).write_text(TABLE)
    for name, original in {"hard": "t.csv", "module": "own_net.py"}.items():
        os.link(original, name)
    Path("soft").symlink_to("parts/part-0.csv")


@pytest.mark.parametrize("output", ["out", "plot", "save", "save_rows", "checkpoint"])
@pytest.mark.parametrize(
    ("read", "written"),
    [
        (Path("t.csv"), "parts/../t.csv"),
        (Path("t.csv"), "hard"),
        (Path("parts"), "parts/part-0.csv"),
        (Path("parts"), "soft"),
        ([Path("t.csv"), Path("other.csv")], "other.csv"),
        ("own_net:model", "module"),
        ("own_net:model", "helper.py"),
        (Command("Rscript train.R {train} {new} {out}"), "train.R"),
        (["linear", Command("fit --config=net.yml {train} {new} {out}")], "net.yml"),
    ],
)
def test_whatever_an_argument_names_is_safe(read, written, output):
    with pytest.raises(ValueError, match="would destroy it"):
        check_outputs(Namespace(a_flag_of_a_new_command=read, **{output: Path(written)}))


def test_earlier_outputs_may_be_replaced_even_beside_the_parts():
    for name in ("parts/report.html", "parts/run.ckpt", "linear"):
        Path(name).write_text("old")
    outputs = {"out": Path("parts/report.html"), "checkpoint": Path("parts/run.ckpt"), "save": Path("linear")}
    check_outputs(Namespace(file=Path("parts"), model="linear", sizes="1:40", **outputs))


def test_an_output_is_not_a_rival_s_checkpoint(capsys):
    assert main(["analyze", "t.csv", *BRIEFLY, "--checkpoint=run", "--save=run.07ecdd39"]) == 2
    assert "given twice" in capsys.readouterr().err


def test_the_file_on_standard_input_is_safe():
    with open("t.csv") as table:
        command = [sys.executable, "-m", "samplewise", "analyze", "-", *BRIEFLY, "--save=hard"]
        done = subprocess.run(command, stdin=table, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "--save would destroy it" in done.stderr


@pytest.mark.parametrize("script", ["raise SystemExit", "def model(X, y, new):\n    raise SystemExit(0)"])
def test_a_model_that_exits_is_a_failure(script, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path(f"leaves_{len(script)}.py").write_text(script)
    assert main(["analyze", "t.csv", *BRIEFLY, f"--model=leaves_{len(script)}:model"]) == 2
    assert "SystemExit" in capsys.readouterr().err


def test_names_in_any_script_are_kept_and_control_characters_are_not(capsys, recwarn):
    names = ["決定木", "می\u200cرود", "red\x1b[31m"]
    lines = [f"{name},{size},{0.1 * i + 1 / size}" for i, name in enumerate(names, 1) for size in (10, 20, 40, 80, 160)]
    Path("curves.csv").write_text("\n".join(["model,size,error", *lines]), encoding="utf-8")
    assert main(["forecast", "curves.csv", "--out=r.html", "--plot=p.png"]) == 0
    printed = capsys.readouterr()
    for text in (printed.out, Path("r.html").read_text(encoding="utf-8")):
        assert names[0] in text and names[1] in text and "\\u200c" not in text and "\x1b" not in text
    assert not [each for each in recwarn if "Glyph" in str(each.message)]


def test_a_mark_that_reverses_the_line_is_spelled_out():
    assert printable("a\u202eb") == "a\\u202eb"
