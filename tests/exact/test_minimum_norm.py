import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, RegressorMixin

import samplewise as sw

THROUGH_ORIGIN = sw.LeastSquares(fit_intercept=False)


class OnFirst(RegressorMixin, BaseEstimator):
    def __init__(self, k=1):
        self.k = k

    def fit(self, X, y):
        self.coef_ = np.linalg.pinv(X[:, : self.k]) @ y
        return self

    def predict(self, X):
        return X[:, : self.k] @ self.coef_


def test_values_worked_by_hand():
    curve = sw.minimum_norm_curve(sw.gaussian_linear(20, noise_sd=0.5), sizes=[5, 10, 30, 60])
    assert curve.bias == pytest.approx([9 / 16, 1 / 4, 0, 0])
    assert curve.variance == pytest.approx([3 / 16 + 5 / 56, 1 / 4 + 5 / 18, 5 / 9, 5 / 39])
    assert curve.noise == pytest.approx(0.25)
    assert curve.train_risk == pytest.approx([0, 0, 1 / 12, 1 / 6])


def test_the_measured_split_agrees_with_the_closed_form():
    source, sizes = sw.gaussian_linear(20), [5, 10, 30, 60]
    theory = sw.minimum_norm_curve(source, sizes=sizes)
    covered = []
    for seed in range(3):
        measured = sw.learning_curve(THROUGH_ORIGIN, source, sizes=sizes, repeats=200, random_state=seed)
        for term in ("bias", "variance", "noise", "train_risk"):
            assert (np.abs(getattr(measured, term) - getattr(theory, term)) < 0.1 * theory.risk).all(), term
        assert measured.bias + measured.variance + measured.noise == pytest.approx(measured.risk)
        covered.append((measured.low <= theory.risk) & (theory.risk <= measured.high))
    assert np.sum(covered) >= 10  # of 12


def test_the_sweep_agrees_with_measurement_and_peaks_at_the_number_of_rows():
    source = sw.gaussian_linear(coef=1 / np.arange(1, 41), noise_sd=0.3)
    values = [1, 4, 8, 18, 19, 20, 21, 22, 32, 40]
    measured = sw.complexity_curve(OnFirst(), source, param="k", values=values, size=20, repeats=100)
    theory = sw.minimum_norm_sweep(source, size=20, values=values)
    calm = np.abs(np.array(values) - 20) > 5
    for term in ("risk", "bias", "variance", "noise", "train_risk"):
        assert (np.abs(getattr(measured, term) - getattr(theory, term)) < 0.1 * theory.risk)[calm].all(), term
    assert values[np.argmax(measured.risk)] == values[np.argmax(measured.median)] == 20
    assert measured.interpolation_threshold == theory.interpolation_threshold == 20
    assert measured.sweep.regimes == theory.sweep.regimes


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=12), st.floats(0.01, 3))
def test_the_risk_is_infinite_exactly_next_to_the_threshold(coef, noise_sd):
    source = sw.gaussian_linear(coef=coef, noise_sd=noise_sd)
    curve = sw.minimum_norm_curve(source, sizes=range(1, 20))
    assert (np.isinf(curve.risk) == (np.abs(curve.sizes - len(coef)) <= 1)).all()
    assert curve.bias + curve.variance + curve.noise == pytest.approx(curve.risk)
    assert sw.minimum_norm_sweep(source, size=7).risk[-1] == pytest.approx(curve.risk[6])


def test_without_noise_there_is_no_peak():
    curve = sw.minimum_norm_curve(sw.gaussian_linear(4, noise_sd=0), sizes=range(1, 7))
    assert curve.risk == pytest.approx([0.75, 0.5, 0.25, 0, 0, 0])
    assert curve.step_signs.tolist() == [-1, -1, -1, 0, 0]


def test_infinity_survives_saving(tmp_path):
    curve = sw.minimum_norm_sweep(sw.gaussian_linear(8), size=4)
    curve.save(tmp_path / "curve.json")
    loaded = sw.load(tmp_path / "curve.json")
    assert loaded.risk.tolist() == curve.risk.tolist()
    assert loaded.sweep == curve.sweep


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="gaussian_linear"):
        sw.minimum_norm_curve(sw.noisy_sine(), sizes=[5])
    with pytest.raises(ValueError, match="from 1 to 20"):
        sw.minimum_norm_sweep(sw.gaussian_linear(), size=5, values=[21])
