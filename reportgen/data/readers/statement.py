"""A query's text, with its parameters typed as each database needs. A value is only ever bound, never written in.

A parameter is text, so its spelling tells its type: 7 and 2.5 are numbers, 2024-01-31 is a date, and 007 is text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from reportgen.errors import InputError, did_you_mean

_COMMENT = r"--[^\n]*(?:\n|$)|/\*.*?\*/"
_INERT = re.compile(rf"""'[^']*'|"[^"]*"|{_COMMENT}""", re.DOTALL)
_PARAMETER = re.compile(r"(?<![:\w\\]):(\w+)")
_INTEGER = re.compile("[-+]?(0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)?\.[0-9]+([eE][-+]?[0-9]+)?|[1-9][0-9]*[eE][-+]?[0-9]{1,2})")
_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
# What stands before or after a parameter that is matched against a column, or used as text.
_EQUALS = r"(==?|<>|!=|\bis\b(\s+not)?)"
_MATCH_BEFORE = re.compile(rf"""(?i)([\w"`\]]\s*{_EQUALS}|\b(i?like|glob)|\|\||\bin\s*\(([^()]*,)?)\s*$""")
_MATCH_AFTER = re.compile(rf"""(?i)\s*({_EQUALS}\s*[a-z_"`\[][\w."`\]]*+(?!\s*\()|\|\|)""")
_ARITHMETIC = re.compile(r"\s*[-+*/%]")
_COLUMN = r"(?<![\w.:\[`])(?!(?:end|not|case)\b)[a-z_][\w.]*+(?!\s*\()"
_ORDERED = re.compile(
    rf"(?i)(?P<left>{_COLUMN})\s*(?:[<>]=?|(?:not\s+)?between)\s*:(?P<after>\w+)"
    rf"|(?<![:\w\\]):(?P<before>\w+)\s*[<>]=?\s*(?P<right>{_COLUMN})"
)
# Beside what may be a year, a date sorts after the start of its own year and before the next, as it does as text.
_WITHIN_YEAR = "(CASE WHEN {0} GLOB '[0-9][0-9][0-9][0-9]-[01][0-9]*' THEN substr({0}, 1, 4) + 0.5 ELSE {0} END)"
_DATE_CAST = r"(?i)\bcast\s*\(\s*(:\w+)\s+as\s+date\s*\)|(:\w+)::date\b"


class Statement:
    def __init__(self, text: str, known: Mapping[str, str]) -> None:
        # A second statement could end the read-only transaction. Databases disagree on what quotes a semicolon.
        text = text.strip().rstrip(";")
        if ";" in text or not re.match(rf"(?is)(?:\s|\(|{_COMMENT})*+(select|with|values|table)\b", text):
            raise InputError(
                "must be one SELECT statement, with no semicolon inside it. Pass such a text as a parameter."
            )
        # A colon in a string or a comment starts no parameter.
        self.text = _INERT.sub(lambda inert: re.sub(r"(?<![:\w\\]):(?=\w++(?!:))", r"\\:", inert[0]), text)
        self.values: dict[str, str] = {}
        for name in _PARAMETER.findall(_code(text)):
            if name not in known:
                hint = did_you_mean(name, known) or " Declare it under `params`."
                raise InputError(f'the query uses ":{name}", which is not a parameter.{hint}')
            self.values[name] = known[name]

    def untyped(self) -> str:
        return self._with_casts(self.text, lambda _: None)

    def for_postgresql(self) -> str:
        """For where the server cannot tell a type, as in `:as_of - 7`, or tells a wrong one, as in `rooms < :half`."""
        return self._with_casts(self.text, _postgresql_type)

    def for_sqlite(self) -> tuple[str, dict[str, object]]:
        """SQLite holds any text to be greater than any number, and dates are text to it.

        A number is also cast, so that SQLite takes the other side of a comparison as one, be it `strftime('%Y', day)`.
        """
        text = re.sub(_DATE_CAST, lambda cast: cast[1] or cast[2], self.text)
        code = _code(text)
        dates = "|".join(name for name, value in self.values.items() if _DATE.fullmatch(value))
        computed = dates and re.search(rf":({dates})\b\s*[-+]|[-+]\s*:({dates})\b", code)
        if computed or re.search(r"(?i)\bcast\s*\((?:[^()]|\([^()]*\))*\bas\s+(date|datetime|timestamp)\s*\)", code):
            raise InputError(
                "SQLite has no type for dates, and would keep only the year of one that is cast, added or subtracted. "
                "Write date(day), date(:as_of, '-7 days') or julianday(:as_of) - julianday(day)."
            )
        for found in reversed(list(_ORDERED.finditer(code))):
            if re.fullmatch("[0-9]{4}", self.values[found["after"] or found["before"]]):
                start, end = found.span("left" if found["after"] else "right")
                text = text[:start] + _WITHIN_YEAR.format(text[start:end]) + text[end:]
        return self._with_casts(text, _sqlite_type), {name: _exactly(value) for name, value in self.values.items()}

    def _with_casts(self, text: str, type_of: Callable[[str], str | None]) -> str:
        code = _code(text)
        for found in reversed(list(_PARAMETER.finditer(code))):
            before, after = code[: found.start()], code[found.end() :]
            written = found[0]
            if after.startswith("::"):  # SQLAlchemy would not see the parameter
                written = f"({written})"
            elif (kind := type_of(self.values[found[1]])) and not _keeps_spelling(before, after):
                written = f"CAST({written} AS {kind})"
            text = text[: found.start()] + written + text[found.end() :]
        return text


def _code(text: str) -> str:
    """The text, at the same length, with strings and comments blanked out and quoted names made plain."""
    return _INERT.sub(lambda inert: ("_" if inert[0][0] == '"' else " ") * len(inert[0]), text)


def _keeps_spelling(before: str, after: str) -> bool:
    """Whether the column or the cast beside a parameter decides its type, so that the code 7 does not match 007."""
    if _ARITHMETIC.match(after):
        return False
    return bool(
        _MATCH_BEFORE.search(before[-2000:]) or _MATCH_AFTER.match(after) or re.search(r"(?i)\bcast\s*\(\s*$", before)
    )


def _sqlite_type(value: str) -> str | None:
    if _INTEGER.fullmatch(value):
        return "INTEGER"
    return "REAL" if _DECIMAL.fullmatch(value) else None


def _postgresql_type(value: str) -> str | None:
    if _INTEGER.fullmatch(value):
        return "integer" if abs(int(value)) < 2**31 else "bigint"
    if _DATE.fullmatch(value):
        return "date"
    return "numeric" if _DECIMAL.fullmatch(value) else None


def _exactly(value: str) -> object:
    """The number, if it is spelled just so. 1.10 stays text, which a column of numbers converts by itself."""
    for pattern, convert in ((_INTEGER, int), (_DECIMAL, float)):
        if pattern.fullmatch(value) and str(convert(value)) == value:
            return convert(value)
    return value
