"""What the column names of a curve from another framework mean."""

import re
from functools import lru_cache
from typing import NamedTuple


class Measure(NamedTuple):
    """`loss` is None if a name says too little. A score's risk is 1 minus it, and a rate lies between 0 and 1."""

    loss: str | None = None
    score: bool = False
    rate: bool = False
    asked: str | None = None
    """The name to show it by, where the loss's own would turn the table's numbers into others."""


def _score(name: str, *, rate: bool = True) -> Measure:
    return Measure(f"1 − {name}", score=True, rate=rate)


ACCURACY = Measure("zero-one", score=True, rate=True, asked="accuracy")
ERROR_RATE, RMSE, UNBOUNDED = Measure("zero-one", rate=True), Measure("rmse"), Measure("unbounded")
# Patterns over a name's words. The first that matches counts, so the vague ones come last.
_MEASURES = {
    "pr auc|auc pr|prauc|aucpr|auprc|aupr|average precision|avg precision": _score("average precision"),
    "roc auc|auc roc|aucroc|auroc|auc|roc": Measure("auc", score=True, rate=True),
    "accuracy|accuracies|acc": ACCURACY,
    "f 1|f measure|f score|fscore": _score("f1"),
    "precision": _score("precision"),
    "recall|sensitivity": _score("recall"),
    "specificity": _score("specificity"),
    "dice": _score("Dice"),
    "iou|miou|jaccard": _score("IoU"),
    "bleu": _score("BLEU"),
    "r 2|r squared|rsquared|rsq": _score("r2", rate=False),
    "mcc|matthews corrcoef": _score("MCC", rate=False),
    "spearman|spearmanr": _score("Spearman correlation", rate=False),
    "pearson|pearsonr": _score("Pearson correlation", rate=False),
    "kappa": _score("kappa", rate=False),
    "rmsle|root (mean )?squared? log error": Measure("RMSLE"),
    "rmse|root (mean )?squared? error": RMSE,
    "mape|absolute percentage error": Measure("mape"),
    "median absolute error": Measure("median absolute error"),
    "mse|squared? (error|loss)": Measure("squared", asked="mean squared error"),
    "mae|absolute (error|loss)": Measure("absolute"),
    "m?logloss|log loss|cross ?entropy|nll": Measure("log"),
    "brier": Measure("brier"),
    "perplexity|ppl": Measure("perplexity"),
    "misclassification|zero one": ERROR_RATE,
    "risk": Measure(),
    "errors?|err": Measure(),
    "loss|losses": Measure(),
    "scores?": Measure(score=True),
}
_VARIANT = re.compile(r"\b(balanced|macro|micro|weighted|top (?!1\b)\d+)\b")
_RUNS = "run|seed|fold|split|repeat|repetition|rep|replicate|resample|trial|iteration|iter|random state|shuffle"
_NUMBERED_RUN = re.compile(rf"\b({_RUNS}|cv) \d+\b")
_FILLER = {"mean", "avg", "average", "of", "rate", "pct", "percent", "set", "classification", "value", "neg"}
_FILLER |= {"negative", "score", "scores", "error", "loss", "metric", "metrics", "params", "config", "summary"}
_PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "holdout", "generalization", "generalisation", "oob"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "cv", "cross", "dev", "eval", "resampling"), "validation"),
}
_ASIDES = {"std", "sd", "se", "sem", "stderr", "stdev", "stddev", "standard", "var", "variance", "ci", "rank"}
_ASIDES |= {"time", "times", "traintime", "timestamp", "seconds", "duration", "runtime"}
_ENDS = {"min", "max", "low", "lower", "lo", "high", "upper", "hi"}
_WITH_SPREAD = re.compile(r"(±|\+/-).*|(?<=mean)[ ,/(]+(sd|std|se)\b.*|[(\[]\d\d ?% ?ci.*", re.IGNORECASE)
"""The part of a name that says how the cells give a spread too, as in "accuracy (mean ± SD)"."""
_NO_ROWS = re.compile("epoch|step|iter|round|batch|estimator|tree|layer|param|feature|neighbo|component|class|test|val")
_SIZE = re.compile(
    r"(n|num|number|nb|no|count|data|dataset|subset|train|training|labell?ed|used|abs)*"
    r"(n|num|number|sizes?|samples?|rows|examples|instances|images|obs|observations|points|anchors?)"
    r"(train|training|abs|used|count|sizes?)*"
)
_SHARE = r"%|pct|percent(age)?|frac(tion)?|share|ratio|proportion|prop\b"
_MODELS = {"model", "models", "learner", "estimator", "algorithm", "algo", "method", "classifier", "clf", "regressor"}
_MODELS |= {"architecture", "arch", "approach", "pipeline"}


