"""A seal is a digest of the rest of a file, kept inside it where readers ignore it.

It shows that reportgen wrote the file and that nobody has changed it since, wherever the file has been copied to.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable
from io import BytesIO
from zipfile import ZipFile, is_zipfile

MARK = b"reportgen-seal:"
_DIGITS = 32
_BLANK = MARK + b"0" * _DIGITS
_PNG_KEY = b"tEXtComment\0"
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"


def digest(content: bytes) -> str:
    """Line endings do not count, since git and file transfers change them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:_DIGITS]


def sealed(content: bytes, suffix: str) -> bytes | None:
    """None where the format has no room for a seal."""
    place = _PLACES.get(suffix.lower())
    blank = place(content) if place else None
    return _stamped(blank, digest(blank).encode()) if blank else None


def is_intact(content: bytes) -> bool:
    start = content.rfind(MARK)
    claimed = content[start + len(MARK) : start + len(_BLANK)]
    return start >= 0 and claimed == digest(_stamped(content, b"0" * _DIGITS)).encode()


def _stamped(content: bytes, digits: bytes) -> bytes:
    """The content with these digits in its last seal."""
    head, _, tail = content.rpartition(MARK)
    tail = tail[_DIGITS:]
    if head.endswith(_PNG_KEY):
        tail = _png_checksum(MARK + digits) + tail[4:]
    return b"".join((head, MARK, digits, tail))


def _png_checksum(text: bytes) -> bytes:
    return zlib.crc32(_PNG_KEY + text).to_bytes(4, "big")


def _in_markup(content: bytes) -> bytes:
    return content + b"\n<!-- " + _BLANK + b" -->\n"


def _in_svg(content: bytes) -> bytes | None:
    return _in_markup(content) if content.rstrip().endswith(b"</svg>") else None


def _in_script(content: bytes) -> bytes:
    return content + b"\n# " + _BLANK + b"\n"


def _in_json(content: bytes) -> bytes | None:
    if not content.endswith(b"\n}\n"):
        return None
    return content.removesuffix(b"\n}\n") + b',\n "seal": "' + _BLANK + b'"\n}\n'


def _in_pdf(content: bytes) -> bytes | None:
    """After every object, so that no offset moves."""
    head, keyword, tail = content.rpartition(b"startxref")
    return head + b"% " + _BLANK + b"\n" + keyword + tail if keyword else None


def _in_zip(content: bytes) -> bytes | None:
    stream = BytesIO(content)
    if not is_zipfile(stream):
        return None
    with ZipFile(stream, "a") as archive:
        archive.comment = _BLANK
        # A tool that repacks the entries drops the archive's comment. This one says that there was a seal.
        archive.infolist()[0].comment = b"sealed"
    return stream.getvalue()


def _in_png(content: bytes) -> bytes | None:
    if not content.endswith(_PNG_END):
        return None
    length = len(_PNG_KEY.removeprefix(b"tEXt") + _BLANK).to_bytes(4, "big")
    return content.removesuffix(_PNG_END) + length + _PNG_KEY + _BLANK + _png_checksum(_BLANK) + _PNG_END


_PLACES: dict[str, Callable[[bytes], bytes | None]] = {
    ".html": _in_markup,
    ".md": _in_markup,
    ".svg": _in_svg,
    ".r": _in_script,
    ".json": _in_json,
    ".pdf": _in_pdf,
    ".docx": _in_zip,
    ".png": _in_png,
}
