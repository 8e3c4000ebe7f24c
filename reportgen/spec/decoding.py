"""The text of a file that the user wrote: a spec, a table, a section, a style sheet or a passage."""

import math
import re

from charset_normalizer import from_bytes

from reportgen.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(content: bytes) -> str | None:
    # Without a threshold, the matches are the encodings in which the bytes are valid, however odd the text looks.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)


def decode(content: bytes, file: str) -> str:
    """Without a byte-order mark, and with one kind of line ending."""
    if (encoding := encoding_of(content)) is None:
        raise InputError("is not a text file. Save it as plain text, in UTF-8.", file=file)
    return re.sub(r"\r\n?", "\n", content.decode(encoding).removeprefix("\ufeff"))