class Meaning(NamedTuple):
    """Of a column's name. `kind` is the pattern of its measure, and `rest` what may name a model."""

    kind: str
    measure: Measure
    part: str
    rest: str
    aside: bool
    """Whether it holds something about a measure, such as its spread or its cost."""


def words_of(name: str) -> list[str]:
    """Splits snake_case, camelCase and plain words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("²", "2"))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    """
    >>> found = meaning("split0_test_f1_macro")
    >>> found.measure.loss, found.part, found.rest
    ('1 − macro f1', 'test', '')
    """
    text = re.sub(r"\b(top 1|(lower|higher) is better)\b", "", " ".join(words_of(_WITH_SPREAD.sub("", name))))
    kind = next((pattern for pattern in _MEASURES if re.search(rf"\b({pattern})\b", text)), "")
    measure = _MEASURES.get(kind, Measure())
    text = _NUMBERED_RUN.sub("", re.sub(rf"\b({kind})\b", "", text))
    if measure.score and measure.loss and (variant := " ".join(_VARIANT.findall(text))):
        kind, text = f"{variant} {kind}", _VARIANT.sub("", text)
        measure = _score(f"{variant} {measure.asked or measure.loss.removeprefix('1 − ')}", rate=measure.rate)
    words = [word for word in text.split() if word not in _FILLER]
    parts = sorted({_PARTS[word] for word in words if word in _PARTS})
    rest = [word for word in words if word not in _PARTS]
    return Meaning(kind, measure, " ".join(parts), " ".join(rest), not (_ASIDES | _ENDS).isdisjoint(rest))


def is_size(name: str) -> bool:
    """
    >>> [is_size(name) for name in ("N", "params.ntrain", "Training set size", "train_frac", "test_size")]
    [True, True, True, True, False]
    """
    words = words_of(re.sub(r"\((?!column)[^)]*\)|\[.*\]", " ", name))
    joined = "".join(word for word in words if word not in {"params", "param", "config", "metrics", "of", "set"})
    if is_share(name) and re.fullmatch(r"(train(ing)?|data(set)?|subset)*", re.sub(_SHARE, "", joined)):
        return True
    return len(joined) < 50 and bool(_SIZE.fullmatch(re.sub(_SHARE, "", joined)) or joined == "trainingdata")


def may_count_rows(name: str) -> bool:
    """As n_labels and "patients" may, but not n_epochs, a seed or a result."""
    found = meaning(name)
    return bool(found.rest) and not (
        found.kind or found.aside or names_runs(name) or any(map(_NO_ROWS.match, words_of(name)))
    )


def is_share(name: str) -> bool:
    return "%" in _WITH_SPREAD.sub("", name) or any(re.fullmatch(_SHARE, word) for word in words_of(name))


def names_models(name: str) -> bool:
    return not _MODELS.isdisjoint(words_of(name))


def names_runs(name: str) -> bool:
    """A run's name may be its model's, and the most iterations are a setting."""
    words = words_of(name)
    if not {"name", "max", "min", "n", "num"}.isdisjoint(words):
        return False
    return words == ["id"] or bool(re.search(rf"\b({_RUNS}|notes?|comments?)\b", " ".join(words)))


def is_outcome(name: str) -> bool:
    """Whether a column of numbers holds what a fit gave or cost, and not how it was set up."""
    found = meaning(name)
    return bool(found.kind or found.part) or not _ASIDES.isdisjoint(words_of(name))
