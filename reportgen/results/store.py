"""The results file: every number of a report, unrounded, under a format version."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any, Literal

import numpy as np
import pydantic_core

from reportgen.results.analysis import Results
from reportgen.results.common import Records, stored_fields
from reportgen.version import __version__

# Adding a field keeps the version. Removing one, or changing what one means, raises it.
FORMAT = 1

_BLOCK = 10_000

Purpose = Literal["file", "attachment", "history"]


def to_json(results: Results, purpose: Purpose = "file") -> bytes:
    """What travels in a PDF or stays in a history holds no advice, and no copy of the file of new rows."""
    analyses = {name: stored_fields(analysis) for name, analysis in results.analyses.items()}
    for name, own in analyses.items():
        if purpose != "file":
            del own["advice"]
        if purpose != "file" and own.get("predictions") is not None:
            own["predictions"] = _shown(own["predictions"]) if purpose == "attachment" else None
        if purpose != "history" and results.changes is not None:
            own["changes"] = results.changes.get(name)
    body = analyses.get("") or {"analyses": analyses}
    stored = {"format": FORMAT, "reportgen": __version__, **body, "run": results.run}
    if purpose == "file":
        stored["spec"] = results.spec
    return pydantic_core.to_json(_plain(stored), indent=1, inf_nan_mode="null") + b"\n"


def _shown(predictions: Records | Mapping[str, Records]) -> Records | dict[str, Records]:
    if isinstance(predictions, Records):
        return predictions.shown()
    return {model: records.shown() for model, records in predictions.items()}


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
