"""All that is known of earlier releases' checkpoints: their headers, their digests, and the form of their runs."""

import functools
import shlex
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from samplewise.core.frames import kind_of, numbers_of
from samplewise.core.losses import as_scorer, is_scorer, make_loss
from samplewise.core.task import AFFIRMATIVE
from samplewise.learners.encoder import Encoder, after_encoder, encoder_of, has_gaps
from samplewise.learners.schema import Schema
from samplewise.learners.sparse import Densifier
from samplewise.learners.words import Words
from samplewise.measure.prepare import replanned
from samplewise.measure.resuming.fingerprint import contents, digest_of
from samplewise.measure.run import Run
from samplewise.paths.refit import REFIT

_SETTINGS = (int, float, str, list, tuple, dict, set, np.ndarray, np.generic)


def upgraded_header(header: dict[str, Any]) -> dict[str, Any]:
    """In format 1 each draw chose its test rows afresh, and nothing said whether the sizes were the default."""
    if header["format"] == 1:
        header["plan"] |= {"rotate": False, "default_sizes": None, "estimators": None}
    if header["format"] < 4:
        header["plan"]["legacy"] = True
    return header


def released_runs(run: Run, header: dict[str, Any]) -> Iterator[Run]:
    """The same call as earlier releases may have run it. One that matches a checkpoint finishes in that form."""
    # Release 0.1.0 took "accuracy" and its like for scorers, whose draws have another form.
    pairs = zip(run.asked, run.losses, strict=True)
    scorers = tuple(as_scorer(x, loss.task) if is_scorer(x) else loss for x, loss in pairs)
    # Up to 0.3.0 a default loss was marked as such. The command's linear model once came first, and so settled the
    # default loss that it is now told.
    plain = make_loss(None, run.request.task).name
    marks = (tuple(None if x == plain else x for x in run.asked), run.asked, (None,) * len(scorers))
    for form in _in_released_forms(run, header):
        yield from (replace(form, losses=losses, asked=asked) for asked in marks for losses in (run.losses, scorers))


def _in_released_forms(run: Run, header: dict[str, Any]) -> Iterator[Run]:
    yield run
    table, request = run.source.unencoded or run.source, run.request
    encoder = encoder_of(run.given[0])
    for form, steps in _released_forms(encoder or Encoder(), table.example()[0], bool(header.get("sparse"))):
        models = [_with_steps(model, steps, header) for model in run.given] if encoder else run.estimators
        released = replace(run, estimators=tuple(models), source=table.with_features(form, (), lossy=False) or table)
        yield replanned(released, request.sizes, request.repeats, fast=run.path is not REFIT)


def way_to_released_split(run: Run) -> str:
    """Up to 0.3.0 a table was split as it was given. These words follow "Repeat that run's call"."""
    facts = run.source.describe()
    if not (facts.automatic or facts.left_out or facts.copies):
        return ""
    chosen = facts.automatic or {}
    given = {"groups": facts.groups and "groups" not in chosen, "time": facts.time and "time" not in chosen}
    roles = [role for role, is_given in given.items() if not is_given]
    kept = [name for name in facts.left_out or () if name not in chosen.values()]
    flags = [*(f"--{role.removesuffix('s')} none" for role in roles), *(f"--keep {shlex.quote(str(k))}" for k in kept)]
    python = [*(f'{role}="none"' for role in roles), *[f"keep={kept}"] * bool(kept)]
    return f", with {' '.join(flags)} (in Python, Table's {', '.join(python)}) if release 0.3.0 or earlier wrote it"


def with_plain_loss(run: Run) -> Run:
    """Up to 0.3.0 the default was always the squared error or the error rate."""
    loss = make_loss(None, run.request.task)
    return replace(run, losses=(loss, *run.losses[1:]), asked=(loss.name, *run.asked[1:]))


def _released_forms(encoder: Encoder, X: Any, sparse: bool) -> Iterator[tuple[Any, list[Any]]]:
    """Up to 0.3.0 there was no encoder. Each form is a change to the features, and the steps that stood in for one."""
    for gaps in (False, True):  # a model by name in Python, on numbers
        yield (lambda X: X), encoder.learned_steps(X, None, has_gaps=gaps)
    if not isinstance(X, pd.DataFrame):
        return
    prose = [name for name, column in X.items() if kind_of(column) == "prose"]
    yield (lambda X: X), _rival_steps(encoder, X, prose)
    # The command left out prose, unless it was named, and then put it last.
    texts = list(encoder.free_text)
    X = X[[*X.columns.drop(texts), *texts]]
    schema = Schema.of(X, drop=set(prose) - set(texts), free_text=texts, pool=not (texts or encoder.categories))
    if texts or encoder.categories:
        yield schema.typed, _rival_steps(encoder, schema.typed(X), texts) if texts else []
    if not texts:
        expand = functools.partial(schema.expand, as_sparse=sparse)
        yield expand, encoder.learned_steps(rows := expand(X), None, has_gaps=has_gaps(rows))


