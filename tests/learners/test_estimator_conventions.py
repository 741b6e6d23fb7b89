"""Our estimators against scikit-learn's own checks."""

import pytest
from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import samplewise as sw


class OnFirstFeature(sw.LeastAbsolute):
    """Brings the checks' wide tables into the scope of LeastAbsolute, which is one feature."""

    def fit(self, X, y, sample_weight=None):
        X, y = validate_data(self, X, y, y_numeric=True)
        self.inner_ = sw.LeastAbsolute().fit(X[:, :1], y, sample_weight)
        return self

    def predict(self, X):
        check_is_fitted(self)
        return self.inner_.predict(validate_data(self, X, reset=False)[:, :1])

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags


@parametrize_with_checks([sw.LeastSquares(), sw.BayesianLinear(), OnFirstFeature()])
def test_passes_scikit_learns_check(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_least_absolute_fails_only_checks_that_need_several_features():
    outcomes = check_estimator(sw.LeastAbsolute(), on_fail=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 15
    for outcome in outcomes:
        if outcome["status"] == "failed":
            error = outcome["exception"]
            assert "takes one feature" in f"{error} {error.__context__}", outcome["check_name"]
