"""Which columns become features, how categories are expanded and pooled, and when the matrix is sparse."""

import json
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import issparse
from sklearn.dummy import DummyRegressor
from sklearn.pipeline import make_pipeline

import samplewise as sw
from samplewise.cli.main import main
from samplewise.learners import schema
from samplewise.learners.encoder import Encoder
from samplewise.learners.schema import Schema
from samplewise.measure.encoding import encoded_once

OWN = """
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
forms = set()
class Seeing(Ridge):
    def fit(self, X, y):
        forms.add(type(X).__name__)
        return super().fit(X, y)
scaled = make_pipeline(StandardScaler(), Seeing())
by_name = make_pipeline(make_column_transformer(("passthrough", ["c0=v1"])), Ridge())
"""


@pytest.fixture
def table(tmp_path):
    """These columns, as they are read from a file."""

    def read(text=(), **columns):
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        return sw.read_table(tmp_path / "t.csv", text=text)

    return read


def expanded(frame):
    return Schema.of(frame).expand(frame)


def test_each_category_and_the_gaps_get_a_column(table):
    X = expanded(table(a=["shed", "None", "NA", "", "-"] * 2, b=range(10)))
    assert list(X) == ["a=shed", "a=None", "a=(missing)", "b"]
    assert X.iloc[:5, :3].to_numpy().tolist() == [[1, 0, 0], [0, 1, 0], *[[0, 0, 1]] * 3]


def test_useless_columns_are_left_out_by_name(table):
    columns = {"name": [f"P{i}" for i in range(30)], "same": "x", "empty": "", "a": range(30)}
    assert list(expanded(table(**columns))) == ["a"]
    assert [finding.columns for finding in Schema.of(table(**columns)).findings] == [("name",), ("same",), ("empty",)]
    assert expanded(table(**columns, text=["name"])).shape == (30, 31)


def test_rare_categories_are_pooled_whatever_the_row_order(table):
    labels = [f"c{i:03}" for i in range(150)] * 3 + ["c149"] * 5
    X, backwards = (expanded(table(a=order)) for order in (labels, labels[::-1]))
    assert X.shape[1] == 100
    assert X[["a=c149", "a=(other)"]].sum().tolist() == [8, 51 * 3]
    assert "The 51 rarest, in 153 rows" in str(Schema.of(table(a=labels)).findings[0])
    assert (X.to_numpy() == backwards.to_numpy()[::-1]).all()


def test_the_matrix_stays_bounded(table, monkeypatch):
    monkeypatch.setattr(schema, "_MOST_CELLS", 600)
    assert expanded(table(a=list("abcdefghij") * 10, b=list("xy") * 50)).shape == (100, 6)


def test_a_wide_table_stays_sparse_and_equals_the_dense_one(table):
    codes = pd.DataFrame(np.random.default_rng(0).integers(100, size=(6000, 10))).add_prefix("c")
    frame = table(**codes.map("v{}".format), x=[np.nan, 0, 2.5] * 2000)
    tracemalloc.start()
    found = Schema.of(frame)
    X, peak = found.expand(frame, as_sparse=found.mostly_zeros), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert issparse(X) and peak < 8 * 6000 * 1001 / 3
    np.testing.assert_array_equal(X.toarray(), found.expand(frame))


def test_rows_that_differ_only_in_what_was_pooled_or_left_out_are_no_duplicates(table):
    def source(frame):
        model = make_pipeline(Encoder(), DummyRegressor())
        return encoded_once([model], sw.Table(frame, np.full(300, 1.5)))[1]

    ids = [f"P{i}x" for i in range(299)] + ["P0x"]
    assert len(set(source(table(t=ids, a=1, text=["t"])).hashes)) == 299
    assert len(set(source(table(t=[f"some more words {cell}" for cell in ids], a=1)).hashes)) == 299
    assert not Schema.of(table(t=ids, a=range(300))).is_lossy


@pytest.fixture
def analyze(tmp_path, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    codes = rng.integers(20, size=(200, 3))
    frame = pd.DataFrame(codes).add_prefix("c").map("v{}".format)
    frame.assign(y=codes.sum(1) + rng.normal(size=200)).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "wide_own.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "wide_own", raising=False)
    monkeypatch.setattr(schema, "_SPARSE_CELLS", 0)

    def run(*flags, sparse=True):
        monkeypatch.setattr(schema, "_SPARSE_COLUMNS", 50 if sparse else 500)
        quick = ["--sizes", "80,160", "--repeats", "2", "--no-follow-up", "--quiet", "--json"]
        assert main(["analyze", "t.csv", "--target", "y", *quick, *flags]) == 0
        return json.loads(capsys.readouterr().out)["curve"]

    return run


def test_a_named_model_gives_the_dense_answer(analyze):
    sparse, dense = analyze(), analyze(sparse=False)
    # The two forms take different solvers, so equal digits would mean that one form was used twice.
    assert sparse["risk"] != dense["risk"]
    np.testing.assert_allclose(sparse["risk"], dense["risk"], rtol=1e-4)


@pytest.mark.parametrize(("model", "forms"), [("Seeing", {"csr_matrix"}), ("scaled", {"ndarray"}), ("by_name", set())])
def test_an_own_model_gets_a_form_that_it_takes(analyze, model, forms):
    assert all(analyze("--model", f"wide_own:{model}")["risk"])
    assert sys.modules["wide_own"].forms == forms


def test_a_checkpoint_of_a_sparse_table_resumes(analyze):
    first, again = analyze("--checkpoint", "run"), analyze("--checkpoint", "run")
    assert again["risk"] == first["risk"] and "Resumed" in " ".join(again["notes"])
