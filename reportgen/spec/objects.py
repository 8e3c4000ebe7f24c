"""A spec given as Python objects, as the tree that a file would have given."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Set
from datetime import date
from numbers import Number
from os import PathLike
from typing import Any

from reportgen import limits
from reportgen.errors import Fault, InputError, Key
from reportgen.spec.reader import ParsedSpec, Tree, control_faults, too_deep, too_large


def read_objects(source: Mapping[str, Any]) -> ParsedSpec:
    converter = _Converter()
    return ParsedSpec(converter.convert(source, ()), {}, converter.faults)


class _Converter:
    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self._size = 0

    def convert(self, value: Any, key: Key) -> Tree:
        self._size += 1 + (len(value) if isinstance(value, str) else 0)
        if self._size > limits.SPEC_BYTES:
            raise too_large("")
        if len(key) > limits.SPEC_DEPTH:
            raise too_deep("")
        if hasattr(value, "tolist"):  # numpy's and pandas' arrays and scalars
            value = value.tolist()
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        if isinstance(value, str | Number | date | PathLike):
            return self._text(value, key)
        if isinstance(value, Mapping):
            return {self._text(name, key): self.convert(item, (*key, str(name))) for name, item in value.items()}
        if hasattr(value, "columns"):
            remedy = 'Pass it as build(spec, data=frame), or for new rows write "predict": frame.'
            raise InputError(f"is a {type(value).__name__}. {remedy}", key)
        if isinstance(value, Iterable) and not isinstance(value, Set | bytes):
            return [self.convert(item, (*key, index)) for index, item in enumerate(value)]
        self.faults.append(Fault(f"is a {type(value).__name__}. A spec holds text, numbers, lists and dicts.", key))
        return ""

    def _text(self, value: object, key: Key) -> str:
        text = as_text(value)
        self.faults.extend(control_faults(text, key))
        return text


def as_text(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else str(value)
