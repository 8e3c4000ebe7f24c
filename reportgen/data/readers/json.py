"""JSON and JSON Lines: a list of records, an object of columns, or either inside a wrapper."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.data.raw import RawTable, spell
from reportgen.data.readers.dialect import to_utf8
from reportgen.data.readers.files import DataFile
from reportgen.data.readers.memory import from_columns
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

Columns = tuple[list[str], Sequence[Sequence[Any]]]

_GAP = re.compile(r"\s*")


def read(file: DataFile, source: Source) -> RawTable:
    data, encoding = to_utf8(file.content(), source.encoding)
    try:
        documents = list(_documents(data.decode(errors="replace")))
        found = _table(documents[0]) if len(documents) == 1 else None
        found = found or _table(documents)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON: {error.msg.lower()} (character {error.colno} of the line)."
        raise InputError(problem, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("is nested too deeply, or holds a number too long, to be a table.") from None
    if not found:
        raise InputError('holds no table. Write a list of records, as in [{"x": 1, "y": 2}, {"x": 3, "y": 4}].')
    return from_columns(*found, Reading("json", encoding=encoding))


def _documents(text: str) -> Iterator[Any]:
    """One value for a JSON file, and one for each line of JSON Lines."""
    decoder, place = json.JSONDecoder(), 0
    while (gap := _GAP.match(text, place)) and gap.end() < len(text):
        value, place = decoder.raw_decode(text, gap.end())
        yield value


def _all(values: Any, kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _table(value: Any) -> Columns | None:
    if isinstance(value, list):
        if _all(value, dict):
            return _records(value)
        return _rows(value[0], value[1:]) if _all(value, list) and _all(value[0], str) else None
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list) and _all(value["data"], list):
        return _rows(value["columns"], value["data"])
    inner = [part for part in value.values() if isinstance(part, list) and _all(part, dict)]
    if inner:
        return _records(max(inner, key=len))
    if _all(value.values(), list):
        return _columns(value)
    if _all(value.values(), dict) and not any(isinstance(c, dict | list) for p in value.values() for c in p.values()):
        return _keyed(value)
    return next(filter(None, (_table(part) for part in value.values() if isinstance(part, dict))), None)


def _records(records: list[dict[str, Any]]) -> Columns:
    flat = [dict(_flattened(record, "")) if dict in map(type, record.values()) else record for record in records]
    names = list({name: None for record in flat for name in record})
    return names, [[record.get(name) for record in flat] for name in names]


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """A record inside a record gives names such as address.city."""
    for name, value in record.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _rows(header: list[Any], rows: list[list[Any]]) -> Columns:
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise InputError(f"has {len(row)} values in row {number}, but {len(header)} column names.")
    return list(map(spell, header)), [[row[place] for row in rows] for place in range(len(header))]


def _columns(columns: dict[str, list[Any]]) -> Columns:
    first, *others = columns
    for name in others:
        if len(columns[name]) != len(columns[first]):
            raise InputError(f'has {len(columns[first])} values for "{first}", but {len(columns[name])} for "{name}".')
    return list(columns), list(columns.values())


def _keyed(parts: dict[str, dict[str, Any]]) -> Columns:
    """An object of objects. pandas writes columns keyed by row number; other programs write records keyed by name."""
    keys = list({key: None for part in parts.values() for key in part})
    if all(key.isdecimal() for key in keys) or (len(keys) > len(parts) and not all(map(str.isdecimal, parts))):
        return list(parts), [[part.get(key) for key in keys] for part in parts.values()]
    return _records([{"": name, **part} for name, part in parts.items()])
