"""R's words and signs, and how tightly its operators bind."""

from __future__ import annotations

import re
from dataclasses import dataclass

from reportgen import limits
from reportgen.errors import InputError

BINARY = {
    "~": 1,
    **dict.fromkeys(("|", "||"), 2),
    **dict.fromkeys(("&", "&&"), 3),
    **dict.fromkeys(("==", "!=", "<", ">", "<=", ">="), 5),
    **dict.fromkeys(("+", "-"), 6),
    **dict.fromkeys(("*", "/"), 7),
    **dict.fromkeys(("%in%", "%%", "%/%"), 8),
    ":": 9,
    "^": 11,
}
UNARY = {"~": 1, "!": 4, "+": 10, "-": 10}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'", "`": "`"}

_TOKEN = re.compile(
    r"""(?P<space>\s+|\#[^\n]*)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>(?:[^\W\d]|\.)[\w.\u0300-\u036f]*)
    |`(?P<quoted>(?:[^`\\]|\\.)*)`
    |"(?P<double>(?:[^"\\]|\\.)*)" | '(?P<single>(?:[^'\\]|\\.)*)'
    |[“”](?P<curly>[^“”]*)[“”] | [‘’](?P<curl>[^‘’]*)[‘’]
    |(?P<sign>%in%|%/?%|::|\*\*|[<>=!]=|&&|\|\||<-|[-+*/^:~!&|<>=(),−–˜∼])""",  # noqa: RUF001
    re.VERBOSE | re.DOTALL,
)
# What a word processor or a PDF makes of R's signs.
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "˜": "~", "∼": "~"}  # noqa: RUF001
_HINTS = {
    "$": "Write the column's name alone, without the data frame.",
    "[": "Indexing is not supported; choose rows with data.filter.",
    "%": "The operators with % are %in%, %% and %/%. A name that contains % goes between backticks.",
    **dict.fromkeys("`\"'“”‘’", "Close the quotation."),
}


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, quoted (between backticks), string, sign or end
    text: str
    start: int


def syntax_error(text: str, start: int, problem: str) -> InputError:
    first, last = max(start - 30, 0), start + 30
    excerpt = "..." * (first > 0) + " ".join(text[first:last].split()) + "..." * (last < len(text))
    return InputError(f'cannot read "{excerpt}" at character {start + 1}: {problem}')


def tokenize(text: str) -> list[Token]:
    if len(text) > limits.FORMULA_CHARACTERS:
        raise InputError(
            f"has {len(text):,} characters, and the limit is {limits.FORMULA_CHARACTERS:,}. "
            "In a formula, a dot stands for all the other columns."
        )
    tokens, start = [], 0
    while start < len(text):
        match = _TOKEN.match(text, start)
        if not match or not match.lastgroup:
            hint = _HINTS.get(text[start], "A name with unusual characters goes between backticks.")
            raise syntax_error(text, start, f"unexpected {text[start]!r}. {hint}")
        kind, word = match.lastgroup, match[match.lastgroup]
        if kind in ("number", "name", "sign"):
            tokens.append(Token(kind, _SPELLINGS.get(word, word), start))
        elif kind != "space":
            tokens.append(Token("quoted" if kind == "quoted" else "string", _unescape(word), start))
        start = match.end()
    return [*tokens, Token("end", "", len(text))]


def _unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else ESCAPES.get(match[2], match[0])

    return re.sub(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))", character, text)
