"""Functions of text. Each works once on every level, not on every row."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from reportgen.formula.vectors import Misuse, as_text, by_level, logicals, numbers, spread, texts
from reportgen.table import Column

_LONGEST = 10_000  # characters in a pasted value, which derived columns could otherwise double without end


def rewrite(change: Callable[[str], str], x: Column, /) -> Column:
    return by_level(x, lambda levels: texts([change(level) for level in levels]))


def substr(x: Column, /, start: int, stop: int) -> Column:
    # A date's text is 2024-01-31 however the file spelt it, so places counted in 31/01/2024 would cut elsewhere.
    if x.kind == "date" and (start not in (0, 1, 3, 6, 9, 12, 15) or stop in (1, 2, 3, 5, 6, 8, 9)):
        raise Misuse('cuts across a date, which reads as in "2024-01-31". Take its parts as in format(day, "%Y").')
    return rewrite(lambda level: level[max(start, 1) - 1 : max(stop, 0)], x)


def substring(text: Column, /, first: int, last: int = 1_000_000) -> Column:
    return substr(text, first, last)


def nchar(x: Column, /) -> Column:
    return by_level(x, lambda levels: numbers([len(level) for level in levels]))


def starts_with(x: Column, /, prefix: str) -> Column:
    return by_level(x, lambda levels: logicals([level.startswith(prefix) for level in levels]))


def ends_with(x: Column, /, suffix: str) -> Column:
    return by_level(x, lambda levels: logicals([level.endswith(suffix) for level in levels]))


def as_character(x: Column, /) -> Column:
    return as_text(x)


def paste(first: Column, /, *rest: Column, sep: str = " ") -> Column:
    joined = as_text(first)
    for right in map(as_text, rest):
        heads, tails = ("NA", *joined.levels), ("NA", *right.levels)
        if max(map(len, heads)) + len(sep) + max(map(len, tails)) > _LONGEST:
            raise Misuse(f"makes text of more than {_LONGEST:,} characters. Paste fewer parts.")
        pairs = (joined.values.astype(np.int64) + 1) * len(tails) + right.values + 1
        distinct, codes = np.unique(pairs, return_inverse=True)
        joined = spread(texts([heads[pair // len(tails)] + sep + tails[pair % len(tails)] for pair in distinct]), codes)
    return joined


def paste0(first: Column, /, *rest: Column) -> Column:
    return paste(first, *rest, sep="")


ROW_BY_ROW: dict[str, Callable[..., Column]] = {
    "as.character": as_character,
    "tolower": partial(rewrite, str.lower),
    "toupper": partial(rewrite, str.upper),
    "trimws": partial(rewrite, str.strip),
    "substr": substr,
    "substring": substring,
    "nchar": nchar,
    "startsWith": starts_with,
    "endsWith": ends_with,
    "paste": paste,
    "paste0": paste0,
}
