"""The calls whose outcomes the releases wrote into `files`. They use public names alone, and must not change."""

import contextlib
import io
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import samplewise as sw
from samplewise.cli.main import main

FILES = Path(__file__).parent / "files"

# Whole numbers, so that the data has the same bytes on every platform.
ROW = np.arange(60, dtype=np.int64)
X = np.column_stack([ROW * 7 % 23, ROW**2 % 17, ROW * 5 % 13]).astype(float)
AMOUNT = X[:, 0] + 2 * X[:, 1] + ROW**3 % 19
LABEL = (AMOUNT > 36).astype(np.int64)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "colour": pd.Categorical.from_codes(ROW % 3, ["red", "tan", "sky"])})
_SCATTER = np.arange(1200) ** 2 % 7
FEW = {"sizes": [6, 12, 18, 24, 36, 48], "repeats": 4}
RISING = ([1, "1/10"], [1, 1], [0.001, 0.999])
PERIODIC = ([1, "1/10"], [1, 1], [0.1, 0.9])

_BRIEFLY = "--sizes 8,16,24,32,48 --repeats 2"
COMMANDS = {
    "analyze": f"analyze loans.csv --target paid --model lda --loss zero-one --loss brier --goal 0.2 {_BRIEFLY}",
    "compare": f"compare loans.csv --target b --model linear --model tree --loss squared --loss absolute {_BRIEFLY}",
    "sweep": "sweep loans.csv --target paid --model tree --param max_depth --values 1,2,None --repeats 2",
    "map": "sweep loans.csv --target paid --model tree --param max_depth --values 1,None --sizes 12,24 --repeats 2",
    "exact": "exact rising.csv --sizes 1:12",
    "forecast": "forecast errors.csv --at 3200 --goal 0.15",
}


def printed(command, *more):
    with contextlib.chdir(FILES), contextlib.redirect_stdout(io.StringIO()) as out:
        assert main([*command.split(), *map(str, more), "--quiet"]) == 0
    return out.getvalue()


def json_of(command, *more):
    return json.loads(printed(command, *more, "--json"))


def imported():
    sizes = 25 * 2 ** np.arange(7)
    return sw.Curve.from_points(sizes, 0.1 + sizes**-0.5, train_risk=0.1 - 0.3 * sizes**-0.5)


def looked_at_twice():
    sizes = [4, 9, 16, 32, 64, 128, 256, 512]
    return sw.analyze(sw.LeastSquares(), sw.gaussian_linear(8), sizes=sizes, repeats=6, max_fits=600, fast=False).curve


CURVES = {
    "regression": lambda: sw.learning_curve(Ridge(), X, AMOUNT, **FEW),
    "classification": lambda: sw.learning_curve(GaussianNB(), X, LABEL, **FEW),
    "scorer": lambda: sw.learning_curve(GaussianNB(), X, LABEL, loss="f1", **FEW),
    "accuracy": lambda: sw.learning_curve(GaussianNB(), X, LABEL, loss="accuracy", **FEW),
    "groups": lambda: sw.learning_curve(Ridge(), sw.Table(X, AMOUNT, groups=ROW // 3), repeats=4),
    "time": lambda: sw.learning_curve(Ridge(), sw.Table(X, AMOUNT, time=ROW), sizes=[4, 8, 12, 18, 24]),
    "noise-floor": lambda: sw.learning_curve(Ridge(), np.tile(X, (20, 1)), np.tile(AMOUNT, 20) + _SCATTER, **FEW),
    "simulator": lambda: sw.learning_curve(Ridge(), sw.noisy_sine(), **FEW),
    "second-look": looked_at_twice,
    "exact": lambda: sw.exact_curve(sw.LeastAbsolute(), sw.Discrete(*PERIODIC), sizes=range(1, 25), loss="absolute"),
    "closed-form": lambda: sw.minimum_norm_curve(sw.gaussian_linear(6), sizes=[2, 4, 6, 10, 20, 40, 80, 160]),
    "imported": imported,
    "sweep": lambda: sw.complexity_curve(
        DecisionTreeRegressor(), X, AMOUNT, param="max_depth", values=[1, 3, None], repeats=4
    ),
}


def _encoded_ridge():
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough"), Ridge())


def _measuring(estimator, data, y, **options):
    def run(checkpoint):
        return [sw.learning_curve(estimator, data, y, checkpoint=checkpoint, **options).to_dict()]

    return [estimator], run


def _comparing(**models):
    def run(checkpoint):
        found = sw.compare(models, X, AMOUNT, checkpoint=checkpoint, **FEW)
        return [found.curves[name].to_dict() for name in models]

    return list(models.values()), run


def _command_line(checkpoint):
    answer = json_of("analyze loans.csv --target paid --repeats 4 --no-follow-up --checkpoint", checkpoint)
    return [answer.get("rivals", {}).get("linear", answer["curve"])]  # it was the default model


# Each has its estimators, and a function from the checkpoint's path to the curves as JSON.
CHECKPOINTS = {
    "explicit-sizes": _measuring(Ridge(), X, AMOUNT, **FEW),
    "defaults": _measuring(DecisionTreeRegressor(), X, AMOUNT),
    "logistic": _measuring(LogisticRegression(), X, LABEL, repeats=4),
    "forest": _measuring(RandomForestRegressor(n_estimators=5), X, AMOUNT, sizes=[8, 24, 48], repeats=4),
    "scorer": _measuring(DecisionTreeClassifier(), X, LABEL, loss="accuracy", **FEW),
    "categories": _measuring(_encoded_ridge(), FRAME, AMOUNT, sizes=[24, 48], repeats=4),
    "budget": _measuring(DecisionTreeRegressor(), X, AMOUNT, budget=600),
    "compare": _comparing(ridge=Ridge(), tree=DecisionTreeRegressor()),
    "command-line": ([SimpleImputer(), StandardScaler(), LogisticRegression()], _command_line),
}


@cache
def results():
    """A result of every type, which between them hold every nested record."""
    rising, periodic, line = sw.Discrete(*RISING), sw.Discrete(*PERIODIC), sw.LeastSquares(fit_intercept=False)
    crossing = {"stiff": Ridge(alpha=30), "free": sw.LeastSquares()}
    return {
        "learning_curve": CURVES["noise-floor"](),
        "complexity_curve": CURVES["sweep"](),
        "complexity_map": sw.complexity_map(Ridge(), X, AMOUNT, param="alpha", values=[1, 100], **FEW),
        "analyze": sw.analyze(Ridge(), X, AMOUNT, goal=30, follow_up=False, **FEW),
        "analyze_exactly": sw.analyze(line, rising, sizes=range(1, 13)),
        "compare": sw.compare(
            crossing, sw.gaussian_linear(4), sizes=[5, 6, 20, 40, 80, 160], repeats=40, loss="absolute"
        ),
        "diagnose": sw.diagnose(CURVES["exact"]()),
        "forecast": sw.forecast(imported(), [3200]),
        "rows_needed": sw.rows_needed(imported(), 0.12),
        "fit_ensemble": sw.fit_ensemble(line, sw.noisy_sine(), size=10, repeats=4),
        "approximation_error": sw.approximation_error(line, rising, sizes=[1, 5]),
        "no_free_lunch": sw.no_free_lunch(KNeighborsClassifier(1), 3, sizes=[1]),
        "step_ledger": sw.step_ledger(periodic, size=12),
        "linear_fit_check": sw.linear_fit_check(rising),
    }
