"""Compiling its passages is a sixth of a small report, so the shipped ones are kept between runs."""

from __future__ import annotations

from contextlib import suppress

from jinja2 import FileSystemBytecodeCache
from jinja2.bccache import Bucket

from reportgen.version import __version__


class _Cache(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk, or a folder that was tidied away, only costs time
            super().dump_bytecode(bucket)


def compiled_passages() -> FileSystemBytecodeCache | None:
    """In Jinja's own temporary folder, which it refuses unless only this user can write there."""
    try:
        return _Cache(pattern=f"reportgen-{__version__}-%s.cache")
    except (OSError, RuntimeError):
        return None
