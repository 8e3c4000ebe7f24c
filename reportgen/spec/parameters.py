"""`${name}` in a spec. How a value is put in depends on the place, so that it can never change what the spec means."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from reportgen.errors import Fault, InputError, did_you_mean
from reportgen.spec.reader import Tree, control_faults

_NAME = re.compile(r"[^\W\d]\w*")
GROUP = "${group}"  # stays in a batch's titles and output name until each group fills it in

_REFERENCE = re.compile(rf"\$(\$)?\{{({_NAME.pattern})\}}")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d+)?", re.ASCII)  # 007 is a code, not a number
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
        from reportgen.formula import quote
        from reportgen.formula.tokens import tokenize

        # The formulas' own tokenizer says where each reference stands, so the two cannot disagree about a quote.
        marked = _REFERENCE.sub(lambda match: match[0] if match[1] else f"ǂǂ{match[2]}ǂ", text)
        try:
            tokens = tokenize(marked)
        except InputError as error:
            raise ValueError(_unmarked(str(error))) from None
        pieces = []
        for token, following in pairwise(tokens):
            piece, typed = marked[token.start : following.start], _unmarked(token.text)
            gap = " " if piece[-1].isspace() else ""
            if token.kind == "number" and following.text.startswith("ǂǂ"):
                piece += " "  # or the value's digits would run on from these
            elif token.kind == "string" and "${" in typed:
                piece = quote(self.in_text(typed)) + gap
            elif token.kind == "name" and _REFERENCE.fullmatch(typed):
                piece = (_bare(value := self.in_text(typed)) or quote(value)) + gap
            elif typed != token.text:
                raise ValueError(f"{typed} would be a name, but a parameter stands only for a value.")
            pieces.append(piece)
        return "".join(pieces)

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


def _bare(value: str) -> str | None:
    """The literal for a value that needs no quotes."""
    if value in ("TRUE", "FALSE") or _NUMBER.fullmatch(value):
        return f"({value})" if value.startswith("-") else value
    return None


def _unmarked(text: str) -> str:
    return re.sub(r"ǂǂ(\w+?)ǂ", r"${\1}", text)
