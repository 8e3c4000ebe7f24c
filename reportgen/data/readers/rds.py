"""R's .rds files that hold a data frame. The file is parsed as data; nothing in it is run."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.data.raw import (
    SECONDS_A_DAY,
    CellError,
    Cells,
    Raw,
    RawTable,
    as_factor_in_order,
    from_strings,
    from_values,
)
from reportgen.data.readers.files import DataFile, damage_reported, import_extra
from reportgen.data.readers.labels import with_labels
from reportgen.data.readers.memory import by_column
from reportgen.errors import InputError
from reportgen.formula import Ordered
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source
from reportgen.table import Column


def read(file: DataFile, source: Source) -> RawTable:
    rdata = import_extra("rdata", "rds", "is an R data file, and reading it")
    with damage_reported("an rds file"), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(file.content(), extension=".rds")
    frame = parsed.object
    attributes = _attributes(frame)
    if "data.frame" not in _values(attributes.get("class")):
        raise InputError("does not hold a data frame. In R, write one with saveRDS(as.data.frame(x), file).")
    return by_column(
        (name or "" for name in _values(attributes.get("names"))),
        lambda place: _column(frame.value[place], source),
        Reading("rds"),
    )


def _attributes(vector: Any) -> dict[str, Any]:
    """rdata's own converter drops the attributes that hold labels, so they are taken from the parsed tree."""
    found, link = {}, vector.attributes
    while link is not None and link.info.type.name == "LIST":
        symbol = link.tag.referenced_object or link.tag
        found[_string(symbol.value) or ""] = link.value[0]
        link = link.value[1]
    return found


def _string(cell: Any) -> str | None:
    latin = cell.info.gp & 4  # R marks each string's encoding
    return None if cell.value is None else cell.value.decode("cp1252" if latin else "utf-8", "replace")


def _values(vector: Any) -> list[Any]:
    if vector is None:
        return []
    return list(map(_string, vector.value)) if vector.info.type.name == "STR" else _numbers(vector).tolist()


def _numbers(vector: Any) -> Any:
    values = np.ma.filled(np.ma.asarray(vector.value).astype(np.float64), np.nan)
    return np.where(np.isnan(values), np.nan, values)  # R's NA is a NaN that sets off numpy's warnings


def _column(vector: Any, source: Source) -> Raw:
    attributes, kind = _attributes(vector), vector.info.type.name
    classes = _values(attributes.get("class"))
    wide = "dim" in attributes and np.prod(_values(attributes["dim"])[1:]) != 1
    if kind not in ("STR", "INT", "REAL", "LGL") or wide:
        raise CellError("holds lists or a matrix, not single values. Leave it out of the models.")
    column: Raw
    if kind == "STR":
        column = from_values(_values(vector))
    elif "factor" in classes:
        codes = np.nan_to_num(_numbers(vector)).astype(np.int32) - 1
        column = as_factor_in_order(
            Cells(codes, from_strings([level or "" for level in _values(attributes["levels"])]))
        )
        column = Ordered("factor", column.values, column.levels) if "ordered" in classes else column
    elif "Date" in classes or "POSIXct" in classes:
        column = Column("date", _numbers(vector) / (1 if "Date" in classes else SECONDS_A_DAY))
    elif "integer64" in classes:
        whole = np.asarray(vector.value, np.float64).view(np.int64)
        column = Column("number", np.where(whole == np.iinfo(np.int64).min, np.nan, whole))
    else:
        column = Column("logical" if kind == "LGL" else "number", _numbers(vector))
    if "labels" in attributes and "factor" not in classes:  # as haven keeps them
        names = _values(_attributes(attributes["labels"]).get("names"))
        column = with_labels(column, dict(zip(_values(attributes["labels"]), names, strict=False)), source.missing)
    label = next(iter(_values(attributes.get("label"))), None)
    return replace(column, label=label if isinstance(label, str) else None)
