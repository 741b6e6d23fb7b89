"""What the column names of a curve from another framework mean."""

import re
from dataclasses import dataclass

_FILLER = {"mean", "avg", "average", "of", "rate", "pct", "percent", "abs", "set", "top", "1", "classification"}
_HELD_OUT = {"test", "testing", "val", "valid", "validation", "cv", "dev", "eval", "holdout", "generalization"}
_TRAINING = {"train", "training"}
_SIZE = {"n", "size", "sizes", "sample", "samples", "rows", "examples", "observations", "num", "number", "nrows"}
# Each measure with whether higher is better, and the loss that its name implies.
_MEASURES: dict[str, tuple[bool, str | None]] = {
    **dict.fromkeys(("risk", "error", "errors", "err", "loss", "losses"), (False, None)),
    **dict.fromkeys(("mse", "squared error", "squared loss"), (False, "squared")),
    **dict.fromkeys(("mae", "absolute error", "absolute loss"), (False, "absolute")),
    **dict.fromkeys(("logloss", "log loss", "cross entropy", "nll"), (False, "log")),
    **dict.fromkeys(("rmse", "root squared error"), (False, "unbounded")),
    **dict.fromkeys(("brier", "brier score"), (False, "brier")),
    **dict.fromkeys(("misclassification", "zero one loss"), (False, "zero-one")),
    **dict.fromkeys(("accuracy", "acc", "score", "scores", "accuracy score"), (True, "zero-one")),
    **dict.fromkeys(("auc", "roc auc"), (True, "auc")),
}


@dataclass(frozen=True)
class Measure:
    name: str
    kind: str
    training: bool
    score: bool
    loss: str | None
    percent: bool


def words_of(name: str) -> list[str]:
    """Splits snake_case, camelCase and plain words, and leaves out a remark in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\((?!column)[^)]*\)|\[.*\]", " ", name))
    return [word for word in re.findall(r"[a-z]+|\d+", spaced.casefold()) if word not in _FILLER]


def is_size(name: str) -> bool:
    """
    >>> [is_size(name) for name in ("N", "train_sizes", "Training set size", "test_size")]
    [True, True, True, False]
    """
    words = set(words_of(name))
    return bool(words & _SIZE) and words <= _SIZE | _TRAINING | {"data", "dataset"}


def measure(name: str) -> Measure | None:
    words = words_of(name)
    kind = " ".join(word for word in words if word not in _HELD_OUT | _TRAINING)
    if kind not in _MEASURES:
        return None
    percent = bool(re.search("%|pct|percent", name.casefold()))
    return Measure(name, kind, bool(_TRAINING.intersection(words)), *_MEASURES[kind], percent)
