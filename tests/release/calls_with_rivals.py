"""Calls on a table with categories, dates, gaps and prose, whose checkpoints 0.3.0 wrote. They must not change."""

import pandas as pd
from release.calls import FILES, json_of
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import samplewise as sw

_SHOPS = "shops.csv --repeats 4"


def shops():
    return pd.read_csv(FILES / "shops.csv", parse_dates=["opened"])


def own_pipeline():
    encoding = (OneHotEncoder(handle_unknown="ignore"), ["kind"]), ("passthrough", ["area"])
    return make_pipeline(make_column_transformer(*encoding), Ridge())


def _curves(answer):
    return answer["curves"] if "curves" in answer else {"given": answer["curve"], **answer.get("rivals", {})}


def _without_a_model(checkpoint):
    """It was linear, which is now one of those that compete."""
    answer = json_of(f"{_ANALYZE} --target sales --checkpoint", checkpoint)
    curves = {answer["advice"]["model"]: answer["curve"], **answer["rivals"]}
    return curves | {"given": curves["linear"]}


def _command(text):
    return lambda checkpoint: _curves(json_of(text, "--checkpoint", checkpoint))


def _analysis(columns, model=own_pipeline):
    def run(checkpoint):
        table, options = shops(), {"rivals": True, "follow_up": False, "repeats": 4, "checkpoint": checkpoint}
        return _curves(sw.analyze(model(), table[columns], table["sales"], **options).to_dict())

    return run


def _named(checkpoint):
    table, model = shops(), sw.named_model("knn", classify=False, impute=True)
    curve = sw.learning_curve(model, table[["staff", "floors"]], table["sales"], repeats=4, checkpoint=checkpoint)
    return {"given": curve.to_dict()}


_ANALYZE = f"analyze {_SHOPS} --no-follow-up --drop review"
# Each is a function from the checkpoint's path to the curves as JSON, by model.
CHECKPOINTS = {
    "command-rivals": _command(f"{_ANALYZE} --target sales --model linear"),
    "command-default": _without_a_model,
    "command-classes": _command(f"{_ANALYZE} --target busy --drop sales --model linear"),
    "command-numbered-classes": _command(f"{_ANALYZE} --target floors --model tree --no-rivals"),
    "command-numbers": _command(f"{_ANALYZE} --target sales --drop kind --drop opened --drop busy --model linear"),
    "command-prose": _command(f"analyze {_SHOPS} --no-follow-up --target sales --free-text review --model linear"),
    "command-own": _command(f"{_ANALYZE} --target sales --model sklearn.linear_model:Ridge --no-rivals"),
    "command-raw": _command(f"{_ANALYZE} --target sales --model release.calls_with_rivals:own_pipeline --raw"),
    "command-booster": _command(f"{_ANALYZE} --target sales --model lightgbm --no-rivals"),
    "command-compare": _command(f"compare {_SHOPS} --drop review --target sales --model knn --model tree"),
    "python-rivals": _analysis(["area", "staff", "kind", "opened"]),
    "python-prose": _analysis(["area", "kind", "review"]),
    "python-numbers": _analysis(["area", "floors"], Ridge),
    "python-named": _named,
}
