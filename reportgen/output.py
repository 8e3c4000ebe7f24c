"""Files appear whole or not at all, and never in place of an input."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path

from reportgen.errors import InputError, OutputError


def write_files(folder: Path, files: Mapping[str, bytes], protected: Iterable[Path] = ()) -> list[Path]:
    """Write every file under a passing name first, so that a full disk leaves the earlier ones as they were."""
    targets = {folder / name: content for name, content in files.items()}
    refuse_overwriting(targets, protected)
    drafts: dict[Path, Path] = {}
    target = folder
    try:
        for target, content in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.part")
            with drafts[target].open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            if target.is_file():
                drafts[target].chmod(target.stat().st_mode & 0o777)  # a private report stays private
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise OutputError(
            f"could not write {target}: {error.strerror}. "
            "Check that the folder is writable, the disk has room and no program has the file open."
        ) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return list(targets)


def refuse_overwriting(targets: Iterable[Path], protected: Iterable[Path]) -> None:
    inputs = [path for path in protected if path.exists()]
    for target in targets:
        if target.exists() and any(target.samefile(path) for path in inputs):
            raise InputError(
                f"writing {target.name} would replace an input of this report. "
                "Choose another folder with --out, or another name with report.name."
            )
