"""The Python examples of the manual of release 0.3.0 run unchanged."""

import json

import pytest
from matplotlib import pyplot
from release.calls import FILES

EXAMPLES = json.loads((FILES / "manual-0.3.0.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in EXAMPLES[page]:
        exec(compile(code, page, "exec"), names)
    pyplot.close("all")
