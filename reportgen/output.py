"""Files appear whole or not at all, and never in place of an input or of bytes that reportgen did not write."""

from __future__ import annotations

import codecs
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from reportgen import seals
from reportgen.errors import Fault, InputError, OutputError
from reportgen.ownership import RECORDS, Origin, origin_of, receipt

_MOST_NAMED = 10
_PREDICTIONS_START = codecs.BOM_UTF8 + b'"'


def write_files(
    folder: Path, files: Mapping[str, bytes], protected: Iterable[Path] | None = None, overwrite: bool = False
) -> list[Path]:
    """Write all of the files or, if one of them is refused, none.

    A report passes its inputs as `protected`, even if it has none, and its files are sealed so that a later build may
    replace them. Other files, such as history entries and templates, are for keeps and are written just as given.
    """
    targets = {folder / name: content for name, content in files.items()}
    _refuse_inputs(targets, protected or ())
    finished, receipts = dict(targets), {}
    if protected is not None:
        for target, content in targets.items():
            if sealed := seals.sealed(content, target.suffix):
                finished[target] = sealed
            else:
                receipts[target] = receipt(target, content)
    at_stake = (target for target in targets if _holds_bytes(target) and not _holds(target, targets[target]))
    origins = {target: origin_of(target) for target in at_stake}
    if not overwrite:
        _refuse_others(origins)
    _replace(finished, receipts, origins)
    return list(targets)


def refuse_overwriting(targets: Iterable[Path], protected: Iterable[Path], overwrite: bool = False) -> None:
    """The refusals of `write_files` that the names alone decide, to be had before the slow work. It writes nothing."""
    targets = list(targets)
    _refuse_inputs(targets, protected)
    if not overwrite:
        _refuse_others({path: origin_of(path) for path in targets if _holds_bytes(path) and not _may_recur(path)})


def is_input(path: Path, protected: Iterable[Path]) -> bool:
    return path.exists() and any(one.exists() and path.samefile(one) for one in protected)


def keep_copy(path: Path) -> None:
    """For a file that is about to go, and that we cannot prove unedited."""
    content = path.read_bytes()
    (copy,) = write_files(path.parent / RECORDS / "replaced" / seals.digest(content)[:8], {path.name: content})
    shutil.copymode(path, copy)


def _replace(files: Mapping[Path, bytes], receipts: Mapping[Path, Path], origins: Mapping[Path, Origin]) -> None:
    """Write every file under a passing name first, so that a full disk leaves the earlier ones as they were."""
    drafts: dict[Path, Path] = {}
    try:
        for target, content in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.part")
            with drafts[target].open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            if target.is_file():
                drafts[target].chmod(target.stat().st_mode & 0o777)  # a private report stays private
            if origins.get(target) is Origin.LIKELY_OURS:
                keep_copy(target)
        for target, draft in drafts.items():
            with _vouched(receipts[target]) if target in receipts else nullcontext():
                draft.replace(target)
    except OSError as error:
        raise OutputError(
            f"could not write {target}: {error.strerror}. "
            "Check that the folder is writable, the disk has room and no program has the file open."
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _vouched(new: Path) -> Iterator[None]:
    """The old and the new receipt both stand while a file is replaced, so a kill leaves either version vouched for."""
    from filelock import FileLock

    new.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(new.parent.parent.with_suffix(".lock")):  # or a rival build would drop our receipt
        new.touch()
        yield
        for old in set(new.parent.iterdir()) - {new}:
            old.unlink()


def _holds_bytes(path: Path) -> bool:
    """An empty file has nothing to lose, and a folder cannot be replaced."""
    try:
        status = path.stat()
    except OSError:
        return os.path.lexists(path)  # a link to nowhere
    return status.st_size > 0 if stat.S_ISREG(status.st_mode) else not stat.S_ISDIR(status.st_mode)


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.is_file() and seals.digest(path.read_bytes()) == seals.digest(content)
    except OSError:
        return False


def _may_recur(path: Path) -> bool:
    """Predictions that have lost their receipt are safe to replace if the new ones prove to be the same."""
    if path.suffix != ".csv" or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(len(_PREDICTIONS_START)) == _PREDICTIONS_START
    return False


def _refuse_inputs(targets: Iterable[Path], protected: Iterable[Path]) -> None:
    inputs = list(protected)
    for target in targets:
        if is_input(target, inputs):
            raise InputError(
                f"writing {target.name} would replace an input of this report. "
                "Choose another folder with --out, or another name with report.name."
            )


def _refuse_others(origins: Mapping[Path, Origin]) -> None:
    faults = []
    for path, origin in origins.items():
        if origin is Origin.EDITED:
            faults.append(Fault("has been edited since reportgen wrote it.", file=str(path)))
        elif origin is Origin.UNKNOWN:
            faults.append(Fault("exists, and nothing shows that it is reportgen's unedited output.", file=str(path)))
    if not faults:
        return
    them = "it" if len(faults) == 1 else "them"
    if len(faults) > _MOST_NAMED:
        faults[_MOST_NAMED:] = [Fault(f"The same goes for {len(faults) - _MOST_NAMED} more.")]
    remedy = (
        f"Move {them}, choose another folder with --out or another name with report.name, "
        f"or replace {them} with --overwrite."
    )
    raise InputError([*faults, Fault(remedy)])
