"""The fit and the score must be those that the user's own code would get."""

import json
import subprocess
import sys
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import ensemble, metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, Ridge, SGDClassifier, SGDRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from support.models import ClassSpy, Spy, class_rows, linear_rows, numbered, watched

import samplewise as sw
from samplewise.cli.main import main
from samplewise.cli.models import with_gaps_filled
from samplewise.core.rows import Rows

SMALL = {"sizes": [60], "repeats": 2}


def risk(model, data, y=None, **options):
    return sw.learning_curve(model, data, y, **SMALL | options).risk


def on_own_test(model, rows, test, loss, **design):
    return sw.learning_curve(model, sw.Table(*rows, test=test, **design), sizes=[1.0], repeats=2, loss=loss)


def command(capsys, tmp_path, frame, *flags):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    main(["analyze", str(path), "--target=y", "--sizes=50,100", "--repeats=2", "--no-follow-up", "--json", *flags])
    return json.loads(capsys.readouterr().out)["curve"]


class Weighed(ClassifierMixin, BaseEstimator):
    """On rows whose weight is one more than their feature, it records whether each fit got just those."""

    fits: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None):
        self.fits.append(sample_weight is not None and np.array_equal(sample_weight, X[:, 0] + 1))
        self.classes_, self.coef_ = np.unique(y), np.ones((1, X.shape[1]))
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)

    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)


