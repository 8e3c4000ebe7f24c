"""Whether a file is reportgen's own, unedited output: by its seal, by a receipt, or by the marks of release 0.1.0."""

from __future__ import annotations

import logging
from enum import Enum, auto
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from reportgen import seals

RECORDS = ".reportgen"
STALE = ".stale"


class Origin(Enum):
    OURS = auto()
    LIKELY_OURS = auto()  # unsealed text of release 0.1.0, in which an edit would leave no trace
    EDITED = auto()
    UNKNOWN = auto()

    @property
    def replaceable(self) -> bool:
        return self in (Origin.OURS, Origin.LIKELY_OURS)


def origin_of(path: Path) -> Origin:
    try:
        if not path.is_file():
            return Origin.UNKNOWN
        content = path.read_bytes()
        if seals.is_intact(content) or receipt(path, content).exists():
            return Origin.OURS
        if path.read_bytes() != content:  # a rival build has just replaced it, and its receipt
            return origin_of(path)
        if seals.MARK in content:
            return Origin.EDITED
    except OSError:
        return Origin.UNKNOWN
    if _is_unsealed_pdf(content) or _is_unsealed_word(content):
        return Origin.OURS
    return Origin.LIKELY_OURS if _is_unsealed_text(content) else Origin.UNKNOWN


def receipt(path: Path, content: bytes) -> Path:
    """An empty file that vouches for content with no room for a seal."""
    return path.parent / RECORDS / "written" / path.name.removesuffix(STALE) / seals.digest(content)


def _is_unsealed_text(content: bytes) -> bool:
    head = content[:2000].replace(b"\r\n", b"\n")
    if b'<meta name="generator" content="reportgen">' in head:
        return content.endswith(b"</html>")
    return head.startswith(b'{\n "format": 1,\n "reportgen": "0.1.0",\n') and content.endswith((b"\n}\n", b"\n}\r\n"))


def _is_unsealed_pdf(content: bytes) -> bool:
    """An editor either appends a second cross-reference section or rewrites the file under a header of its own."""
    as_printed = content.startswith("%PDF-1.7\n%\N{BLACK HEART}\n".encode()) and content.endswith(b"%%EOF\n")
    if not as_printed or content.count(b"startxref") != 1:
        return False
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        about = PdfReader(BytesIO(content), strict=True).metadata
        return about is not None and about.creator == "reportgen"
    except Exception:  # a damaged file makes pypdf raise errors of every kind
        return False


def _is_unsealed_word(content: bytes) -> bool:
    """Libraries date the entries that they save. Word does not, but it counts the revision and the words."""
    try:
        with ZipFile(BytesIO(content)) as archive:
            marks = {(entry.date_time[0], entry.create_system, entry.comment) for entry in archive.infolist()}
            if marks != {(1980, 0, b"")} or archive.comment:
                return False
            core, counts = archive.read("docProps/core.xml"), archive.read("docProps/app.xml")
    except (BadZipFile, KeyError):
        return False
    never_saved = b"<cp:lastModifiedBy></cp:lastModifiedBy><cp:revision>1</cp:revision>" in core
    return never_saved and b"\n  <Words>0</Words>" in counts and content[-22:].startswith(b"PK\x05\x06")
