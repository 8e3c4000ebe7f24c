"""A batch's output folder, which remembers its files so that an old one cannot pass for today's."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import OutputError
from reportgen.output import write_files
from reportgen.scheduling.names import folded, tagged

_RECORDS = ".reportgen"
_STALE = ".stale"


class BatchFolder:
    def __init__(self, path: Path, pattern: str, protected: Collection[Path]) -> None:
        self.path = path
        self._protected = protected
        # A name with the date or a parameter in it makes another batch, whose files are not ours to touch.
        self._manifest = path / _RECORDS / f"{tagged(pattern)}.json"
        self._files: dict[str, list[str]] = {}  # by group
        self._fresh: set[str] = set()

    @contextmanager
    def held(self, tell: Callable[[str], None]) -> Iterator[None]:
        """Two batches at once would mix their reports under one index, so the second waits."""
        lock = FileLock(self.path / _RECORDS / "lock")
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

    def write(self, group: str, files: Mapping[str, bytes]) -> None:
        write_files(self.path, files, self._protected)
        self._files[group] = sorted({*self._files.get(group, ()), *files})
        self._fresh.update(map(folded, files))
        for name in files:
            (self.path / f"{name}{_STALE}").unlink(missing_ok=True)

    def set_aside(self, names: Iterable[str]) -> None:
        """Rename files that this run did not renew. Nothing is deleted, and no input is touched."""
        for path in (self.path / name for name in names if folded(name) not in self._fresh):
            try:
                if path.is_file() and not any(other.exists() and path.samefile(other) for other in self._protected):
                    path.replace(path.with_name(path.name + _STALE))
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
        write_files(self._manifest.parent, {self._manifest.name: manifest})
        return write_files(self.path, index, self._protected)

    def _remembered(self) -> dict[str, list[str]]:
        try:
            groups = json.loads(self._manifest.read_bytes()).items()
            root = self.path.resolve()
            return {g: [n for n in names if (root / n).resolve().is_relative_to(root)] for g, names in groups}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}
