"""Reading a source in R as the report read it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from reportgen.formula import quote, quote_name
from reportgen.formula.vectors import read_number
from reportgen.report.rscript.code import call, column, strings, vector
from reportgen.results.data import Variable
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

_ISO = "%Y-%m-%d"
_TIMES = (" %I:%M:%S %p", " %I:%M %p", "T%H:%M:%OS", " %H:%M:%OS", " %H:%M")
_ENCODINGS = {"utf-8": None, "ascii": None, "cp1252": "CP1252"}
_READERS = {
    "parquet": "arrow::read_parquet({})",
    "json": "jsonlite::fromJSON({})",
    "jsonl": "jsonlite::stream_in(file({}), verbose = FALSE)",
    "stata": "haven::zap_formats(haven::as_factor(haven::read_dta({})))",
    "spss": "haven::zap_formats(haven::as_factor(haven::read_sav({})))",
    "rds": "readRDS({})",
}


@dataclass(frozen=True)
class SourceCode:
    frame: str
    source: Source
    reading: Reading
    file: str | None  # the name of the file, where there is one
    columns: Sequence[str]  # those of the source that the script needs
    variables: Sequence[Variable]
    printed: bool

    @property
    def places(self) -> dict[str, int]:
        return dict(self.reading.places) if self.reading.format == "text" and not self.reading.plain_header else {}

    def lines(self) -> list[str]:
        padded = [name for name in self.columns if name in self.reading.padded]
        dates = (f"{column(self.frame, name)} <- {self._date(name)}" for name in self._of_kind("date"))
        logicals = self._each(self._of_kind("logical"), "as.logical({x})")  # read.csv leaves True as text
        return [*self._load(), *self._each(padded, "trimws({x})"), *self._numbers(), *logicals, *dates]

    def _load(self) -> list[str]:
        cells = self.source.columns
        if cells and not self.columns:
            return [f"{self.frame} <- data.frame(row.names = 1:{max(map(len, cells.values()))})"]
        if cells and not self.printed:
            parts = (f"{quote_name(name)} = {self._inline(name, cells)}" for name in self.columns)
            return [f"{self.frame} <- {call('data.frame', *parts, check_names='FALSE')}"]
        if self.file is None:
            name = f"{'data' if self.frame == 'd' else self.frame}.csv"
            code = call("read.csv", quote(name), check_names="FALSE", na_strings=self._na_strings())
            return [f"# First save the rows as {name}.", f"{self.frame} <- {code}"]
        file, format = quote(PurePosixPath(self.file).name), self.reading.format
        if format == "json" and re.search(r"(?i)\.(jsonl|ndjson)", self.file):
            format = "jsonl"
        if format in _READERS:
            return [f"{self.frame} <- as.data.frame({_READERS[format].format(file)})"]
        code = self._text(file) if format == "text" else f"as.data.frame({self._sheet(file)})"
        return [f"{self.frame} <- {code}", *self._table_rows(), *self._renaming()]

    def _inline(self, name: str, cells: dict[str, list[str | None]]) -> str:
        values = [(cell or "").strip() for cell in list(cells.values())[self.reading.names.index(name)]]
        absent = {"", "NA", *self.source.missing}
        kind = self.reading.kinds.get(name)
        if kind == "number" and name not in self.reading.dressed and self.reading.decimal != ",":
            return vector(value if _is_number(value) else "NA" for value in values)
        return vector("NA" if value in absent else quote(value) for value in values)

    def _na_strings(self) -> str:
        return strings(dict.fromkeys(("", "NA", *self.source.missing)))

    def _text(self, file: str) -> str:
        reading = self.reading
        encoding = _ENCODINGS.get(reading.encoding or "utf-8", (reading.encoding or "").upper())
        return call(
            "read.csv",
            file,
            header="FALSE" if reading.header_row == 0 or self.places else None,
            sep=None if reading.separator in (",", None) else quote((reading.separator or "").strip(" ")),
            dec='","' if reading.decimal == "," else None,
            skip=self._skip(),
            fileEncoding=encoding and quote(encoding),
            colClasses=self._classes(),
            check_names="FALSE",
            strip_white="TRUE",
            na_strings=self._na_strings(),
        )

    def _sheet(self, file: str) -> str:
        reading = self.reading
        return call(
            "readODS::read_ods" if file.lower().endswith('.ods"') else "readxl::read_excel",
            file,
            *([f"sheet = {quote(reading.sheet)}"] if reading.sheet else []),
            *(["col_names = FALSE"] if reading.header_row == 0 else []),
            skip=self._skip(),
            na=self._na_strings(),
        )

    def _classes(self) -> str | None:
        """Text that R would take for numbers or logicals, such as postcodes, or a column of F for female."""
        texts = [v for v in self.variables if v.name in self._of_kind("text")]
        codes = [v.name for v in texts if all(_is_number(level) or level in ("T", "F") for level in v.levels)]
        if places := self.places:
            codes = [f"V{places[name] + 1}" for name in codes]
        return call("c", *(f'{quote_name(name)} = "character"' for name in codes)) if codes else None

    def _table_rows(self) -> list[str]:
        frame, count = self.frame, self.reading.footer_rows
        units = f"{frame} <- {frame}[-1, ]  # the row of units"
        notes = f"{frame} <- head({frame}[rowSums(!is.na({frame})) > 0, ], -{count})  # notes below the table"
        return [units] * self.reading.units_row + [notes] * (count > 0)

    def _skip(self) -> str | None:
        lines = (self.reading.header_row or 0) - (not self.places)
        return str(lines) if lines > 0 else None

    def _renaming(self) -> list[str]:
        """The names that the report gave to unnamed and repeated columns."""
        names, frame = self.reading.names, self.frame
        if self.places:  # R would shift every name along rows that are longer than the header
            places = vector(str(self.reading.places[name] + 1) for name in self.columns)
            return [f"{frame} <- setNames({frame}[{places}], {strings(self.columns)})"]
        if self.reading.header_row == 0:
            return [f'names({frame}) <- paste0("V", seq_along({frame}))'] * (self.reading.format != "text")
        made = (name for name in self.columns if name == "X" or re.sub(r"\.\d+$", "", name) in {*names} - {name})
        if not any(made):
            return []
        return [f'names({frame}) <- make.unique(sub("^$", "X", sub("[.]{{3}}[0-9]+$", "", names({frame}))))']

    def _of_kind(self, kind: str) -> list[str]:
        return [name for name in self.columns if self.reading.kinds.get(name) == kind]

    def _each(self, names: Sequence[str], code: str) -> list[str]:
        """Replace these columns by some code in `{x}`."""
        if len(names) <= 2:
            return [f"{target} <- {code.format(x=target)}" for target in (column(self.frame, name) for name in names)]
        target = f"{self.frame}[columns]"
        return [f"columns <- {strings(names)}", f"{target} <- lapply({target}, function(x) {code.format(x='x')})"]

    def _numbers(self) -> list[str]:
        reading, numbers = self.reading, self._of_kind("number")
        comma = reading.decimal == "," or reading.thousands == "."
        lines, dressed = [], [name for name in numbers if name in reading.dressed]
        if dressed:
            digits = 'chartr(",", ".", gsub("[^0-9,]", "", x))' if comma else 'gsub("[^0-9.]", "", x)'
            sign = r'ifelse(grepl("[-(\u2212\u2013]", x), -1, 1)'
            lines += [f"number <- function(x) {sign} * as.numeric({digits})", *self._each(dressed, "number({x})")]
        if reading.format in ("text", "workbook", "json") or (comma and self.source.columns):
            # Cells of a sheet or of JSON may hold their numbers as text.
            texts = numbers if reading.footer_rows or reading.units_row or reading.format != "text" else reading.gaps
            plain = 'chartr(",", ".", {x})' if comma else "{x}"
            marked = [name for name in numbers if name in texts and name not in dressed]
            lines += self._each(marked, f"suppressWarnings(as.numeric({plain}))")
        codes = [code.strip().replace(",", ".") for code in self.source.missing]
        if codes := list(filter(_is_number, dict.fromkeys(codes))):
            replacing = self._each(numbers, f"replace({{x}}, {{x}} %in% {vector(codes)}, NA)")
            lines += [line for line in replacing if line not in lines[-2:]]
        return lines

    def _date(self, name: str) -> str:
        text, format = column(self.frame, name), self.reading.date_formats.get(name, _ISO)
        if format == "excel":
            return f'as.Date(as.numeric({text}), origin = "1899-12-30")'
        if name in self.reading.timed:  # the time is a fraction of a day
            formats = strings([format] if re.search("%[HI]", format) else (format + time for time in _TIMES))
            return f'.Date(as.numeric(as.POSIXct({text}, "UTC", tryFormats = {formats})) / 86400)'
        # R reads only whole dates, and only from text.
        lacking = [code for code, signs in ((" %m", "%[mbBj]"), (" %d", "%[dej]")) if not re.search(signs, format)]
        if lacking or re.fullmatch("(%.)+", format):
            text = f"paste({text}{', 1' * len(lacking)})"
        return call("as.Date", text, format=None if format == _ISO else quote(format + "".join(lacking)))


def _is_number(text: str) -> bool:
    return not math.isnan(read_number(text))
