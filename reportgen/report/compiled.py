"""Compiling its passages is a sixth of a small report, so the shipped ones are kept between runs."""

from __future__ import annotations

from contextlib import suppress

from jinja2 import FileSystemBytecodeCache
from jinja2.bccache import Bucket
from platformdirs import user_cache_path

from reportgen.version import __version__


class _Cache(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk, or a folder that was tidied away, only costs time
            super().dump_bytecode(bucket)


def compiled_passages() -> FileSystemBytecodeCache | None:
    """In the user's own cache folder. With none to write to, every run compiles them."""
    folder = user_cache_path("reportgen", appauthor=False)
    if not folder.is_absolute():  # there is no home, and the working folder may be a stranger's
        return None
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return _Cache(str(folder), f"{__version__}-%s.cache")
