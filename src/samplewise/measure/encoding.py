"""Encodes a table once, and not in every fit. What is left of the model is then one that the one-pass paths know."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from samplewise.learners.blend.estimator import Blend
from samplewise.learners.changes import without_columns
from samplewise.learners.encoder import Encoder, after_encoder, encoder_of, has_gaps
from samplewise.sources.base import Source


def without_left_out(model: Any, source: Source) -> Any:
    """One of ours drops the columns that the source has blanked. A user's own may count on them."""
    if not (source.left_out and (encoder := encoder_of(model)) and encoder.words):
        return model
    return without_columns(model, [name for name in source.left_out if name not in encoder.drop]).estimator


def encoded_once(estimators: Sequence[Any], source: Source) -> tuple[tuple[Any, ...], Source]:
    """The same models and rows, with the part of an encoder that learns nothing from the target moved into the rows.

    The models of one run share their rows, so all must begin with the same encoder.
    """
    encoder, *others = (each.encoder() if isinstance(each, Blend) else encoder_of(each) for each in estimators)
    if encoder is None or any(_settings(other) != _settings(encoder) for other in others):
        return tuple(estimators), source
    schema = source.remembered(("schema", _settings(encoder)), lambda: encoder.schema_of(source.example()[0]))
    expanded: Any = source
    if schema is not None:
        change, key = (
            partial(encoder.expand, schema=schema),
            (schema, encoder.sparse and schema.mostly_zeros, encoder.categories),
        )
        # Codes are no measure of how far apart two rows are.
        lossy = schema.is_lossy or (encoder.categories == "always" and bool(schema.coded_categories))
        expanded = source.remembered(key, lambda: source.with_features(change, schema.findings, lossy=lossy))
    if expanded is None:
        return tuple(estimators), source
    if isinstance(estimators[0], Blend):
        return tuple(each.for_expanded_rows(schema) if schema else each for each in estimators), expanded
    gaps = expanded.remembered("gaps", lambda: any(map(has_gaps, expanded.all_features())))
    steps = partial(encoder.learned_steps, expanded.example()[0], schema, has_gaps=gaps)
    return tuple(after_encoder(estimator, steps()) for estimator in estimators), expanded


def _settings(encoder: Encoder | None) -> str:
    """Its own repr leaves out the end of a long list of columns."""
    return repr(encoder and encoder.get_params())
