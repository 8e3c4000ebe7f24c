"""Sentences come from `templates/prose/`, where a line `## name` starts each passage.

A passage is Jinja with a few tags: <b>, <i>, <var>, <code>, <sub>, <sup>, <math>, <a href>, and <ref to="id"/>
for " (Figure 3)". Values are escaped on the way in, so a user's text is never read as markup.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache, lru_cache, partial
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.document.text import Inline, Link, Math, Reference, Style, Styled, Text, plain
from reportgen.errors import Fault, InputError
from reportgen.report.compiled import compiled_passages
from reportgen.report.numbers import Numbers
from reportgen.resources import TEMPLATES, finding_codes
from reportgen.spec.decoding import decode

_STYLES: dict[str, Style] = {
    "b": "strong",
    "i": "emphasis",
    "var": "variable",
    "code": "code",
    "sub": "subscript",
    "sup": "superscript",
}
_UPDATE = (
    'Copy out the current passages with "reportgen templates NEW_FOLDER", carry your wording over to them, '
    "and delete the old ones."
)
_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class ColumnName(str):
    """A column that has no label. A passage sets it in italics, so that "median infant" is not read as English."""


def _marked(value: Any) -> Any:
    return Markup("<var>{}</var>").format(value) if isinstance(value, ColumnName) else value


class Prose:
    def __init__(
        self, numbers: Numbers, shared: Mapping[str, Any], overrides: Path | None = None, kind: str = ""
    ) -> None:
        """A `kind` of model rewords any passage in its own file, under the passage's full name."""
        self._kind = f"models/{kind}"
        self.numbers = numbers
        self._shared = shared
        self._overrides = overrides

    def say(self, key: str, /, **facts: Any) -> Text:
        """The passage `file.name`, filled in."""
        return parsed(self.markup(key, **facts))

    def markup(self, key: str, /, **facts: Any) -> Markup:
        """The passage still in its tags, to be a value in another."""
        file, name = (self._kind, key) if key in _shipped(self._kind) else _place(key)
        if (source := self._own(file).get(name)) is None:
            return self._render(_environment(self.numbers).get_template(f"{file}:{name}"), facts)
        try:
            return self._render(_compile(source, self.numbers), facts)
        except (TemplateError, TypeError, ValueError) as error:
            problem = f'the passage "{name}" cannot be filled in: {error}.'
            raise InputError(f"{problem} {_UPDATE}", file=f"prose/{file}.txt") from None

    def date(self, day: date) -> str:
        return plain(self.say("titles.date", date=day))

    def has(self, key: str) -> bool:
        file, name = _place(key)
        return name in _shipped(file)

    def check_overrides(self) -> None:
        """A passage that the report no longer asks for would be ignored without a word."""
        if self._overrides is None:
            return
        faults = []
        for path in sorted(self._overrides.glob("prose/**/*.txt")):
            file = path.relative_to(self._overrides / "prose").with_suffix("").as_posix()
            if outdated := [f'"{name}"' for name in self._own(file) if name not in _shipped(file)]:
                problem = f"this release has no passage {', '.join(outdated)} in this file."
                faults.append(Fault(f"{problem} {_UPDATE}", file=f"prose/{file}.txt"))
        if faults:
            raise InputError(faults)

    def _own(self, file: str) -> dict[str, str]:
        path = self._overrides / "prose" / f"{file}.txt" if self._overrides else None
        return _passages(decode(path.read_bytes(), path.name)) if path and path.is_file() else {}

    def _render(self, passage: Template, facts: Mapping[str, Any]) -> Markup:
        text = passage.render({**self._shared, **facts})
        return Markup(re.sub(r"[ \t\n]+", " ", text).strip())


def parsed(markup: Markup) -> Text:
    parser = _InlineParser()
    parser.feed(str(markup))  # pieces of a Markup would escape the text later joined to them
    parser.close()
    return tuple(parser.open[0])


def unmarked(markup: Markup) -> str:
    """For a place that takes no styles, such as an axis."""
    return plain(parsed(markup))