class Watched(GroupKFold):
    """On numbered rows in groups of four, it records whether each split got their groups."""

    splits: ClassVar[list] = []

    def split(self, X, y=None, groups=None):
        self.splits.append(np.array_equal(pd.factorize(groups)[0], pd.factorize(X[:, 0] // 4)[0]))
        return super().split(X, y, groups)


def piped(model):
    return make_pipeline(FunctionTransformer(), model)


def searched(model, **options):
    return GridSearchCV(model, {}, **{"cv": 2} | options)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda m: piped(piped(m)),
        lambda m: piped(searched(piped(m))),
        lambda m: CalibratedClassifierCV(piped(m), cv=2),
        lambda m: make_pipeline(StandardScaler(with_mean=False, with_std=False), OneVsRestClassifier(piped(m))),
        lambda m: searched(CalibratedClassifierCV(piped(m), cv=2), scoring="accuracy"),
        lambda m: CalibratedClassifierCV(searched(piped(m), cv=GroupKFold(2)), cv=2),
        lambda m: ensemble.StackingClassifier([("a", piped(m))], GaussianNB(), cv=GroupKFold(2)),
        lambda m: make_pipeline(FunctionTransformer(lambda X: np.c_[X, X]), RFECV(m, cv=2)),
        lambda m: ensemble.VotingClassifier([("a", piped(m)), ("b", m)]),
        lambda m: GridSearchCV(Pipeline([("last", GaussianNB())]), {"last": [m]}, cv=GroupKFold(2)),
    ],
)
def test_weights_reach_the_inner_model(wrap):
    Weighed.fits.clear()
    risk(
        wrap(Weighed()),
        sw.Table(numbered(100), np.arange(100) % 2, weights=np.arange(1, 101), groups=np.arange(100) // 4),
    )
    assert Weighed.fits and all(Weighed.fits)


@pytest.mark.parametrize(
    "model",
    [
        piped(KNeighborsClassifier()),
        CalibratedClassifierCV(KNeighborsClassifier()),
        searched(piped(KNeighborsClassifier())),
    ],
)
def test_weights_that_would_be_lost_are_refused(model):
    with pytest.raises(ValueError, match="KNeighborsClassifier does not take sample weights"):
        risk(model, sw.Table(*class_rows(100), weights=np.arange(100)))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        searched(Ridge(), cv=Watched(2)),
        piped(LassoCV(cv=Watched(2))),
        make_pipeline(FunctionTransformer(lambda X: np.c_[X, X]), RFECV(Ridge(), cv=Watched(2)), Ridge()),
        searched(piped(searched(Ridge(), cv=Watched(2))), cv=Watched(2)),
        TransformedTargetRegressor(searched(Ridge(), cv=Watched(2))),
    ],
)
def test_groups_reach_every_inner_splitter(model, routing):
    Watched.splits.clear()
    with sklearn.config_context(enable_metadata_routing=routing):
        found = risk(model, sw.Table(numbered(100), linear_rows(100)[1], groups=np.arange(100) // 4))
    assert np.isfinite(found) and Watched.splits and all(Watched.splits)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("wrap", [lambda model: model, piped])
def test_stacking_keeps_groups_whole_in_its_inner_splits(wrap, routing):
    model = wrap(ensemble.StackingRegressor([("a", watched())], Ridge(), cv=GroupKFold(3)))
    with sklearn.config_context(enable_metadata_routing=routing):
        risk(model, sw.Table(numbered(100), linear_rows(100)[1], groups=np.arange(100) // 4))
    inner = [(train, test) for train, test in Spy.splits() if len(train) < 60]
    assert len(inner) == 6 and not any(set(train // 4) & set(test // 4) for train, test in inner)


@pytest.mark.parametrize("groups", [None, np.arange(100) // 4])
def test_groups_that_cannot_arrive_are_explained(groups):
    class Wrapper(RegressorMixin, BaseEstimator):
        predict = None

        def fit(self, X, y):
            return searched(Ridge(), cv=GroupKFold(2)).fit(X, y)

    with pytest.raises(ValueError, match="splitter inside the model needs groups"):
        risk(Wrapper(), sw.Table(*linear_rows(100), groups=groups))


class Gambler(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.guess_ = np.random.random()
        return self

    def predict(self, X):
        return np.full(len(X), self.guess_)


@pytest.mark.parametrize(
    "model",
    [
        piped(LassoCV(cv=KFold(2, shuffle=True))),
        LassoCV(cv=ShuffleSplit(1)),
        GridSearchCV(Pipeline([("last", Ridge())]), {"last": [SGDRegressor()]}, cv=2),
        Gambler(),
    ],
)
def test_all_chance_inside_a_model_follows_the_seed(model):
    rows = linear_rows(100, features=10, noise=3)
    assert risk(model, *rows) == risk(model, *rows) != risk(model, *rows, random_state=1)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_a_generator_is_a_seed(generator):
    curve = sw.learning_curve(Ridge(), *linear_rows(100), random_state=generator(3), **SMALL)
    assert curve.risk == risk(Ridge(), *linear_rows(100), random_state=curve.setup["seed"])
    assert curve.risk == risk(Ridge(), *linear_rows(100), random_state=generator(3))


@pytest.mark.parametrize("design", [{}, {"time": np.arange(100)[::-1]}])
@pytest.mark.parametrize(
    ("given", "plain", "pairs"),
    [
        (KernelRidge(kernel="precomputed"), KernelRidge(), metrics.pairwise.linear_kernel),
        (searched(KernelRidge(kernel="precomputed")), KernelRidge(), lambda X: pd.DataFrame(X @ X.T)),
        (make_pipeline(KNeighborsRegressor(metric="precomputed")), KNeighborsRegressor(), metrics.pairwise_distances),
    ],
)
def test_a_precomputed_matrix_is_cut_on_both_axes(given, plain, pairs, design):
    X, y = linear_rows(100)
    y[7] = np.nan
    assert risk(given, sw.Table(pairs(X), y, **design)) == pytest.approx(risk(plain, sw.Table(X, y, **design)))
    with pytest.raises(ValueError, match="one column per row"):
        risk(given, X, y)


@pytest.mark.parametrize(
    "scorer",
    [
        metrics.get_scorer("roc_auc"),
        metrics.get_scorer("average_precision"),
        metrics.make_scorer(metrics.roc_auc_score, response_method="predict_proba"),
        metrics.make_scorer(metrics.average_precision_score, response_method=("predict_proba", "predict")),
    ],
)
def test_a_scorer_reads_the_output_that_it_prefers(scorer):
    model = SGDClassifier(loss="modified_huber", shuffle=False)  # its probabilities tie where its scores do not
    rows, test = class_rows(2), class_rows(80, seed=1)
    rows = (rows[0] + [[0], [1]], np.array([0, 1]))
    found = on_own_test(model, rows, test, scorer).risk[0]
    both_orders = [scorer(sklearn.clone(model).fit(rows[0][::way], rows[1][::way]), *test) for way in (1, -1)]
    assert found == pytest.approx(1 - np.mean(both_orders))


@pytest.mark.parametrize("classes", [3, 4])
def test_scores_for_pairs_of_classes_are_refused(classes):
    with pytest.raises(ValueError, match="ovr"):
        risk(piped(SVC(decision_function_shape="ovo")), *class_rows(100, classes=classes), loss="auc")


def test_an_undefined_loss_costs_only_its_size():
    def loss(y, predictions):
        return metrics.mean_gamma_deviance(y, predictions) + 0 * y

    X, y = linear_rows(200, features=8)
    found = risk(LinearRegression(), X, y + 14, sizes=[9, 150], repeats=10, loss=loss)
    assert np.isnan(found[0]) and np.isfinite(found[1])


def test_a_scorer_that_the_target_rules_out_says_why():
    with pytest.raises(ValueError, match="Logarithmic"):
        risk(Ridge(), *linear_rows(100), loss="neg_mean_squared_log_error")


@pytest.mark.parametrize(
    ("loss", "metric"),
    [
        ("top_k_accuracy", lambda y, p: metrics.top_k_accuracy_score(y, p, labels=range(4))),
        ("average_precision", lambda y, p: metrics.average_precision_score(y, p[:, :3] / p[:, :3].sum(1)[:, None])),
        ("roc_auc_ovo", lambda y, p: metrics.roc_auc_score(y, p[:, :3] / p[:, :3].sum(1)[:, None], multi_class="ovo")),
    ],
)
def test_a_class_missing_from_the_test_rows_is_scored_around(loss, metric):
    rows, test = class_rows(100, classes=4), class_rows(40, seed=1, classes=3)
    expected = 1 - metric(test[1], GaussianNB().fit(*rows).predict_proba(test[0]))
    assert on_own_test(GaussianNB(), rows, test, loss).risk[0] == pytest.approx(expected)


@pytest.mark.parametrize("design", [{}, {"groups": np.arange(200) // 2}, {"time": np.arange(200) // 50}])
def test_small_sizes_do_not_reorder_the_rows_of_large_ones(design):
    table, seen = sw.Table(numbered(200), np.where(np.arange(200) % 20, 0, np.arange(200) % 3 + 1), **design), []
    for sizes in ([120], [8, 120]):
        risk(watched(ClassSpy), table, sizes=sizes, repeats=1)
        seen.append(ClassSpy.splits()[-1][0].tolist())
    assert seen[0] == seen[1]


@pytest.mark.parametrize("neighbours", [1, 3])
@pytest.mark.parametrize("scaled", [False, True])
def test_small_sizes_do_not_hand_the_ties_of_large_ones_to_rare_classes(neighbours, scaled):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 2, (600, 2)), rng.choice(6, 600, p=[0.9] + [0.02] * 5)
    model = KNeighborsClassifier(neighbours)
    model = make_pipeline(StandardScaler(), model) if scaled else model
    alone, beside = (sw.learning_curve(model, X, y, sizes=sizes, repeats=6) for sizes in ([400], [8, 30, 400]))
    assert beside.method == "nearest-neighbours"
    assert beside.risk[-1] == pytest.approx(alone.risk[-1])


@pytest.mark.parametrize("sizes", [None, [5, 150]])
def test_a_strict_encoder_is_explained(sizes):
    X = pd.DataFrame({"kind": np.arange(200) % 25})
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), Ridge())
    assert "handle_unknown" in " ".join(sw.learning_curve(model, X, X.kind / 2, sizes=sizes, repeats=2).notes)


@pytest.mark.parametrize("loss", ["zero-one", "log"])
def test_xgboost_takes_any_labels_also_where_a_class_is_missing(loss):
    model = pytest.importorskip("xgboost").XGBClassifier(n_estimators=3)
    X, y = class_rows(100, classes=3)
    frame, options = pd.DataFrame(X, columns=["a<1", "b [kg]", "c"]), {"sizes": [2, 60], "loss": loss}
    found = risk(model, frame, np.array([2, 5, 9])[y], **options)
    assert np.isfinite(found).all() and found[1] == risk(model, X, y, loss=loss)


def test_lightgbm_takes_any_names_and_leaves_the_answer_alone(tmp_path):
    pytest.importorskip("lightgbm")
    X, y = class_rows(150)
    pd.DataFrame(X, columns=["a: b", "c d", "c_d"]).assign(y=y).to_csv(path := tmp_path / "rows.csv", index=False)
    flags = ["--target=y", "--model=lightgbm:LGBMClassifier", "--sizes=100", "--repeats=2", "--no-follow-up", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "samplewise", "analyze", path, *flags], capture_output=True, check=True
    )
    assert json.loads(done.stdout)["curve"]["risk"][0] < 0.4


def gappy():
    X, y = class_rows(150)
    frame = pd.DataFrame(X, columns=list("abc"))
    frame.loc[::9, "a"] = frame.loc[3, "b"] = np.nan
    return frame, y


@pytest.mark.parametrize(
    ("model", "place"),
    [
        (make_pipeline(StandardScaler(), ensemble.HistGradientBoostingClassifier(max_iter=2)), None),
        (make_pipeline(FunctionTransformer(np.nan_to_num), GaussianNB()), None),
        (searched(make_pipeline(SimpleImputer(), GaussianNB())), None),
        (make_pipeline(make_column_transformer(("passthrough", ["c"])), GaussianNB()), None),
        (searched(make_pipeline(make_column_transformer(("passthrough", ["b"])), GaussianNB())), 0),
        (make_pipeline(make_column_transformer((SimpleImputer(), ["a"]), remainder="passthrough"), GaussianNB()), 1),
    ],
)
def test_gaps_are_filled_only_for_a_model_that_cannot_take_them(model, place):
    found, note = with_gaps_filled("own:model", model, Rows.whole(*gappy()))
    assert (found is model and not note) if place is None else (isinstance(found[place], SimpleImputer) and note)
    assert risk(found, *gappy()) < 0.5


def test_the_command_says_that_it_filled_gaps(capsys, tmp_path):
    X, y = gappy()
    curve = command(capsys, tmp_path, X.assign(y=y), "--model=sklearn.naive_bayes:GaussianNB")
    assert "filled with the mean" in " ".join(curve["notes"])


def test_a_resampling_pipeline_keeps_its_class_and_refuses_weights():
    sampler = pytest.importorskip("imblearn.over_sampling").SMOTE()
    model = pytest.importorskip("imblearn.pipeline").make_pipeline(sampler, LogisticRegression())
    filled, _ = with_gaps_filled("own:model", model, Rows.whole(*gappy()))
    assert "failed" not in " ".join(sw.analyze(filled, *gappy(), sizes=[40, 80], repeats=2).notes)
    with pytest.raises(ValueError, match="SMOTE does not take sample weights"):
        risk(model, sw.Table(*class_rows(100), weights=np.arange(100)))


@pytest.mark.parametrize(("library", "table"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_other_kinds_of_frame_give_the_same_curve(library, table):
    X, y = linear_rows(100)
    frame = getattr(pytest.importorskip(library), table)(dict(zip("abc", X.T, strict=True)))
    assert risk(Ridge(), frame, y) == pytest.approx(risk(Ridge(), X, y))


def uneven(rows, seed=0):
    """The second class is the rarer."""
    X, y = class_rows(rows, seed=seed, classes=3)
    return X, y // 2


@pytest.mark.parametrize("scorer", ["f1", "average_precision"])
@pytest.mark.parametrize(
    ("labels", "positive", "expected"),
    [
        ((1, 2), None, 1),
        (("yes", "no"), None, 1),
        ((1, 0), None, 0),
        ((True, False), None, 0),
        ((1.0, 2.0), "1", 0),
        (("Yes", "No"), " yes", 0),
        ((True, False), "false", 1),
    ],
)
def test_the_positive_class_is_chosen_and_named(scorer, labels, positive, expected):
    rows, test = uneven(90), uneven(70, seed=1)
    spelled = [(X, np.array(labels)[y]) for X, y in (rows, test)]
    curve, model = on_own_test(GaussianNB(), *spelled, scorer, positive=positive), GaussianNB()
    score = metrics.get_scorer(scorer)(model.fit(rows[0], rows[1] == expected), test[0], test[1] == expected)
    assert curve.risk[0] == pytest.approx(1 - score)
    assert f"positive class is {labels[expected]!r}".removesuffix(".0") in " ".join(curve.notes)


def test_a_scorer_object_keeps_its_own_positive_class():
    rows, test = ((X, y + 1) for X, y in (uneven(90), uneven(70, seed=1)))
    for scorer, design in (
        (metrics.make_scorer(metrics.recall_score, pos_label=1), {"positive": 2}),
        (metrics.get_scorer("f1"), {}),
    ):
        curve = on_own_test(GaussianNB(), rows, test, scorer, **design)
        assert curve.risk[0] == pytest.approx(1 - scorer(GaussianNB().fit(*rows), *test))
        assert "positive class is 1." in " ".join(curve.notes)
    assert "positive" not in " ".join(on_own_test(GaussianNB(), rows, test, "f1_macro").notes)


def test_at_the_command_the_rarer_class_is_positive_even_if_it_is_0(capsys, tmp_path):
    X, y = uneven(150)
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=1 - y)
    rarer, asked = (command(capsys, tmp_path, frame, "--loss=f1", *flag) for flag in ([], ["--positive=1.0"]))
    assert "class is 0." in " ".join(rarer["notes"]) and "class is 1." in " ".join(asked["notes"])
    assert asked["risk"][-1] < rarer["risk"][-1]


@pytest.mark.parametrize(
    ("y", "message"), [(["a", "b"] * 10, "not one of the target's: 'a' and 'b'"), (range(20), "two classes")]
)
def test_a_positive_class_that_cannot_be_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        sw.Table(numbered(20), y, positive="c")


def test_a_checkpoint_knows_another_positive_class(tmp_path):
    risk(GaussianNB(), *uneven(100), loss="f1", checkpoint=tmp_path / "run")
    with pytest.raises(ValueError, match=r"positive class\. Name the other class"):
        risk(GaussianNB(), sw.Table(*uneven(100), positive=0), loss="f1", checkpoint=tmp_path / "run")


def test_a_loss_for_classes_refuses_a_quantity():
    with pytest.raises(ValueError, match="for classes"):
        risk(Ridge(), *linear_rows(100), loss="accuracy")


@pytest.mark.parametrize(
    "loss", ["f1", "f1_macro", "average_precision", metrics.make_scorer(metrics.matthews_corrcoef)]
)
@pytest.mark.parametrize("rows", [linear_rows, class_rows])
def test_a_scorer_of_labels_refuses_a_regressor(rows, loss):
    with pytest.raises(ValueError, match="for classes, but the model is a regressor"):
        risk(Ridge(), *rows(100), loss=loss)


def test_a_regressor_that_predicts_labels_may_be_scored_on_them():
    assert risk(KNeighborsRegressor(1), *class_rows(100), loss="balanced_accuracy") < 0.5


def test_a_stack_with_its_default_last_model_is_measured():
    members, options = [("bayes", GaussianNB())], {"sizes": [60], "repeats": 2, "loss": "log"}
    default, named = (ensemble.StackingClassifier(members, last) for last in (None, LogisticRegression()))
    expected = sw.learning_curve(named, *class_rows(100), **options).risk
    for model in (default, make_pipeline(default)):
        assert sw.learning_curve(model, *class_rows(100), **options).risk == pytest.approx(expected)
