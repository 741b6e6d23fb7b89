"""Learning-curve tables as people publish them: each gives the curves that were put in, under their own names."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplewise.reading.curves import CurveOptions, read_curves
from samplewise.reading.options import ReadOptions

SIZES = [50, 100, 200, 400]
SCORES = {"knn": [0.6, 0.7, 0.75, 0.78], "svm": [0.5, 0.72, 0.8, 0.85]}
KNN = np.array(SCORES["knn"])
# Two seeds of two models, whose means are SCORES.
LONG = pd.DataFrame(
    [
        (model, size, seed, score + (0.01 if seed else -0.01))
        for model, scores in SCORES.items()
        for size, score in zip(SIZES, scores, strict=True)
        for seed in (0, 1)
    ],
    columns=["model", "size", "seed", "accuracy"],
)
ONE = LONG[LONG.model == "knn"].drop(columns="model")
ACROSS = pd.DataFrame(SCORES, SIZES).T


def table(**columns):
    return pd.DataFrame(columns)


@pytest.fixture
def curves_of(save):
    def run(source, no_header=False, **given):
        text = source if isinstance(source, str) else source.to_csv(index=False)
        return read_curves(save(text), ReadOptions(no_header=no_header), CurveOptions(**given)).by_model

    return run


TWO_MODELS = {
    "long": (LONG, {}),
    "an unknown column": (LONG.rename(columns={"model": "features"}), {}),
    "numbered models": (LONG.assign(model=LONG.model.map({"knn": 1, "svm": 25})).rename(columns={"model": "d"}), {}),
    "a setting named like a limit": (
        LONG.assign(model=(LONG.model == "svm") + 3).rename(columns={"model": "max_depth"}),
        {},
    ),
    "runs named for their model": (LONG.rename(columns={"model": "run"}), {}),
    "own seeds": (LONG.assign(seed=LONG.seed + 2 * (LONG.model == "svm")).rename(columns={"model": "kind"}), {}),
    "row names above sizes": (ACROSS.to_csv(), {"accuracy": True}),
    "a column beside the sizes": (ACROSS.assign(All=[0.8, 0.9]).rename_axis("model").to_csv(), {"accuracy": True}),
    "LCDB": (
        table(
            openmlid=3, learner=LONG.model, size_train=LONG["size"], size_test=500, outer_seed=LONG.seed, inner_seed=0
        ).assign(traintime=np.arange(16) % 3 / 10, score_train=1.0, score_valid=0.5, score_test=LONG.accuracy),
        {"accuracy": True, "risk_column": ["score_test"]},
    ),
    "MLflow": (
        table(run_id=[f"{i}f3a{i}" for i in range(16)], status="FINISHED").assign(
            **{"params.model": LONG.model, "params.train_size": LONG["size"], "metrics.val_acc": LONG.accuracy}
        ),
        {},
    ),
    "W&B runs": (
        table(
            Name=LONG.model + "-" + LONG["size"].astype(str) + "-" + LONG.seed.astype(str),
            n_train=LONG["size"],
            val_acc=LONG.accuracy,
        ),
        {},
    ),
    "W&B chart": (
        table(
            num_samples=SIZES, **{f"{m} - val/acc{end}": s for m, s in SCORES.items() for end in ("", "__MIN", "__MAX")}
        ),
        {},
    ),
    "a column per model": (table(n=SIZES, **SCORES), {"accuracy": True}),
    "chosen columns": (
        table(n=SIZES, other=[0.1, 0.2, 0.3, 0.4], **SCORES),
        {"accuracy": True, "risk_column": list(SCORES)},
    ),
    "a column per size": (
        "Method,50,100,200,400\nknn,60 ± 1,70 ± 1,75 ± 2,78 ± 1\nsvm,50 (2),72 (1),80 (1),85 (1)\n",
        {"accuracy": True},
    ),
    "metrics by row": (
        pd.concat([LONG.assign(metric="accuracy"), LONG.assign(metric="f1", accuracy=0.1)]).rename(
            columns={"accuracy": "value"}
        ),
        {"risk_column": ["accuracy"]},
    ),
    "JSON Lines": (LONG.to_json(orient="records", lines=True), {}),
    "JSON by run": (LONG.rename(index="run_{}".format).to_json(orient="index"), {}),
    "models named like measures": (LONG.assign(model=LONG.model.map({"knn": "MAE", "svm": "dice_net"}), lr=0.1), {}),
    "letter case": (LONG.assign(model=LONG.model.mask(LONG.index == 3, "KNN")), {}),
    "a ceiling for all models": (
        LONG.rename(columns={"accuracy": "hits"}).assign(best=0.9 + LONG["size"] / 10_000),
        {"accuracy": True},
    ),
    "a level baseline": (table(n=SIZES, chance_acc=0.5, **{f"{m}_acc": s for m, s in SCORES.items()}), {}),
    "two measures of each": (
        table(
            n=SIZES,
            **{f"{m}_{k}": np.array(s) - d for m, s in SCORES.items() for k, d in (("acc", 0.1), ("macro_f1", 0))},
        ),
        {"loss": "f1"},
    ),
}


@pytest.mark.parametrize("name", TWO_MODELS)
def test_models_are_kept_apart_and_their_repeats_averaged(curves_of, name):
    source, given = TWO_MODELS[name]
    curves = curves_of(source, **given)
    assert [curve.sizes.tolist() for curve in curves.values()] == [SIZES, SIZES]
    np.testing.assert_allclose([1 - curve.risk for curve in curves.values()], list(SCORES.values()))


ONE_MODEL = {
    "seeds": (ONE, {}),
    "times beside folds": (
        ONE.rename(columns={"seed": "fold"}).assign(fit_time=[0.1, 0.2, 0.2, 0.1, 0.1, 0.2, 0.3, 0.3]),
        {},
    ),
    "a tuned setting": (ONE.assign(best_k=[3, 5, 5, 3, 3, 3, 5, 5]), {}),
    "a setting that grows": (ONE.assign(batch=[8, 8, 8, 8, 32, 32, 32, 32]), {}),
    "a column per fold": (table(train_sizes=SIZES, fold1=KNN - 0.01, fold2=KNN + 0.01), {"accuracy": True}),
    "scikit-learn's splits": (
        table(n_samples=SIZES, split0_test_score=KNN - 0.01, split1_test_score=KNN + 0.01, std_test_score=0.01),
        {"accuracy": True},
    ),
    "scikit-learn's arrays": (
        json.dumps({"train_sizes": SIZES, "test_scores": np.c_[KNN - 0.01, KNN + 0.01].tolist()}),
        {"accuracy": True},
    ),
    "everyday names": (table(ntrain=SIZES, val_mean=KNN, val_std=0.01 * KNN), {"accuracy": True}),
    "named columns": (
        table(m=SIZES, quality=KNN, error=0.5),
        {"size_column": "M", "risk_column": ["quality"], "accuracy": True},
    ),
    "percentages of the rows": (table(train_pct=[12.5, 25, 50, 100], acc=KNN), {"total_rows": 400}),
    "fractions of the rows": (table(frac=[0.125, 0.25, 0.5, 1], acc=100 * KNN), {"total_rows": 400}),
    "shares beside rows": (table(train_size=[0.125, 0.25, 0.5, 1], n_train=SIZES, acc=KNN), {}),
    "a count of named things": (table(num_reviews=SIZES, acc=KNN), {}),
    "the only count": (ONE.rename(columns={"size": "patients"}), {}),
    "a spread in the name": (table(n=SIZES, **{"Accuracy, mean (SD)": [f"{v} (0.02)" for v in KNN]}), {}),
    "a spread in brackets": (table(n=SIZES, **{"acc (SD)": [f"{v} (0.02)" for v in KNN]}), {}),
    "an interval in the name": (table(n=SIZES, **{"acc (95% CI)": [f"{v} (0.4–0.9)" for v in KNN]}), {}),
    "Markdown": (
        "| n | acc |\n|:--|----:|\n" + "".join(f"| {n} | **{v}** |\n" for n, v in zip(SIZES, KNN, strict=True)),
        {},
    ),
    "a failed run": (pd.concat([ONE, table(size=[50], seed=2, accuracy=np.nan)]), {}),
    "no header": (table(a=SIZES, b=KNN).to_csv(index=False, header=False), {"no_header": True, "accuracy": True}),
}


@pytest.mark.parametrize("name", ONE_MODEL)
def test_one_model(curves_of, name):
    source, given = ONE_MODEL[name]
    (curve,) = curves_of(source, **given).values()
    assert (curve.sizes.tolist(), curve.scale.score) == (SIZES, "accuracy")
    np.testing.assert_allclose(1 - curve.risk, KNN)


def test_training_rows_in_a_long_table_are_not_averaged_with_test_rows(curves_of):
    (curve,) = curves_of(pd.concat([ONE.assign(split="train", accuracy=0.9), ONE.assign(split="test")])).values()
    np.testing.assert_allclose([curve.risk, curve.train_risk], [1 - KNN, [0.1] * 4])


def test_a_blank_is_one_models_setting_but_does_not_stand_for_several(curves_of):
    assert list(curves_of(LONG.replace("svm", ""))) == ["knn", "(missing)"]
    with pytest.raises(ValueError, match="line 4: column 'model' has no value, so the model of this row is not known"):
        curves_of(LONG.assign(model=LONG.model.where(LONG["size"] == 50)))


def test_a_curve_with_no_header_is_recognised(curves_of):
    with pytest.raises(ValueError, match="give --no-header"):
        curves_of("50,0.3\n100,0.2\n200,0.17\n400,0.15\n")


def test_a_chosen_model_column_does_not_excuse_another(curves_of):
    both = pd.concat([LONG.assign(dataset="a"), LONG.assign(dataset="b", accuracy=0.5)])
    names = ["knn, dataset=a", "svm, dataset=a", "knn, dataset=b", "svm, dataset=b"]
    assert list(curves_of(both, model_column=["model"])) == names


@pytest.mark.parametrize(
    ("name", "value", "given", "shown", "risk"),
    [
        ("rmse", 0.4, {}, "RMSE", 0.4),
        ("test_mse", 4, {}, "mean squared error", 4),
        ("val_loss", 0.4, {}, "loss", 0.4),
        ("error", 0.4, {}, "error rate", 0.4),
        ("word_error_rate", 0.4, {}, "error rate", 0.4),
        ("cost", 40, {"risk_column": ["cost"]}, "cost", 40),
        ("rmse", 4, {"loss": "squared"}, "RMSE", 4),
        ("test_neg_root_mean_squared_error", -3, {}, "RMSE", 3),
        ("test_score", -3, {}, "loss", 3),
        ("risk", 0.2, {"loss": "auc"}, "AUC", 0.2),
        ("Top-1 accuracy (%)", 75, {}, "accuracy", 0.25),
        ("top5_acc", 0.75, {}, "top 5 accuracy", 0.25),
        ("f1_score", 0.75, {"accuracy": True}, "F1", 0.25),
        ("F1 (macro)", 75, {}, "macro F1", 0.25),
        ("metrics.test_pr_auc", 0.75, {}, "average precision", 0.25),
        ("AUROC", 0.75, {}, "AUC", 0.25),
        ("R²", -0.5, {}, "R²", 1.5),
        ("score", -0.5, {"loss": "r2"}, "R²", 1.5),
    ],
)
def test_a_measure_keeps_its_name_and_direction(curves_of, name, value, given, shown, risk):
    (curve,) = curves_of(table(size=[10], **{name: value}), **given).values()
    assert (curve.scale.score or curve.scale.risk_name, curve.risk[0], curve.scale.rooted) == (shown, risk, False)


@settings(max_examples=15)
@given(
    column=st.sampled_from(["features", "alpha", "model_id", "dataset_id", "loss", "n_layers"]),
    labels=st.sampled_from([("2d", "full"), (1, 25), (0.1, 0.01), ("hinge", "log"), (True, False)]),
    seed=st.integers(0, 99),
)
def test_no_column_of_two_models_is_averaged_in_any_row_order(curves_of, column, labels, seed):
    rows = LONG.assign(model=LONG.model.map(dict(zip(SCORES, labels, strict=True)))).rename(columns={"model": column})
    curves = curves_of(rows.sample(frac=1, random_state=seed))
    np.testing.assert_allclose([1 - curves[str(label)].risk for label in labels], list(SCORES.values()))
