"""The files of Stata, SPSS and SAS. Values that a file declares missing are missing."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyreadstat

from reportgen.arrays import Floats
from reportgen.data.raw import SECONDS_A_DAY, CellError, Durations, Raw, RawTable, column_names, from_values, tidy
from reportgen.data.readers.declarations import Periods
from reportgen.data.readers.files import DataFile, damage_reported, refuse_oversize
from reportgen.data.readers.formats import PACKAGE_SIGNATURES
from reportgen.data.readers.labels import with_labels
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source
from reportgen.table import Column, to_days

# Each kind of file: its package, its name in a message, and its reader.
_FILES: dict[str, tuple[str, str, Callable[..., Any]]] = {
    "dta": ("stata", "a Stata file", pyreadstat.read_dta),
    "sav": ("spss", "an SPSS file", pyreadstat.read_sav),
    "por": ("spss", "an SPSS portable file", pyreadstat.read_por),
    "sas7bdat": ("sas", "a SAS file", pyreadstat.read_sas7bdat),
    "xpt": ("sas", "a SAS transport file", pyreadstat.read_xport),
}
_ALIASES = {"stata": "dta", "spss": "sav", "zsav": "sav"}

_SAS_DAY = to_days(date(1960, 1, 1))  # Stata's too
_SPSS_DAY = to_days(date(1582, 10, 14))
# Only its display format marks a time. Each has its units in a day, and the day that it counts from, if it is a date.
_CLOCKS: dict[str, dict[str, tuple[int, int | None]]] = {
    "stata": {"%-?t?d": (1, _SAS_DAY), "%-?t[cC]": (1000 * SECONDS_A_DAY, _SAS_DAY)},
    "spss": {"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR": (SECONDS_A_DAY, _SPSS_DAY), "[DM]?TIME": (SECONDS_A_DAY, None)},
    "sas": {
        "DATETIME|DATEAMPM|MDYAMPM|DT|NLDATM|(B|E|IS)8601D[NTXZ]": (SECONDS_A_DAY, _SAS_DAY),
        "TIME|TOD|HHMM|HOUR|MMSS|NLTIM|(B|E|IS)8601[LT][MXZ]": (SECONDS_A_DAY, None),
        "DATE|DDMMYY|MMDDYY|MMYY|MONYY|YY[MQW]|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDF|(B|E|IS)8601DA": (1, _SAS_DAY),
        r"(DAY|DOWNAME|MONNAME|MONTH|QTRR?|WEEKDAY|YEAR)[0-9.]*$": (1, _SAS_DAY),
    },
}
# Stata counts these from 1960. Each has its name, and how many make a year.
_PERIODS = {"w": ("weeks", 52), "m": ("months", 12), "q": ("quarters", 4), "h": ("half-years", 2)}


def read(file: DataFile, source: Source) -> RawTable:
    content = file.content()
    stated = (source.format or file.suffix).lower().lstrip(".")
    signed = (kind for signature, kind in PACKAGE_SIGNATURES.items() if re.match(signature, content))
    kind = next(signed, _ALIASES.get(stated, stated))
    package, description, reader = _FILES[kind]
    if kind == "xpt" and content.count(b"HEADER RECORD*******MEMB") > 1:
        raise InputError("holds several data sets. In SAS, export the one that you need to a file of its own.")
    if kind == "xpt" and len(content) % 80:  # it states no count of rows, but is made of records of this length
        raise InputError("is not a whole SAS transport file. Download or export it again.")
    encoding = {"encoding": source.encoding} if source.encoding and kind != "por" else {}

    def parse(**options: Any) -> Any:
        with damage_reported(description), warnings.catch_warnings(action="ignore"):
            try:
                return reader(io.BytesIO(content), output_format="dict", **encoding, **options)
            except (UnicodeError, pyreadstat.ReadstatError) as error:
                if isinstance(error, UnicodeError) or "encoding" in str(error):
                    raise InputError("has text in an unknown encoding. Name it, as in `encoding: cp1252`.") from None
                raise

    about = parse(metadataonly=True)[1]
    stored = dict(zip(column_names(about.column_names), about.column_names, strict=True))
    rows, widths = about.number_rows or 0, about.variable_storage_width

    def load(names: Sequence[str], _: Collection[str]) -> dict[str, Raw | CellError]:
        refuse_oversize(rows * sum(max(8, widths.get(stored[name], 0)) for name in names))
        values, about = parse(usecols=[stored[name] for name in names], disable_datetime_conversion=True)
        return {name: _column(values, about, stored[name], package, source) for name in names}

    return RawTable(list(stored), load, Reading(package))


def _column(values: dict[str, list[Any]], about: Any, name: str, package: str, source: Source) -> Raw:
    label = tidy(about.column_names_to_labels.get(name) or "") or None
    labels = about.variable_value_labels.get(name, {})
    if about.readstat_variable_types[name] == "string":
        return replace(with_labels(from_values(values[name]), labels, source.missing), label=label)
    numbers = np.array(values[name], np.float64)
    display = about.original_variable_types.get(name) or ""
    if package == "stata" and (period := re.match("%-?t([wmqh])", display)):
        unit, in_a_year = _PERIODS[period[1]]
        dates = Column("date", _first_days(numbers, in_a_year), label=label)
        return Periods("number", numbers, label=f"{label or name} ({unit} since 1960)", dates=dates)
    for pattern, (in_a_day, origin) in _CLOCKS[package].items():
        if re.match(pattern, display):
            if origin is None:
                return Durations("number", numbers / in_a_day, label=label)
            return Column("date", numbers / in_a_day + origin, label=label)
    return replace(with_labels(Column("number", numbers), labels, source.missing), label=label)


def _first_days(periods: Floats, in_a_year: int) -> Floats:
    """The day on which each of Stata's periods begins. Its weeks start anew on 1 January."""
    years, within = np.divmod(np.nan_to_num(periods).astype(np.int64), in_a_year)
    months, days = (0, 7 * within) if in_a_year == 52 else (within * (12 // in_a_year), 0)
    first = (12 * (years - 10) + months).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) + days
    return np.where(np.isnan(periods), np.nan, first)
