"""Finding the files that a pattern, a list or a folder names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from os.path import exists, realpath
from pathlib import Path

from reportgen.data.readers.files import is_clutter, is_output, parts_of, suffix_of
from reportgen.data.readers.formats import READERS
from reportgen.errors import InputError

_TABLES = {f".{suffix}" for suffixes in READERS.values() for suffix in suffixes} | {".zip"}


def root_of(path: Path) -> Path:
    """The longest part of a path that exists. That is never a pattern, whatever marks its names hold."""
    return next((one for one in (path, *path.parents) if exists(one)), path.parent)  # noqa: PTH110 (Path's may raise)


def matches(path: Path, others: Collection[Path] = ()) -> list[Path] | None:
    """A pattern's or a folder's files, with week-2 before week-10. None where the path names one table."""
    root = root_of(path)
    pattern = path.relative_to(root).as_posix()
    if not root.is_dir() or (_is_dataset(root) if root == path else not re.search(r"[*?[]", pattern)):
        return None
    try:
        found = [one for one in root.glob("*" if root == path else pattern) if one.is_file()]
    except (OSError, ValueError) as error:
        raise InputError(f'"{pattern}" cannot be searched: {error}.') from None
    if root == path or pattern.endswith("*"):
        found = [one for one in found if suffix_of(one.name) in _TABLES]
    found = [one for one in found if not is_clutter(one.relative_to(root).as_posix()) and not is_output(one)]
    return sorted((one for one in found if one.resolve() not in others), key=_natural)


def exports(folder: Path, typed: str | Sequence[str], others: Collection[Path] = ()) -> list[Path] | None:
    """Each file once, in the order of the list. `others` have another part in the spec, so no pattern takes them."""
    files: dict[Path, Path] = {}
    for text in [typed] if isinstance(typed, str) else typed:
        found = matches(folder / text, others)
        if found is None and isinstance(typed, str):
            return None
        if found == []:
            raise InputError(f'there is no data file in "{text}". Paths start from the spec\'s folder.')
        for path in found or [folder / text]:
            files.setdefault(Path(realpath(path)), path)
    return list(files.values())


def _is_dataset(folder: Path) -> bool:
    """Whether a program split one Parquet table into parts, among which equal rows are no overlap."""
    names = (part.relative_to(folder).as_posix() for part in parts_of(folder))
    return any(re.search(r"/|^(part|data)[-_.]?\d|[0-9a-f]{12}", name) for name in names)


def _natural(path: Path) -> tuple[str, str]:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(30), path.as_posix().casefold()), path.as_posix()
