"""What a DataFrame calls its rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.arrays import Ints

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class RowIndex:
    index: pd.Index[Any]
    rows: Ints  # each label's number among the rows read, from 1 and rising
    default: bool = False  # pandas' own count from 0, which names nothing

    @classmethod
    def of(cls, frame: pd.DataFrame | None) -> RowIndex | None:
        if frame is None:
            return None
        default = frame.index.names == [None] and np.array_equal(frame.index, np.arange(len(frame)))
        return cls(frame.index, np.arange(1, len(frame) + 1), default)

    def labels(self, rows: Ints) -> pd.Index[Any]:
        return self.index[np.searchsorted(self.rows, rows)]

    def only(self, rows: Ints) -> RowIndex:
        return RowIndex(self.labels(rows), rows, self.default)

    def name(self, row: int) -> str:
        (label,) = self.labels(np.array([row]))
        parts = label if isinstance(label, tuple) else [label]
        return " ".join(str(part).removesuffix(" 00:00:00") for part in parts)
