"""What the forecast command says of a table."""

import io
import json
import sys

import pytest

import samplewise as sw
from samplewise.cli.main import main

SIZES = (50, 100, 200, 400, 800)


@pytest.fixture
def forecast(monkeypatch, capsys):
    def run(text, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert main(["forecast", "-", *map(str, flags)]) == 0
        return " ".join(capsys.readouterr().out.split())

    return run


def table(header, value):
    return header + "".join(f"\n{size},{value(size)}" for size in SIZES)


def test_each_model_gets_the_forecast_that_it_would_get_alone(forecast, tmp_path):
    floors = {"<b>2d": 0.35, "full": 0.05}
    rows = [f"{name},{size},{floor + size**-0.5}" for name, floor in floors.items() for size in SIZES]
    text = "\n".join(["model,size,error", *rows, "short,50,0.01"])
    found = json.loads(forecast(text, "--json", "--goal", "0.08"))
    for name, floor in floors.items():
        alone = sw.forecast(sw.Curve.from_points(SIZES, [floor + size**-0.5 for size in SIZES]), [1600, 8000])
        assert found["models"][name]["forecast"]["risk"] == alone.risk.tolist()
    assert found["models"]["short"]["forecast"] is None
    assert (found["model"], found["goal"]) == ("full", found["models"]["full"]["goal"])
    answer = forecast(text, "--out", tmp_path / "r.html")
    assert "'full' should have the best error rate" in answer and "no forecast for 'short'" in answer
    assert "<b>2d" not in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "value", "goal", "phrases"),
    [
        ("accuracy", lambda n: 0.5 - 2 * n**-0.5, "40%", ["the accuracy should be", "800 42.9%", "accuracy 40.0%"]),
        ("f1", lambda n: 0.5 - 2 * n**-0.5, "0.4", ["the F1 should be", "800 0.429", "F1 0.400"]),
        ("rmse", lambda n: 4 + 20 * n**-0.5, "5", ["the RMSE should be", "800 4.71", "goal of RMSE 5.00"]),
        (
            "mse",
            lambda n: 4 + 20 * n**-0.5,
            "5",
            ["the mean squared error should be", "800 4.71", "goal of mean squared error 5.00"],
        ),
    ],
)
def test_the_answer_and_the_goal_are_in_the_tables_own_measure(forecast, name, value, goal, phrases):
    answer = forecast(table(f"size,{name}", value), "--goal", goal)
    assert [phrase for phrase in [*phrases, "is reached with"] if phrase not in answer] == []


def test_a_saved_curve_of_unbounded_loss_comes_through_a_pipe(forecast):
    curve = sw.Curve.from_points(SIZES, [9, 7, 6, 5.5, 5.2], loss="unbounded")
    assert "the loss should be" in forecast(json.dumps(curve.to_dict()))
