"""The parts of a plan, each against a truth that shares no code with it."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from support.plain_refits import NormalFeatures, fitted, refitted_slopes, slope_of

from samplewise.questions.plan.large_sample import LargeSample
from samplewise.questions.plan.population import Fits, Population
from samplewise.questions.plan.simulation import Simulation
from samplewise.questions.plan.sizing import Sizing
from samplewise.questions.plan.study import Study


def one_fit(*parts):
    return Fits(*np.array(parts, float)[:, None])


def test_the_population_is_the_published_one():
    population = Population.matching(10, 0.2, 0.85)
    assert (population.intercept, population.spread) == pytest.approx((-2.076, 1.76), abs=0.01)


@pytest.mark.parametrize(("prevalence", "auc"), [(0.5, 0.6), (0.03, 0.97)])
def test_drawn_rows_have_the_prevalence_and_auc(prevalence, auc):
    rows = Population.matching(3, prevalence, auc).simulator().sample(100_000, np.random.default_rng(0))
    assert rows.y.mean() == pytest.approx(prevalence, rel=0.05)
    assert roc_auc_score(rows.y, rows.features().sum(axis=1)) == pytest.approx(auc, abs=0.005)


@given(st.floats(0.001, 0.5), st.floats(0.51, 0.99), st.floats(0.2, 5))
@example(0.5, 0.98, 2.0)  # here a mean of probabilities can round to above 1
@example(0.2, 0.99, 2.0)
def test_stretching_the_true_model_divides_its_slope(prevalence, auc, stretch):
    population = Population.matching(4, prevalence, auc)
    assert population.slopes(one_fit(0, stretch * population.spread, 0)) == pytest.approx(1 / stretch, rel=1e-4)
    assert population.errors(one_fit(population.intercept, population.spread, 0)) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("fit", [(-2.0, 2.4, 0.7), (-1.0, 0.5, 2.0), (0.3, -0.4, 0.5)])
def test_quadrature_scores_a_fit_as_test_rows_do(fit):
    population, (intercept, signal, noise) = Population.matching(2, 0.15, 0.88), fit
    along, across = stats.norm.ppf(stats.qmc.Sobol(2, seed=0).random(2**15)).T
    scores, risks = intercept + signal * along + noise * across, population.risk(along)
    assert population.slopes(one_fit(*fit)) == pytest.approx(slope_of(scores, risks), rel=0.005)
    assert population.errors(one_fit(*fit)) == pytest.approx(np.abs(expit(scores) - risks).mean(), rel=0.005)


def test_the_fits_are_those_of_scikit_learn_on_the_same_rows():
    population, sizes, repeats = Population.matching(5, 0.3, 0.85), [12, 80, 400], 8
    rows = population.simulator().sample(repeats * sizes[-1], np.random.default_rng(3))
    samples = list(zip(np.split(rows.features(), repeats), np.split(rows.y, repeats), strict=True))
    trials, separated = Simulation(population, np.random.default_rng(3)).run(sizes, repeats), 0
    for size, (fits, _) in zip(sizes, trials, strict=True):
        for found, (X, y) in zip(np.transpose(fits), samples, strict=True):
            model = fitted(X[:size], y[:size])
            if model.score(X[:size], y[:size]) == 1:
                separated += 1
                assert np.isnan(found).all()
            else:
                slopes = model.coef_[0]
                expected = np.sqrt(5) * np.array([slopes.mean(), slopes.std()])
                assert found == pytest.approx([model.intercept_[0], *expected], rel=0.02, abs=0.005)
    assert 0 < separated < repeats


def test_luck_has_the_distribution_that_the_theory_averages_over():
    """If it did not, the control variate would bias the plan. Few events make the signal far from normal."""
    (trials,) = Simulation(Population.matching(4, 0.02, 0.9), np.random.default_rng(0)).run([200], 1_200)
    assert stats.kstest(trials.luck.signal, "norm").pvalue > 0.01
    assert stats.kstest(trials.luck.noise, "chi2", args=(3,)).pvalue > 0.01


def test_the_theory_gives_the_published_inflation_of_coefficients():
    """Sur and Candès (2019): at 5 rows per feature and log odds of variance 5, fits are 1.499 times too large."""
    theory = LargeSample(Population(1_000, 0.0, np.sqrt(5)), np.random.default_rng(0))
    assert np.median(theory.fits(5_000).signal) / np.sqrt(5) == pytest.approx(1.499, rel=0.005)


def test_plain_refits_reach_the_slope_as_often_as_promised():
    rows = round(Sizing(Study(6, 0.35, 0.78, 0.75, 0.8), np.random.default_rng(0), work=0.4).size().rows)
    slopes = refitted_slopes(NormalFeatures(6, 0.35, 0.78), rows, 300, np.random.default_rng(0))
    assert np.mean(slopes >= 0.75) == pytest.approx(0.8, abs=2.5 * np.sqrt(0.8 * 0.2 / 300))


def test_the_interval_is_as_wide_as_the_spread_over_seeds():
    study = Study(8, 0.3, 0.8, 0.85, 0.5)
    rows, low, high = np.array([Sizing(study, np.random.default_rng(seed), work=0.05).size() for seed in range(12)]).T
    assert np.sum((low <= rows.mean()) & (rows.mean() <= high)) >= 10
    assert 0.5 < rows.std(ddof=1) / np.mean((high - low) / (2 * 1.96)) < 1.5
