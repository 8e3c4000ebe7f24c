"""Deciding what a column holds: numbers, logicals, dates or text. Every source's cells pass through here."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from reportgen.data import spelling
from reportgen.data.column_types import ColumnType, Style
from reportgen.data.raw import CellError, Cells, Labelled, Raw, Typed, from_values, spell, tidy
from reportgen.formula import sort_levels
from reportgen.formula.functions.maths import TRUTH
from reportgen.table import Column

_SAMPLE = 2_000  # spellings looked at to see what kind of parsing is worth trying
_FEW_LEVELS = 20
_UNSORTED_LEVELS = 100_000  # beyond any model's reach: identifiers, whose order nothing depends on
_BIN = re.compile(r"[<>≤≥]=? ?[0-9.]+|[0-9.]+ ?(\+|plus|(or |and )?(more|less|over|under))|[0-9.]+ ?[-–] ?[0-9.]+|more")


def type_column(raw: Raw, name: str, expected: ColumnType, style: Style) -> Typed:
    if isinstance(raw, Labelled):
        coded = Column("factor", raw.values, raw.levels, raw.label)
        raw = Column("number", raw.numbers, label=raw.label) if expected.kind == "number" else coded
    if isinstance(raw, Column):
        raw = _mark_missing(raw, style.missing)
        if expected.kind in ("any", "label", "category", raw.kind) or (expected.kind == "text" and raw.coded):
            return Typed(raw)
        raw, style = _respell(raw, expected), replace(style, decimal=".", thousands=None)
    typed = _type_cells(raw, name, expected, style)
    return replace(typed, column=replace(_mark_missing(typed.column, style.missing), label=raw.label))


def _respell(column: Column, expected: ColumnType) -> Cells:
    """The cells of a column that the file stored as one kind and the spec wants as another."""
    values, first, codes = np.unique(column.values, return_index=True, return_inverse=True)
    texts = [column.text(row) for row in first]
    if column.kind == "number" or (expected.kind == "number" and not column.coded):
        texts = [spell(value) for value in values.tolist()]
    cells = from_values(texts)
    assert isinstance(cells, Cells)
    return Cells(cells.codes[codes], cells.texts, column.label)


def _type_cells(cells: Cells, name: str, expected: ColumnType, style: Style) -> Typed:
    sample = {tidy(text) for text in cells.texts[:_SAMPLE].to_pylist()} - style.missing
    if expected.kind == "text":
        return _text(cells, style)
    if expected.kind in ("label", "category"):
        return _label(cells, name, sample, expected, style)
    filled = sample - spelling.MARKERS
    if expected.kind == "logical" or (expected.kind == "any" and _logical(filled)):
        return Typed(_logicals(cells, style))
    if expected.kind == "date" or (expected.kind == "any" and 2 * sum(map(spelling.is_date, filled)) > len(filled)):
        from reportgen.data.dates import parse_dates

        return parse_dates(cells, name, expected, style) or _text(cells, style)
    if expected.kind == "number" or not filled or any(map(spelling.is_number, filled)):
        return _numbers(cells, filled, expected, style) or _text(cells, style)
    return _text(cells, style)


def _label(cells: Cells, name: str, sample: set[str], expected: ColumnType, style: Style) -> Typed:
    # A leading zero or a sixteenth digit is lost in a number. A factor's terms lose the zero, as they do in R.
    code = re.compile("0[0-9]+|[0-9]{16,}" if expected.kind == "label" else "[0-9]{16,}")
    if not any(code.fullmatch(text) or spelling.is_date(text) for text in sample):
        with suppress(CellError):
            typed = _type_cells(cells, name, replace(expected, kind="any"), style)
            if not typed.symbol:
                return typed
    return _text(cells, style)


def _numbers(cells: Cells, sample: set[str], expected: ColumnType, style: Style) -> Typed | None:
    """The column as numbers, or None if it is text in which some cells happen to be numbers."""
    from reportgen.data.numbers import NumberColumn

    column = NumberColumn(cells, style)
    numbers, words = int(column.numbers.sum()), int(column.words.sum())
    if words and expected.kind != "number":
        bins = len(sample) <= _FEW_LEVELS and all(spelling.is_number(t) or _BIN.fullmatch(t.lower()) for t in sample)
        rows = [int(cells.spread(kind, False).sum()) for kind in (column.numbers, column.words)]
        if bins or numbers < 2 or (numbers < words and rows[0] <= rows[1]):
            return None
    return column.parse()


def _logical(texts: set[str]) -> bool:
    """A lone F is more likely a sex or a grade than FALSE."""
    return bool(texts) and texts <= TRUTH.keys() and texts not in ({"F"}, {"T"})


def _logicals(cells: Cells, style: Style) -> Column:
    known = {**TRUTH, "1": 1.0, "0": 0.0, **dict.fromkeys(spelling.MARKERS | style.missing, np.nan)}
    values = np.array([known.get(tidy(text), -1.0) for text in cells.texts.to_pylist()], np.float64)
    if (values < 0).any():
        row = cells.first(values < 0)
        raise CellError(f'should hold TRUE or FALSE, but has "{cells.text(row)[:60]}". Correct it.', row)
    return Column("logical", cells.spread(values, np.nan))


def _text(cells: Cells, style: Style) -> Typed:
    typed = cells.texts.to_pylist()
    texts = list(map(tidy, typed))
    absent = spelling.TEXT_MARKERS | style.missing
    levels = [text for text in dict.fromkeys(texts) if text not in absent]
    if len(levels) <= _UNSORTED_LEVELS:
        levels = sort_levels(levels)
    position = {level: code for code, level in enumerate(levels)}
    codes = cells.spread(np.array([position.get(text, -1) for text in texts], np.int32), -1)
    return Typed(Column("text", codes, tuple(levels)), padded=texts != typed)


def missing_numbers(codes: frozenset[str]) -> list[float]:
    """The missing-value codes that are numbers, so that -200 also matches -200.0."""
    plain = "[-+]?(?:" + spelling.plain_number(".,") + "|Inf|inf)"
    return [float(code.replace(",", ".")) for code in sorted(codes) if re.fullmatch(plain, code)]


def _mark_missing(column: Column, codes: frozenset[str]) -> Column:
    if column.coded:
        hits: list[float] = [code for code, level in enumerate(column.levels) if level in codes]
    elif column.kind == "date":
        hits = []
        for code in codes:
            with suppress(ValueError):
                hits += [float(np.datetime64(code, "D").astype(int))] if code.count("-") == 2 else []
    else:
        hits = missing_numbers(codes) if column.kind == "number" else []
    if not hits or not (marked := np.isin(column.values, hits)).any():
        return column
    return replace(column, values=np.where(marked, -1 if column.coded else np.nan, column.values))
