"""What each model's risk truly is at each size, on up to 10,000 rows that it never saw."""

import numpy as np
from hindsight.tasks import MODELS, Population
from sklearn.metrics import roc_auc_score

import samplewise as sw

TEST_ROWS = 10_000
_GOLDEN = (5**0.5 - 1) / 2
_SMALLEST_PROBABILITY = np.finfo(float).eps


def plan(rows: int) -> dict[int, int]:
    """The fits at each size. Small training sets vary most, and a small table has few rows left to test on."""
    fits = {80: 10, 180: 8, 400: 12, 1_250: 5, min(4_000, rows - 800): 3 if rows >= 8_000 else 5}
    for previous, size in ((4_000, 12_500), (12_500, 40_000)):
        if min(size, rows - 5_000) >= 2 * previous:
            fits[min(size, rows - 5_000)] = 1
    return fits


def risks(table: Population, size: int, repeat: int) -> dict[str, dict[str, float]]:
    """Each model's risk under each loss, after training on one window of the shuffled rows."""
    rows = len(table.y)
    start = int(rows * ((repeat + 1) * _GOLDEN % 1))
    train = (start + np.arange(size)) % rows
    test = np.setdiff1d(np.arange(rows), train)[:TEST_ROWS]
    if table.classes and len(set(table.y[train])) < 2:
        return {}
    found = {}
    for name in MODELS:
        model = sw.named_model(name, classify=bool(table.classes), impute=True)
        if "random_state" in model[-1].get_params():
            model[-1].set_params(random_state=repeat)
        found[name] = _scores(model.fit(table.X[train], table.y[train]), table, test)
    return found


def _scores(model, table: Population, test: np.ndarray) -> dict[str, float]:
    y = table.y[test]
    if not table.classes:
        return {"squared": float(np.mean((model.predict(table.X[test]) - y) ** 2))}
    chances = np.zeros((len(test), table.classes))
    chances[:, model.classes_] = model.predict_proba(table.X[test])
    scores = {
        "zero-one": float(np.mean(chances.argmax(axis=1) != y)),
        "log": float(-np.log(np.maximum(chances[np.arange(len(y)), y], _SMALLEST_PROBABILITY)).mean()),
    }
    if table.classes == 2:
        scores["auc"] = 1 - float(roc_auc_score(y, chances[:, 1]))
    return scores
