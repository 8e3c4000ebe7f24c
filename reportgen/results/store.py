"""The results file: every number of a report, unrounded, under a format version."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pydantic_core

from reportgen.results.common import Records, stored_fields
from reportgen.version import __version__

if TYPE_CHECKING:
    from reportgen.results.analysis import Analysis

# Adding a field keeps the version. Removing one, or changing what one means, raises it.
FORMAT = 1

_BLOCK = 10_000


def to_json(analysis: Analysis, extras: Mapping[str, Any] = {}) -> bytes:
    stored = {"format": FORMAT, "reportgen": __version__, **_plain(analysis), **_plain(extras)}
    return pydantic_core.to_json(stored, indent=1, inf_nan_mode="null") + b"\n"


def to_attachment(analysis: Analysis, extras: Mapping[str, Any]) -> bytes:
    """The results that travel inside a PDF, which must not carry a copy of the file of new rows."""
    return to_json(replace(analysis, predictions=analysis.predictions and analysis.predictions.shown()), extras)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Records):
        return _rows(value)
    if is_dataclass(value):
        return _plain(stored_fields(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return sorted(value) if isinstance(value, set | frozenset) else value


def _rows(records: Records) -> Iterator[dict[str, Any]]:
    """A block at a time, since a million rows as dicts would cost more memory than the whole analysis."""
    for start in range(0, len(records), _BLOCK):
        columns = (values[start : start + _BLOCK].tolist() for values in records.columns.values())
        yield from (dict(zip(records.columns, row, strict=True)) for row in zip(*columns, strict=True))
