"""Compute a results file, or a PDF's attached results, again, and say what agrees."""

from __future__ import annotations

import io
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from reportgen.document.text import plain
from reportgen.errors import Fault, InputError
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.results.analysis import Results, Run
from reportgen.results.store import Purpose, to_json
from reportgen.scheduling.agreement import Value, values_by_part
from reportgen.scheduling.recompute import Offered, Provenance, digest_of, match_files, on_files, recompute
from reportgen.scheduling.stored import Stored, StoredReading, analyses_in, parse_stored, read_bytes
from reportgen.spec.defaults import names_rows
from reportgen.spec.job import Job
from reportgen.spec.load import SpecFile, load
from reportgen.version import __version__

_SHOWN = 5


@dataclass(frozen=True)
class Verification:
    text: str
    agrees: bool


def verify(report: Path, data: Sequence[Path], new: Sequence[Path] = (), spec: Path | None = None) -> Verification:
    """`spec` stands in for the report's own, which a results file of the first release or of a history lacks."""
    content = read_bytes(report)
    is_pdf = not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    own_spec, results = _attachments(report, content) if is_pdf else (None, content)
    stored = parse_stored(results, f"results.json in {report.name}" if is_pdf else str(report))
    tree = json.loads(results)
    if spec:
        own_spec = read_bytes(spec)
    elif stored.spec and not is_pdf:
        own_spec = json.dumps(stored.spec, indent=1, ensure_ascii=False).encode()  # JSON is YAML too
    if own_spec is None:
        raise InputError("does not hold the spec that it was built from. Give it with --spec.", file=str(report))
    purpose: Purpose = "attachment" if is_pdf else "history" if stored.series else "file"
    lone = stored.analyses.get("")
    first_release = lone if lone and lone.winner and lone.winner.kind is None else None
    other_release = first_release is not None or tree.get("reportgen") != __version__
    job = _job(SpecFile(str(spec or f"spec.yaml in {report.name}"), own_spec), stored, other_release)
    if {name for name, own in job.analyses.items() if own.spec.questions} != stored.analyses.keys():
        return Verification(_say("other_analyses", pdf=report.name), agrees=False)
    offered = Offered(data)
    readings = {name: one.data.reading or StoredReading() for name, one in stored.analyses.items()}
    feeds = {name: offered.take(reading.files) for name, reading in readings.items() if reading.files}
    lookups = {name: offered.take(reading.lookups) for name, reading in readings.items()}
    origins = {name: origin for name, origin in _origins(job, stored).items() if name not in feeds}
    files, new_files = match_files(origins, offered.digests, offered.optional), _new_files(job, new)
    files |= {name: Path(f"the {len(feed):,} files") if len(feed) > 1 else feed[0] for name, feed in feeds.items()}

    lines = [_say("changed_file", file=name) for name in dict.fromkeys(offered.changed)]
    same_files = same_results = True
    for name, before in stored.analyses.items():
        lines += [_say("analysis", name=_shown(name))] if name else []
        if name not in files:
            lines.append(_say("no_file", source=_shown(before.data.source) if before.data.source else None))
            continue
        own = on_files(job.analyses[name], feeds.get(name, files[name]), lookups[name], new_files.get(name))
        analysis, in_dot = recompute(own, stored.run.group, first_release)
        computed = json.loads(to_json(Results(Run(None, {}, None), {"": analysis}), purpose))
        skipped = job.analyses[name].spec.predict is not None and own.spec.predict is None
        parts = values_by_part(analyses_in(tree)[name], computed, new_rows=not skipped)
        # Rows from a query, a DataFrame or the spec itself have no file whose fingerprint could match.
        digests = {"attached": before.data.sha256, "computed": analysis.data.sha256}
        same = before.data.sha256 == analysis.data.sha256 if before.data.source else None
        judged, agrees = _judged(parts, other_release)
        lines += [_say("file", same=same, file=files[name].name, **digests), *judged]
        lines += [_say("skipped")] if skipped else []
        lines += [_say("dot", columns=list(map(_shown, in_dot)))] if in_dot else []
        same_files, same_results = same_files and same is not False, same_results and agrees

    names = {"pdf": report.name, "attached": is_pdf, "files": list(dict.fromkeys(file.name for file in files.values()))}
    unchecked = [_shown(name) for name in stored.analyses if name not in files]
    if same_results:
        verdict = _say("follows", other_release=other_release, same=same_files, partly=bool(unchecked), **names)
    else:
        verdict = _say("undecided" if other_release and same_files else "does_not_follow", **names)
    lines += ["", verdict]
    lines += [_say("unchecked", names=unchecked)] if unchecked else []
    lines += [_say("release", theirs=_shown(tree.get("reportgen")))] if other_release else []
    return Verification("\n".join((*lines, _say("scope"))), same_results and same_files)


