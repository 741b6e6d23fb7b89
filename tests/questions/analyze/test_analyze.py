"""The whole job, on planted causes and healthy controls."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import plants

import samplewise as sw
from samplewise.core.result import one_line
from samplewise.learners.families import family_of
from samplewise.measure.options import Options
from samplewise.questions.explain import causes
from samplewise.questions.explain.case import cases_of
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.refine import refine
from samplewise.questions.explain.remedies.candidates import LAST_RESORTS, QUICK_RESORTS, clipping
from samplewise.questions.explain.remedies.gains import gains

SMALL_PEAK = {"sizes": [3, 5, 9, 16, 40], "repeats": 20}


def small_peak(estimator=None, **options):
    return sw.analyze(estimator or sw.LeastSquares(), *plants.linear_rows(0, 150, 8), **SMALL_PEAK | options)


@cache
def peak():
    return small_peak()


def cases_for(estimator, source, **options):
    curve = sw.analyze(estimator, source, follow_up=False, rivals=False, **options).curve
    lab = Lab(estimator, source, options.get("loss"), curve, Options())
    curve, plans = refine(lab, curve)
    return cases_of(lab, curve, sw.diagnose(curve), plans)


def without_times(analysis):
    def strip(value):
        if isinstance(value, dict):
            return {key: strip(item) for key, item in value.items() if key != "fit_time"}
        return [strip(item) for item in value] if isinstance(value, list) else value

    return json.dumps(strip(analysis.to_dict()), allow_nan=False)


@pytest.mark.parametrize(
    ("kind", "plant"),
    [
        ("interpolation", plants.polynomial_coarse_grid),
        ("leverage", plants.rare_point),
        ("surrogate", plants.mean_scored_by_hits),
        ("switching", plants.two_slopes),
        ("drift", plants.changed_regime),
        ("drift", plants.turning_boundary),
        ("unknown", plants.tiring),
    ],
)
def test_a_planted_cause_comes_first(kind, plant):
    estimator, source, options = plant(0)
    assert causes.find_causes(cases_for(estimator, source, **options))[0][0].kind == kind


@pytest.mark.parametrize("plant", [plants.ridge_table, plants.far_rows_on_the_line, plants.steady_time])
def test_a_healthy_curve_has_no_causes_and_is_left_as_measured(plant):
    estimator, source, options = plant(0)
    found = sw.analyze(estimator, source, **options)
    assert found.causes == found.remedies == []
    assert found.curve.risk.tolist() == sw.learning_curve(estimator, source, **options).risk.tolist()


def test_the_rising_distribution():
    found = sw.analyze(plants.THROUGH_ORIGIN, plants.RISING)
    assert found.diagnosis.rises == [(1, 70)]
    assert [(cause.kind, cause.evidence["rows"]) for cause in found.causes] == [("leverage", [0])]
    best = found.remedies[0]
    assert best.removes_rise
    assert best.curve.method == "exact"
    assert (best.curve.step_signs <= 0).all()


def test_the_periodic_distribution():
    found = sw.analyze(sw.LeastAbsolute(), plants.PERIODIC)
    (cause,) = found.causes
    assert (cause.kind, found.diagnosis.period) == ("switching", 11)
    assert [row["coef"] for row in cause.evidence["solutions"]] == [1, 10]
    sizes, steep = list(cause.lines.values())[1]
    assert steep[sizes == 11] == pytest.approx(0.9**11)
    assert found.curve.loss == "absolute" and any("what the model minimises" in note for note in found.curve.notes)


def test_rare_rows_are_found_though_the_first_curve_shows_no_rise_and_are_named():
    X, y = plants.rising_rows(3)
    y[:5] = np.nan
    table = sw.Table(pd.DataFrame(X, columns=["x"], index=np.arange(len(y)) + 100_000), y)
    options = {"sizes": [2, 70], "repeats": 10}
    assert not sw.diagnose(sw.learning_curve(plants.THROUGH_ORIGIN, table, **options)).rises
    (cause, _), *_ = causes.find_causes(cases_for(plants.THROUGH_ORIGIN, table, **options))
    assert sorted(cause.evidence["rows"]) == np.flatnonzero(X == 1).tolist()
    assert f"rows {cause.evidence['rows'][0] + 100_000}," in cause.summary


def test_features_can_be_dropped_behind_an_encoder_whose_width_changes():
    X, y = plants.linear_rows(0, 300, 1)
    labels = np.random.default_rng(0).integers(4, size=(300, 6))
    model = Pipeline(
        [("encode", OneHotEncoder(handle_unknown="ignore", sparse_output=False)), ("fit", sw.LeastSquares())]
    )
    cases = cases_for(model, sw.Table(labels, y - X[:, 0] + labels[:, 0]), sizes=[8, 19], repeats=20)
    (cause, _), *_ = causes.find_causes(cases)
    assert (cause.kind, cause.evidence["parameters"]) == ("interpolation", 19)


def test_dropping_an_only_feature_is_no_evidence_of_interpolation():
    points = sw.Discrete([1, "1/4"], [1, 1], [0.3, 0.7])
    cases = cases_for(sw.LeastAbsolute(), points, loss="absolute", sizes=range(1, 9))
    assert [cause.kind for cause, _ in causes.find_causes(cases)] == ["switching"]


def test_switching_is_counted_on_a_simulator():
    estimator, source, _ = plants.two_slopes_simulator(0)
    cases = cases_for(estimator, source, loss="squared", sizes=[4, 5, 6], repeats=60)
    (cause, _), *_ = causes.find_causes(cases)
    assert cause.kind == "switching"
    assert sorted(row["risk"] for row in cause.evidence["solutions"]) == pytest.approx([0.394, 2.7], rel=0.05)


def test_switching_is_suspected_though_no_two_fits_score_exactly_alike():
    X, y = plants.rising_rows(0, 3_000, 0.3)
    table = sw.Table(np.where(X == 1, 1, 0.25), y + 0.005 * np.random.default_rng(1).normal(size=len(y)))

    def suspicion(model):
        curve = sw.learning_curve(model, table, loss="absolute", repeats=10)
        return causes.switching.suspect(Lab(model, table, "absolute", curve, Options()), curve)

    assert suspicion(sw.LeastAbsolute()).sizes[:5] == (2, 3, 4, 5, 6)
    assert suspicion(plants.THROUGH_ORIGIN) is None


def test_switching_is_suspected_though_most_draws_never_switch():
    estimator, source, options = plants.two_slopes_table(28)
    curve = sw.learning_curve(estimator, source, random_state=28, **options)
    assert np.mean(np.ptp(curve.evidence.repeat_risks, axis=1) > 1e-12) < 0.25
    assert causes.switching.suspect(Lab(estimator, source, None, curve, Options()), curve)


def test_a_rise_that_the_table_is_too_small_to_vouch_for_is_not_claimed():
    X = np.where(np.arange(5_000) % 10, 0.1, 1)[:, None]
    found = sw.analyze(sw.LeastAbsolute(), X, np.ones(len(X)), loss="absolute", sizes=range(8, 15), random_state=1)
    assert not found.diagnosis.rises
    assert any("did not bear the rise out" in note for note in found.notes)
    assert "only more rows would settle it" in found.diagnosis.notes[0]


def test_a_peak_that_only_rare_wild_fits_make_is_found():
    estimator, source, options = plants.little_noise(0)
    first = sw.learning_curve(estimator, source, **options)
    assert (np.diff(first.median[first.sizes <= 26]) < 0).all()
    (cause, _), *_ = causes.find_causes(cases_for(estimator, source, **options))
    assert (cause.kind, cause.evidence["peak_size"]) == ("interpolation", 21)


@pytest.mark.parametrize(("features", "noise"), [(20, 0), (3, 0.1)])
def test_no_peak_is_sought_without_noise_or_at_a_handful_of_rows(features, noise):
    found = sw.analyze(sw.LeastSquares(), *plants.linear_rows(0, 300, features, noise))
    assert (found.diagnosis.shape, found.causes) == ("improving", [])
    assert not any("fresh repeats" in note for note in found.notes)


def test_a_majority_vote_switches_with_its_ties():
    points = sw.Discrete([0, 1], [0, 1], [0.3, 0.7])
    (case,) = cases_for(DummyClassifier(), points, sizes=range(1, 11))
    assert (case.curve.method, causes.switching.explain(case).evidence["period"]) == ("exact", 2)


def test_a_mean_is_fitted_for_squared_loss():
    _, source, options = plants.mean_scored_by_hits(0)
    (case,) = cases_for(DummyRegressor(), source, loss=options["loss"], sizes=[2, 64], repeats=40)
    (cause, _), *_ = causes.find_causes([case])
    assert (cause.kind, cause.evidence["own_loss"]) == ("surrogate", "squared")


def test_repeated_rows_explain_a_late_peak():
    X, y = (np.repeat(part, 4, axis=0) for part in plants.linear_rows(0, 40, 19))
    (cause, _), *_ = causes.find_causes(
        cases_for(sw.LeastSquares(), sw.Table(X, y, groups="none"), sizes=[10, 26, 80], repeats=20)
    )
    assert re.search("about 2[4-7] rows to hold 20 distinct", cause.summary)


def test_gains_are_paired_on_fewer_repeats_with_unequal_groups():
    X, y = plants.linear_rows(0, 200, 3)
    table = sw.Table(X, y, groups=np.random.default_rng(0).integers(30, size=200))
    many, few = (sw.learning_curve(sw.LeastSquares(), table, sizes=[40, 100], repeats=n) for n in (20, 6))
    assert gains(many, few).mean == pytest.approx(0, abs=1e-12)


def test_a_remedy_for_the_worst_rise_comes_before_one_for_a_small_early_peak():
    table = plants.drifting_level(0)
    found = sw.analyze(sw.LeastSquares(), table, sizes=[2, 4, 60, 1_600], max_fits=1_500)
    assert [cause.kind for cause in found.causes] == ["drift", "interpolation"]
    # A penalty would gain more at the wild peak, but nothing at the table's own size.
    assert [type(remedy.estimator) for remedy in found.remedies] == [sw.RecentWindow]


def test_clipping_remedies_far_rows_off_the_line():
    estimator, source, _ = plants.far_rows_off_the_line(0)
    (case,) = cases_for(estimator, source, sizes=[12, 40], repeats=4)
    (candidate,) = clipping(case)
    plan = case.plan.at(case.ends).times(20)
    plain, clipped = (case.lab.curve("", plan, model) for model in (estimator, candidate.estimator))
    assert clipped.risk[1] < clipped.risk[0] < plain.risk[0] < plain.risk[1]


def test_remedies_help_are_ordered_and_share_the_sizes():
    found = peak()
    assert len(found.remedies) > 1
    ranks = [remedy.price for remedy in found.remedies]
    assert ranks == sorted(ranks)
    for remedy in found.remedies:
        assert remedy.curve.sizes.tolist() == found.curve.sizes.tolist()
        assert remedy.curve.risk.mean() < found.curve.risk.mean()
        assert remedy.gain_low[found.curve.sizes == 9] > 0
    assert any("added" in note and "20 repeats" in note for note in found.notes)


def test_a_penalty_is_not_picked_for_its_gain_at_one_wild_size():
    model = Pipeline([("scale", StandardScaler()), ("fit", sw.LeastSquares())])
    found = sw.analyze(model, *plants.linear_rows(0, 150, 8, noise=0.2), sizes=[2, 6, 9, 20, 50, 80])
    assert len(found.remedies) == 2
    assert found.curve.risk[0] > 10 * np.var(plants.linear_rows(0, 150, 8)[1])
    assert all(remedy.curve.risk[-1] < 1.2 * found.curve.risk[-1] for remedy in found.remedies)


def test_a_recent_window_removes_drift():
    estimator, source, _ = plants.changed_regime(0)
    found = sw.analyze(estimator, source, sizes=[20, 100, 300, 1_200], repeats=10)
    (remedy,) = found.remedies
    assert remedy.removes_rise
    measured = found.curve.risk - remedy.curve.risk
    assert remedy.gain[0] == pytest.approx(0, abs=1e-9)
    assert 0.9 * measured[-1] < remedy.gain[-1] < measured[-1]  # less the luck of the window
    assert remedy.curve.risk[-1] < found.curve.risk[-1] / 2


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: Pipeline([("s", StandardScaler()), ("my model", m)])])
@pytest.mark.parametrize("name", ["linear", "least-squares", "lda", "naive-bayes", "svm"])
def test_every_line_of_code_builds_its_estimator(wrap, name):
    (case,) = cases_for(plants.THROUGH_ORIGIN, plants.RISING, sizes=[1, 70])
    case.lab.exact = False
    model = (
        plants.THROUGH_ORIGIN
        if name == "least-squares"
        else sw.named_model(name, classify=name in ("lda", "naive-bayes"))
    )
    case.lab.estimator = model = wrap(model)
    case.lab.family = family_of(model)
    proposals = {*QUICK_RESORTS, *LAST_RESORTS, *(propose for each in causes.EXPLANATIONS for propose in each.remedies)}
    candidates = [candidate for propose in proposals for candidate in propose(case)]
    assert len(candidates) >= 5
    for candidate in candidates:
        *imports, expression = candidate.code.split("; ")
        names = {"sw": sw, "model": model}
        exec("\n".join(imports), names)
        assert one_line(eval(expression, names)) == one_line(candidate.estimator)


def test_a_resumed_or_parallel_analysis_is_identical(tmp_path):
    path = tmp_path / "run"
    sw.learning_curve(sw.LeastSquares(), *plants.linear_rows(0, 150, 8), checkpoint=path, **SMALL_PEAK)
    whole = path.read_text()
    path.write_text("".join(whole.splitlines(keepends=True)[:4]))
    resumed = without_times(small_peak(checkpoint=path, n_jobs=2))
    unannounced = re.sub('{"kind": "resumed".*?}}(, )?|"Resumed from a checkpoint[^"]*", ', "", resumed)
    assert resumed != unannounced == without_times(peak())
    assert path.read_text().count("\n") == whole.count("\n")


class Counting(sw.LeastSquares):
    fits = 0

    def fit(self, X, y, sample_weight=None):
        Counting.fits += 1
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize("max_fits", [0, 300])
def test_follow_ups_keep_to_their_budget(max_fits):
    Counting.fits = 0
    found = small_peak(Counting(), max_fits=max_fits)
    assert Counting.fits - 100 <= max_fits
    assert found.diagnosis.rises
    assert any("Raise max_fits" in note for note in found.notes)


def test_follow_ups_can_be_turned_off():
    Counting.fits = 0
    found = small_peak(Counting(), follow_up=False)
    assert (Counting.fits, found.causes, found.remedies) == (100, [], [])


def test_a_slow_model_gets_half_the_work_of_its_curve():
    table = sw.Table(*plants.linear_rows(0))
    curve = sw.learning_curve(sw.LeastSquares(), table, fast=False, repeats=2, sizes=range(2, 240))
    curve = replace(curve, setup=replace(curve.setup, repeats=20))
    lab = Lab(RandomForestRegressor(), table, None, curve, Options())
    assert lab.budget.max_fits == int(lab.main_cost / 2)


def test_a_failing_experiment_costs_a_note(monkeypatch):
    broken = Explanation("interpolation", lambda case: 1 / 0)
    monkeypatch.setattr(causes, "EXPLANATIONS", (broken,))
    found = small_peak(max_fits=300)
    assert [cause.kind for cause in found.causes] == ["unknown"]
    assert any("ZeroDivisionError" in note for note in found.notes)


def test_follow_ups_show_progress(capsys):
    small_peak(progress=True, max_fits=400)
    assert "Checking a suspected rise" in capsys.readouterr().err


def test_a_second_look_at_part_of_a_curve_survives_saving(tmp_path):
    X, y = plants.linear_rows(0, 100_000, 8)
    (case,) = cases_for(sw.LeastSquares(), sw.Table(X, y), sizes=[4, 9, 30, 80_000], repeats=10)
    assert case.plan.sizes[-1] == 30
    assert case.plan.test_rows == 1_000
    case.curve.save(tmp_path / "curve.json")
    assert sw.diagnose(sw.load(tmp_path / "curve.json")).evidence == [case.rise]


def test_a_distribution_too_large_to_sum_is_sampled():
    X, y = plants.linear_rows(0, 60, 2)
    found = sw.analyze(sw.LeastSquares(), sw.Discrete(X, y, ["1/60"] * 60), sizes=[20, 80], repeats=10)
    assert found.curve.method != "exact"
    assert "sampled, not exact" in found.notes[0]


@pytest.mark.parametrize("max_fits", [-1, 1.5, True])
def test_a_bad_budget_is_named(max_fits):
    with pytest.raises(ValueError, match="max_fits"):
        small_peak(max_fits=max_fits)
