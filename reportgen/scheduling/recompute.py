"""Run a PDF's attached spec on the files given. It is a stranger's: no path, query or asset that it names is read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.analyses import kind_of
from reportgen.data import Groups, Sources
from reportgen.data.readers.files import DataFile
from reportgen.data.sources import read
from reportgen.errors import InputError
from reportgen.formula import deparse, names_in, parse, quote_name, substitute
from reportgen.formula.nodes import DOT
from reportgen.pipeline import study
from reportgen.results.analysis import Analysis
from reportgen.scheduling.stored import StoredAnalysis
from reportgen.spec.job import Job
from reportgen.spec.keys import Source


@dataclass(frozen=True)
class Origin:
    """Rows that one or more analyses read."""

    name: str  # the file's; for a query or inline rows, the analysis's, or "" at the top level
    sha256: str | None = None


def match_files(origins: Mapping[str, Origin], files: Sequence[Path]) -> dict[str, Path]:
    """Each analysis's file: by fingerprint, else by name, else the only one left for the only rows left."""
    digests = {file: DataFile(Path.cwd(), str(file.absolute())).sha256() for file in files}
    wanted = dict.fromkeys(origins.values())
    found = {origin: file for origin in wanted for file in files if digests[file] == origin.sha256}
    spare = [file for file in digests if digests[file] not in {origin.sha256 for origin in found}]
    for origin in wanted:
        named = [file for file in spare if origin.name in (file.name, file.stem)]
        if named and origin not in found:
            found[origin] = named[0]
            spare.remove(named[0])
    left = [origin for origin in wanted if origin not in found]
    if len(left) == len(spare) == 1:
        found[left[0]] = spare.pop()
    if spare:
        names = ", ".join(ascii(origin.name) for origin in left if origin.name)
        remedy = f"Name it as one of these: {names}." if names else "Leave it out."
        raise InputError(f"matches none of the report's data by fingerprint or by name. {remedy}", file=str(spare[0]))
    return {name: found[origin] for name, origin in origins.items() if origin in found}


def on_files(job: Job, data: Path, new: Path | None) -> Job:
    """One analysis's job, which reads these files and no others."""
    predict = job.spec.predict
    if predict and new:
        predict = _from_file(predict, new)
    elif predict and (predict.path or predict.sql):
        predict = None
    report = job.spec.report.model_copy(update={"templates": None})
    return _with(job, data=_from_file(job.spec.data, data), predict=predict, report=report)


def recompute(job: Job, group: str | None, first_release: StoredAnalysis | None) -> tuple[Analysis, list[str]]:
    """The analysis, and the columns that a dot took in for the first release and no longer does."""
    sources = _sources(job, group)
    took_in = _dot_took_in(sources, first_release) if first_release else {}
    if not took_in:
        return study(job, sources), []
    models = dict(job.spec.models)
    for name, columns in took_in.items():
        terms = parse(f"({' + '.join(map(quote_name, columns))})")
        formula = deparse(substitute(parse(models[name].formula), {DOT.name: terms}))
        models[name] = models[name].model_copy(update={"formula": formula})
    spelt_out = _with(job, models=models)
    analysis: Any = study(spelt_out, _sources(spelt_out, group))
    typed = {candidate.name: candidate.formula for candidate in sources.plan.candidates}
    extra = [
        c for one in sources.plan.candidates for c in took_in.get(str(one.key[1]), ()) if c not in one.formula.columns
    ]
    analysis = replace(
        analysis,
        models=tuple(replace(model, formula=typed[model.name].text) for model in analysis.models),
        refit=analysis.refit and replace(analysis.refit, formula=typed[analysis.selected].text),
    )
    return analysis, list(dict.fromkeys(extra))


def _dot_took_in(sources: Sources, stored: StoredAnalysis) -> dict[str, list[str]]:
    """By model, all that its dot stood for, where that included the weights, the cluster or the fold column."""
    plan = sources.plan
    used = {variable.name for variable in stored.data.variables}
    columns = [c for c in dict.fromkeys((*sources.reading.names, *(d.name for d in plan.derivations))) if c in used]
    took_in = {}
    for candidate in plan.candidates:
        formula = candidate.formula
        folds = plan.roles.get(("evaluation", "cross_validation", "column"))
        now_reserved = {candidate.weights, candidate.cluster, folds, *sources.reading.index}
        typed = names_in(formula.node)
        extra = {column for column in columns if column in now_reserved and column not in typed}
        if DOT.name in typed and extra:
            taken = {*formula.predictors, *extra}
            took_in[str(candidate.key[1])] = [column for column in columns if column in taken]
    return took_in


def _from_file(source: Source, file: Path) -> Source:
    return source.model_copy(update={"path": str(file.absolute()), "columns": None, "sql": None})


def _with(job: Job, **keys: object) -> Job:
    return replace(job, spec=job.spec.model_copy(update=keys))


def _sources(job: Job, group: str | None) -> Sources:
    with job.locating():
        sources = read(job, None, kind_of(job.spec).needs)
        if group is None or job.spec.batch is None:
            return sources
        groups = Groups(job, {job.name: sources})
        if group not in groups.names:
            raise InputError(f"the report is on the group {group!r}, which has no rows in this file.", ("batch",))
        return groups.sources(group)[job.name]
