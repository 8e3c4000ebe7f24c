"""A batch's output folder, which remembers its files so that an old one cannot pass for today's."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import Fault, InputError, OutputError
from reportgen.output import is_input, keep_copy, refuse_overwriting, write_files
from reportgen.ownership import RECORDS, STALE, Origin, origin_of
from reportgen.scheduling.names import folded, tagged


class BatchFolder:
    def __init__(self, path: Path, pattern: str, protected: Collection[Path], overwrite: bool = False) -> None:
        refuse_overwriting([path / "index.html"], protected, overwrite)
        self.path = path
        self._overwrite = overwrite
        self._refused: list[Fault] = []
        self._protected = protected
        # A name with the date or a parameter in it makes another batch, whose files are not ours to touch.
        self._manifest = path / RECORDS / f"{tagged(pattern)}.json"
        self._files: dict[str, list[str]] = {}  # by group
        self._fresh: set[str] = set()
        self.written: list[Path] = []  # the groups' files, in this run

    @contextmanager
    def held(self, tell: Callable[[str], None]) -> Iterator[None]:
        """Two batches at once would mix their reports under one index, so the second waits."""
        lock = FileLock(self.path / RECORDS / "lock")
        try:
            self._manifest.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                tell("Waiting for another batch that is writing to this folder.")
                lock.acquire()
        except OSError as error:
            raise OutputError(f"could not write to {self.path}: {error.strerror}.") from None
        try:
            self._files = self._remembered()
            yield
        finally:
            lock.release()

    @property
    def groups(self) -> list[str]:
        """Those that have files here."""
        return list(self._files)

    def write(self, group: str, files: Mapping[str, bytes]) -> None:
        # Asked first, because writing drops the receipts of earlier versions.
        stale = {path: self._origin(path) for path in (self.path / f"{name}{STALE}" for name in files)}
        try:
            self.written += write_files(self.path, files, self._protected, self._overwrite)
        except InputError as error:
            # Figures' names are known only now. The other groups go on, and `finish` refuses in the end.
            self._refused += error.faults
            raise OutputError(str(error)) from None
        self._files[group] = sorted({*self._files.get(group, ()), *files})
        self._fresh.update(map(folded, files))
        for path, origin in stale.items():
            with suppress(OSError):  # one that stays still says that it is stale
                if origin is Origin.LIKELY_OURS:
                    keep_copy(path)
                if origin.replaceable:
                    path.unlink()

    def set_aside(self, names: Iterable[str]) -> None:
        """Rename our files that this run did not renew. Inputs, and what others wrote or edited, stay."""
        for path in (self.path / name for name in names if folded(name) not in self._fresh):
            try:
                if self._origin(path).replaceable:
                    path.replace(self._stale_name(path))
            except OSError as error:
                raise OutputError(f"{path} is out of date, and could not be renamed: {error.strerror}.") from None

    def retire(self, group: str) -> None:
        self.set_aside(self._files.pop(group, ()))

    def finish(self, stems: Mapping[str, str], index: Mapping[str, bytes]) -> list[Path]:
        """Retire the files of groups that have gone or are now named otherwise, then write the index."""
        for group, names in list(self._files.items()):
            if group not in stems or not any(Path(name).stem == stems[group] for name in names):
                self.retire(group)
            elif renamed := [n for n in names if "/" not in n and Path(n).stem != stems[group]]:
                self.set_aside(renamed)
                self._files[group] = [name for name in names if name not in renamed]
        manifest = json.dumps(self._files, indent=1, sort_keys=True).encode()
        write_files(self._manifest.parent, {self._manifest.name: manifest}, overwrite=True)
        written = write_files(self.path, index, self._protected, self._overwrite)
        if self._refused:
            raise InputError(self._refused)
        return written

    def _origin(self, path: Path) -> Origin:
        return Origin.UNKNOWN if is_input(path, self._protected) else origin_of(path)

    def _stale_name(self, path: Path) -> Path:
        stale, number = path.with_name(path.name + STALE), 1
        while os.path.lexists(stale) and self._origin(stale) is not Origin.OURS:
            number += 1
            stale = path.with_name(f"{path.name}.{number}{STALE}")
        return stale

    def _remembered(self) -> dict[str, list[str]]:
        try:
            groups = json.loads(self._manifest.read_bytes()).items()
            root = self.path.resolve()
            return {g: [n for n in names if (root / n).resolve().is_relative_to(root)] for g, names in groups}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}
