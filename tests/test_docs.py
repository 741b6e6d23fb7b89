"""The manual's examples run, its links lead somewhere, and its reference is current."""

import inspect
import re
import runpy
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from matplotlib import pyplot

import samplewise as sw
from samplewise.cli.main import main
from samplewise.cli.parser import build_parser

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["samplewise"]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def tutorial_files(tmp_path_factory):
    """What the tutorial's first example writes. The commands of every page read them."""
    with chdir(folder := tmp_path_factory.mktemp("tutorial")):
        exec(blocks(ROOT / "docs" / "tutorial.md")[0][1], {})
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_as_printed(page, tutorial_files, tmp_path, monkeypatch):
    """The README's commands name the reader's own files, so they are only parsed."""
    monkeypatch.chdir(shutil.copytree(tutorial_files, tmp_path / "reader"))
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for words in commands(code):
            build_parser().parse_args(words)
            if page in MANUAL and ("Rscript" not in code or shutil.which("Rscript")):
                assert main(words) == 0, words
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_benchmarks_that_are_named_exist(page):
    names = re.findall(r"make benchmark-([a-z_]+)", page.read_text(encoding="utf-8"))
    assert [name for name in names if not (ROOT / "benchmarks" / f"{name}.py").exists()] == []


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
