"""From a YAML file or a dict to a checked job."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.errors import InputError
from reportgen.spec.decoding import decode
from reportgen.spec.job import Job, locate
from reportgen.spec.keys import Spec
from reportgen.spec.objects import as_text, read_objects
from reportgen.spec.parameters import Parameters
from reportgen.spec.privacy import private_paths
from reportgen.spec.reader import Typed, read_yaml, too_large
from reportgen.spec.shape import named_models, origin_faults, without_origin
from reportgen.spec.validation import validate
from reportgen.spec.writer import to_yaml, without_long_columns


@dataclass(frozen=True)
class SpecFile:
    """A spec that is not on the disk, such as a PDF's attachment."""

    name: str
    content: bytes


def load(
    source: Path | SpecFile | Mapping[str, Any],
    *,
    params: Mapping[str, object] = {},
    data: Path | None = None,
    as_of: date | None = None,
    folder: Path | None = None,
    has_frame: bool = False,
) -> Job:
    """`data` replaces the spec's rows. With `has_frame` the caller brings the rows, so the spec need name none."""
    if isinstance(source, Path):
        folder = folder or source.parent
        source = _read(source)
    file, text, typed = _parsed(source)
    if not isinstance(tree := typed.tree, dict):
        problem = 'a spec needs at least two keys, as in "data: cars.csv" and "models: mpg ~ weight".'
        raise InputError(f'{problem} "reportgen init" drafts one.', file=file, line=1 if file else None)

    epoch = _source_date()
    day = as_of or (epoch or datetime.now(UTC)).date()  # in UTC, so that the machine's time zone changes nothing
    day = day.date() if isinstance(day, datetime) else day
    given = {name: as_text(value) for name, value in params.items()}
    parameters = Parameters.of(tree.get("params"), given, day, batch=tree.get("batch") is not None)
    spec = _checked(tree, typed, file, parameters, own_rows=not (data or has_frame))
    if data:
        spec = spec.model_copy(update={"data": spec.data.model_copy(update={"path": str(data.absolute())})})

    timed = any(source and (source.window or source.sql) for source in (spec.data, spec.predict))
    return Job(
        spec=spec,
        file=file,
        folder=(folder or Path()).absolute(),
        text=text,
        as_of=day,
        params={name: value or "" for name, value in parameters.values.items()},
        lines=typed.lines,
        tree=without_long_columns(tree),
        epoch=epoch,
        dated=any((as_of, timed, "as_of" in parameters.used, spec.expect.max_age)),
        private=private_paths(tree, parameters),
    )


def _read(path: Path) -> SpecFile:
    try:
        with path.open("rb") as stream:
            return SpecFile(path.name, stream.read(limits.SPEC_BYTES + 1))
    except OSError as error:
        raise InputError(f"the spec cannot be read: {error.strerror}.", file=str(path)) from None


def _parsed(source: SpecFile | Mapping[str, Any]) -> tuple[str, str, Typed]:
    if not isinstance(source, SpecFile):
        typed = read_objects(source)
        return "", to_yaml(without_long_columns(typed.tree)) if isinstance(typed.tree, dict) else "", typed
    if len(source.content) > limits.SPEC_BYTES:
        raise too_large(source.name)
    text = decode(source.content, source.name)
    return source.name, text, read_yaml(text, source.name)


def _checked(tree: dict[str, Any], typed: Typed, file: str, parameters: Parameters, own_rows: bool) -> Spec:
    tree = tree | {"models": named_models(tree.get("models"), typed.lines)}
    faults = [*typed.faults, *parameters.faults(), *origin_faults(tree, "predict")]
    if own_rows:
        faults += origin_faults(tree, "data")
    else:
        tree["data"] = without_origin(tree.get("data"))
    try:
        spec = validate(tree, parameters)
        if not faults:
            return spec
    except InputError as error:
        faults += error.faults
    raise InputError(sorted((locate(fault, file, typed.lines) for fault in faults), key=lambda fault: fault.line or 0))


def _source_date() -> datetime | None:
    seconds = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(seconds), UTC) if seconds else None
    except (ValueError, OverflowError, OSError):
        raise InputError(f'SOURCE_DATE_EPOCH is "{seconds}", but must be a number of seconds since 1970.') from None