def _place(key: str) -> tuple[str, str]:
    """A passage's file and name. A kind's own findings are in its own file, as `CODE.summary` and so on."""
    file, _, name = key.partition(".")
    code = file.removeprefix("findings/")
    if code != file and (home := finding_codes().get(code, file)) != file:
        return home, f"{code}.{name}"
    return file, name


def listed(items: Iterable[str], joiner: str = "and") -> Markup:
    """A list in words: a, b and c."""
    *first, last = [_marked(item) for item in items] or [""]
    return Markup("{} {} {}").format(Markup(", ").join(first), joiner, last) if first else Markup("{}").format(last)


def _symbol(numbers: Numbers, letter: str) -> Markup:
    """APA style sets the Latin letters of statistics in italics."""
    return Markup("<i>{}</i>" if numbers.apa and letter.isascii() else "{}").format(letter)


def _statistic(numbers: Numbers, value: float, letter: str, *df: float) -> Markup:
    """As in "t(58) = 1.92" and "F(2, 27) = 4.85". Degrees of freedom that are not finite are left out."""
    known = ",\u00a0".join(numbers.df(one) for one in df if math.isfinite(one))
    return _symbol(numbers, letter) + (f"({known})" if known else "") + f"\u00a0=\u00a0{numbers.number(value)}"


def _spelt(count: int) -> str:
    """A small count as a word."""
    return _SMALL[count] if count < len(_SMALL) else Numbers.count(count)


def _plural(count: float, one: str, many: str | None = None) -> str:
    return f"{Numbers.count(count)} {one if count == 1 else many or one + 's'}"


@cache
def _shipped(file: str) -> dict[str, str]:
    path = TEMPLATES / "prose" / f"{file}.txt"
    return _passages(path.read_text(encoding="utf-8")) if path.is_file() else {}


def _passages(text: str) -> dict[str, str]:
    _, *parts = re.split(r"^## +(\S+) *$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _source(key: str) -> str:
    file, _, name = key.partition(":")
    return _shipped(file)[name]


@lru_cache(maxsize=2048)
def _compile(source: str, numbers: Numbers) -> Template:
    return _environment(numbers).from_string(source)


@cache
def _environment(numbers: Numbers) -> ImmutableSandboxedEnvironment:
    # Passages are compiled one at a time because a report uses few of them.
    environment = ImmutableSandboxedEnvironment(
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,
        finalize=_marked,
        loader=FunctionLoader(_source),
        cache_size=-1,
        bytecode_cache=compiled_passages(),
    )
    filters: dict[str, Callable[..., str]] = {
        "number": numbers.number,
        "rough": numbers.rough,
        "exact": numbers.exact,
        "interval": numbers.interval,
        "percent": numbers.percent,
        "count": numbers.count,
        "bounded": numbers.bounded,
        "correlation": numbers.correlation,
        "df": numbers.df,
        "span": numbers.span,
        "p": lambda value: _symbol(numbers, "p") + numbers.p(value)[1:],
        "statistic": partial(_statistic, numbers),
        "listed": listed,
        "plural": _plural,
        "spelt": _spelt,
    }
    environment.filters.update(filters)
    return environment


class _InlineParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[list[Inline]] = [[]]
        self._address = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "ref":
            self.open[-1].append(Reference(dict(attrs).get("to") or ""))
        elif tag in (*_STYLES, "math", "a"):
            self._address = (dict(attrs).get("href") or "") if tag == "a" else self._address
            self.open.append([])

    def handle_endtag(self, tag: str) -> None:
        if tag in (*_STYLES, "math", "a") and len(self.open) > 1:
            content = tuple(self.open.pop())
            if tag == "a":
                self.open[-1].append(Link(self._address, content))
            else:
                self.open[-1].append(Math(plain(content)) if tag == "math" else Styled(_STYLES[tag], content))

    def handle_data(self, data: str) -> None:
        self.open[-1].append(data)
