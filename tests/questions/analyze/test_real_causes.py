"""The causes that real tables show, the columns that they blame, and remedies that can be used."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import SGDRegressor
from sklearn.naive_bayes import GaussianNB
from support import plants

import samplewise as sw
from samplewise.cli.models import load_model, with_changes
from samplewise.core.result import one_line
from samplewise.core.rows import Rows
from samplewise.core.sizes import geometric_sizes, halvings
from samplewise.insight.shape import Rise
from samplewise.learners.fitting import seeded
from samplewise.measure.options import Options
from samplewise.questions.explain.case import Case, cases_of
from samplewise.questions.explain.causes import EXPLANATIONS, changes, find_causes
from samplewise.questions.explain.causes.base import Change, cured
from samplewise.questions.explain.causes.rare_rows import rare_rows
from samplewise.questions.explain.columns import Altered, Columns, changed
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.refine import refine
from samplewise.questions.explain.remedies import candidates, find_remedies
from samplewise.questions.explain.remedies.gains import Gains, _priced
from samplewise.questions.explain.remedies.trial import climbs
from samplewise.questions.explain.results import Cause
from samplewise.show.pages.rises import in_passing


def cases_and_plans(estimator, source, options):
    curve = sw.learning_curve(estimator, source, **options)
    lab = Lab(estimator, source, None, curve, Options())
    curve, plans = refine(lab, curve)
    return cases_of(lab, curve, sw.diagnose(curve), plans), plans


@cache
def explained(plant):
    cases, plans = cases_and_plans(*plant(1))
    return *find_causes(cases)[0], plans


@cache
def collapse():
    estimator, table, _ = plants.rare_levels_in_naive_bayes(1)
    return sw.analyze(estimator, table, random_state=1)


@pytest.mark.parametrize(
    ("kind", "prefix"),
    [
        ("variance-collapse", "flag"),
        ("rare-category", "town"),
        ("heavy-tails", "income"),
        ("misspecification", "copy"),
        ("overfitting", None),
        ("imbalance", None),
    ],
)
def test_a_planted_cause_comes_first_and_blames_only_the_planted_columns(kind, prefix):
    cause, case, _ = explained(plants.PLANTS[kind][0])
    assert cause.kind == kind
    assert all(map(case.is_gone_from, cause.curves.values()))
    if prefix:
        assert {name.partition("_")[0] for name in cause.evidence["columns"]} == {prefix}
        assert repr(cause.evidence["columns"][0]) in cause.summary


@pytest.mark.parametrize("rows", [1, 2])
def test_a_tiny_class_does_not_make_every_column_a_suspect(rows):
    estimator, table, options = plants.rare_levels_in_naive_bayes(1)
    labels = np.where(np.arange(len(table.rows)) < rows, 2, table.rows.y)
    cases, _ = cases_and_plans(estimator, sw.Table(table.rows.X, labels), options)
    cause = find_causes(cases)[0][0]
    assert cause.kind == "variance-collapse"
    assert cause.evidence["columns_confirmed"]
    assert {name.partition("_")[0] for name in cause.evidence["columns"]} == {"flag"}


def test_columns_that_no_experiment_singled_out_are_only_suspects(monkeypatch):
    _, case, _ = explained(plants.rare_levels_in_naive_bayes)
    monkeypatch.setattr(changes, "_leaving_out", lambda *_, **__: ())
    cause = find_causes([case])[0][0]
    assert not cause.evidence["columns_confirmed"]
    assert "only the likeliest" in cause.summary


def test_a_climb_too_unsure_to_be_called_a_rise_still_denies_a_cure():
    estimator, table, _ = plants.rare_levels_in_naive_bayes(1)
    curves = [sw.learning_curve(estimator, table, repeats=8, random_state=seed) for seed in range(6)]
    assert any(climbs(curve) and not sw.diagnose(curve).rises for curve in curves)
    assert not climbs(sw.learning_curve(sw.TunedRidge(), *plants.linear_rows(0, 500, 3), sizes=[20, 50, 150, 400]))


def test_naive_bayes_is_not_said_to_minimise_log_loss():
    """Its log loss falls on almost any table, as its first wild certainties wear off."""
    _, case, _ = explained(plants.rare_levels_in_naive_bayes)
    assert not list(changes.its_own_loss(case))


def test_a_change_that_only_spoils_the_start_is_no_cure():
    _, case, _ = explained(plants.rare_levels_in_naive_bayes)
    guessing = DummyClassifier(strategy="constant", constant=True)
    assert case.is_gone_from(case.lab.curve("", case.around(), guessing))
    assert cured(case, Change("", estimator=guessing)) is None


def test_a_remedys_price_is_that_of_plain_fits():
    found, table = collapse(), plants.rare_levels_in_naive_bayes(1)[1]
    prices = [remedy.price for remedy in found.remedies]
    assert prices == sorted(prices)
    best = found.remedies[0]
    before, after = (
        sw.learning_curve(model, table, sizes=[800], repeats=40, random_state=1, fast=False).risk[0]
        for model in (GaussianNB(), best.estimator)
    )
    assert best.price == pytest.approx(after / before - 1, abs=0.02)
    assert best.price_low < best.price < best.price_high
    assert f"{-best.price:.0%} lower" in best.summary


def test_a_constant_is_no_remedy_though_it_removes_the_rise():
    _, case, plans = explained(plants.rare_levels_in_naive_bayes)

    def drowned(case):
        yield candidates.with_floor(case, 1_000)

    assert cured(case, Change("", estimator=next(drowned(case)).estimator))
    assert all("1000" not in remedy.name for remedy in find_remedies([([drowned], case)], [case], plans))
    assert any("the same prediction: 'a floor under the variances" in note for note in map(str, case.lab.findings()))


def test_a_cure_that_is_worse_than_a_guess_does_not_end_the_search():
    sizes = geometric_sizes(4, 800, 40, [400, 21, *halvings(4, 800)])  # from where a class has to be swapped in
    found = sw.analyze(GaussianNB(), *plants.flags_and_copies(), sizes=sizes, loss="zero-one", rivals=False)
    best, floor = found.remedies
    assert floor.removes_rise
    assert best.curve.last_risk < found.curve.setup.baseline < floor.curve.last_risk < found.curve.last_risk
    assert ["ignoring the features" in remedy.summary for remedy in found.remedies] == [False, True]


def test_a_remedy_that_is_much_worse_at_the_full_size_is_left_out():
    table = sw.Table(*plants.linear_rows(0, 150, 8))
    (case,), plans = cases_and_plans(sw.LeastSquares(), table, {"sizes": [4, 9, 120], "repeats": 20})

    def heavy(case):
        yield candidates.Candidate("heavy", sw.LeastSquares(200), "sw.LeastSquares(200)")

    assert find_remedies([([heavy], case)], [case], plans) == []
    assert any("worse at the largest size: 'heavy'" in note for note in map(str, case.lab.findings()))


def test_the_code_that_leaves_out_columns_builds_a_model_that_ignores_them():
    cause, case, _ = explained(plants.copies_in_naive_bayes)
    (candidate,) = candidates.fewer_columns(case)
    *imports, expression = candidate.code.split("; ")
    exec("\n".join(imports), names := {"model": GaussianNB()})
    X, y = case.lab.source.example()
    model = eval(expression, names).fit(X, y)
    assert one_line(model) == one_line(candidate.estimator)
    assert (model.predict(X.assign(**dict.fromkeys(cause.evidence["columns"], 99.0))) == model.predict(X)).all()


@pytest.mark.parametrize("impute", [False, True])
@pytest.mark.parametrize("name", ["naive-bayes", "lda", "linear", "least-squares", "knn", "boosting", "svm"])
def test_every_remedys_flags_build_its_estimator(name, impute):
    model = sw.named_model(name, classify=name != "svm", impute=impute)
    _, case, _ = explained(plants.rare_levels_in_naive_bayes)
    table = sw.Table(case.lab.source.rows.X, case.lab.source.rows.y.astype(int))
    case = replace(case, lab=Lab(model, table, None, case.curve, Options()))
    proposals = ("stronger_penalty", "tuned_ridge", "variance_floor", "clipping", "ranks", "squares")
    found = [each for proposal in proposals for each in getattr(candidates, proposal)(case) if each.arguments]
    assert len(found) >= 3
    for candidate in found:
        values = ([value for flag, value in candidate.arguments if flag == each] for each in ("--prepare", "--set"))
        assert one_line(with_changes(model, *values)) == one_line(candidate.estimator)


@pytest.mark.parametrize(
    ("preparations", "settings", "message"),
    [
        (["sale"], [], "Did you mean 'scale'"),
        ([], ["var_smooth=1"], "GaussianNB has no parameter 'var_smooth'. Did you mean 'var_smoothing'"),
        ([], ["var_smoothing"], "a name and one value"),
        ([], ["var_smoothing=1,2"], "a name and one value"),
        ([], ["var_smoothing={[1]},2"], "a name and one value"),
    ],
)
def test_a_mistyped_change_is_named(preparations, settings, message):
    with pytest.raises(ValueError, match=message):
        with_changes(load_model("naive-bayes", classify=True), preparations, settings)


def test_a_setting_is_found_inside_a_wrapped_model():
    assert with_changes(load_model("svm", classify=False), [], ["C=3"])[-1].regressor.C == 3


def test_a_word_does_not_pass_for_true():
    model = with_changes(load_model("least-squares", classify=False), [], ["fit_intercept=no"])
    with pytest.raises(ValueError, match="True or False, not 'no'"):
        model.fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("alpha", "points", "said", "unsaid"),
    [
        (1, ([100, 0.2], [8, 0.4], [0.05, 0.95]), "that lack them, as 32% do at 22 rows", "more chances"),
        (0, ([1, 0.1], [1, 1], [0.001, 0.999]), "more chances to meet them", "lack"),
    ],
)
def test_leverage_says_which_training_sets_do_the_harm(alpha, points, said, unsaid):
    (cause,) = sw.analyze(sw.LeastSquares(alpha, fit_intercept=False), sw.Discrete(*points), sizes=[1, 22, 40]).causes
    assert cause.kind == "leverage"
    assert said in cause.summary
    assert unsaid not in cause.summary


def test_the_notes_name_what_is_left_out_and_nothing_that_is_listed():
    table = sw.Table(*plants.linear_rows(0, 150, 8))
    (case,), plans = cases_and_plans(sw.LeastSquares(), table, {"sizes": [4, 9, 120], "repeats": 20})

    def penalties(*alphas):
        return lambda case: [candidates.Candidate(f"ridge {each}", sw.LeastSquares(each), str(each)) for each in alphas]

    tried = [penalties(200, 1), penalties(0.01)]
    assert [remedy.name for remedy in find_remedies([(tried, case)], [case], plans)] == ["ridge 1"]
    (note,) = (note for note in map(str, case.lab.findings()) if note.startswith("Tried"))
    assert "leaving the worst rise" in note
    assert note.endswith(": 'ridge 0.01'.")


def test_a_price_is_worded_with_its_doubt_and_in_the_units_of_the_error():
    assert "up to 20% higher" in _priced(Gains(0, -0.2, 0.2), rooted=False)
    assert _priced(Gains(0, -0.02, 0.02), rooted=False) == "so the error there is about the same"
    assert _priced(Gains(-0.3, -0.4, -0.2), rooted=True) == "so the typical error, its root, is 30% lower"
    assert _priced(Gains(-0.999, -1, -0.9), rooted=False) == "so the error there is over 99% lower"


def test_a_rise_that_has_long_passed_gets_no_experiment_until_its_sizes_are_named():
    table = sw.Table(*plants.linear_rows(0, 1_000, 8))
    found = sw.analyze(sw.LeastSquares(), table, rivals=False)
    assert found.diagnosis.rises and not found.diagnosis.matters
    assert found.causes == found.remedies == []
    assert found.curve.risk.tolist() == sw.learning_curve(sw.LeastSquares(), table).risk.tolist()
    (hint,) = in_passing(found)
    sizes = [int(size) for size in hint.sentence.rpartition(" ")[2].rstrip(".").split(",")]
    for named in (sizes, [*sizes, 800]):
        studied = sw.analyze(sw.LeastSquares(), table, sizes=named, rivals=False)
        assert [cause.kind for cause in studied.causes] == ["interpolation"]
        assert studied.remedies[0].removes_rise


def test_rare_rows_that_still_make_most_of_the_error_are_followed_up_however_early_their_rise_ends():
    X, y = plants.rising_rows(0)
    found = sw.analyze(plants.THROUGH_ORIGIN, X, y, rivals=False)
    assert sorted(found.causes[0].evidence["rows"]) == np.flatnonzero(X == 1).tolist()
    assert found.remedies[0].price < -0.9


def test_a_learner_that_minds_the_order_gets_plain_repeats():
    table = sw.Table(*plants.rising_rows(0, 2_000, 0.005))

    def split(model):
        return rare_rows(
            Lab(model, table, None, sw.learning_curve(model, table, sizes=[9], repeats=2), Options())
        ).split

    assert split(plants.THROUGH_ORIGIN)
    assert not split(SGDRegressor(fit_intercept=False, shuffle=False))


def test_the_peak_of_a_line_without_an_intercept_on_centred_features_is_interpolation():
    X, y = plants.linear_rows(0, 150, 12)
    model = with_changes(sw.named_model("least-squares", classify=False), [], ["fit_intercept=false"])
    assert sw.analyze(model, X, y + 1, rivals=False).causes[0].kind == "interpolation"


def test_a_remedy_is_checked_for_being_constant_on_the_whole_table():
    class GivesUp(sw.TunedRidge):
        def fit(self, X, y):
            return super().fit(X * (len(y) < 150), y)

    table = sw.Table(*plants.linear_rows(0, 150, 8))
    (case,), plans = cases_and_plans(sw.LeastSquares(), table, {"sizes": [4, 9, 120], "repeats": 20})
    assert find_remedies([([lambda case: [candidates.Candidate("quits", GivesUp(), "")]], case)], [case], plans) == []
    assert any("the same prediction: 'quits'" in note for note in map(str, case.lab.findings()))


@pytest.mark.parametrize(
    ("name", "classify"), [("naive-bayes", True), ("lda", True), ("linear", True), ("least-squares", False)]
)
def test_every_remedy_and_its_code_take_the_users_own_frame(name, classify):
    rng, rows = np.random.default_rng(0), 200
    X = pd.DataFrame({"town": pd.Categorical(rng.choice([*"abc", None], rows)), "size": rng.normal(size=rows)})
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(99, size=rows), "D")
    y = X["size"] + rng.normal(size=rows)
    X.loc[::9, ["size", "day"]], y = None, y > 0 if classify else y
    model, table = sw.named_model(name, classify=classify), sw.Table(X, y)
    curve = sw.learning_curve(model, table, sizes=[20, 160], repeats=2)
    lab, blamed = Lab(model, table, None, curve, Options()), Cause("", "", {"column_positions": [1, 2]})
    case = Case(lab, curve, lab.main, Rise(20, 160, 1, 1, 1, 0, None), None, blamed)
    proposals = {*candidates.QUICK_RESORTS, *candidates.LAST_RESORTS, *(p for e in EXPLANATIONS for p in e.remedies)}
    found = [candidate for propose in proposals for candidate in propose(case)]
    assert len(found) >= 9
    assert (("--drop", "town"),) in [candidate.arguments for candidate in found]
    for candidate in found:
        *imports, expression = candidate.code.split("; ")
        exec("\n".join(imports), names := {"sw": sw, "model": model})
        built, given = (seeded(each, 0).fit(X, y).predict(X) for each in (eval(expression, names), candidate.estimator))
        assert built.tolist() == given.tolist() and not pd.isna(given).any(), candidate.name


def test_follow_ups_keep_the_one_pass_path_behind_the_encoder():
    X, y = plants.linear_rows(0, 150, 12)
    X = pd.DataFrame(X).add_prefix("x").assign(town=pd.Categorical(np.arange(150) % 3))
    found = sw.analyze(sw.named_model("least-squares", classify=False), X, y, rivals=False)
    penalty = next(remedy for remedy in found.remedies if remedy.flags)
    assert "refit" not in {curve.method for curve in (*found.causes[0].curves.values(), penalty.curve)}


def test_holding_columns_is_leaving_them_out_on_the_same_draws():
    _, table, _ = plants.rare_levels_in_naive_bayes(0)
    held = Altered(table, Columns(table.rows).held(np.arange(2, 6)))
    fewer = sw.Table(table.rows.X[["age", "income"]], table.rows.y)
    ours, plain = (sw.learning_curve(GaussianNB(), source, sizes=[30, 300], repeats=4) for source in (held, fewer))
    assert ours.risk == pytest.approx(plain.risk)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**16), st.sampled_from([np.asarray, pd.DataFrame, sparse.csr_matrix, sparse.csc_array]))
def test_a_held_column_has_its_commonest_value_and_the_rest_is_untouched(seed, form):
    values = np.random.default_rng(seed).choice([0.0, 1.0, 2.0], size=(9, 3))
    X = form(values.copy())
    after = changed(X, Columns(Rows.whole(X, np.zeros(9))).held(np.array([1])))
    before, dense = (each.toarray() if sparse.issparse(each) else np.asarray(each) for each in (X, after))
    assert type(after) is type(X)
    assert (before == values).all()
    assert (dense[:, [0, 2]] == values[:, [0, 2]]).all()
    assert np.ptp(dense[:, 1]) == 0
    assert (values[:, 1] == dense[0, 1]).sum() == np.unique(values[:, 1], return_counts=True)[1].max()


def test_labels_and_gaps_keep_their_type_and_count_as_columns():
    frame = pd.DataFrame({"town": [*"aaaaaabbc", None], "kind": pd.Categorical([*"xxxxxxxxyy"])})
    frame["size"] = pd.array([1, 1, 1, 1, 1, 1, 2, None, None, None], dtype="Int64")
    columns = Columns(Rows.whole(frame, np.zeros(10)))
    assert columns.rare_share() == pytest.approx([0.15, 0.2, 0.1])
    assert columns.chance_of_one_value(2) == pytest.approx([(8 / 9) ** 2, (7 / 9) ** 2, (8 / 9) ** 2])
    after = changed(frame, columns.held(np.arange(3)))
    assert after.drop_duplicates().to_numpy().tolist() == [["a", "x", 1]]
    assert after.dtypes.tolist()[:2] == frame.dtypes.tolist()[:2]
