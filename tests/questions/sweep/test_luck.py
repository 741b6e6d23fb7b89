"""The best of equally good candidates is reported at its true risk, which is known in closed form."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from support.plants import Tiring

import samplewise as sw
from samplewise.measure.options import Options
from samplewise.questions.explain.case import cases_of
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies import find_remedies
from samplewise.questions.explain.remedies.candidates import Candidate

COLUMNS, ROWS, SIZE, SEEDS = 6, 400, 320, range(40)
TRUE_RISK = COLUMNS * (1 + 1 / SIZE) * (SIZE - 2) / (SIZE - 3)


class OneColumn(RegressorMixin, BaseEstimator):
    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.line_ = np.polyfit(X[:, self.column], y, 1)
        return self

    def predict(self, X):
        return np.polyval(self.line_, X[:, self.column])


def table(seed, first=1):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(ROWS, COLUMNS))
    return sw.Table(X, X @ [first, *np.ones(COLUMNS - 1)] + rng.normal(size=ROWS))


def swept(source):
    return sw.complexity_curve(OneColumn(), source, param="column", values=range(COLUMNS), size=SIZE, repeats=10)


def test_the_best_value_of_a_sweep():
    curves = [swept(table(seed)) for seed in SEEDS]
    # Against the mean of all values, which shares the table's luck and has none of its own.
    lowest, reported = np.mean([np.divide([c.risk.min(), c.best_risk[0]], c.risk.mean()) for c in curves], axis=0)
    assert lowest < 0.96
    assert reported == pytest.approx(1, abs=0.012)
    assert np.mean([c.best_risk[1] < TRUE_RISK < c.best_risk[2] for c in curves]) >= 0.9


def test_a_clear_winner_has_no_luck():
    assert swept(table(0, first=4)).sweep.luck == 0


def test_the_luck_is_saved_and_is_the_same_on_a_map(tmp_path):
    curve = swept(table(0))
    curve.save(tmp_path / "sweep.json")
    grid = sw.complexity_map(OneColumn(), table(0), param="column", values=range(COLUMNS), sizes=[SIZE], repeats=10)
    assert sw.load(tmp_path / "sweep.json").best_risk[0] == pytest.approx(grid.best_risks[0])
    assert grid.best_risks[0] > curve.risk.min()


@pytest.mark.parametrize("together", [True, False])
def test_the_best_remedy(together):
    every = [Candidate(str(j), OneColumn(j), str(j)) for j in range(COLUMNS)]
    proposals = [lambda case: every] if together else [lambda case, each=each: [each] for each in every]
    true_price = np.sqrt(TRUE_RISK / ((COLUMNS + 1) * (1 + 1 / SIZE) + (SIZE / 100) ** 2)) - 1
    errors, covered = [], []
    for source in map(table, SEEDS[:25]):
        curve = sw.learning_curve(Tiring(), source, sizes=[40, SIZE], repeats=10)
        lab = Lab(Tiring(), source, None, curve, Options())
        cases = cases_of(lab, curve, sw.diagnose(curve), [lab.main])
        best = find_remedies([(proposals, cases[0])], cases, [lab.main])[0]
        errors.append([np.sqrt(best.curve.last_risk / curve.last_risk) - 1 - true_price, best.price - true_price])
        covered.append(best.price_low < true_price < best.price_high)
    measured, reported = np.mean(errors, axis=0)
    assert measured < -0.01
    assert reported == pytest.approx(0, abs=0.006)
    assert np.mean(covered) >= 0.9
