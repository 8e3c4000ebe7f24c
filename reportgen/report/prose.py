"""Sentences come from `templates/prose/`, where a line `## name` starts each passage.

A passage is Jinja with a few tags: <b>, <i>, <code>, <sub>, <sup>, <math>, and <ref to="id"/> for " (Figure 3)".
Values are escaped on the way in, so a user's text is never read as markup.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Literal

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.document.text import Inline, Math, Reference, Styled, Text, plain
from reportgen.errors import InputError
from reportgen.report.numbers import Numbers
from reportgen.resources import TEMPLATES
from reportgen.spec.decoding import decode

_STYLES: dict[str, Literal["strong", "emphasis", "code", "subscript", "superscript"]] = {
    "b": "strong",
    "i": "emphasis",
    "code": "code",
    "sub": "subscript",
    "sup": "superscript",
}
_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Prose:
    def __init__(self, numbers: Numbers, shared: Mapping[str, Any], overrides: Path | None = None) -> None:
        self._digits = numbers.digits
        self._shared = shared
        self._overrides = overrides

    def say(self, key: str, /, **facts: Any) -> Text:
        """The passage `file.name`, filled in."""
        parser = _InlineParser()
        parser.feed(self.markup(key, **facts))
        parser.close()
        return tuple(parser.open[0])

    def markup(self, key: str, /, **facts: Any) -> Markup:
        """The passage still in its tags, to be a value in another."""
        file, _, name = key.partition(".")
        own = self._overrides / "prose" / f"{file}.txt" if self._overrides else None
        if own and own.is_file() and (source := _passages(decode(own.read_bytes(), own.name)).get(name)) is not None:
            try:
                return self._render(source, facts)
            except (TemplateError, TypeError, ValueError) as error:
                raise InputError(f'the passage "{name}" cannot be filled in: {error}', file=own.name) from None
        return self._render(_shipped(file)[name], facts)

    def _render(self, source: str, facts: Mapping[str, Any]) -> Markup:
        text = _compile(source, self._digits).render({**self._shared, **facts})
        return Markup(re.sub(r"[ \t\n]+", " ", text).strip())


def listed(items: Iterable[str], joiner: str = "and") -> Markup:
    """A list in words: a, b and c."""
    *first, last = list(items) or [""]
    return Markup("{} {} {}").format(Markup(", ").join(first), joiner, last) if first else Markup("{}").format(last)


def _spelt(count: int) -> str:
    """A small count as a word."""
    return _SMALL[count] if count < len(_SMALL) else Numbers.count(count)


def _plural(count: float, one: str, many: str | None = None) -> str:
    return f"{Numbers.count(count)} {one if count == 1 else many or one + 's'}"


@cache
def _shipped(file: str) -> dict[str, str]:
    return _passages((TEMPLATES / "prose" / f"{file}.txt").read_text(encoding="utf-8"))


def _passages(text: str) -> dict[str, str]:
    _, *parts = re.split(r"^## +(\S+) *$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


# Passages are compiled one at a time because a report uses few of them.
@lru_cache(maxsize=2048)
def _compile(source: str, digits: int) -> Template:
    return _environment(digits).from_string(source)


@cache
def _environment(digits: int) -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(autoescape=True, undefined=StrictUndefined, optimized=False)
    numbers = Numbers(digits)
    filters: dict[str, Callable[..., str]] = {
        "number": numbers.number,
        "rough": numbers.rough,
        "exact": numbers.exact,
        "interval": numbers.interval,
        "percent": numbers.percent,
        "count": numbers.count,
        "p": numbers.p,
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

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "ref":
            self.open[-1].append(Reference(dict(attrs).get("to") or ""))
        elif tag in _STYLES or tag == "math":
            self.open.append([])

    def handle_endtag(self, tag: str) -> None:
        if (tag in _STYLES or tag == "math") and len(self.open) > 1:
            content = tuple(self.open.pop())
            self.open[-1].append(Math(plain(content)) if tag == "math" else Styled(_STYLES[tag], content))

    def handle_data(self, data: str) -> None:
        self.open[-1].append(data)
