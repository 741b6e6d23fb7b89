"""The manual's examples run, its links lead somewhere, and its reference is current."""

import inspect
import re
import runpy
import shlex
from pathlib import Path

import pytest
from matplotlib import pyplot

import samplewise as sw
from samplewise.cli.main import main
from samplewise.cli.parser import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_IN_FULL = ("tutorial.md",)


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), flags=re.S | re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """Python always runs. Commands run in the tutorial; elsewhere they name the reader's files, so they are parsed."""
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for words in (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines()):
            if words[:1] == ["samplewise"] and page.name in RUN_IN_FULL:
                assert main(words[1:]) == 0
            elif words[:1] == ["samplewise"]:
                build_parser().parse_args(words[1:])
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_generated_from_todays_docstrings():
    generated = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["reference"]()
    assert (ROOT / "docs" / "reference.md").read_text(encoding="utf-8") == generated, "run `make docs`"


def test_every_public_name_loads_and_is_documented():
    assert all(getattr(sw, name).__doc__ for name in sw.__all__)


@pytest.mark.parametrize("name", [name for name in sw.__all__ if name.islower()])
def test_an_editor_shows_every_argument_and_the_result(name):
    function = getattr(sw, name)
    signature = inspect.signature(function)
    assert all(p.kind is not p.VAR_KEYWORD for p in signature.parameters.values())
    assert signature.return_annotation is None or "Returns\n-------" in inspect.getdoc(function)
