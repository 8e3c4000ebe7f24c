"""The results file: every number of a report, unrounded, under a format version."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.results.common import Records

if TYPE_CHECKING:
    from reportgen.results.analysis import Analysis

FORMAT = 1


def to_json(analysis: Analysis, extras: Mapping[str, Any] = {}) -> bytes:
    stored = {"format": FORMAT, **plain(analysis), **plain(extras)}
    return json.dumps(stored, ensure_ascii=False, allow_nan=False, indent=1).encode() + b"\n"


def plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Records):
        return [
            dict(zip(value.columns, row, strict=True)) for row in zip(*map(plain, value.columns.values()), strict=True)
        ]
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.metadata.get("stored", True)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value
