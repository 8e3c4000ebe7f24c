"""Compute a PDF's attached results again. The PDF is a stranger's: no path, query or asset that it names is read."""

from __future__ import annotations

import io
import json
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from reportgen.data import Groups, Sources
from reportgen.document.text import plain
from reportgen.errors import InputError
from reportgen.pipeline import read_all, study_all
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.results.store import to_json
from reportgen.scheduling.stored import Stored, parse_stored, read_bytes
from reportgen.spec.job import Job
from reportgen.spec.load import SpecFile, load
from reportgen.version import __version__

_TOLERANCE = 1e-6
_P_VALUE_TOLERANCE = 1e-4  # a tiny p-value magnifies the last digits of its statistic
_SHOWN = 5
_ABOUT_THE_RUN = ("format", "reportgen", "run", "changes")
_ABOUT_THE_FILE = ("source", "sha256", "reading")
_ABOUT_NEW_ROWS = ("predictions", "prediction_summary")


@dataclass(frozen=True)
class Verdict:
    text: str
    agrees: bool


@dataclass(frozen=True)
class _Value:
    place: str
    attached: Any
    computed: Any
    agrees: bool


def verify(pdf: Path, data: Path, new: Path | None = None) -> Verdict:
    spec, results = _attachments(pdf)
    stored = parse_stored(results, f"results.json in {pdf.name}")
    job = _job(SpecFile(f"spec.yaml in {pdf.name}", spec), stored, data, new)
    again = study_all(job, _sources(job, stored.run.group))
    analysis = again.analyses[""]
    computed = json.loads(to_json(again, "attachment"))
    attached = json.loads(results)
    skipped = attached.get("predictions") is not None and job.spec.predict is None
    release = attached.get("reportgen")
    parts = _compared(attached, computed, skipped)

    prose = Prose(Numbers(), {})

    def say(name: str, /, **facts: Any) -> str:
        return plain(prose.say(f"verify.{name}", **facts))

    # Rows from a query, a DataFrame or the spec itself have no file whose fingerprint could match.
    same_file = stored.data.sha256 == analysis.data.sha256 if stored.data.source else None
    same_results = all(value.agrees for values in parts.values() for value in values)
    lines = [say("file", same=same_file, file=data.name, attached=stored.data.sha256, computed=analysis.data.sha256)]
    for part, values in parts.items():
        wrong = [value for value in values if not value.agrees]
        lines.append(say("part", part=part, count=len(values), wrong=len(wrong)))
        for value in wrong[:_SHOWN]:
            shown = {"attached": _shown(value.attached), "computed": _shown(value.computed)}
            lines.append("    " + say("value", place=_shown(value.place).strip('"'), **shown))
    lines += [say("skipped")] if skipped else []
    if release != __version__:
        lines.append(say("release", theirs=_shown(release), ours=__version__))
    lines += ["", say("verdict", results=same_results, same=same_file, pdf=pdf.name, file=data.name), say("scope")]
    return Verdict("\n".join(lines), same_results and same_file is not False)


def _attachments(pdf: Path) -> tuple[bytes, bytes]:
    content = read_bytes(pdf)
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        attached = PdfReader(io.BytesIO(content)).attachments
        found = [attached.get(name, []) for name in ("spec.yaml", "results.json")]
    except Exception:  # a damaged file makes pypdf raise errors of every kind
        raise InputError("is not a PDF, or is damaged or encrypted.", file=str(pdf)) from None
    if any(len(copies) != 1 for copies in found):
        problem = "does not carry one spec and one results file. Printing or exporting a PDF drops its attachments"
        raise InputError(f"{problem}: ask for the file that reportgen wrote.", file=str(pdf))
    return found[0][0], found[1][0]


def _job(file: SpecFile, stored: Stored, data: Path, new: Path | None) -> Job:
    job = load(file, params=stored.run.params, data=data, as_of=stored.run.as_of)
    predict = job.spec.predict
    if new and not predict:
        raise InputError("this report predicts no new rows. Leave out --predict.", file=file.name)
    if new and predict:
        predict = predict.model_copy(update={"path": str(new.absolute()), "columns": None, "sql": None})
    elif predict and not predict.columns:
        predict = None
    return replace(job, spec=job.spec.model_copy(update={"predict": predict}))


def _sources(job: Job, group: str | None) -> dict[str, Sources]:
    sources = read_all(job)
    if group is None or job.spec.batch is None:
        return sources
    groups = Groups(job, sources)
    if group not in groups.names:
        with job.locating():
            raise InputError(f"the report is on the group {_shown(group)}, which has no rows in this file.", ("batch",))
    return groups.sources(group)


def _compared(attached: dict[str, Any], computed: dict[str, Any], without_new_rows: bool) -> dict[str, list[_Value]]:
    for results in (attached, computed):
        for key in (*_ABOUT_THE_RUN, *(_ABOUT_NEW_ROWS if without_new_rows else ())):
            results.pop(key, None)
        for key in _ABOUT_THE_FILE:
            results["data"].pop(key, None)
        if without_new_rows:
            results["findings"] = [
                f for f in results["findings"] if f["code"] not in ("extrapolation", "unseen_levels")
            ]
            results.pop("expectations", None)
    parts = (part for part in computed | attached if attached.get(part) or computed.get(part))
    return {part: list(_values(attached.get(part), computed.get(part), part)) for part in parts}


def _values(attached: Any, computed: Any, place: str) -> Iterator[_Value]:
    if isinstance(attached, dict) and isinstance(computed, dict):
        for key in computed | attached:
            yield from _values(attached.get(key), computed.get(key), f"{place}.{key}")
    elif isinstance(attached, list) and isinstance(computed, list) and len(attached) == len(computed):
        for index, (one, other) in enumerate(zip(attached, computed, strict=True)):
            name = other.get("name", other.get("term", index)) if isinstance(other, dict) else index
            yield from _values(one, other, f"{place}[{name}]")
    elif attached is not None or computed is not None:
        yield _Value(place, attached, computed, _agree(attached, computed, place))


def _agree(attached: Any, computed: Any, place: str) -> bool:
    if type(attached) is float and type(computed) is float:
        tolerance = _P_VALUE_TOLERANCE if place.endswith("p_value") else _TOLERANCE
        return math.isclose(attached, computed, rel_tol=tolerance)
    return bool(attached == computed)


def _shown(value: Any) -> str:
    """Short, and with no control character that a terminal would act on."""
    if isinstance(value, list | dict):
        return f"{len(value)} items"
    text = f"{value:.8g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 90 else f"{text[:87]}..."
