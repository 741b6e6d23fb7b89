"""One table in the forms that its models take. All have the same rows, and so get the same draws."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from samplewise.reading import Dataset
from samplewise.sources.table import Table


class Forms:
    """`table_of` makes a table from one form of the features."""

    def __init__(
        self, found: Dataset, table_of: Callable[[Any], Table], may_stay_sparse: Callable[[bool], bool]
    ) -> None:
        self._found, self._table_of = found, table_of
        self.has_gaps = bool(np.isnan(found.X.data if issparse(found.X) else found.X.to_numpy()).any())
        self.sparse = issparse(found.X) and may_stay_sparse(self.has_gaps)

    @cached_property
    def numbers(self) -> Table:
        """A 0/1 column for each category, and days for dates."""
        if not self._found.names:
            raise ValueError(
                "Only free text and identifiers are left to predict from. Give --free-text COL for the named models, "
                "and --raw for your own."
            )
        return self._table_of(self._found.X if self.sparse else self._found.frame())

    @cached_property
    def columns(self) -> Table:
        """The same columns before categories are expanded, and the free text."""
        return self._table_of(self._found.columns)

    def raw(self, *, categories: bool) -> Table:
        """Every column. Labels are plain text, or with `categories` have pandas' type for them."""
        frame: pd.DataFrame = self._found.raw
        labelled = [name for name in self._found.columns.select_dtypes("category") if categories]
        return self._table_of(frame.astype(dict.fromkeys(labelled, "category")))
