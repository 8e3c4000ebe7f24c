"""Data on disk: a file's bytes, packed or not, or a folder of parts, and the fingerprint of either."""

from __future__ import annotations

import bz2
import copy
import gzip
import hashlib
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from reportgen import limits
from reportgen.data.raw import CellError
from reportgen.errors import InputError, ReportgenError, did_you_mean
from reportgen.ownership import Origin, origin_of, receipt

_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda stream: io.BufferedReader(pa.CompressedInputStream(stream, "zstd")),
}
_MOST_LAYERS = 3
_START_BYTES = 512
_PIECE_BYTES = 1 << 22
_HELD_BYTES = 1 << 27  # a file that unpacks to more is measured before it is kept
_LISTED = 12


class DataFile:
    def __init__(self, folder: Path, typed: str) -> None:
        self.path = _existing(folder, typed)
        self.member: str | None = None  # the file that is meant inside a zip file
        self.parts = parts_of(self.path)
        self._digest: Future[str] = Future()
        if self.parts or self.path.stat().st_size > _PIECE_BYTES:  # hashed while it is parsed
            hasher = ThreadPoolExecutor(1)
            self._digest = hasher.submit(self._hash)
            hasher.shutdown(wait=False)
        else:
            self._digest.set_result(self._hash())

    @property
    def suffix(self) -> str:
        return suffix_of(self.member or self.path.name)

    def inside(self, member: str) -> DataFile:
        inner = copy.copy(self)
        inner.member = member
        return inner

    def _hash(self) -> str:
        if not self.parts:
            return _sha256(self.path)
        # The names count too, since they hold the values of the columns that divide the parts.
        lines = (f"{_sha256(part)}  {part.relative_to(self.path).as_posix()}\n" for part in self.parts)
        return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()

    def sha256(self) -> str:
        return self._digest.result()

    @contextmanager
    def _unpacked(self) -> Iterator[Any]:
        with damage_reported("a compressed file"), ExitStack() as stack:
            stream: Any = stack.enter_context(self.path.open("rb"))
            if self.member is not None:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                refuse_oversize(archive.getinfo(self.member).file_size)
                stream = stack.enter_context(archive.open(self.member))
            for _ in range(_MOST_LAYERS):
                unpack = _unpacker(stream.peek(_START_BYTES))
                if unpack is None:
                    yield stream
                    return
                stream = stack.enter_context(unpack(stream))
            raise InputError("is compressed several times over. Unpack it first.")

    @property
    def packed(self) -> bool:
        with self.path.open("rb") as stream:
            return self.member is not None or _unpacker(stream.read(_START_BYTES)) is not None

    def start(self) -> bytes:
        """The first bytes of the content."""
        with self._unpacked() as stream:
            return bytes(stream.read(_START_BYTES))

    def content(self) -> bytes:
        if not self.packed:
            return self.path.read_bytes()
        with self._unpacked() as stream:
            content: bytes = stream.read(_HELD_BYTES)
            size = len(content)
            while piece := stream.read(_PIECE_BYTES):
                size += len(piece)
                refuse_oversize(size)
        refuse_oversize(size)
        if size > len(content):
            with self._unpacked() as stream:
                content = stream.read(size)
        return content

    def seekable(self) -> Path | io.BytesIO:
        """For a library that can leave on disk what it does not need."""
        return io.BytesIO(self.content()) if self.packed else self.path


def _unpacker(start: bytes) -> Callable[[Any], Any] | None:
    return next((unpack for signature, unpack in _UNPACKERS.items() if re.match(signature, start)), None)


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fingerprint_of(digests: Sequence[str]) -> str:
    """Of several files: the SHA-256 of their own, a line each."""
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(f"{d}\n" for d in digests).encode()).hexdigest()


def is_output(path: Path) -> bool:
    """Whether reportgen wrote this file, even if it has been edited since."""
    if suffix_of(path.name) in (".csv", ".tsv", ".txt", ".parquet"):  # which may be large, and have no room for a seal
        return receipt(path, b"").parent.is_dir()
    return origin_of(path) is not Origin.UNKNOWN


def suffix_of(name: str) -> str:
    """The extension that tells the format: .csv for sales.csv.gz."""
    path = PurePosixPath(name.lower())
    return PurePosixPath(path.stem).suffix if path.suffix in _PACKED_SUFFIXES else path.suffix


def is_clutter(name: str) -> bool:
    """Whether a file in a folder or an archive is a system's own, or a word to the reader."""
    path = PurePosixPath(name.lower().replace("\\", "/"))
    if any(part.startswith((".", "__macosx", "~$")) for part in path.parts):
        return True
    return bool(re.fullmatch(r"_*(read[-_ ]?me.*|licen[cs]e|copying|citation|changelog)|thumbs|desktop", path.stem))


def parts_of(path: Path) -> list[Path]:
    """The files that make up a Parquet folder. Those of its writer's bookkeeping start with an underscore."""
    if not path.is_dir() or not any(re.search(r"(?i)=|\.(parquet|pq)$", one.name) for one in path.iterdir()):
        return []  # without searching through a folder that was given by mistake
    names = sorted(part.relative_to(path).as_posix() for part in path.rglob("*") if part.is_file())
    parts = (path / name for name in names if not is_clutter(name) and not re.search("(^|/)_[^=/]*(/|$)", name))
    return [part for part in parts if not is_output(part)]


def refuse_oversize(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(f"unpacks to more than the limit of {limits.UNPACKED_BYTES:,} bytes. Save it as plain CSV.")


def choose_table(names: Sequence[str], wanted: str | None, noun: str) -> str:
    """One of a file's tables: by its name, else by its number from 1, else the only one."""
    listed = ", ".join(f'"{name}"' for name in names[:_LISTED]) + (" and more" if len(names) > _LISTED else "")
    if wanted is None:
        if len(names) == 1:
            return names[0]
        raise InputError(
            f'holds {len(names):,} {noun}s: {listed}. Choose one beside `path`, as in `sheet: "{names[0]}"`.'
        )
    alike = [name for name in names if name == wanted] or [n for n in names if n.strip().lower() == wanted.lower()]
    if alike:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    hint = did_you_mean(wanted, names) or f" Its {noun}s are {listed}."
    raise InputError(f'has no {noun} "{wanted}".{hint}')


def _existing(folder: Path, typed: str) -> Path:
    if re.match("[A-Za-z][-+.A-Za-z0-9]+://", typed):
        raise InputError("this is a web address, and nothing is ever fetched. Download the file and give its path.")
    path = folder / typed
    try:
        if path.is_file():
            path.open("rb").close()
            return path
        if parts_of(path):
            return path
        if path.exists():
            raise InputError(f'"{typed}" is not a file or a folder of Parquet files. Give the path of one data file.')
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
    except (ReportgenError, CellError, MemoryError):
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise InputError(f"cannot be read as {kind}: {cause[:200]}. Save or export it again.") from None
