"""A find is checked by a plain enumeration, and a learner that cannot get worse must give none."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import BaggingRegressor, HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor, NearestCentroid
from sklearn.tree import DecisionTreeClassifier
from support.exact import enumerate_size, least_squares, through_origin

import samplewise as sw
from samplewise.cli.main import main
from samplewise.textbook.searching import screen
from samplewise.textbook.searching.space import Space, distribution


@pytest.fixture(scope="module")
def ridge():
    return sw.search(Ridge(alpha=1, fit_intercept=False))


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(screen, "_PER_NUMBER", 8)


def largest_ratio(risk):
    return np.nanmax([risk[n] / risk[m] for n in range(len(risk)) for m in range(n)])


def test_the_rise_of_ridge_holds_in_fractions(ridge):
    before, after = (
        enumerate_size(least_squares(1), ridge.source, size, "squared", split=False)["risk"]
        for size in (ridge.from_size, ridge.to_size)
    )
    assert ridge.found and ridge.proved and after / before > 5
    assert ridge.ratio == pytest.approx(float(after / before), rel=1e-12)
    assert ridge.ratio == largest_ratio(ridge.curve.risk) and ridge.curve.sizes.tolist() == list(range(1, 41))


def test_the_find_is_readable_and_explained(ridge):
    numbers = [*ridge.source.X.ravel(), *ridge.source.y]
    assert all(value == float(f"{value:.1g}") for value in numbers)
    assert all(10_000 % share.denominator == 0 for share in ridge.source.exact_p)
    assert ridge.causes and ridge.causes[0].kind != "unknown" and ridge.causes[0].summary in repr(ridge)


def test_it_has_json_a_plot_and_a_page_whose_call_runs(ridge, tmp_path):
    data = json.loads(json.dumps(ridge.to_dict(), allow_nan=False))
    assert sw.Discrete(**data["source"]).exact_p == ridge.source.exact_p and data["ratio"] == ridge.ratio
    assert sw.plot(ridge).lines[0].get_ydata().tolist() == data["curve"]["risk"]
    sw.report(ridge, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ridge.rise in html and "The rise is proved" in html
    assert "sw.search(Ridge(alpha=1, fit_intercept=False), points=2, features=1, loss=" in html


@pytest.mark.parametrize(
    ("model", "loss", "features"),
    [
        (through_origin(1), "squared", 2),
        (sw.LeastSquares(), "zero-one", 1),
        (sw.LeastAbsolute(), "absolute", 1),
        (DummyRegressor(strategy="median"), "squared", 1),
    ],
)
def test_the_screen_gives_the_ratio_of_the_exact_curve(model, loss, features):
    space, sizes = Space.checked(model, loss, 3, features), np.array([1, 2, 4])
    shares = space.shares(np.random.default_rng(0))[::20]
    quick = screen.Screen(model, loss, space, sizes, shares, 0)

    @settings(max_examples=12)
    @given(st.tuples(*(st.integers(0, len(values) - 1) for values in space.choices)).map(space.at))
    def check(points):
        if space.is_sound(points) and len({row[-1] for row in points}) > 1:
            best = quick.look(points)
            risk = sw.exact_curve(model, distribution(points, best.shares), sizes=sizes, loss=loss).risk
            assert best.ratio == pytest.approx(largest_ratio(risk + 1e-300) if risk[1] else 0, rel=1e-4)

    check()


@pytest.mark.parametrize("model", [sw.LeastSquares(), DummyRegressor()])
def test_a_learner_that_only_improves_gives_no_rise_and_says_what_that_means(model, brief):
    """A mean has the risk σ²(1 + 1/n), and a line through two points is wrong only until it has seen both."""
    found = sw.search(model, sizes=range(1, 4))
    assert not found.found and not found.proved and found.ratio <= 1 and found.causes == []
    assert "proves nothing" in repr(found) and "proves nothing" in found.notes[0]


def test_a_refitted_model_has_a_numerical_rise_and_keeps_its_own_seed_unset(brief):
    tree = DecisionTreeClassifier()
    found = sw.search(tree, points=3, sizes=[1, 3], loss="zero-one", follow_up=False)
    assert found.found and not found.proved and "numerically" in repr(found)
    assert set(found.source.y) == {0, 1} and tree.random_state is None


def test_sizes_at_which_the_model_fails_are_passed_over(brief):
    found = sw.search(KNeighborsRegressor(3), sizes=range(1, 5), follow_up=False)
    assert np.isnan(found.curve.risk[:2]).all() and (found.from_size, found.to_size) == (3, 4)
    assert found.ratio == pytest.approx(found.curve.risk[3] / found.curve.risk[2])


def test_many_sizes_are_thinned_for_the_screen_alone(brief):
    found = sw.search(through_origin(1), sizes=range(1, 501), follow_up=False)
    assert len(found.curve.sizes) == 500 and found.ratio == largest_ratio(found.curve.risk) > 1
    assert any("of the 500 sizes" in note for note in found.notes)


@pytest.mark.filterwarnings("error")
def test_a_rise_from_no_loss_at_all_is_infinite(monkeypatch):
    monkeypatch.setattr(screen, "_PER_NUMBER", 100)
    found = sw.search(through_origin(1), loss=lambda y, prediction: 100.0 * (abs(y - prediction) > 1), follow_up=False)
    risk = found.curve.risk
    assert risk[found.from_size - 1] == 0 and risk[found.to_size - 1] == risk[found.from_size :].max() > 0
    assert found.ratio == np.inf and found.to_dict()["ratio"] == "inf" and "rises above zero" in repr(found)


def test_a_find_is_proved_even_where_the_integral_would_be_quicker(brief, monkeypatch):
    monkeypatch.setattr("samplewise.exact.curve._PATIENCE", 0)
    assert sw.search(through_origin(1), follow_up=False).proved


@pytest.mark.parametrize(
    ("model", "other_x", "is_kept"),
    [(GaussianNB(), 30.0, False), (GaussianNB(), 20.0, True), (NearestCentroid(), 20.0, True)],
)
def test_points_are_passed_over_if_a_prediction_rests_on_nan(model, other_x, is_kept):
    space = Space.checked(model, None, 2, 1)
    look = screen.Screen(model, None, space, np.arange(1, 6), space.shares(np.random.default_rng(0)), 0).look
    assert (look(((30.0, 0), (other_x, 1))) is not None) == is_kept


def test_a_seed_gives_one_answer(brief):
    first = sw.search(through_origin(1), random_state=None, follow_up=False)
    again, other = (sw.search(through_origin(1), random_state=first.seed + step, follow_up=False) for step in (0, 1))
    assert first.table() == again.table() != other.table()


@pytest.mark.parametrize(
    ("model", "asked", "message"),
    [
        (Ridge(), {"points": 1}, "points must be a whole number from 2 to 10"),
        (Ridge(), {"features": 1.5}, "features must be a whole number"),
        (Ridge(), {"sizes": [5]}, "at least two sizes"),
        (Ridge(), {"random_state": -1}, "seed must be"),
        (Ridge(), {"points": 9}, "too large"),
        (Ridge(), {"points": 3, "sizes": [900, 1_000]}, "too large"),
        (Ridge(), {"loss": lambda y, prediction: -abs(y - prediction)}, "never negative"),
        (Ridge, {}, "not its class"),
        (HistGradientBoostingRegressor(), {}, "too large"),
        (RandomForestRegressor(), {}, "order of its rows"),
        (BaggingRegressor(DummyRegressor(), 3), {"sizes": range(1, 4)}, "order of its rows"),
        (sw.Monotone(Ridge()), {"sizes": range(1, 4)}, "order of its rows"),
        (KNeighborsRegressor(9), {"sizes": range(1, 5)}, "failed at every size.*n_neighbors"),
    ],
)
def test_what_cannot_be_searched_is_refused(model, asked, message):
    with pytest.raises(ValueError, match=message):
        sw.search(model, **asked)


def test_the_saved_points_give_the_same_curve(tmp_path, capsys, brief):
    path, model = str(tmp_path / "points.csv"), ["--alpha", "1", "--sizes", "1:8", "--no-follow-up", "--json"]
    assert main(["search", "--points", "3", "--features", "2", "--save", path, *model]) == 0
    found = json.loads(capsys.readouterr().out)
    assert main(["exact", path, *model]) == 0
    assert json.loads(capsys.readouterr().out)["curve"]["risk"] == found["curve"]["risk"]
    assert found["ratio"] == largest_ratio(found["curve"]["risk"]) > 1
    assert sum(Fraction(str(share)) for share in found["source"]["p"]) == 1


def test_the_command_says_that_no_rise_proves_nothing(capsys, brief):
    assert main(["search", "--intercept", "--quiet"]) == 0
    assert "This proves nothing" in capsys.readouterr().out


def test_a_path_that_cannot_be_written_is_refused_before_the_search(tmp_path, capsys):
    assert main(["search", "--save", str(tmp_path / "missing" / "points.csv")]) == 2
    assert "Searching" not in capsys.readouterr().err
