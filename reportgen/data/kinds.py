"""Deciding what a column holds: numbers, logicals, dates or text. Every source's cells pass through here."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import numpy as np

from reportgen.data import durations, marks, spelling
from reportgen.data.codes import needs_spelling
from reportgen.data.column_types import ColumnType, Style
from reportgen.data.dates import parse_dates
from reportgen.data.numbers import NumberColumn
from reportgen.data.raw import (
    LONG_NUMBER,
    Annotated,
    CellError,
    Cells,
    Durations,
    Labelled,
    Raw,
    Typed,
    from_strings,
    spell,
    tidy,
)
from reportgen.formula import sort_levels
from reportgen.formula.functions.maths import TRUTH
from reportgen.table import Column

_SAMPLE = 2_000  # spellings looked at to see what kind of parsing is worth trying
_FEW_LEVELS = 20
_FEW_DOSES = 12  # levels, where all are amounts in one unit
_UNSORTED_LEVELS = 100_000  # beyond any model's reach: identifiers, whose order nothing depends on
_START = re.compile("[0-9]+[-–]")
_BIN = re.compile(r"[<>≤≥]=? ?[0-9.]+|[0-9.]+ ?(\+|plus|(or |and )?(more|less|over|under))|[0-9.]+ ?[-–] ?[0-9.]+|more")


def type_column(raw: Raw, name: str, expected: ColumnType, style: Style) -> Typed:
    if isinstance(raw, Labelled):
        coded = Column("factor", raw.values, raw.levels, raw.label)
        raw = Column("number", raw.numbers, label=raw.label) if expected.kind == "number" else coded
    if isinstance(raw, Annotated):
        raw = Column("number", raw.values, label=raw.label)
    if isinstance(raw, Durations) and expected.quantity and expected.kind not in ("text", "date"):
        typed = durations.in_unit(raw.values, expected.unit)
        return replace(typed, column=replace(typed.column, label=raw.label))
    if isinstance(raw, Column):
        raw = _mark_missing(raw, style.missing)
        if _suits(raw, expected):
            return Typed(raw)
        raw, style = respell(raw, expected), replace(style, decimal=".", thousands=None)
    typed = _type_cells(marks.without(raw, expected.strip) if expected.strip else raw, name, expected, style)
    if expected.strip:
        typed = replace(typed, symbol=" ".join(filter(None, (typed.symbol, *expected.strip))), dressed=True)
    column = typed.column if typed.time_unit else _mark_missing(typed.column, style.missing)
    return replace(typed, column=replace(column, label=raw.label))


def _suits(column: Column, expected: ColumnType) -> bool:
    """Whether a column can stay as the file typed it."""
    if isinstance(column, Durations):
        return False
    if column.kind == "number" and expected.codes and not expected.quantity:
        return not (np.abs(column.values) >= LONG_NUMBER).any()
    if column.kind == "factor" and expected.kind == "any" and expected.quantity:
        # Programs store text as a factor unasked, and then dozens of amounts are still no groups.
        levels = column.levels[:_SAMPLE]
        words = {level for level in levels if not spelling.is_number(level) and not spelling.is_date(level)}
        return len(words) <= _FEW_LEVELS or not _measurements(words, len(column))
    return expected.kind in ("any", "label", "category", column.kind) or (expected.kind == "text" and column.coded)


def respell(column: Column, expected: ColumnType) -> Cells:
    """The cells of a column that the file stored as one kind and the spec wants as another."""
    values, first, codes = np.unique(column.values, return_index=True, return_inverse=True)
    if isinstance(column, Durations):
        texts = ["" if np.isnan(days) else spell(timedelta(days)) for days in values.tolist()]
    elif column.kind == "number" or (expected.kind == "number" and not column.coded):
        texts = [f"{value:.0f}" if value.is_integer() else spell(value) for value in values.tolist()]
    else:
        texts = [column.text(row) for row in first]
    return Cells(codes.astype(np.int32), from_strings(texts), column.label)


def _type_cells(cells: Cells, name: str, expected: ColumnType, style: Style) -> Typed:
    if expected.kind == "text":
        return _text(cells, style)
    sample = {tidy(text) for text in cells.texts[:_SAMPLE].to_pylist()} - style.missing - spelling.MARKERS
    guessing = expected.kind in ("any", "label", "category")
    if guessing and _open_bins(sample):
        return _text(cells, style)
    if expected.kind == "logical" or (guessing and _logical(sample)):
        return _logicals(cells, expected, style)
    if expected.kind == "date" or (expected.kind == "any" and 2 * sum(map(spelling.is_date, sample)) > len(sample)):
        return parse_dates(cells, name, expected, style) or _text(cells, style)
    if expected.kind == "duration":
        return durations.parse_durations(cells, name, expected, style)
    if expected.kind == "number" or (expected.quantity and _measurements(sample, len(cells))):
        return _quantities(cells, name, sample, expected, style)
    if not sample or any(map(spelling.is_number, sample)):
        return _numbers(cells, name, sample, expected, style) or _text(cells, style)
    return _text(cells, style)


def _measurements(texts: set[str], rows: int) -> bool:
    """Whether these are too many to be categories, and mostly amounts or times. Three doses in mg are categories."""
    if len(texts) <= _FEW_LEVELS and (len(texts) <= max(4, 2 / 3 * rows) or _bins(texts)):
        return len(texts) > _FEW_DOSES and bool(marks.usual_unit(texts)) and not _bins(texts)
    numbers = {text for text in texts if spelling.is_number(text)}
    amounts = len(numbers) + sum(marks.is_measurement(text, beside_numbers=bool(numbers)) for text in texts - numbers)
    return len(numbers) > _FEW_LEVELS or 2 * amounts > len(texts) or durations.are_durations(texts, ColumnType())


def _open_bins(texts: set[str]) -> bool:
    """Ages such as 50-, 55- and 60+. A minus sign after an amount comes with decimals, or with other amounts."""
    starts = [text for text in texts if _START.fullmatch(text)]
    return bool(starts) and all(text in starts or _BIN.fullmatch(text.lower()) for text in texts)


def _bins(texts: set[str]) -> bool:
    return len(texts) <= _FEW_LEVELS and all(spelling.is_number(t) or _BIN.fullmatch(t.lower()) for t in texts)


def _quantities(cells: Cells, name: str, sample: set[str], expected: ColumnType, style: Style) -> Typed:
    """The column as numbers, whatever is attached to them, or a refusal."""
    if durations.are_durations(sample, expected):
        return durations.parse_durations(cells, name, expected, style)
    spellings = NumberColumn(cells, style)
    unit = marks.usual_unit(sample) if spellings.words.any() else []
    # 12A is as likely the number of a house or a class as a current.
    lettered = all(re.fullmatch("[0-9]+[A-Z]?", text) for text in sample)
    if not unit or (lettered and expected.kind != "number"):
        if expected.kind == "any" and not spellings.numbers.any():
            row = cells.first(spellings.words)
            raise CellError(
                f'has {spellings.words.sum():,} different values such as "{cells.text(row)[:60]}", which are not plain '
                "numbers and would each be a group. Write them as numbers, or leave the column out; or, if they are "
                f"categories, give it `type: factor` under `variables`.{marks.advice(name, sample)}",
                row,
            )
        typed = spellings.parse(name)
        return _text(cells, style) if needs_spelling(spellings, typed.column, expected) else typed
    if (bare := spellings.numbers & spellings.shaped("[1-9]")).any():  # zero is the same in any unit
        row, marked = cells.first(bare), cells.text(cells.first(spellings.words))
        raise CellError(
            f'has "{cells.text(row)}" among cells such as "{marked[:60]}". Write all its cells in one way, or give it '
            f"`type: factor` under `variables`.{marks.advice(name, sample)}",
            row,
        )
    typed = NumberColumn(marks.without(cells, unit), style).parse(name)
    return replace(typed, symbol=f"{typed.symbol or ''} {unit[-1]}".strip(), dressed=True)


def _numbers(cells: Cells, name: str, sample: set[str], expected: ColumnType, style: Style) -> Typed | None:
    """The column as numbers, or None if it is text in which some cells happen to be numbers."""
    spellings = NumberColumn(cells, style)
    numbers, words = int(spellings.numbers.sum()), int(spellings.words.sum())
    if words:
        rows = [int(cells.spread(kind, False).sum()) for kind in (spellings.numbers, spellings.words)]
        if not expected.quantity or _bins(sample) or numbers < 2 or (numbers < words and rows[0] <= rows[1]):
            return None
    try:
        typed = spellings.parse(name)
    except CellError:
        if expected.kind == "any":
            raise
        return None
    if (typed.symbol and expected.kind != "any") or needs_spelling(spellings, typed.column, expected):
        return None
    return typed


def _logical(texts: set[str]) -> bool:
    """A lone F is more likely a sex or a grade than FALSE."""
    return bool(texts) and texts <= TRUTH.keys() and texts not in ({"F"}, {"T"})


def _logicals(cells: Cells, expected: ColumnType, style: Style) -> Typed:
    known = {**TRUTH, "1": 1.0, "0": 0.0, **dict.fromkeys(spelling.MARKERS | style.missing, np.nan)}
    values = np.array([known.get(tidy(text), -1.0) for text in cells.texts.to_pylist()], np.float64)
    if (values < 0).any():
        if not expected.quantity:
            return _text(cells, style)
        row = cells.first(values < 0)
        raise CellError(f'should hold TRUE or FALSE, but has "{cells.text(row)[:60]}". Correct it.', row)
    return Typed(Column("logical", cells.spread(values, np.nan)))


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