def _say(name: str, /, **facts: Any) -> str:
    return plain(Prose(Numbers(), {}).say(f"verify.{name}", **facts))


def _judged(parts: Mapping[str, list[Value]], other_release: bool) -> tuple[list[str], bool]:
    """The lines for one analysis, and whether it agrees. Another release answers only for estimates and scores."""
    lines, apart, agrees = [], [], True
    for part, values in parts.items():
        if other_release:
            apart += [value for value in values if not (value.agrees or value.binds_every_release)]
            values = [value for value in values if value.binds_every_release]
        wrong = [value for value in values if not value.agrees]
        agrees = agrees and not wrong
        if values:
            lines += [_say("part", part=part, count=len(values), wrong=len(wrong)), *_listed(wrong)]
    if changed := [value for value in apart if not value.added]:
        places = list(dict.fromkeys(".".join(value.field.split(".")[:2]) for value in changed))
        lines += [_say("apart", count=len(changed), places=list(map(_shown, places))), *_listed(changed)]
    if added := {value.field for value in apart if value.added}:
        lines.append(_say("added", count=len(added)))
    return lines, agrees


def _listed(values: Sequence[Value]) -> list[str]:
    shown = [map(_shown, (value.place, value.attached, value.computed)) for value in values[:_SHOWN]]
    return ["    " + _say("value", place=at.strip('"'), attached=then, computed=now) for at, then, now in shown]


def _attachments(pdf: Path, content: bytes) -> tuple[bytes, bytes]:
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        attached = PdfReader(io.BytesIO(content)).attachments
        found = [attached.get(name, []) for name in ("spec.yaml", "results.json")]
    except Exception:  # a damaged file makes pypdf raise errors of every kind
        raise InputError("is not a PDF or a results file, or is damaged or encrypted.", file=str(pdf)) from None
    if any(len(copies) != 1 for copies in found):
        problem = "does not carry one spec and one results file. Printing or exporting a PDF drops its attachments"
        raise InputError(f"{problem}: ask for the file that reportgen wrote.", file=str(pdf))
    return found[0][0], found[1][0]


def _job(file: SpecFile, stored: Stored, other_release: bool) -> Job:
    loading = partial(load, file, params=stored.run.params, as_of=stored.run.as_of)
    try:
        return loading()
    except InputError as error:
        try:
            return loading(has_frame=True)  # a spec whose rows came from the caller may name none
        except InputError:
            notes = [Fault(_say("refused"))] if other_release else []
            raise InputError([*error.faults, *notes]) from None


def _origins(job: Job, stored: Stored) -> dict[str, Provenance]:
    origins = {}
    for name, analysis in stored.analyses.items():
        if analysis.data.source:
            origins[name] = Provenance(analysis.data.source, analysis.data.sha256)
        else:
            origins[name] = Provenance(name if name and names_rows(job.spec.analyses[name].data) else "")
    return origins


def _new_files(job: Job, files: Sequence[Path]) -> dict[str, Path]:
    sources = {name: own.spec.predict for name, own in job.analyses.items() if own.spec.predict}
    if files and not sources:
        raise InputError("this report predicts no new rows. Leave out --predict.", file=job.file)
    origins = {name: Provenance(Path([*one.paths, name][0]).name) for name, one in sources.items()}
    return match_files(origins, {file: digest_of(file) for file in files})


def _shown(value: Any) -> str:
    """Short, and with no control character that a terminal would act on."""
    if isinstance(value, list | dict):
        return f"{len(value)} items"
    text = f"{value:.8g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 90 else f"{text[:87]}..."
