"""Reading a source in R as the report read it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.formula import quote, quote_name
from reportgen.report.rscript.code import call, column, function, strings, vector
from reportgen.report.rscript.column_types import TypesCode, is_number
from reportgen.results.reading import Export, Reading
from reportgen.spec.keys import Source, VariableSpec

_ENCODINGS = {"utf-8": None, "ascii": None, "cp1252": "CP1252"}
# The fields of a reading that are decided for a whole feed, and not for each file.
_TYPING = (
    *("thousands", "date_formats", "symbols", "kinds", "stored", "recoded", "unit_seconds", "codes", "in_utc"),
    *("partly_iso", "gaps", "padded", "timed", "dressed"),
)
_READERS = {
    "parquet": "arrow::read_parquet({})",
    "folder": "arrow::open_dataset({})",
    "feather": "arrow::read_feather({})",
    "json": "jsonlite::fromJSON({})",
    "jsonl": "jsonlite::stream_in(file({}), verbose = FALSE)",
    "stata": "haven::zap_formats(haven::read_dta({}))",
    "spss": "haven::zap_formats(haven::read_sav({}))",
    "sas": "haven::zap_formats(haven::read_sas({}))",
    "xpt": "haven::zap_formats(haven::read_xpt({}))",
    "rds": "readRDS({})",
}


@dataclass(frozen=True)
class SourceCode:
    frame: str
    source: Source
    reading: Reading
    file: str | None  # the name of the file, where there is one
    columns: Sequence[str]  # those of the source that the script needs
    declared: Mapping[str, VariableSpec]  # by column
    folder: Path
    printed: bool
    variable: str | None = None  # R code for the file's path, in place of its name

    @property
    def by_place(self) -> bool:
        """Whether R must be told the table's lines and columns, since the header does not lead straight to them."""
        reading = self.reading
        untidy = reading.label_rows or reading.footer_rows or reading.skipped_lines or not reading.plain_header
        return bool(reading.places and self.columns and (untidy or reading.header_row == 0))

    def lines(self) -> list[str]:
        if self.reading.files:
            return self._feed()
        renamed = [(old, new) for old, new in self.reading.renamed.items() if new in self.columns]
        loading, names = self._load(), f"names({self.frame})"
        if renamed and self.file and not self.by_place:
            old, new = (strings(side) for side in zip(*renamed, strict=True))
            loading += [f"{names}[match({old}, {names})] <- {new}"]
        types = TypesCode(
            self.frame, self.source, self.reading, self.columns, self.declared, bool(self.file), bool(self.variable)
        )
        return [*loading, *types.lines()]

    def _feed(self) -> list[str]:
        """Files that are laid out alike share one function. The columns' types are those of the whole feed."""
        whole, frame, lines = self.reading, self.frame, ["parts <- list()"]
        typing: dict[str, Any] = {name: getattr(whole, name) for name in _TYPING}

        def body(file: Export) -> list[str]:
            assert file.reading
            reading, held = replace(file.reading, **typing), [c for c in self.columns if c not in file.lacks]
            if reading.separator != ",":
                reading = replace(reading, decimal=reading.decimal or whole.decimal)
            own = replace(self, reading=reading, file=file.name, columns=held, variable="file")
            absent = [name for name in self.columns if name in file.lacks]
            gaps = (f"{column(frame, c)} <- {'as.Date(NA)' if whole.kinds.get(c) == 'date' else 'NA'}" for c in absent)
            return [*own.lines(), *gaps, f"{frame}[{strings(self.columns)}]"]

        for code, files in groupby((file for file in whole.files if file.rows), body):
            lines += [f"files <- {strings(file.name for file in files)}", *function("read", "file", code)]
            lines.append("parts <- c(parts, lapply(files, read))")
        lines.append(f"{frame} <- do.call(rbind, parts)")
        starts = accumulate((file.rows for file in whole.files), initial=1)
        repeated = [
            start + np.asarray(file.repeated_rows)
            for start, file in zip(starts, whole.files, strict=False)
            if file.repeated
        ]
        if repeated:
            rows = np.concatenate(repeated)
            runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
            lines += ["# These rows are in another file too.", f"repeats <- {vector(f'{r[0]}:{r[-1]}' for r in runs)}"]
            lines.append(f"{frame} <- {frame}[-repeats, , drop = FALSE]")
        return lines

    def _load(self) -> list[str]:
        cells = self.source.columns
        if cells and not self.columns:
            return [f"{self.frame} <- data.frame(row.names = 1:{max(map(len, cells.values()))})"]
        if cells and not self.printed:
            parts = (f"{quote_name(name)} = {self._inline(name, cells)}" for name in self.columns)
            return [f"{self.frame} <- {call('data.frame', *parts, check_names='FALSE')}"]
        if self.file is None:
            name = f"{'data' if self.frame == 'd' else self.frame}.csv"
            code = call(
                "read.csv", quote(name), colClasses=self._classes(), check_names="FALSE", na_strings=self._na_strings()
            )
            return [f"# First save the rows as {name}.", f"{self.frame} <- {code}"]
        reading, frame, file = self.reading, self.frame, self.variable or quote(Path(self.file).name)
        if reading.member:
            file = call("unzip", file, quote(reading.member), junkpaths="TRUE", exdir="tempdir()")
        name, format = (reading.member or self.file).lower(), reading.format
        sheet = reading.sheet or ""
        if reading.member:
            sheet = sheet.removeprefix(reading.member).removeprefix("/")
        if format == "json" and re.search(r"\.(jsonl|ndjson)", name):
            format = "jsonl"
        elif format == "sas" and ".sas7bdat" not in name:
            format = "xpt"
        elif not self.variable and (self.folder / [*self.source.paths, self.file][0]).is_dir():
            format = "folder"
        if format == "rdata":
            return [f"load({file}, saved <- new.env())", f"{frame} <- as.data.frame(saved[[{quote(sheet)}]])"]
        if format in _READERS:
            table = _READERS[format].format(file) + (f"[[{quote(sheet)}]]" if sheet else "")
            return [f"{frame} <- as.data.frame({table})"]
        code = self._text(file) if format == "text" else self._sheet(file, sheet, name.endswith(".ods"))
        if not self.by_place:
            return [f"{frame} <- {code}"]
        places = vector(str(reading.places[name] + 1) for name in self.columns)
        return [f"{frame} <- {code}", f"{frame} <- setNames({frame}[{places}], {strings(self.columns)})"]

    def _inline(self, name: str, cells: dict[str, list[str | None]]) -> str:
        values = [(cell or "").strip() for cell in list(cells.values())[self.reading.names.index(name)]]
        absent = {"", "NA", *self.source.missing}
        kind = self.reading.kinds.get(name)
        if kind == "number" and name not in self.reading.dressed and self.reading.decimal != ",":
            return vector(value if is_number(value) else "NA" for value in values)
        return vector("NA" if value in absent else quote(value) for value in values)

    def _na_strings(self) -> str:
        return strings(dict.fromkeys(("", "NA", *self.source.missing)))

    def _text(self, file: str) -> str:
        reading = self.reading
        encoding = _ENCODINGS.get(reading.encoding or "utf-8", (reading.encoding or "").upper())
        if self.by_place:
            lines = call("readLines", call("file", file, encoding=quote(encoding)) if encoding else file, warn="FALSE")
            wanted = f"{reading.first_line}:{reading.last_line}"
            if reading.skipped_lines:
                wanted = call("setdiff", wanted, vector(map(str, reading.skipped_lines)))
            file, encoding = f"text = {lines}[{wanted}]", None
        return call(
            "read.csv",
            file,
            header="FALSE" if self.by_place else None,
            sep=None if reading.separator in (",", None) else quote((reading.separator or "").strip(" ")),
            dec='","' if reading.decimal == "," else None,
            skip=self._skip(),
            fileEncoding=encoding and quote(encoding),
            colClasses=self._classes(),
            check_names="FALSE",
            strip_white="TRUE",
            na_strings=self._na_strings(),
        )

    def _sheet(self, file: str, sheet: str, ods: bool) -> str:
        reading, first = self.reading, self.reading.first_line or 1
        options = {"sheet": quote(sheet) if sheet else None, "skip": self._skip(), "na": self._na_strings()}
        arguments, dropped = [], ""
        if self.by_place:
            cells = f"R{first}C1:R{reading.last_line}C{max(reading.places.values()) + 1}"
            arguments = [f"range = {quote(cells)}", "col_names = FALSE"]
            if reading.skipped_lines:
                dropped = f"[-{vector(str(line - first + 1) for line in reading.skipped_lines)}, , drop = FALSE]"
        table = call("readODS::read_ods" if ods else "readxl::read_excel", file, *arguments, **options)
        return f"as.data.frame({table}){dropped}"

    def _classes(self) -> str | None:
        """Text that R would take for numbers or logicals, such as postcodes, or a column of F for female."""
        codes = [name for name in self.columns if name in self.reading.codes]
        if self.by_place:
            codes = [f"V{self.reading.places[name] + 1}" for name in codes]
        elif self.file:
            old = {new: old for old, new in self.reading.renamed.items()}
            codes = [old.get(name, name) for name in codes]
        return call("c", *(f'{quote_name(name)} = "character"' for name in codes)) if codes else None

    def _skip(self) -> str | None:
        lines = (self.reading.header_row or 0) - 1
        return str(lines) if lines > 0 and not self.by_place else None
