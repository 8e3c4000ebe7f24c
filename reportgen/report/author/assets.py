"""The author's files: text, styles and images from the spec's folder."""

from __future__ import annotations

from reportgen.document.blocks import Image
from reportgen.errors import InputError, Key
from reportgen.spec.decoding import decode
from reportgen.spec.job import Job
from reportgen.spec.keys import Section

_MEDIA_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}


def read_text(job: Job, name: str, key: Key) -> str:
    return decode(_read(job, name, key), name)


def section_text(job: Job, index: int, section: Section) -> tuple[str, Key]:
    """A section's own words, from the spec or from its file, and their key."""
    key = ("report", "sections", index, "file" if section.file else "text")
    return read_text(job, section.file, key) if section.file else section.text or "", key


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
