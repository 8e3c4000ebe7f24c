"""One analysis's attached results beside those computed again, value by value."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_TOLERANCE = 1e-6
_P_VALUE_TOLERANCE = 1e-4  # a tiny p-value magnifies the last digits of its statistic
_ABOUT_THE_RUN = ("format", "reportgen", "run", "changes", "spec", "series", "advice", "seal")
_ABOUT_THE_FILE = ("source", "sha256", "reading")
_ABOUT_NEW_ROWS = ("predictions", "prediction_summary", "new_performance", "expectations")
_FINDINGS_ON_NEW_ROWS = ("extrapolation", "unseen_levels")
# What every release must compute alike. The rest is checks, wording and what is chosen for display.
_ESTIMATES_AND_SCORES = re.compile(
    r"(confidence|selected|predictions|nested|test|describe|data\.(rows_read|rows_used|response)|plan\.sizes"
    r"|(performance|prediction_summary)\.scores|comparison\.(nested|standings\.score)"
    r"|(models|refit)\.(name|formula|family|link|weights|event|coefficients|fit|metrics|anova|smooths))(\.|$)"
    r"|(models|refit|performance)$"
)
_ROW_NAMES = re.compile(r"\.(facts\.(names|heaviest)|(influential_rows|largest_\w+)\.name)$")
_ABSENT = object()


@dataclass(frozen=True)
class Value:
    place: str  # as in models[main].coefficients[x].estimate
    field: str  # the same without the names of the items
    attached: Any
    computed: Any
    added: bool = False  # the attached results have no such field

    @property
    def agrees(self) -> bool:
        if type(self.attached) is float and type(self.computed) is float:
            tolerance = _P_VALUE_TOLERANCE if self.field.endswith("p_value") else _TOLERANCE
            return math.isclose(self.attached, self.computed, rel_tol=tolerance)
        return bool(self.attached == self.computed)

    @property
    def binds_every_release(self) -> bool:
        return not self.added and _ESTIMATES_AND_SCORES.match(self.field) is not None


def values_by_part(attached: dict[str, Any], computed: dict[str, Any], new_rows: bool) -> dict[str, list[Value]]:
    # A DataFrame's index named the rows, and the file that stands in for it has none.
    indexed = (attached["data"].get("reading") or {}).get("format") == "frame"
    attached, computed = _checkable(attached, new_rows), _checkable(computed, new_rows)
    parts = (part for part in computed | attached if attached.get(part) or computed.get(part))
    found = {part: _values(attached.get(part, _ABSENT), computed.get(part), part, part) for part in parts}
    if not new_rows:
        found = {part: (v for v in own if ".imputation.scores.new" not in v.field) for part, own in found.items()}
    return {part: [v for v in own if not (indexed and _ROW_NAMES.search(v.field))] for part, own in found.items()}


def _checkable(results: dict[str, Any], new_rows: bool) -> dict[str, Any]:
    left_out = _ABOUT_THE_RUN if new_rows else (*_ABOUT_THE_RUN, *_ABOUT_NEW_ROWS)
    kept = {key: value for key, value in results.items() if key not in left_out}
    kept["data"] = {key: value for key, value in results["data"].items() if key not in _ABOUT_THE_FILE}
    if not new_rows:
        kept["findings"] = [finding for finding in kept["findings"] if finding["code"] not in _FINDINGS_ON_NEW_ROWS]
    return kept


def _values(attached: Any, computed: Any, place: str, field: str) -> Iterator[Value]:
    if attached is _ABSENT:
        if computed is not None:
            yield Value(place, field, None, computed, added=True)
    elif isinstance(attached, dict) and isinstance(computed, dict):
        for key in computed | attached:
            yield from _values(attached.get(key, _ABSENT), computed.get(key), f"{place}.{key}", f"{field}.{key}")
    elif isinstance(attached, list) and isinstance(computed, list) and len(attached) == len(computed):
        for index, (one, other) in enumerate(zip(attached, computed, strict=True)):
            name = other.get("name", other.get("term", index)) if isinstance(other, dict) else index
            yield from _values(one, other, f"{place}[{name}]", field)
    elif attached is not None or computed is not None:
        yield Value(place, field, attached, computed)
