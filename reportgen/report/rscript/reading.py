"""Reading a source in R as the report read it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.formula import quote, quote_name
from reportgen.formula.vectors import read_number
from reportgen.report.rscript.code import call, column, strings, vector
from reportgen.results.data import Reading
from reportgen.spec.model import Source
from reportgen.spec.privacy import last_part

_PRINTED_CELLS = 200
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
class Reader:
    frame: str
    source: Source
    reading: Reading
    file: str | None  # the name of the file, where there is one
    columns: Sequence[str]  # those of the source that the script needs
    gaps: Sequence[str]  # those that may hold a marker such as ? or N/A
    rows: int
    printed: bool

    def lines(self) -> list[str]:
        return [*self._load(), *self._numbers(), *self._dates()]

    def _load(self) -> list[str]:
        cells = self.source.columns
        if cells and not (self.printed and len(self.columns) * self.rows > _PRINTED_CELLS):
            parts = (f"{quote_name(name)} = {self._inline(name, cells)}" for name in self.columns)
            return [f"{self.frame} <- {call('data.frame', *parts, check_names='FALSE')}"]
        if self.file is None:
            name = f"{'data' if self.frame == 'd' else self.frame}.csv"
            code = call("read.csv", quote(name), check_names="FALSE", na_strings=self._na_strings())
            return [f"# First save the rows as {name}.", f"{self.frame} <- {code}"]
        file, format = quote(last_part(self.file)), self.reading.format
        if format == "json" and re.search(r"(?i)\.(jsonl|ndjson)", self.file):
            format = "jsonl"
        if format in _READERS:
            return [f"{self.frame} <- as.data.frame({_READERS[format].format(file)})"]
        code = self._text(file) if format == "text" else f"as.data.frame({self._sheet(file)})"
        return [f"{self.frame} <- {code}", *self._renaming()]

    def _inline(self, name: str, cells: dict[str, list[str | None]]) -> str:
        values = [(cell or "").strip() for cell in list(cells.values())[self.reading.names.index(name)]]
        absent = {"", "NA", *self.source.missing}
        kind = self.reading.kinds.get(name)
        if kind == "number" and name not in self.reading.dressed and self.reading.decimal != ",":
            return vector("NA" if math.isnan(read_number(value)) else value for value in values)
        code = vector("NA" if value in absent else quote(value) for value in values)
        return f"as.logical({code})" if kind == "logical" else code

    def _na_strings(self) -> str:
        return strings(dict.fromkeys(("", "NA", *self.source.missing)))

    def _text(self, file: str) -> str:
        reading = self.reading
        encoding = _ENCODINGS.get(reading.encoding or "utf-8", (reading.encoding or "").upper())
        return call(
            "read.csv",
            file,
            header="FALSE" if reading.header_row == 0 else None,
            sep=None if reading.separator in (",", None) else quote((reading.separator or "").strip(" ")),
            dec='","' if reading.decimal == "," else None,
            skip=self._skip(),
            nrows=str(self.rows) if reading.footer_rows else None,
            fileEncoding=encoding and quote(encoding),
            colClasses='"character"' if reading.dressed else None,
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
            *([f"n_max = {self.rows}"] if reading.footer_rows else []),
            skip=self._skip(),
            na=self._na_strings(),
        )

    def _skip(self) -> str | None:
        return str(row - 1) if (row := self.reading.header_row or 0) > 1 else None

    def _renaming(self) -> list[str]:
        """The names that the report gave to unnamed and repeated columns."""
        names, frame = self.reading.names, self.frame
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
        code = code.format(x="x")
        return [
            f"columns <- {strings(names)}",
            f"{self.frame}[columns] <- lapply({self.frame}[columns], function(x) {code})",
        ]

    def _numbers(self) -> list[str]:
        numbers, comma = self._of_kind("number"), self.reading.decimal == ","
        lines = []
        if set(numbers) & set(self.reading.dressed) or (self.reading.dressed and self.reading.format == "text"):
            mark = "," if comma else "."
            digits = f'gsub("[^0-9{mark}e-]|e$|^e", "", x)'
            lines.append(
                f'number <- function(x) ifelse(grepl("^[^0-9]*[-−–(]|-$", x), -1, 1) * '
                f'suppressWarnings(as.numeric(gsub("^-|-$", "", chartr(",", ".", {digits}))))'
            )
            lines += self._each(numbers, "number({x})") + self._each(self._of_kind("logical"), "as.logical({x})")
        elif self.reading.format in ("text", "workbook", "json"):
            plain = 'chartr(",", ".", {x})' if comma else "{x}"
            marked = [name for name in numbers if name in self.gaps]
            lines += self._each(marked, f"suppressWarnings(as.numeric({plain}))")
        codes = [code.strip().replace(",", ".") for code in self.source.missing]
        if codes := [code for code in codes if not math.isnan(read_number(code))]:
            lines += self._each(numbers, f"replace({{x}}, {{x}} %in% {vector(codes)}, NA)")
        return lines

    def _dates(self) -> list[str]:
        lines = []
        for name in self._of_kind("date"):
            target, format = column(self.frame, name), self.reading.date_formats.get(name)
            if format is None or format == "%Y-%m-%d":
                lines.append(f"{target} <- as.Date({target})")
                continue
            # R reads only whole dates.
            lacking = [code for code, signs in ((" %m", "%[mbBj]"), (" %d", "%[dej]")) if not re.search(signs, format)]
            text = f"paste({target}{', 1' * len(lacking)})"
            lines.append(f"{target} <- as.Date({text}, {quote(format + ''.join(lacking))})")
        return lines
