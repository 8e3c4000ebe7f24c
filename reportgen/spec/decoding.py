"""The text of a file that the user wrote: a spec, a table, a section, a style sheet or a passage."""

import codecs
import math
import re

from charset_normalizer import from_bytes

from reportgen.errors import InputError

# How much the oddness of the decoded text counts against an encoding; a tie goes to the earlier. Valid Unicode is
# never an accident, and the library's own ranking takes "Não" and "€" for Cyrillic.
_PENALTIES = {"utf_8": 0, "utf_32": 0, "utf_16": 0, "cp1252": 1, "cp1251": 4}


def text_and_encoding(content: bytes, stated: str | None = None) -> tuple[str, str]:
    """The text without a byte-order mark, and the name of its encoding."""
    encoding = stated or _encoding_of(content)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise InputError(f"cannot be read with `encoding: {encoding}`: {error}.") from None
    if re.search("(?:[^\0]\0){3}", text[:1000]):
        order = "be" if content.find(b"\0\n") % 2 == 0 else "le"
        raise InputError(
            "has a zero byte beside each letter, as UTF-16 with no byte-order mark does. "
            f"Save it as UTF-8 or, for a data file, set `encoding: utf-16-{order}`."
        )
    return text, codecs.lookup(encoding).name


def _encoding_of(content: bytes) -> str:
    # Without thresholds, the matches are all the encodings in which the bytes are valid.
    matches = from_bytes(
        content,
        cp_isolation=list(_PENALTIES),
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,  # a spec's `encoding: cp1252` is about its data
    )
    oddness = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    if oddness.keys() <= {"cp1251"}:  # nearly any bytes are valid in it
        raise InputError(
            "is not text in UTF-8, UTF-16, Windows-1252 or Windows-1251. "
            "Save it as UTF-8 or, for a data file, name its `encoding` or its `format`."
        )
    return min((name for name in _PENALTIES if name in oddness), key=lambda name: _PENALTIES[name] * oddness[name])


def decode(content: bytes, file: str) -> str:
    """With one kind of line ending."""
    try:
        return re.sub(r"\r\n?", "\n", text_and_encoding(content)[0])
    except InputError as error:
        raise InputError(str(error), file=file) from None
