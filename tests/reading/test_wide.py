"""A wide table reaches a model sparse if the model allows it, and gives the same answer either way."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

from samplewise.cli.main import main
from samplewise.reading import features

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
def analyze(tmp_path, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    codes = rng.integers(20, size=(200, 3))
    frame = pd.DataFrame(codes).add_prefix("c").map("v{}".format)
    frame.assign(y=codes.sum(1) + rng.normal(size=200)).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "wide_own.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "wide_own", raising=False)
    monkeypatch.setattr(features, "SPARSE_CELLS", 0)

    def run(*flags, sparse=True):
        monkeypatch.setattr(features, "SPARSE_COLUMNS", 50 if sparse else 500)
        quick = ["--sizes", "80,160", "--repeats", "2", "--no-follow-up", "--quiet", "--json"]
        assert main(["analyze", "t.csv", "--target", "y", *quick, *flags]) == 0
        return json.loads(capsys.readouterr().out)["curve"]

    return run


def test_a_named_model_gives_the_dense_answer(analyze):
    sparse, dense = analyze(), analyze(sparse=False)
    assert sparse["setup"]["estimator"] != dense["setup"]["estimator"]
    np.testing.assert_allclose(sparse["risk"], dense["risk"], rtol=1e-4)


@pytest.mark.parametrize(("model", "forms"), [("Seeing", {"csr_matrix"}), ("scaled", {"ndarray"}), ("by_name", set())])
def test_an_own_model_gets_a_form_that_it_takes(analyze, model, forms):
    assert all(analyze("--model", f"wide_own:{model}")["risk"])
    assert sys.modules["wide_own"].forms == forms


@pytest.mark.parametrize("sparse", [False, True])
def test_a_checkpoint_resumes_in_the_form_that_it_began_with(analyze, sparse):
    first, again = analyze("--checkpoint", "run", sparse=sparse), analyze("--checkpoint", "run")
    assert again["risk"] == first["risk"] and "Resumed" in " ".join(again["notes"])
