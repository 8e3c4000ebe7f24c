"""A data frame in one of R's files: an .rds file, or a workspace (.RData, .rda)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import available_timezones

import numpy as np
import pyarrow as pa

from reportgen.data.raw import (
    SECONDS_A_DAY,
    Annotated,
    CellError,
    Cells,
    Durations,
    Raw,
    RawTable,
    as_factor_in_order,
    from_arrow,
    from_strings,
    from_values,
)
from reportgen.data.readers.declarations import Contrasted
from reportgen.data.readers.files import DataFile, choose_table, damage_reported
from reportgen.data.readers.labels import with_labels
from reportgen.data.readers.memory import by_column
from reportgen.data.readers.robjects import RValue, parse
from reportgen.errors import InputError
from reportgen.formula import Ordered, recode
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source
from reportgen.table import Column

ROW_NAMES = "row.names"


def read(file: DataFile, source: Source) -> RawTable:
    content = file.content()
    with damage_reported("an R data file"):
        chosen, frame = _data_frame(parse(content, source.encoding), source.sheet)
        columns = frame.items()
        row_names = frame.attributes.get(ROW_NAMES)
    index = []
    if row_names and row_names.kind == "STR":  # numbers only count the rows
        index = [len(columns)]
        columns.append((ROW_NAMES, row_names))
    reading = Reading("rdata" if content.startswith(b"RD") else "rds", chosen)

    def fetch(place: int) -> Raw:
        with damage_reported("an R data file"):
            return _column(columns[place][1], source)

    return by_column((name for name, _ in columns), fetch, reading, index)


def _data_frame(stored: RValue, wanted: str | None) -> tuple[str | None, RValue]:
    """The file's data frame, and its name if it is in a workspace or a list."""
    if "data.frame" in stored.attribute("class"):
        if wanted is not None:
            raise InputError("holds one table, so it has no sheets. Remove `sheet`.")
        return None, stored
    objects = () if stored.attribute("class") else enumerate(stored.items(), 1)  # a fitted model is a list too
    frames = {name or str(place): item for place, (name, item) in objects if "data.frame" in item.attribute("class")}
    if not frames:
        raise InputError("does not hold a data frame. In R, write one with saveRDS(as.data.frame(x), file).")
    chosen = choose_table(list(frames), wanted, "data frame")
    return chosen, frames[chosen]


def _column(vector: RValue, source: Source) -> Raw:
    classes = vector.attribute("class")
    if vector.kind not in ("STR", "INT", "REAL", "LGL") or np.prod(vector.attribute("dim")[1:]) != 1:
        raise CellError("holds lists or a matrix, not single values. Leave it out of the models.")
    column = _values(vector, classes)
    if isinstance(column, Column) and "factor" in classes and "contrasts" in vector.attributes:
        column = _with_contrasts(column, vector.attributes["contrasts"])
    if "labels" in vector.attributes and "factor" not in classes:  # as haven keeps them
        labels = vector.attributes["labels"]
        named = zip(labels.values(), labels.attribute("names"), strict=False)
        column = with_labels(column, {code: name for code, name in named if name}, source.missing)
    label = next(iter(vector.attribute("label")), None)
    return replace(column, label=label if isinstance(label, str) else None)


def _values(vector: RValue, classes: Sequence[str]) -> Raw:
    declared_missing = vector.attribute("na_values")  # haven keeps SPSS's declarations in this and in na_range
    if vector.kind == "STR":
        return from_values([None if text in declared_missing else text for text in vector.values()])
    if "integer64" in classes:
        whole = np.asarray(vector.node.value, np.float64).view(np.int64)
        return from_arrow(pa.chunked_array([pa.array(whole, mask=whole == np.iinfo(np.int64).min)]))
    numbers = vector.numbers()
    if "factor" in classes:
        levels = from_strings([level or "" for level in vector.attribute("levels")])
        factor = as_factor_in_order(Cells(np.nan_to_num(numbers).astype(np.int32) - 1, levels))
        return Ordered("factor", factor.values, factor.levels) if "ordered" in classes else factor
    if "Date" in classes:
        return Column("date", numbers)
    if "POSIXct" in classes:  # on the clock of its own zone, as R prints it
        zone = next((zone for zone in vector.attribute("tzone")[:1] if zone in available_timezones()), None)
        unknown = ~np.isfinite(numbers)
        ticks = np.round(np.where(unknown, 0, numbers) * 1e6).astype(np.int64)
        return from_arrow(pa.chunked_array([pa.array(ticks, pa.timestamp("us", zone), mask=unknown)]))
    if "hms" in classes:
        return Durations("number", numbers / SECONDS_A_DAY)
    low, high = vector.attribute("na_range") or (np.nan, np.nan)
    numbers[np.isin(numbers, declared_missing) | ((low <= numbers) & (numbers <= high))] = np.nan
    if declared_missing or vector.attribute("na_range"):
        return Annotated("number", numbers)
    return Column("logical" if vector.kind == "LGL" else "number", numbers)


def _with_contrasts(factor: Column, contrasts: RValue) -> Column:
    """A factor coded as its stored contrasts ask, if they are polynomial or treatment contrasts."""
    stored, count = contrasts.values(), len(factor.levels)
    if stored == ["contr.poly"] or _is_polynomial(contrasts, count):
        return Ordered("factor", factor.values, factor.levels)
    base = _base_level(stored, count)
    if base is None:
        return Contrasted("factor", factor.values, factor.levels)
    levels = (factor.levels[base], *factor.levels[:base], *factor.levels[base + 1 :])
    return Column("factor", recode(factor, levels), levels)


def _base_level(stored: list[str | float], count: int) -> int | None:
    """The level that treatment contrasts compare the others with, given their name or their matrix by columns."""
    if len(stored) == 1:
        return {"contr.treatment": 0, "contr.SAS": count - 1}.get(str(stored[0]))
    if len(stored) != count * (count - 1):
        return None
    matrix = np.reshape(stored, (count - 1, count))
    base = int(np.abs(matrix).sum(axis=0).argmin())
    return base if np.array_equal(matrix, np.delete(np.eye(count), base, axis=0)) else None


def _is_polynomial(contrasts: RValue, count: int) -> bool:
    names = contrasts.attributes["dimnames"].items()[1][1].values() if "dimnames" in contrasts.attributes else []
    evenly_spaced = names[:1] == [".L"] and np.allclose(np.diff(contrasts.numbers()[:count], 2), 0)
    return evenly_spaced and len(names) == count - 1
