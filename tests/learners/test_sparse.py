import numpy as np
import pytest
from scipy.sparse import csr_array, issparse

import samplewise as sw
from samplewise.learners.fitting import seeded


@pytest.fixture(scope="module")
def rows():
    """One-hot levels, a year, and a number with gaps."""
    rng = np.random.default_rng(0)
    X = np.column_stack([np.eye(20)[rng.integers(20, size=120)], rng.integers(2010, 2014, 120), rng.normal(size=120)])
    y = X @ rng.normal(size=22)
    X[::9, -1] = np.nan
    X[:, -2] += rng.normal(0, 0.01, 120)  # no two rows are equally far from a third
    return X, y - np.median(y)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "classify"),
    [(name, False) for name in ("linear", "least-squares", "knn", "kernel", "svm")]
    + [(name, True) for name in ("linear", "naive-bayes", "lda", "boosting", "mlp")],
)
def test_sparse_rows_give_the_dense_fit(rows, name, classify):
    def answers(X):
        model = seeded(sw.named_model(name, classify=classify, impute=True, sparse=issparse(X)), 0)
        model.fit(X[:90], y[:90] > 0 if classify else y[:90])
        return model.predict_proba(X[90:]) if classify else model.predict(X[90:])

    X, y = rows
    np.testing.assert_allclose(answers(csr_array(X)), answers(X), atol=0.01 if classify else 1e-4)


@pytest.mark.parametrize("name", ["linear", "knn", "tree", "forest"])
def test_rows_reach_the_model_sparse(rows, name):
    X, y = csr_array(rows[0]), rows[1] > 0
    model = sw.named_model(name, classify=True, impute=True, sparse=True).fit(X, y)
    assert model[:-1].transform(X).nnz == X.nnz
    assert model.score(X, y) > 0.75
