"""A cause takes one function and one row."""

from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from support import plants

import samplewise as sw
from samplewise.questions.explain.causes import EXPLANATIONS
from samplewise.questions.explain.causes.base import Change, by_change
from samplewise.questions.explain.remedies.candidates import Candidate
from samplewise.show.pages import page_of
from samplewise.show.terminal import print_answer


def rested(case):
    yield Change("after a rest", "The model tires.", estimator=DummyRegressor())


def rest(case):
    yield Candidate("take a rest", Ridge(), "Ridge()")


FATIGUE = by_change("fatigue", rested, rest)


def test_a_new_cause_reaches_the_analysis_the_terminal_and_the_report(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("samplewise.questions.explain.causes.EXPLANATIONS", [*EXPLANATIONS, FATIGUE])
    estimator, source, _ = plants.tiring(0)
    found = sw.analyze(estimator, source, sizes=[10, 30, 100, 240], repeats=10)
    assert [cause.kind for cause in found.causes] == ["fatigue"]
    assert [(remedy.name, remedy.removes_rise) for remedy in found.remedies] == [("take a rest", True)]
    print_answer(page_of(found))
    sw.report(found, tmp_path / "report.html")
    for text in (" ".join(capsys.readouterr().out.split()), (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "The model tires." in text
        assert "take a rest" in text
