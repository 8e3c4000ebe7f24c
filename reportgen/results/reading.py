"""How a file was read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.arrays import Ints
from reportgen.results.common import DRAWN
from reportgen.table import Kind

IN_UTC = " UTC"  # ends the recorded format of times that were moved there

# How a source held a column. "labelled" is numbers with value labels, and "zoned" is times with their offsets.
Stored = Kind | Literal["labelled", "duration", "zoned"]


@dataclass(frozen=True)
class Export:
    """One of several files: a part of a feed, or a lookup table."""

    name: str  # from the spec's folder if it lies there
    sha256: str
    rows: int = 0
    repeated: int = 0  # those left out because another file has them
    lacks: tuple[str, ...] = ()  # columns that other files have
    reading: Reading | None = field(default=None, metadata=DRAWN)
    repeated_rows: Ints | None = field(default=None, metadata=DRAWN, compare=False)  # from 0


@dataclass(frozen=True)
class Reading:
    """A field is None where it does not apply."""

    format: str  # text, workbook, parquet, json, stata, spss, rds, sql, inline or frame
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header_row: int | None = None  # a line, or a row of the sheet, from 1; 0 where there is no header
    units_row: bool = False  # whether a row of units below the header was left out
    label_rows: int = 0  # rows of units or questions that were left out below the header, that one included
    comment: str | None = None  # the mark that began the comment lines, if there were any
    comment_lines: int = 0  # comment lines that were left out among or below the rows
    footer_rows: int = 0  # rows of totals or notes that were left out below the table
    date_formats: Mapping[str, str] = field(default_factory=dict)  # as strptime spells them
    symbols: Mapping[str, str] = field(default_factory=dict)  # the currency or percent sign that a column had
    renamed: Mapping[str, str] = field(default_factory=dict)  # the old names that were found, with the new
    files: tuple[Export, ...] = ()  # of a pattern, a list or a folder, in the order read
    lookups: tuple[Export, ...] = ()
    # For the R script, which must read the file in the same way.
    names: tuple[str, ...] = field(default=(), metadata=DRAWN)  # every column, in order
    rows: int = field(default=0, metadata=DRAWN)  # those of every group of a batch
    member: str | None = field(default=None, metadata=DRAWN)  # the file within a zip
    first_line: int | None = field(default=None, metadata=DRAWN)  # a line or a sheet's row of the data, from 1
    last_line: int | None = field(default=None, metadata=DRAWN)  # before the footer
    skipped_lines: tuple[int, ...] = field(default=(), metadata=DRAWN)  # comments and headers between those two
    plain_header: bool = field(default=True, metadata=DRAWN)  # whether the header spells the names, one for each column
    index: tuple[str, ...] = field(default=(), metadata=DRAWN)  # columns made from a stored index or row names
    kinds: Mapping[str, Kind] = field(default_factory=dict, metadata=DRAWN)  # before `derive` and `variables`
    places: Mapping[str, int] = field(default_factory=dict, metadata=DRAWN)  # in a line or a sheet, from 0
    stored: Mapping[str, Stored] = field(default_factory=dict, metadata=DRAWN)
    # For labelled numbers: each code that stands for another number, or with NaN for none.
    recoded: Mapping[str, Mapping[float, float]] = field(default_factory=dict, metadata=DRAWN)
    unit_seconds: Mapping[str, float] = field(default_factory=dict, metadata=DRAWN)  # the length of a duration's unit
    codes: tuple[str, ...] = field(default=(), metadata=DRAWN)  # text columns that could pass for numbers or logicals
    in_utc: tuple[str, ...] = field(default=(), metadata=DRAWN)  # times that were moved there
    partly_iso: tuple[str, ...] = field(default=(), metadata=DRAWN)  # dates of which some are not in their format
    gaps: tuple[str, ...] = field(default=(), metadata=DRAWN)  # columns with a missing cell
    padded: tuple[str, ...] = field(default=(), metadata=DRAWN)  # text columns whose cells were trimmed
    timed: tuple[str, ...] = field(default=(), metadata=DRAWN)  # date columns with a time of day
    dressed: tuple[str, ...] = field(default=(), metadata=DRAWN)  # numbers with separators, signs or brackets
