"""From a YAML file or a dict to a checked job."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.errors import Fault, InputError
from reportgen.spec.decoding import decode
from reportgen.spec.defaults import names_rows
from reportgen.spec.job import Job, locate
from reportgen.spec.keys import Spec
from reportgen.spec.objects import as_text, read_objects
from reportgen.spec.parameters import Parameters
from reportgen.spec.privacy import private_parameters, without_rows
from reportgen.spec.reader import ParsedSpec, read_yaml, too_large
from reportgen.spec.shape import absent_keys, with_named_models, without_origin
from reportgen.spec.validation import validate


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
    lenient: bool = False,
) -> Job:
    """`data` replaces the spec's rows. With `has_frame` the caller brings the rows, so the spec need name none.

    A `lenient` job sets aside an analysis that is at fault, and goes on with the others.
    """
    if isinstance(source, Path):
        folder = folder or source.parent
        source = _read(source)
    file, parsed = _parsed(source)
    if not isinstance(tree := parsed.tree, dict):
        problem = 'a spec needs at least two keys, as in "data: cars.csv" and "models: mpg ~ weight".'
        raise InputError(f'{problem} "reportgen init" drafts one.', file=file, line=1 if file else None)

    epoch = _source_date()
    day = as_of or (epoch or datetime.now(UTC)).date()  # in UTC, so that the machine's time zone changes nothing
    day = day.date() if isinstance(day, datetime) else day
    given = {name: as_text(value) for name, value in params.items()}
    parameters = Parameters.of(tree.get("params"), given, day, batch=tree.get("batch") is not None)
    check = partial(_checked, parsed=parsed, file=file, parameters=parameters, rows_given=bool(data or has_frame))
    named = with_named_models(tree, parsed.lines)
    spec, broken = _salvaged(named, check) if lenient else (check(named), None)
    if data:
        spec = spec.model_copy(update={"data": spec.data.model_copy(update={"path": str(data.absolute())})})

    timed = any(source.window or source.sql for source in spec.sources())
    aged = any(part.expect.max_age or part.monitor for part in (spec, *spec.analyses.values()))
    return Job(
        spec=spec,
        file=file,
        folder=(folder or Path()).absolute(),
        as_of=day,
        params={name: value or "" for name, value in parameters.values.items()},
        lines=parsed.lines,
        tree=without_rows(tree),
        epoch=epoch,
        dated=any((as_of, timed, "as_of" in parameters.used, aged)),
        private=private_parameters(parameters),
        usual_data=_usual_data(tree, folder) if data or has_frame else (),
        broken=broken,
    )


def _read(path: Path) -> SpecFile:
    try:
        with path.open("rb") as stream:
            return SpecFile(path.name, stream.read(limits.SPEC_BYTES + 1))
    except OSError as error:
        raise InputError(f"the spec cannot be read: {error.strerror}.", file=str(path)) from None


def _parsed(source: SpecFile | Mapping[str, Any]) -> tuple[str, ParsedSpec]:
    if not isinstance(source, SpecFile):
        return "", read_objects(source)
    if len(source.content) > limits.SPEC_BYTES:
        raise too_large(source.name)
    return source.name, read_yaml(decode(source.content, source.name), source.name)


def _salvaged(tree: dict[str, Any], check: Callable[[dict[str, Any]], Spec]) -> tuple[Spec, dict[str, InputError]]:
    try:
        return check(tree), {}
    except InputError as error:
        if not all(fault.key[:1] == ("analyses",) and fault.key[1:] for fault in error.faults):
            raise
        names = dict.fromkeys(str(fault.key[1]) for fault in error.faults)
        broken = {name: InputError(fault for fault in error.faults if fault.key[1] == name) for name in names}
    return check(tree | {"analyses": tree["analyses"] | {name: {"title": name} for name in broken}}), broken


def _checked(tree: dict[str, Any], *, parsed: ParsedSpec, file: str, parameters: Parameters, rows_given: bool) -> Spec:
    faults = [*parsed.faults, *parameters.faults(), *absent_keys(tree, rows_given)]
    if rows_given:
        tree = tree | {"data": without_origin(tree.get("data"))}
    try:
        spec = validate(tree, parameters)
        if rows_given and spec.analyses and all(names_rows(a.data) for a in spec.analyses.values() if a.questions):
            faults.append(
                Fault("each analysis names its own data, so the rows given would not be used.", ("analyses",))
            )
        if not faults:
            return spec
    except InputError as error:
        faults += error.faults
    raise InputError(sorted((locate(fault, file, parsed.lines) for fault in faults), key=lambda fault: fault.line or 0))


def _usual_data(tree: Mapping[str, Any], folder: Path | None) -> tuple[Path, ...]:
    path = tree["data"].get("path") if isinstance(tree.get("data"), dict) else tree.get("data")
    paths = path if isinstance(path, list) else [path]
    return tuple((folder or Path()).absolute() / one for one in paths if isinstance(one, str))


def _source_date() -> datetime | None:
    seconds = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(seconds), UTC) if seconds else None
    except (ValueError, OverflowError, OSError):
        raise InputError(f'SOURCE_DATE_EPOCH is "{seconds}", but must be a number of seconds since 1970.') from None
