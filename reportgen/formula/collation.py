"""English dictionary order, as R sorts levels, whatever the machine's locale."""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Iterable
from functools import cache

# Spaces, punctuation and symbols come before digits, and digits before letters.
_ORDER = (
    "\t\n\v\f\r _-‐‒–—,;:!¡?¿.·'‘’‚‹›\"“”„«»()[]{}§¶@*/\\&#%‰†‡•`´¨^¯°©®+±÷×<=>¬|¦~−√∞≈≤≥¤¢$£¥₹€"  # noqa: RUF001
    + string.digits
    + "abcdefghiıjklmnŋopqrstuvwxyzþ"  # noqa: RUF001
)
_RANKS = {character: chr(rank) for rank, character in enumerate(_ORDER, 1)}
_ASCII = str.maketrans({c: _RANKS.get(c.lower()) for c in map(chr, range(128))})
_OTHER_SYMBOL = _RANKS["≥"]
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, stroke, cedilla, ogonek, macron.
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that sort as others with an accent, though Unicode does not decompose them.
_VARIANTS = {"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335", "ð": "d\u036f", "ħ": "h\u0335", "й": "и\U0010ffff"}
_VARIANTS |= {"æ": "a\u036fe", "œ": "o\u036fe", "ß": "s\u036fs"}


def sort_levels(strings: Iterable[str]) -> list[str]:
    return sorted(strings, key=sort_key)


def sort_key(text: str) -> tuple[str, str, str, str]:
    """Letters decide first, then accents, then case, with lower case first."""
    if text.isascii():
        return text.translate(_ASCII), "", text.swapcase(), text
    letters, accents = zip(*map(_weights, text), strict=True)
    return "".join(letters), "".join(accents).rstrip("\0"), text.swapcase(), text


@cache
def _weights(character: str) -> tuple[str, str]:
    letters = accents = ""
    lower = character.lower()
    for part in _VARIANTS.get(lower) or unicodedata.normalize("NFKD", lower):
        category = unicodedata.category(part)
        if category == "Mn":
            accents += chr(_ACCENTS.index(part) + 1) if part in _ACCENTS else part
        elif part in _RANKS or category not in ("Cc", "Cf"):
            letters += _RANKS.get(part) or (_OTHER_SYMBOL + part if category[0] in "PS" else part)
            accents += "\0"
    return letters, accents
