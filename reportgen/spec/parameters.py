"""`${name}` in a spec. How a value is put in depends on the place, so that it can never change what the spec means."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from reportgen.errors import Fault, did_you_mean
from reportgen.spec.reader import Tree, control_faults

_NAME = re.compile(r"[^\W\d]\w*")
GROUP = "${group}"  # stays in a batch's titles and output name until each group fills it in

_REFERENCE = re.compile(rf"\$(\$)?\{{({_NAME.pattern})\}}")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d+)?", re.ASCII)  # 007 is a code, not a number
_QUOTED = r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|“[^”]*+”|‘[^’]*+’|`[^`]*+`)"""
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # Windows reserves these names
_NAME_BYTES = 100


class Unset(ValueError):
    """A use of a parameter that has no value. Its declaration reports that, once."""


@dataclass
class Parameters:
    defaults: Mapping[str, str | None]
    values: Mapping[str, str | None]
    as_of: date
    batch: bool
    used: set[str] = field(default_factory=set)
    in_paths: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, declared: Tree, given: Mapping[str, str], as_of: date, batch: bool) -> Parameters:
        items = declared.items() if isinstance(declared, dict) else ()
        # A default of the wrong shape is reported with the other keys.
        defaults = {name: value if value is None or isinstance(value, str) else "1" for name, value in items}
        return cls(defaults, {**defaults, **given}, as_of, batch)

    def faults(self) -> Iterator[Fault]:
        for name, value in self.values.items():
            key = ("params", name)
            if name == "as_of":
                yield Fault("is the run date, and is built in. Change it with --as-of.", key)
            elif name not in self.defaults:
                hint = did_you_mean(name, self.defaults) or ' Declare it under "params".'
                yield Fault(f'"{name}" was set, but is not a parameter.{hint}', ("params",))
            elif name == "group" and self.batch:
                yield Fault("is each group's name in a batch, and is built in. Choose another name.", key)
            elif not _NAME.fullmatch(name):
                yield Fault("a parameter's name takes letters, digits and _, and starts with a letter.", key)
            elif value is None:
                yield Fault(f"has no default. Give it a value with --set {name}=VALUE.", key)
            elif value != self.defaults[name]:
                yield from control_faults(value, key)

    def in_text(self, text: str) -> str:
        return self._fill(text, str)

    def in_title(self, text: str) -> str:
        return self._fill(text, str, per_group=True)

    def in_file_name(self, text: str) -> str:
        return self._fill(text, safe_name, per_group=True)

    def in_path(self, text: str) -> str:
        self.in_paths.update(name for _, name in _REFERENCE.findall(text))
        return self.in_text(text)

    def in_expression(self, text: str) -> str:
        """A value becomes one number or one string, or a part of the string that it stands in."""
        if "${" not in text:
            return text
        pieces = re.split(_QUOTED, text)
        if any(piece.startswith("`") and _REFERENCE.search(piece) for piece in pieces):
            raise ValueError("a parameter stands for a value, and cannot name a column. Remove the backticks.")
        pieces[::2] = (
            self._fill(re.sub(r"(?<=[\w.}])(?=\$\{)|(?<=\})(?=[\w.])", " ", p), _literal) for p in pieces[::2]
        )
        pieces[1::2] = (self._in_string(piece) for piece in pieces[1::2])
        return "".join(pieces)

    def _in_string(self, quoted: str) -> str:
        if not _REFERENCE.search(quoted):
            return quoted
        if "\\$" in quoted:
            raise ValueError("a backslash cannot stand before a parameter inside a string.")
        quote, inner = quoted[0], quoted[1:-1]
        if quote not in "\"'":
            quote, inner = '"', _escaped(inner)
        return quote + self._fill(inner, lambda value: _escaped(value, quote)) + quote

    def _fill(self, text: str, render: Callable[[str], str], per_group: bool = False) -> str:
        def replace(match: re.Match[str]) -> str:
            if match[1]:
                return match[0][1:]
            return GROUP if per_group and self.batch and match[0] == GROUP else render(self._value(match[2]))

        return _REFERENCE.sub(replace, text)

    def _value(self, name: str) -> str:
        self.used.add(name)
        if name == "as_of":
            return self.as_of.isoformat()
        if name == "group" and name not in self.values:
            raise ValueError(f"{GROUP} can be used only in the title, subtitle and report.name of a batch.")
        if name not in self.values:
            hint = (
                did_you_mean(name, [*self.defaults, "as_of"])
                or f' Declare it under "params", or write $${{{name}}} to keep it.'
            )
            raise ValueError(f'"{name}" is not a parameter.{hint}')
        if (value := self.values[name]) is None:
            raise Unset(name)
        return value


def safe_name(text: str) -> str:
    """Any text as one file name that every system takes, and that is never hidden or read as an option."""
    name = re.sub(r"[^\w.]+", "-", text).encode()[:_NAME_BYTES].decode(errors="ignore").strip(".-")
    return f"_{name}" if not name or _DEVICES.match(name) else name


def _literal(value: str) -> str:
    if value in ("TRUE", "FALSE") or _NUMBER.fullmatch(value):
        return f"({value})" if value.startswith("-") else value
    return f'"{_escaped(value)}"'


def _escaped(value: str, quote: str = '"') -> str:
    return value.replace("\\", "\\\\").replace(quote, f"\\{quote}").replace("\n", "\\n")
