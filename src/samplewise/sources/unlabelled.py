"""A table in which -1 stands for "no label yet", as scikit-learn's semi-supervised models have it."""

from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.findings import Finding
from samplewise.core.setup import Setup
from samplewise.sources.base import Draw, Request
from samplewise.sources.table import Table


def takes_unlabelled(model: Any) -> bool:
    parts = (
        model,
        *(model.get_params().values() if hasattr(model, "get_params") and not isinstance(model, type) else ()),
    )
    return any(kind.__module__.startswith("sklearn.semi_supervised") for part in parts for kind in type(part).__mro__)


class PartlyLabelled(Table):
    """Only labelled rows are drawn and scored. Sizes count the others too, which a fit adds in their proportion."""

    @classmethod
    def of(cls, table: Table) -> Table:
        hidden = table.rows.y == -1
        if isinstance(table, cls) or not np.any(hidden):
            return table
        self = cls.__new__(cls)
        vars(self).update(table.__getstate__(), _share=1 - hidden.mean())
        self.rows = replace(self.rows, unlabelled=self.rows.index[hidden], labelled_share=self._share)
        self.test = self.test and self.test.select(np.flatnonzero(self.test.y != -1))
        text = f"The {hidden.sum():,} rows labelled -1 count as unlabelled: they are trained on, and never scored."
        self.remarks += (Finding("unlabelled", text, "info", values={"rows": int(hidden.sum())}),)
        return self.without(lambda rows: hidden)

    _share: float

    def _split(self) -> None:
        super()._split()
        self.pool, self.exchangeable = round(self.pool / self._share), False

    def draw(self, request: Request, number: int) -> Draw:
        labelled = np.rint(request.sizes * self._share).astype(int).clip(1, self._splits.pool)
        return super().draw(replace(request, sizes=labelled), number)

    def describe(self) -> Setup:
        facts, rows = super().describe(), round(len(self.rows) / self._share)
        return replace(facts, rows=rows, test_rows=facts.test_rows if self.test else rows - self.pool)
