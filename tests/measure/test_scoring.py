"""The loss that a run gets when none is named, and the risks that frame a curve."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import (
    GammaRegressor,
    LogisticRegression,
    PoissonRegressor,
    QuantileRegressor,
    Ridge,
    TweedieRegressor,
)
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import samplewise as sw
from samplewise.cli.main import main
from samplewise.measure.scoring import settled

QUICK = {"sizes": [60, 120, 240], "repeats": 2}
LABELS_ONLY = OutputCodeClassifier(GaussianNB(), code_size=4, random_state=0)


def classes(*counts):
    y = np.random.default_rng(7).permutation(np.arange(len(counts)).repeat(counts))
    return np.random.default_rng(1).normal(size=(len(y), 2)) + y[:, None], y


def amounts(rows=300):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    return X, np.exp(X[:, 0] + np.random.default_rng(1).normal(size=rows) / 3)


def default_for(model, X, y, **design):
    return settled([None], [model], sw.Table(X, y, **design))[0][0]


@pytest.mark.parametrize(
    ("counts", "model", "loss"),
    [
        ((460, 40), GaussianNB(), "auc"),
        ((460, 40), LinearSVC(), "auc"),
        ((460, 40), LABELS_ONLY, "balanced_accuracy"),
        ((460, 40), sw.FunctionModel(lambda X, y, new: y[:1].repeat(len(new))), "balanced_accuracy"),
        ((450, 25, 25), GaussianNB(), "auc"),
        ((490, 10), GaussianNB(), "brier"),
        ((495, 5), LABELS_ONLY, "zero-one"),
        ((459, 40, 1), GaussianNB(), "brier"),
        ((400, 100), GaussianNB(), "zero-one"),
        ((250, 249, 1), GaussianNB(), "zero-one"),
        ((499, 1), GaussianNB(), "zero-one"),
        ((170, 160, 150, 20), GaussianNB(), "zero-one"),
    ],
)
def test_the_default_for_classes(counts, model, loss):
    assert default_for(model, *classes(*counts)) == loss


def test_a_curve_per_class_keeps_each_one_s_error_rate():
    X, y = classes(460, 40)
    assert default_for(GaussianNB(), X, y, segments=y) == "zero-one"
    assert default_for(GaussianNB(), X, y, segments=X[:, 0] > 0) == "auc"


@pytest.mark.parametrize(
    ("model", "loss"),
    [
        (Ridge(), "squared"),
        (sw.named_model("svm", classify=False), "squared"),
        (QuantileRegressor(), "absolute"),
        (make_pipeline(StandardScaler(), QuantileRegressor(quantile=0.8)), "quantile 0.8"),
        (GridSearchCV(PoissonRegressor(), {}), "poisson"),
        (TransformedTargetRegressor(GradientBoostingRegressor(loss="quantile", alpha=0.25)), "quantile 0.25"),
        (HistGradientBoostingRegressor(loss="gamma"), "gamma"),
        (GammaRegressor(), "gamma"),
        (TweedieRegressor(), "squared"),
        (TweedieRegressor(power=1.2), "tweedie 1.2"),
    ],
)
def test_a_regressor_gets_the_loss_that_it_minimises(model, loss):
    assert default_for(model, *amounts()) == loss


@pytest.mark.parametrize(
    ("library", "settings", "loss"),
    [
        ("xgboost", {}, "squared"),
        ("xgboost", {"objective": "reg:absoluteerror", "alpha": 0.3}, "absolute"),
        ("xgboost", {"objective": "reg:quantileerror", "quantile_alpha": 0.1}, "quantile 0.1"),
        ("xgboost", {"objective": "count:poisson"}, "poisson"),
        ("xgboost", {"objective": "reg:tweedie"}, "tweedie 1.5"),
        ("lightgbm", {}, "squared"),
        ("lightgbm", {"objective": "l1"}, "absolute"),
        ("lightgbm", {"objective": "quantile"}, "quantile 0.9"),
        ("lightgbm", {"objective": "tweedie", "tweedie_variance_power": 1.1}, "tweedie 1.1"),
        ("catboost", {}, "squared"),
        ("catboost", {"loss_function": "MAE"}, "absolute"),
        ("catboost", {"objective": "Poisson"}, "poisson"),
        ("catboost", {"loss_function": "Quantile"}, "absolute"),
        ("catboost", {"loss_function": "Quantile:alpha=0.75"}, "quantile 0.75"),
        ("catboost", {"loss_function": "Tweedie:variance_power=1.9"}, "tweedie 1.9"),
    ],
)
def test_a_booster_gets_the_loss_of_its_objective(library, settings, loss):
    kind = {"xgboost": "XGBRegressor", "lightgbm": "LGBMRegressor", "catboost": "CatBoostRegressor"}[library]
    assert default_for(getattr(pytest.importorskip(library), kind)(**settings), *amounts()) == loss


@pytest.mark.parametrize(
    ("loss", "metric", "setting"),
    [
        ("quantile 0.8", metrics.mean_pinball_loss, {"alpha": 0.8}),
        ("Quantile-.8", metrics.mean_pinball_loss, {"alpha": 0.8}),
        ("poisson", metrics.mean_poisson_deviance, {}),
        ("gamma", metrics.mean_gamma_deviance, {}),
        ("tweedie 1.3", metrics.mean_tweedie_deviance, {"power": 1.3}),
    ],
)
def test_those_losses_and_their_baselines_match_scikit_learn(loss, metric, setting):
    X, y = amounts()
    curve = sw.learning_curve(GammaRegressor(), sw.Table(X, y, test=(X, y)), sizes=[1.0], repeats=2, loss=loss)
    assert curve.risk[0] == pytest.approx(metric(y, GammaRegressor().fit(X, y).predict(X), **setting), rel=1e-4)
    constants = (metric(y, np.full(len(y), value), **setting) for value in (y.mean(), np.sort(y)[239]))
    assert curve.setup.baseline == pytest.approx(min(constants))


def test_every_public_function_settles_it_and_says_why():
    X, y = classes(370, 30)
    sweep = sw.complexity_curve(LogisticRegression(), X, y, param="C", values=[0.1, 1], repeats=2)
    analysis = sw.analyze(GaussianNB(), X, y, rivals={"line": LogisticRegression()}, **QUICK)
    compared = sw.compare({"bayes": GaussianNB(), "line": LogisticRegression()}, X, y, **QUICK)
    plan = sw.allocate(GaussianNB(), sw.Table(X, y, segments=np.arange(400) % 2), repeats=4)
    for curve in (
        sw.learning_curve(GaussianNB(), X, y, **QUICK),
        sweep,
        analysis.curve,
        compared.curves["line"],
        plan.curve,
    ):
        (reason,) = (each for each in curve.findings if each.kind == "default-loss")
        assert (curve.loss, curve.setup.loss, reason.severity) == ("auc", "auc", "info")
        assert "92.5%" in str(reason) and "--loss zero-one" in str(reason)
    assert analysis.rivals["line"].loss == "auc"
    assert not sw.learning_curve(GaussianNB(), X, y, loss="zero-one", **QUICK).notes


def test_compared_models_get_a_loss_that_suits_them_all():
    compared = sw.compare({"bayes": GaussianNB(), "codes": LABELS_ONLY}, *classes(370, 30), **QUICK)
    assert {curve.setup.loss for curve in compared.curves.values()} == {"balanced_accuracy"}
    compared = sw.compare({"mean": Ridge(), "counts": PoissonRegressor()}, *amounts(), **QUICK)
    assert {curve.loss for curve in compared.curves.values()} == {"squared"}


def test_a_rival_that_predicts_below_zero_has_a_finite_deviance():
    found = sw.analyze(PoissonRegressor(alpha=0), *amounts(), rivals={"line": Ridge()}, follow_up=False, **QUICK)
    assert found.curve.last_risk < found.rivals["line"].last_risk < np.inf


def test_a_checkpoint_under_the_error_rate_names_the_flag_that_resumes_it(tmp_path):
    rows, options = classes(370, 30), QUICK | {"checkpoint": tmp_path / "run"}
    sw.learning_curve(GaussianNB(), *rows, loss="zero-one", **options)
    with pytest.raises(ValueError, match="Give --loss zero-one to resume it"):
        sw.learning_curve(GaussianNB(), *rows, **options)


def gains(y, called):
    return np.where(called == 1, np.where(y == 1, 9.0, -1.0), 0)


@pytest.mark.parametrize(
    ("loss", "baseline", "perfect"),
    [
        ("f1", 1 - 2 * 0.25 / 1.25, None),
        ("balanced_accuracy", 0.5, None),
        ("average_precision", 0.75, None),
        (lambda y, called: np.where(y == 1, 2, 1) * (y != called), 0.5, None),
        (lambda y, called: -gains(y, called), -1.5, -2.25),
        (metrics.make_scorer(lambda y, called: gains(y, called).mean()), -1.5, -2.25),
        (metrics.make_scorer(lambda y, called: gains(y, called).sum()), -1.5 * 80, -2.25 * 80),
        (metrics.make_scorer(lambda y, called: np.sum(called * (2 * y - 1))), 0, -0.25 * 80),
    ],
)
def test_every_loss_has_the_risks_of_the_best_constant_and_of_perfection(loss, baseline, perfect):
    curve = sw.learning_curve(GaussianNB(), *classes(300, 100), sizes=[300], repeats=10, loss=loss)
    assert (curve.setup.baseline, curve.setup.perfect_risk) == (pytest.approx(baseline), pytest.approx(perfect))
    assert (perfect or 0) < curve.low[0]


def test_a_scorer_of_quantities_has_a_baseline():
    X, y = amounts()
    r2, percent = sw.learning_curves(
        Ridge(), X, y, losses=["r2", "neg_mean_absolute_percentage_error"], **QUICK
    ).values()
    assert r2.setup.baseline == pytest.approx(1)
    assert percent.setup.baseline == pytest.approx(min(np.mean(np.abs(y - each) / y) for each in y), rel=0.005)


def test_a_percentage_of_zero_is_refused():
    X, y = amounts()
    with pytest.raises(ValueError, match="divides by the target, which is 0"):
        sw.learning_curve(Ridge(), X, y.round() - 1, loss="neg_mean_absolute_percentage_error")


def test_a_logarithmic_error_counts_negative_predictions_as_zero():
    X, y = amounts()
    table, guesses = sw.Table(X, 50 * y, test=(X, 50 * y)), Ridge().fit(X, 50 * y).predict(X)
    curve = sw.learning_curve(Ridge(), table, sizes=[1.0], repeats=2, loss="neg_root_mean_squared_log_error")
    assert guesses.min() < -1 and "negative" in " ".join(curve.notes)
    assert curve.risk[0] == pytest.approx(metrics.root_mean_squared_log_error(50 * y, guesses.clip(0)))


def test_f1_of_three_classes_is_their_mean():
    curves = sw.learning_curves(GaussianNB(), *classes(100, 100, 100), losses=["f1", "f1_macro"], **QUICK)
    assert curves["f1"].loss == "1 − f1_macro" and (curves["f1"].risk == curves["f1_macro"].risk).all()


@pytest.mark.parametrize(
    ("goal", "counts", "loss"),
    [("accuracy 99%", (370, 30), "zero-one"), ("F1 0.9", (200, 200), "1 − f1"), ("F1 0.9", (130,) * 3, "1 − f1_macro")],
)
def test_a_goal_names_its_loss(goal, counts, loss):
    assert sw.analyze(GaussianNB(), *classes(*counts), goal=goal, follow_up=False, **QUICK).curve.loss == loss


@pytest.mark.parametrize(("goal", "loss"), [("RMSE 0.4", "squared"), ("MAE 0.4", "absolute")])
def test_a_goal_in_units_makes_stars_a_quantity(goal, loss, tmp_path):
    X, stars = classes(40, 50, 60, 50)
    np.savetxt(table := tmp_path / "t.csv", np.column_stack([X, stars + 1]), "%g", ",", header="a,b,stars", comments="")
    flags = ["--no-rivals", "--no-follow-up", "--repeats=2", "--quiet", f"--save={tmp_path / 'c.json'}"]
    assert main(["analyze", str(table), "--target=stars", "--goal", goal, *flags]) == 0
    assert (sw.load(tmp_path / "c.json").loss, sw.load(tmp_path / "c.json").setup.task) == (loss, "regression")


def test_a_segment_without_the_rare_class_gets_a_default_loss_that_can_score_it():
    X, y = classes(540, 60)
    site = np.where((y == 0) & (np.arange(600) % 2 == 0), "healthy", "mixed")
    curve = sw.learning_curve(GaussianNB(), sw.Table(X, y, segments=site), **QUICK)
    assert curve.loss == "brier" and np.isfinite(curve.segments["healthy"].risk).all()