def _with_steps(model: Any, steps: list[Any], header: dict[str, Any]) -> Any:
    model = clone(model)
    if type(model[-1]) is Ridge and not header.get("sparse"):
        model[-1].tol = Ridge().tol
    return after_encoder(model, [clone(step) for step in steps])


def _rival_steps(encoder: Encoder, X: pd.DataFrame, texts: list[Any]) -> list[Any]:
    dates = list(X.select_dtypes(["datetime", "datetimetz"]))
    categories = [name for name in X.select_dtypes(exclude=["number", "bool"]) if name not in (*dates, *texts)]

    def places(names: list[Any]) -> list[int]:
        return list(X.columns.get_indexer(names).tolist())

    def for_numbers(*first: Any) -> Any:
        return make_pipeline(*first, SimpleImputer(keep_empty_features=True), StandardScaler())

    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", max_categories=50), places(categories)),
        (for_numbers(FunctionTransformer(_days)), places(dates)),
        *((Words(encoder.words == "classes", None if encoder.sparse else 100), place) for place in places(texts)),
        remainder=for_numbers(),
        sparse_threshold=float(bool(texts)),
    )
    return [columns] if encoder.sparse else [columns, Densifier()]


def _days(dates: pd.DataFrame) -> pd.DataFrame:
    """Since 1970. Its name is part of a digest."""
    return dates.apply(numbers_of, kind="date") - 25_569


def positive_differs_from_format_1(run: Run) -> bool:
    """Release 0.1.0 took the label 1, or else the last unless the first had under 30% of the rows."""
    task = run.request.task
    if task.classes is None or task.counts is None:
        return False
    labels = task.classes.tolist()
    affirmed = str(labels[-1]).casefold() in AFFIRMATIVE
    released = labels.index(1) if 1 in labels else int(affirmed or task.counts[0] >= 0.3 * task.counts.sum())
    pairs = zip(run.losses, run.asked, strict=True)
    return any(
        loss.positive not in (None, released) for loss, x in pairs if isinstance(x, str) or task.positive is not None
    )


def digest_in_format_1(value: Any) -> str:
    """It sees less than today's, and must not change. Every format still has it for the sizes."""
    return digest_of(value, _parts_in_format_1, None)


def digests_in_format_1(run: Run, data: list[Any]) -> dict[str, str]:
    return {
        "data": digest_in_format_1(data),
        "model": digest_in_format_1((*run.estimators, *run.fit_params)),
        "loss": digest_in_format_1([[loss.name for loss in run.losses], [x for x in run.asked if callable(x)]]),
    }


def _parts_in_format_1(value: Any) -> list[Any] | None:
    if isinstance(value, type):
        return [value.__qualname__]
    if isinstance(value, pd.DataFrame):
        return [item for name, column in value.items() for item in (name, column)]
    if isinstance(value, pd.Series):
        return [value.to_numpy()]
    if (parts := contents(value)) is not None:
        return parts
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, FunctionType):
        # Our own functions go by name, so that a checkpoint outlives an upgrade.
        if str(value.__module__).startswith("samplewise."):
            return [value.__qualname__]
        read = [cell.cell_contents for cell in value.__closure__ or ()]
        read += [value.__globals__.get(name) for name in value.__code__.co_names]
        helpers = [item.__code__ for item in read if isinstance(item, FunctionType)]
        settings = [item for item in read if isinstance(item, _SETTINGS)]
        return [value.__code__, value.__defaults__, helpers, settings]
    if isinstance(value, np.random.RandomState):
        return [value.get_state(legacy=False)]
    if hasattr(value, "get_params"):
        return [value.get_params(deep=False)]
    if is_dataclass(value):
        return [getattr(value, item.name) for item in fields(value)]
    if type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__"):
        return [{name: item for name, item in vars(value).items() if not name.endswith("_")}]
    return None
