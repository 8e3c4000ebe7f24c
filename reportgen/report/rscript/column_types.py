"""Giving the columns that R has read the types that the report gave them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.formula import quote
from reportgen.formula.vectors import read_number
from reportgen.report.rscript.code import call, column, strings, vector
from reportgen.results.reading import IN_UTC, Reading
from reportgen.spec.keys import Source, VariableSpec
from reportgen.table import number_text

_ISO = "%Y-%m-%d"
_TIMES = (" %I:%M:%S %p", " %I:%M %p", "T%H:%M:%OS", " %H:%M:%OS", " %H:%M")


@dataclass(frozen=True)
class TypesCode:
    frame: str
    source: Source
    reading: Reading
    columns: Sequence[str]
    declared: Mapping[str, VariableSpec]  # by column
    from_file: bool
    in_feed: bool  # whose other files may spell their dates otherwise

    def lines(self) -> list[str]:
        trimmed = self._each([name for name in self.columns if name in self.reading.padded], "trimws({x})")
        dates = (line for name in self._of_kind("date") for line in self._dates(name))
        logicals = self._each(self._of_kind("logical"), "as.logical({x})")  # read.csv leaves True as text
        return [*self._labels(), *trimmed, *self._numbers(), *logicals, *dates]

    def _labels(self) -> list[str]:
        """Value labels become levels, or leave the numbers that the codes stand for."""
        reading, lines = self.reading, []
        stored = ("labelled", "factor") if reading.format in ("stata", "spss", "sas") else ("labelled",)
        labelled = [name for name in self.columns if reading.stored.get(name) in stored]
        numbers = [name for name in labelled if reading.kinds[name] == "number"]
        for name in numbers:
            if recoded := reading.recoded.get(name):
                x, codes = column(self.frame, name), vector(map(number_text, recoded))
                meant = vector("NA" if math.isnan(value) else number_text(value) for value in recoded.values())
                lines.append(f"{x} <- c({meant}, {x})[match({x}, c({codes}, {x}))]")
        factors = self._each([name for name in labelled if name not in numbers], "haven::as_factor({x})")
        return [*factors, *self._each(numbers, "as.numeric(haven::zap_labels({x}))"), *lines]

    def _seconds(self, name: str) -> str:
        x, declared = column(self.frame, name), self.declared.get(name)
        if self.reading.stored.get(name) == "duration" and self.from_file:
            sheet = self.reading.format == "workbook"  # readxl counts from the last day of 1899
            return f"(as.numeric({x}) + 2209075200)" if sheet else f'as.numeric({x}, units = "secs")'
        first = 1 if declared and (declared.format or "").lower().lstrip("%[").startswith("m") else 2
        return f'sapply(strsplit({x}, ":"), function(p) sum(as.numeric(p) * 60^({first + 1} - seq_along(p))))'

    def _of_kind(self, kind: str) -> list[str]:
        return [name for name in self.columns if self.reading.kinds.get(name) == kind]

    def _each(self, names: Sequence[str], code: str) -> list[str]:
        """Replace these columns by some code in `{x}`."""
        if len(names) <= 2:
            return [f"{target} <- {code.format(x=target)}" for target in (column(self.frame, name) for name in names)]
        target = f"{self.frame}[columns]"
        return [f"columns <- {strings(names)}", f"{target} <- lapply({target}, function(x) {code.format(x='x')})"]

    def _numbers(self) -> list[str]:
        reading = self.reading
        numbers = [name for name in self._of_kind("number") if name not in reading.unit_seconds]
        comma = reading.decimal == "," or reading.thousands == "."
        dressed = [name for name in numbers if name in reading.dressed]
        lines = [
            f"{column(self.frame, name)} <- {self._seconds(name)} / {number_text(seconds)}"
            for name, seconds in reading.unit_seconds.items()
            if name in self.columns
        ]
        if reading.format == "workbook":  # readxl gives a cell that shows 25% as 0.25
            percents = [name for name in numbers if reading.symbols.get(name) == "%"]
            lines += self._each(percents, "if (is.numeric({x})) 100 * {x} else {x}")
        for name in dressed:
            x, marks = column(self.frame, name), self.declared[name].strip if name in self.declared else ()
            for mark in sorted(marks, key=len, reverse=True):
                lines.append(f'{x} <- sub({quote(mark)}, "", {x}, fixed = TRUE)')
        if dressed:
            digits = 'chartr(",", ".", gsub("[^0-9,]", "", x))' if comma else 'gsub("[^0-9.]", "", x)'
            sign = r'ifelse(grepl("[-(\u2212\u2013]", x), -1, 1)'
            lines += [
                f"number <- function(x) if (is.numeric(x)) x else {sign} * as.numeric({digits})",
                *self._each(dressed, "number({x})"),
            ]
        if reading.format in ("workbook", "json"):  # their cells may hold numbers as text
            texts: Sequence[str] = numbers
        elif reading.format == "text":
            texts = reading.gaps
        elif self.source.columns:
            texts = numbers if comma else []
        else:
            texts = [name for name in numbers if reading.stored.get(name) in ("text", "factor")]
        plain = 'chartr(",", ".", {x})' if comma else "{x}"
        factors = [name for name in numbers if reading.stored.get(name) == "factor"]
        marked = [name for name in numbers if name in texts and name not in dressed]
        lines += self._each(factors, "as.character({x})") + self._each(marked, f"suppressWarnings(as.numeric({plain}))")
        codes = [code.strip().replace(",", ".") for code in self.source.missing]
        if codes := list(filter(is_number, dict.fromkeys(codes))):
            replacing = self._each(numbers, f"replace({{x}}, {{x}} %in% {vector(codes)}, NA)")
            lines += [line for line in replacing if line not in lines[-2:]]
        return lines

    def _dates(self, name: str) -> list[str]:
        x, declared = column(self.frame, name), self.declared.get(name)
        lines = [f"{x} <- {self._date(name)}"]
        if declared and (first := declared.first_year) and "%y" in self.reading.date_formats.get(name, ""):
            century = f"day$year <- (day$year + 1900 - {first}) %% 100 + {first} - 1900"
            lines += [f"day <- as.POSIXlt({x})", century, f"{x} <- as.Date(day) + as.numeric({x}) %% 1"]
        return lines

    def _date(self, name: str) -> str:
        text, format = column(self.frame, name), self.reading.date_formats.get(name, _ISO).removesuffix(IN_UTC)
        zone = "%z" if name in self.reading.in_utc and "%z" not in format else ""
        if zone and self.reading.stored.get(name) == "text":  # R reads an offset only as +0100
            text = rf'sub(" ?([+-]..):?(..)$", "\\1\\2", sub("Z$", "+0000", {text}))'
        if format == "excel":
            return f'as.Date(as.numeric({text}), origin = "1899-12-30")'
        if name in self.reading.timed:  # the time is a fraction of a day
            formats = strings(format + time + zone for time in ([""] if re.search("%[HI]", format) else _TIMES))
            return f'.Date(as.numeric(as.POSIXct({text}, "UTC", tryFormats = {formats})) / 86400)'
        # R reads only whole dates, and only from text.
        lacking = [code for code, signs in ((" %m", "%[mbBj]"), (" %d", "%[dej]")) if not re.search(signs, format)]
        if lacking or re.fullmatch("(%.)+", format):
            text = f"paste({text}{', 1' * len(lacking)})"
        if self.in_feed and name in self.reading.partly_iso:
            return call("as.Date", text, tryFormats=strings([format + "".join(lacking), _ISO]))
        return call("as.Date", text, format=None if format == _ISO else quote(format + "".join(lacking)))


def is_number(text: str) -> bool:
    return not math.isnan(read_number(text))
