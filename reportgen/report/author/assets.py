"""The author's files: text, styles and images from the spec's folder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.document.blocks import Image
from reportgen.errors import InputError, Key
from reportgen.spec.decoding import decode
from reportgen.spec.job import Job
from reportgen.spec.keys import AnalysisSpec, Section

OWN_ID = "own-"  # starts the id of a table or an image that the author named
_MEDIA_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}


def read_text(job: Job, name: str, key: Key) -> str:
    return decode(_read(job, name, key), name)


@dataclass(frozen=True)
class AuthorText:
    analysis: str  # the one that its live numbers start from; empty at the top level
    place: Key  # of the abstract, the analysis's text or the section
    key: Key  # as the spec has it, for messages
    markdown: str
    file: str | None = None


def texts_of(job: Job) -> Iterator[AuthorText]:
    """All the author's own words, from the spec or from its files."""
    if job.spec.abstract:
        yield AuthorText("", ("abstract",), ("abstract",), job.spec.abstract)
    for name, part in {"": job.spec, **job.spec.analyses}.items():
        at: Key = ("analyses", name) if name else ()
        yield from _text_of(job, name, part, at, (*at, "text"))
        for index, section in enumerate(part.report.sections or ()):
            place = (*at, "report", "sections", index)
            yield from _text_of(job, name, section, place, place)


def _text_of(job: Job, name: str, part: AnalysisSpec | Section, at: Key, place: Key) -> Iterator[AuthorText]:
    if part.file:
        yield AuthorText(name, place, (*at, "file"), read_text(job, part.file, (*at, "file")), part.file)
    elif part.text:
        yield AuthorText(name, place, (*at, "text"), part.text)


def read_image(job: Job, name: str, key: Key) -> Image:
    suffix = "." + name.rpartition(".")[2].lower()
    if suffix not in _MEDIA_TYPES or "://" in name:
        raise InputError(f'the image "{name}" must be a PNG, JPEG or SVG file in the spec\'s folder.', key)
    return Image(_MEDIA_TYPES[suffix], _read(job, name, key))


def _read(job: Job, name: str, key: Key) -> bytes:
    try:
        return job.asset(name, key).read_bytes()
    except OSError as error:
        raise InputError(f'cannot read "{name}": {error.strerror}.', key) from None
