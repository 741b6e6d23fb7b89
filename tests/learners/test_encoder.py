"""Every named model takes any frame, in Python as from the command, and the one-pass paths apply behind the encoder."""

import datetime
import json
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplewise as sw
from samplewise.cli.main import main
from samplewise.learners.encoder import Encoder
from samplewise.learners.named import MODEL_NAMES, name_of

ROWS = 240


def mixed():
    """The target is the sum of one effect from each kind of column."""
    rng = np.random.default_rng(0)
    shop, days, hours, cents, good = (rng.integers(top, size=ROWS) for top in (3, 900, 200, 500, 2))
    filler = rng.choice(list("abcdefghijklmnop"), (ROWS, 6))
    columns = {
        "shop": [None if i % 30 == 0 else ["north", "south", "east"][code] for i, code in enumerate(shop)],
        "opened": [datetime.date(2020, 1, 1) + datetime.timedelta(days=int(day)) for day in days],
        "wait": [datetime.timedelta(hours=int(hour)) for hour in hours],
        "price": [Decimal(int(cent)) / 100 for cent in cents],
        "review": [" ".join(["fine" if liked else "awful", *words]) for liked, words in zip(good, filler, strict=True)],
        "gappy": [None if i % 7 == 0 else float(i % 5) for i in range(ROWS)],
        "code": [f"K{i}" for i in range(ROWS)],
    }
    return columns, 2.0 * (shop == 1) + days / 300 + hours / 70 + cents / 170 + 2 * good


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_every_kind_of_column_is_learned_from(library):
    columns, y = mixed()
    X = pytest.importorskip(library).DataFrame(columns)
    guess = sw.named_model("linear", classify=False).fit(X[:200], y[:200]).predict(X[200:])
    assert np.sqrt(np.mean((guess - y[200:]) ** 2)) < 0.45  # each effect alone has a spread of 0.8 or more


@pytest.mark.parametrize("name", [*MODEL_NAMES, "lightgbm", "xgboost", "catboost"])
@pytest.mark.parametrize("prose", [False, True])
def test_a_named_model_fits_a_frame_with_no_notice_from_a_library(name, prose):
    columns, y = mixed()
    X, labels = pd.DataFrame(columns).drop(columns=[] if prose else "review"), np.where(y > np.median(y), "hi", "lo")
    model = sw.named_model(name, classify=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Stochastic Optimizer")
        guess = model.fit(X[:200], labels[:200]).predict(X)
        assert (guess == model.predict(X.iloc[:, ::-1].assign(more=1))).all()
        assert set(model.predict(X.assign(shop="new"))) == {"hi", "lo"}
    assert np.mean(guess == labels) > 0.7 and name_of(model) == name


def test_new_rows_that_lack_a_column_are_refused():
    columns, y = mixed()
    model = sw.named_model("tree", classify=False).fit(pd.DataFrame(columns), y)
    with pytest.raises(ValueError, match="lack 'wait'"):
        model.predict(pd.DataFrame(columns).drop(columns=["wait", "code"]))


@pytest.mark.parametrize(("name", "method"), [("linear", "ridge"), ("knn", "nearest-neighbours")])
def test_one_pass_behind_the_encoder_gives_what_the_whole_pipeline_does(name, method):
    columns, y = mixed()
    X, model = pd.DataFrame(columns).drop(columns="review"), sw.named_model(name, classify=False)
    table = sw.Table(X[:200], y[:200], test=(X[200:], y[200:]))
    curve = sw.learning_curve(model, table, sizes=[100, 200], repeats=2)
    assert curve.method == method
    assert curve.risk[-1] == pytest.approx(np.mean((model.fit(X[:200], y[:200]).predict(X[200:]) - y[200:]) ** 2))


@given(st.lists(st.sampled_from(["a", "b", "C", None]), min_size=12, max_size=40), st.randoms())
def test_a_row_is_encoded_alike_whatever_rows_stand_beside_it(labels, random):
    X = pd.DataFrame({"label": labels, "n": range(len(labels))})
    encoder, some = Encoder().fit(X), random.sample(range(len(X)), 3)
    np.testing.assert_array_equal(encoder.transform(X.iloc[some]), encoder.transform(X)[some])


@pytest.mark.parametrize("target", ["amount", "large", "grade"])
def test_python_and_the_command_give_the_same_json(target, tmp_path, capsys):
    columns, y = mixed()
    targets = {"amount": y.round(2), "large": y > np.median(y), "grade": np.digitize(y, [5, 7])}
    table = pd.DataFrame(columns).drop(columns=["review", "wait"]).assign(**{target: targets[target]})
    table.to_csv(path := tmp_path / "t.csv", index=False)
    assert main(["analyze", str(path), "--target", target, "--model", "linear", "--repeats", "4", "--json"]) == 0
    frame, model = sw.read_table(path), sw.named_model("linear", classify=target != "amount")
    found = sw.analyze(model, frame.drop(columns=target), frame[target], rivals=True, repeats=4)

    def untimed(text):
        return json.loads(text, object_hook=lambda record: {k: v for k, v in record.items() if k != "fit_time"})

    assert untimed(json.dumps(found.to_dict())) == untimed(capsys.readouterr().out)


def test_a_lone_column_to_drop_is_not_read_letter_by_letter():
    X = pd.DataFrame({"size": [1.0, 2, 3], "leak": [4.0, 5, 6]})
    assert sw.named_model("tree", classify=False, drop="leak")[0].fit_transform(X).shape == (3, 1)


def test_models_that_differ_late_in_a_long_list_of_dropped_columns_do_not_share_their_rows():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 42))).add_prefix("x")
    table, many = sw.Table(X, X["x41"], keep=["x41"]), list(X.columns[:40])
    models = (sw.named_model("linear", classify=False, drop=[*many, last]) for last in ("x40", "x41"))
    seeing, blind = (sw.learning_curve(model, table, sizes=[40], repeats=2).risk[0] for model in models)
    assert seeing < blind / 100
