"""Run a PDF's attached spec on the files given. It is a stranger's: no path, query or asset that it names is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.analyses import kind_of
from reportgen.data import Groups, Sources
from reportgen.data.readers.exports import matches
from reportgen.data.readers.files import DataFile
from reportgen.data.sources import read
from reportgen.errors import InputError
from reportgen.formula import deparse, names_in, parse, quote_name, substitute
from reportgen.formula.nodes import DOT
from reportgen.pipeline import study
from reportgen.results.analysis import Analysis
from reportgen.scheduling.stored import StoredAnalysis, StoredFile
from reportgen.spec.job import Job
from reportgen.spec.keys import Source


@dataclass(frozen=True)
class Provenance:
    """Rows that one or more analyses read."""

    name: str  # the file's; for a query or inline rows, the analysis's, or "" at the top level
    sha256: str | None = None


class Offered:
    """The files that were given, and those in the folders and patterns, which may hold more than the report read."""

    def __init__(self, paths: Sequence[Path]) -> None:
        found = {path: matches(path.absolute()) for path in paths}
        self.optional = {file for files in found.values() for file in files or ()}
        self.digests = {file: digest_of(file) for path, files in found.items() for file in files or [path]}
        self.changed: list[str] = []

    def take(self, wanted: Sequence[StoredFile]) -> list[Path]:
        """Each export or lookup table, by fingerprint and name, else by either."""
        taken: list[Path] = []
        for one in wanted:
            equal = [file for file, digest in self.digests.items() if digest == one.sha256]
            name = PurePosixPath(one.name).name
            alike = [file for file in equal if file not in taken] or [f for f in self.digests if f.name == name]
            if not alike:
                raise InputError(f"the report also read {one.name!a}. Give that file, or its folder, with --data.")
            taken.append(next((file for file in alike if file.name == name), alike[0]))
            self.changed += [taken[-1].name] if self.digests[taken[-1]] != one.sha256 else []
        self.optional.update(taken)
        return taken


def digest_of(file: Path) -> str:
    return "" if matches(file.absolute()) else DataFile(Path.cwd(), str(file.absolute())).sha256()


def match_files(
    origins: Mapping[str, Provenance], digests: Mapping[Path, str], optional: Collection[Path] = ()
) -> dict[str, Path]:
    """Each analysis's file: by fingerprint, else by name, else the only one left for the only rows left."""
    wanted = dict.fromkeys(origins.values())
    found = {origin: file for origin in wanted for file in digests if digests[file] == origin.sha256}
    spare = [file for file in digests if digests[file] not in {origin.sha256 for origin in found}]
    for origin in wanted:
        named = [file for file in spare if origin.name in (file.name, file.stem)]
        if named and origin not in found:
            found[origin] = named[0]
            spare.remove(named[0])
    spare = [file for file in spare if file not in optional]
    left = [origin for origin in wanted if origin not in found]
    if len(left) == len(spare) == 1:
        found[left[0]] = spare.pop()
    if spare:
        names = ", ".join(ascii(origin.name) for origin in left if origin.name)
        remedy = f"Name it as one of these: {names}." if names else "Leave it out."
        raise InputError(f"matches none of the report's data by fingerprint or by name. {remedy}", file=str(spare[0]))
    return {name: found[origin] for name, origin in origins.items() if origin in found}


def on_files(job: Job, data: Path | list[Path], lookups: Sequence[Path], new: Path | None) -> Job:
    """One analysis's job, which reads these files and no others."""
    predict = job.spec.predict
    if predict and new:
        predict = _from_file(predict, new)
    elif predict and (predict.path or predict.sql):
        predict = None
    report = job.spec.report.model_copy(update={"templates": None})
    if len(lookups) != len(job.spec.data.join):
        raise InputError("its spec and its results name different lookup tables.", file=job.file)
    pairs = zip(job.spec.data.join, lookups, strict=True)
    joins = [join.model_copy(update={"path": str(file.absolute())}) for join, file in pairs]
    source = _from_file(job.spec.data, data).model_copy(update={"join": joins})
    return _with(job, data=source, predict=predict, report=report)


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
    dotted = ((one, column) for one in sources.plan.candidates for column in took_in.get(str(one.key[1]), ()))
    extra = [column for one, column in dotted if column not in one.formula.columns]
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


def _from_file(source: Source, file: Path | list[Path]) -> Source:
    path = [str(one.absolute()) for one in file] if isinstance(file, list) else str(file.absolute())
    return source.model_copy(update={"path": path, "columns": None, "sql": None})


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
