"""A data file on disk: its bytes, packed or not, and its fingerprint."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from reportgen import limits
from reportgen.errors import InputError, ReportgenError, did_you_mean

_PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


class DataFile:
    def __init__(self, folder: Path, typed: str) -> None:
        self.path = _existing(folder, typed)
        self.packer = _PACKERS.get(self.path.suffix.lower())
        self.suffix = Path(self.path.stem if self.packer else self.path.name).suffix.lower()
        hasher = ThreadPoolExecutor(1)
        self._digest = hasher.submit(self._hash)
        hasher.shutdown(wait=False)

    def _hash(self) -> str:
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def sha256(self) -> str:
        return self._digest.result()

    def start(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(8)

    def content(self) -> bytes:
        packer = self.packer or ("gzip" if self.start().startswith(b"\x1f\x8b") else None)
        if not packer:
            return self.path.read_bytes()
        with damage_reported("a compressed file"), import_module(packer).open(self.path) as stream:
            pieces = []
            while piece := stream.read(1 << 24):
                pieces.append(piece)
                if len(pieces) << 24 > limits.UNPACKED_BYTES:
                    raise InputError(f"unpacks to more than {limits.UNPACKED_BYTES:,} bytes. Unpack it first.")
            return b"".join(pieces)


def _existing(folder: Path, typed: str) -> Path:
    if re.match("[A-Za-z][-+.A-Za-z0-9]+://", typed):
        raise InputError("this is a web address, and nothing is ever fetched. Download the file and give its path.")
    path = folder / typed
    try:
        if path.is_file():
            path.open("rb").close()
            return path
        if path.exists():
            raise InputError(f'"{typed}" is not a file. Give the path of one data file.')
        neighbours = sorted(other.name for other in path.parent.iterdir()) if path.parent.is_dir() else []
    except (OSError, ValueError) as error:
        raise InputError(f'"{typed}" cannot be opened: {getattr(error, "strerror", error)}.') from None
    hint = did_you_mean(path.name, neighbours) or " Paths start from the spec's folder."
    raise InputError(f'there is no file "{typed}".{hint}')


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Readers raise errors of every class on a damaged file."""
    try:
        yield
    except (ReportgenError, MemoryError):
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise InputError(f"cannot be read as {kind}: {cause[:200]}. Save or export it again.") from None


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f'{purpose} needs the "{extra}" extra. In your checkout of reportgen, run: pip install ".[{extra}]"'
        ) from None
