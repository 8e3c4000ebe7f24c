"""What stands above the rows of a table: titles, the names of the columns, and rows of units or questions."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reportgen.data import spelling
from reportgen.data.raw import CellError, Raw, RawTable, column_names
from reportgen.data.readers.layout import HEAD_ROWS, Row, Shape, is_value
from reportgen.errors import InputError
from reportgen.spec.keys import Source

_MOST_LABEL_ROWS = 3
_LONGEST_UNIT = 25
_YEAR = re.compile("(1[89]|2[01])[0-9]{2}")
_QUALTRICS = re.compile(r"""\{["']ImportId["']""")
_QUESTION = re.compile(rf"(?s)(?!{_QUALTRICS.pattern}|.{{61}}).*[^\W\d_]")  # words, short enough for a label
_SURVEYMONKEY = ("Response", "Open-Ended Response")
# No slip in a column of numbers looks like these: a unit, a question, or a rule drawn under the names.
_RULE = re.compile("[-+:=]{3,}")
_LABEL = re.compile(rf"^[(\[%°$€£](\D|$)|\w\?|^{_RULE.pattern}$")
_PLACEHOLDER = re.compile("[-–—:*]+")
# Nor is a limit, a number with its unit or a word for "no value" a label.
_MEASUREMENT = re.compile(
    rf"(?i)[<>≤≥].*|(?!1/)[-+.,0-9]+ ?\S*|{_PLACEHOLDER.pattern}|n\.?d\.?|bdl|missing|unknown|refused"
)


@dataclass(frozen=True)
class FileHeading:
    line: int  # of the header, from 1; 0 where there is none
    first_line: int  # of the data
    header: Row  # as the file has it
    names: Row | None
    below: Sequence[Row]  # the rows of units or questions
    above: Sequence[Row]  # the titles
    shape: Shape
    doubtful: Row = ()  # a first row that may be labels, or data with a slip

    @property
    def units_row(self) -> bool:
        return _are_units(self.below)

    def applied(self, table: RawTable, source: Source) -> RawTable:
        """The table with questions as labels. It refuses a column that the heading leaves in doubt, if that is used."""
        typed = self.names or ()
        names = column_names(typed)
        questions = dict(zip(names, self.below[0], strict=False)) if self.below and not self.units_row else {}
        asked = [text for text in questions.values() if text not in _SURVEYMONKEY and _QUESTION.match(text)]
        labels = {name: text for name, text in questions.items() if asked.count(text) == 1 and text != name}
        doubts = {name: cell for name, cell in zip(names, self.doubtful, strict=False) if cell}

        def load(wanted: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
            columns = table.load(wanted, spelled)
            for name, column in columns.items():
                twins = [twin for twin, own in zip(names, typed, strict=True) if own == name and twin != name]
                if twins and not source.repeated_names and not set(twins) & set(wanted):
                    columns[name] = CellError(
                        f"is named more than once, in line {self.line}. Rename one, or set `repeated_names: number` "
                        f'to call the first "{name}" and the second "{twins[0]}".'
                    )
                elif name in doubts and name not in spelled:
                    columns[name] = CellError(
                        f'holds numbers, but begins with "{doubts[name]}". If that row holds units or labels, set '
                        "`label_rows: 1`. If it is data, correct it or list it in `missing`.",
                        0,
                    )
                elif not isinstance(column, CellError) and name in labels:
                    columns[name] = replace(column, label=" ".join(labels[name].split()).rstrip("?:"))
            return columns

        return replace(table, load=load)


def find_heading(rows: Sequence[Row], lines: Sequence[int], source: Source) -> FileHeading:
    """From the first rows of a file or a sheet, and the numbers of their lines."""
    numbered = {line: row for line, row in zip(lines, rows, strict=True) if any(row)}
    if source.header_row and source.header_row not in numbered:
        raise InputError(f"has nothing at `header_row: {source.header_row}`.")
    if not numbered:
        raise InputError("is empty.")
    whole = len(rows) < HEAD_ROWS
    if source.footer_rows and whole:
        kept = list(numbered)[: -source.footer_rows]
        if not kept or kept[-1] < (source.header_row or 0):
            raise InputError(f"has no rows above `footer_rows: {source.footer_rows}`.")
        numbered = {line: numbered[line] for line in kept}
    line = _find_header(numbered) if source.header_row is None else source.header_row
    body = [row for number, row in numbered.items() if number > line]
    shape = Shape.of(body)
    above = [row for number, row in numbered.items() if number < line]
    if not line:
        # Titles above a table with no header are left out only where the spec has not said that all rows count.
        top = next((n for n, row in numbered.items() if shape.spans(row) or shape.values(row)), min(numbered))
        return FileHeading(0, top if source.header_row is None else lines[0], (), None, (), above, shape)
    count, doubtful = _label_rows(body, shape, source)
    last = [number for number in numbered if number >= line][: count + 1][-1]
    beyond = last + 1 + sum(cell.count("\n") for cell in numbered[last])
    first_line = next((number for number in lines if number > last), beyond)
    names = _names(numbered[line], body[:count], source)
    heading = FileHeading(line, first_line, numbered[line], names, body[:count], above, shape, doubtful)
    if whole or not source.footer_rows:
        _refuse_stacked({n: row for n, row in numbered.items() if n >= (source.header_row or 0)}, heading)
    return heading


def _are_units(rows: Sequence[Row]) -> bool:
    return len(rows) == 1 and not any("?" in c or len(c) > _LONGEST_UNIT or c in _SURVEYMONKEY for c in rows[0])


def _names(header: Row, below: Sequence[Row], source: Source) -> Row:
    """The header without a comment mark. Where one name spans several columns, the row below it names them."""
    names = list(header)
    if source.comment != "" and re.match(r"#[^\W\d]", names[0]):
        names[0] = names[0][1:]
    if below and not _are_units(below):
        names += [""] * (len(below[0]) - len(names))
        unnamed = {place for place, part in enumerate(below[0]) if part and not names[place]}
        for place in unnamed | {place - 1 for place in unnamed if place}:
            if below[0][place] not in ("", *_SURVEYMONKEY):
                names[place] = below[0][place]
    return names


def _find_header(rows: dict[int, Row]) -> int:
    """The line of the fullest row of names above the data; 0 if there is none."""
    shape = Shape.of(list(rows.values()))
    fullest = max(rows, key=lambda line: shape.coverage(rows[line]))
    if not shape.valued:
        return fullest
    table = list(rows.values())
    candidates: dict[int, tuple[int, ...]] = {}
    start = _below_settings(rows, shape)
    gaps = end = 0
    for place, (line, row) in list(enumerate(rows.items()))[start:]:
        gaps += line > end + 1
        end = line + sum(cell.count("\n") for cell in row)
        if candidates and set(row) & set(_SURVEYMONKEY):
            break
        words = [word for word in shape.words(row) if not _PLACEHOLDER.fullmatch(word)]
        sure = len(words) > 2 * len(shape.values(row)) or _is_series(table[place:], shape, not candidates)
        if shape.spans(row) and (sure or (words and not candidates)):
            # Of two such rows the upper holds the names, unless it is a note that a gap or a mark sets apart.
            candidates[line] = (sure, shape.coverage(row), not re.search(r":$|^(//|/\*|-- )", row[0]), gaps, -line)
        elif line >= fullest and shape.is_data(row):
            break
    return max(candidates, key=candidates.__getitem__, default=0)


def _below_settings(rows: dict[int, Row], shape: Shape) -> int:
    """The place of a row of names under a block of pairs such as `Year,2024` and a gap; else 0."""
    for place, (line, row) in enumerate(list(rows.items())[: len(rows) // 2 + 1]):
        if place and line - 1 not in rows and shape.spans(row) and shape.words(row) and not shape.values(row):
            return place
        if sum(map(bool, row)) > 2 or is_value(row[0]):
            break
    return 0


def _is_series(rows: Sequence[Row], shape: Shape, first: bool) -> bool:
    """Whether the values of the top row name their columns, as years or doses do, above rows that are unlike it."""

    def kind(row: Row) -> str | None:
        values = shape.values(row)
        if values and len(set(values)) == len(values) and all(map(_YEAR.fullmatch, values)):
            return "years"
        if len(set(values)) > 1 and all(map(spelling.is_date, values)):
            return "dates"
        if not first or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?%?", value) for value in values):
            return None
        steps = {float(right.rstrip("%")) - float(left.rstrip("%")) for left, right in pairwise(values)}
        counts = len(steps) == 1 and (len(values) > 3 or values == ["0", "1", "2"])
        beside_a_name = len(values) < len(shape.used) and (len(values) > 3 or "." not in "".join(values))
        return "rising" if min(steps, default=0) > 0 and (counts or beside_a_name) else None

    top, below = kind(rows[0]), rows[1:10]
    if top is None or 2 * sum(kind(row) == top for row in below) > len(below):
        return False
    texts = {(place, cell) for place, cell in enumerate(rows[0]) if place not in shape.valued and cell}
    return top != "rising" or not any(texts & set(enumerate(row)) for row in rows[1:])


def _label_rows(rows: Sequence[Row], shape: Shape, source: Source) -> tuple[int, Row]:
    """How many rows below the header hold units or questions; and the words of the first, if that is in doubt."""
    if source.label_rows is not None:
        return source.label_rows, ()
    for count, row in enumerate(rows[:_MOST_LABEL_ROWS], 1):
        if any(map(_QUALTRICS.match, row)):
            return count, ()
    for count, row in enumerate(rows[:_MOST_LABEL_ROWS]):
        if set(row) == {"", "-"} and not row[0]:  # no column has a unit
            continue
        below = rows[count + 1 :]
        words = shape.words(row) if shape.valued else [cell for cell in row if cell.endswith("?")]
        words = [word for word in words if word not in source.missing and not _MEASUREMENT.fullmatch(word)]
        words += [cell for cell in row if cell in _SURVEYMONKEY or _RULE.fullmatch(cell)]
        # A row that shares a category or a code with later rows is data.
        cells = {(place, cell) for place, cell in enumerate(row) if cell not in spelling.MARKERS}
        if (
            not words
            or len(below) < 2
            or shape.values(row)
            or any(cells & set(enumerate(r)) for r in below[2:] or below)
        ):
            return count, ()
        if len(set(words)) == 1 and not _LABEL.search(words[0]) and words[0] not in _SURVEYMONKEY:
            return count, () if count else [cell if cell in words else "" for cell in row]
    return min(len(rows), _MOST_LABEL_ROWS), ()


def _refuse_stacked(rows: dict[int, Row], heading: FileHeading) -> None:
    """A second row of names with data below it, above the header or among the rows, begins another table."""
    lines, table, names = list(rows), list(rows.values()), set(heading.header) - {""}
    for place, (line, after) in enumerate(pairwise(lines)):
        row, above = rows[line], table[place - 1]
        if heading.line <= line < heading.first_line or not any(map(is_value, rows[after])):
            continue
        if line < heading.line:
            if len(names.intersection(row)) > 1 and after < heading.line:
                raise _second_table(_title(heading.above[-1]), heading.line, line)
        elif list(filter(None, row)) == list(filter(None, heading.header)):
            refuse_new_title(above, line, heading)
        elif names == set(row) - {""}:
            raise _second_table(_title(above), line, heading.line)
        elif lines[place - 1] >= heading.first_line and (line - 1 not in rows or sum(map(bool, above)) == 1):
            words = [word for word in heading.shape.words(row) if not _MEASUREMENT.fullmatch(word)]
            years = any(map(_YEAR.fullmatch, heading.header)) and _is_series(table[place:], heading.shape, False)
            if years or (len(set(words)) > 1 and not heading.shape.values(row)):
                raise _second_table(_title(above), line, heading.line)


def refuse_new_title(above: Row, line: int, heading: FileHeading) -> None:
    """The header is repeated at this line. That is one table in pieces, unless a title of its own stands above it."""
    title = _title(above)
    if title and title not in map(_title, heading.above) and not heading.shape.is_data(above):
        raise _second_table(title, line, heading.line)


def _title(row: Row) -> str | None:
    cells = list(filter(None, row))
    return " ".join(cells) if len(cells) == 1 or not any(is_value(c) or c in spelling.MARKERS for c in cells) else None


def _second_table(title: str | None, line: int, first: int) -> InputError:
    titled = f', under the title "{title[:80]}"' if title else ""
    return InputError(
        f"a second table begins here{titled}. Read it with `header_row: {line}`, or read the first with "
        f"`header_row: {first}` and leave out the rest with `footer_rows`. To use both, make them one table with a "
        "column that tells them apart.",
        line=line,
    )
