"""The Python API: the same pipeline as the command, with DataFrames in and out."""

from __future__ import annotations

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from reportgen import pipeline
from reportgen.analyses.tests.result import Tested
from reportgen.errors import InputError, did_you_mean
from reportgen.inputs import inputs_of
from reportgen.outcome import Outcome
from reportgen.output import write_files
from reportgen.report import notices
from reportgen.results.analysis import Analysis, Results
from reportgen.results.common import stored_fields
from reportgen.results.description import Description
from reportgen.results.model import ModelResult
from reportgen.results.regression import Models, Regression
from reportgen.results.store import to_json
from reportgen.spec.choices import Format
from reportgen.spec.job import Job
from reportgen.spec.load import load

if TYPE_CHECKING:
    import pandas as pd

FileName = str | PathLike[str]
_Kind = TypeVar("_Kind", bound=Analysis)


def build(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None = None,
    *,
    params: Mapping[str, object] | None = None,
    as_of: date | None = None,
) -> Report:
    """Run the analysis of a spec, given as a file or a dict. `data` replaces the spec's rows. Nothing is written."""
    job, frame = _job(spec, data, params, as_of)
    if job.spec.batch:
        with job.locating():
            raise InputError("a batch is many reports. Write them with reportgen.run(spec, out=...).", ("batch",))
    return Report(job, pipeline.study_all(job, pipeline.read_all(job, frame)))


def run(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None = None,
    *,
    out: FileName | None = None,
    formats: Sequence[str] | None = None,
    params: Mapping[str, object] | None = None,
    as_of: date | None = None,
    history: FileName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Outcome:
    """Do what `reportgen build` does, batches and history included."""
    job, frame = _job(spec, data, params, as_of)
    wanted = [formats] if isinstance(formats, str) else formats or job.spec.report.formats
    wanted, folder = list(dict.fromkeys(map(_format, wanted))), Path(out or job.folder)
    if not (job.spec.batch or history or scheduler):
        return pipeline.build(job, wanted, folder, frame=frame, overwrite=overwrite)
    from reportgen.scheduling.run import run as run_scheduled

    return run_scheduled(
        job,
        wanted,
        folder,
        frame=frame,
        overwrite=overwrite,
        history=Path(history) if history else None,
        workers=workers,
        scheduler=scheduler,
    )


class Report:
    """Finished analyses. Where there are several, `report["name"]` picks the one that the methods are about.

    Where a method takes a model's name, the default is the fit that the report describes.
    """

    def __init__(self, job: Job, results: Results, name: str | None = None) -> None:
        self._job, self._results, self._name = job, results, name

    def __getitem__(self, name: str) -> Report:
        if name not in self._results.analyses:
            hint = did_you_mean(name, self._results.analyses) or f" There are: {', '.join(self.analyses) or 'none'}."
            raise InputError(f'there is no analysis "{name}" with results.{hint}')
        return Report(self._job, self._results, name)

    @property
    def analyses(self) -> dict[str, Report]:
        """Those of the spec's `analyses` that have results."""
        return {name: self[name] for name in self._results.analyses if name}

    @property
    def selected(self) -> str | None:
        """The name of the winning candidate; None where models stand side by side."""
        return self._of_kind(Models, "models").selected

    @property
    def failures(self) -> tuple[str, ...]:
        """The spec's expectations that were not met, in words."""
        return tuple(notices.failures(self._job, self._results))

    @property
    def advice(self) -> tuple[str, ...]:
        """What to change in the spec, in words."""
        return tuple(notices.all_advice(self._results))

    def summary(self, model: str | None = None) -> str:
        """R's `summary()` text."""
        return self._model(model).summary

    def coefficients(self, model: str | None = None) -> pd.DataFrame:
        return _frame(map(asdict, self._model(model).coefficients), "term")

    def anova(self, type: int = 2, model: str | None = None) -> pd.DataFrame:
        """The Type I, II or III table."""
        if type not in (1, 2, 3):
            raise InputError(f"there is no Type {type} table. Ask for type 1, 2 or 3.")
        fit = self._regression(model).reported
        tables = {3: fit.anova_type3} | ({1: fit.anova.type1, 2: fit.anova.type2} if fit.anova else {})
        return _frame(map(asdict, tables.get(type, ())), "term")

    def regression_table(self) -> pd.DataFrame:
        """A column for each model; rows by term and statistic, with N and the measures of fit last, under "fit"."""
        import pandas as pd

        terms: dict[tuple[str, str], dict[str, float]] = {}
        foot: dict[tuple[str, str], dict[str, float]] = {}
        models = self._of_kind(Models, "models").models
        for model in models:
            for row in model.coefficients:
                term = f"{row.outcome}: {row.term}" if hasattr(row, "outcome") else row.term
                for statistic in ("estimate", "std_error", "p_value"):
                    terms.setdefault((term, statistic), {})[model.name] = getattr(row, statistic)
            for label, value in {"N": model.fit.n, **model.fit.table_rows()}.items():
                foot.setdefault(("fit", label), {})[model.name] = value
        index = pd.MultiIndex.from_tuples([*terms, *foot], names=["term", "statistic"])
        return pd.DataFrame([*terms.values(), *foot.values()], index, [model.name for model in models])

    def hypotheses(self, model: str | None = None) -> pd.DataFrame:
        tests = self._model(model).hypotheses.items()
        return _frame(({"hypothesis": name, **stored_fields(test)} for name, test in tests), "hypothesis")

    def means(self, model: str | None = None, *, pairs: bool = False) -> pd.DataFrame:
        """Adjusted means, or their differences, on the coefficients' scale. `response` is transformed back."""
        rows = (
            {"means": name, **stored_fields(row), "response": row.response.value}
            for name, means in self._model(model).means.items()
            for row in (means.pairs if pairs else means.levels)
        )
        return _frame(rows, "means", *(("first", "second") if pairs else ("level",)))

    def marginal_effects(self, model: str | None = None) -> pd.DataFrame:
        return _frame(map(stored_fields, self._model(model).marginal_effects), "term")

    def scores(self) -> pd.DataFrame:
        """A row for each candidate and each set of rows on which it was scored."""
        return _frame(
            (
                {"model": model.name, "set": name, **asdict(replace(scores, folds=None))}
                for model in self._of_kind(Models, "models").models
                if model.metrics
                for name, scores in model.metrics.sets.items()
            ),
            "model",
            "set",
        )

    def test(self, table: str = "test") -> pd.DataFrame:
        """A hypothesis test in one row, or its "effect_sizes", "posthoc", "groups" or "counts"."""
        found = self._of_kind(Tested, "test")
        test, parts = asdict(found.test), ("effect_sizes", "effect_intervals", "posthoc", "symbol")
        sizes = [{"measure": key, "value": value} for key, value in found.test.effect_sizes.items()]
        tables = {
            "test": _frame([{key: value for key, value in test.items() if key not in parts}], "method"),
            "effect_sizes": _frame(
                (one | test["effect_intervals"].get(one["measure"], {}) for one in sizes), "measure"
            ),
            "posthoc": _frame(test["posthoc"], "first", "second"),
            "groups": _frame(map(asdict, found.groups), "group"),
            "counts": _frame(map(asdict, found.counts), "level"),
        }
        return tables[_one_of(tables, table)]

    def describe(self, table: str | None = None) -> pd.DataFrame:
        """A description's "numbers", "counts", "comparisons" or "correlations": by default the first that it has."""
        found = self._of_kind(Description, "description").describe
        tables = ("numbers", "counts", "comparisons", "correlations")
        rows = getattr(found, _one_of(tables, table)) if table else found.numbers or found.counts
        return _frame(map(asdict, rows), *(("first", "second") if table == "correlations" else ("column",)))

    def findings(self) -> pd.DataFrame:
        """What limits trust, the most severe first."""
        import pandas as pd

        rows = [
            (finding.code, finding.severity, dict(finding.facts))
            for finding in self._of_kind(Analysis, "results").findings
        ]
        return pd.DataFrame(rows, columns=["code", "severity", "facts"])

    def predictions(self, model: str | None = None) -> pd.DataFrame:
        """A row for each row of the spec's `predict`."""
        import pandas as pd

        records = self._regression(model).predictions
        return pd.DataFrame(dict(records.columns) if records is not None else {})

    def results(self) -> dict[str, Any]:
        """Every number, as the results file has it."""
        stored = json.loads(to_json(self._results))
        return dict(stored["analyses"][self._name] if self._name else stored)

    def save(self, path: FileName, *, overwrite: bool = False) -> list[Path]:
        """Write the whole report in the format that the file's suffix names, and return the files written."""
        path = Path(path)
        format = _format(path.suffix.removeprefix("."))
        usual = f"{path.stem}.{format}"
        files = {path.name if name == usual else name: made for name, made in self._files(format, path.stem).items()}
        return write_files(path.parent, files, inputs_of(self._job), overwrite)

    def _repr_html_(self) -> str:
        # In a frame, the report's styles and the notebook's cannot disturb each other.
        page = html.escape(self._files("html", "report")["report.html"].decode())
        style = "width: 100%; height: 80vh; border: 1px solid #ccc; background: white"
        return f'<iframe title="Report" sandbox style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        analysis = self._results.analyses.get(self._name or "")
        if isinstance(analysis, Regression):
            return f"<Report: {analysis.reported.formula}, {analysis.data.rows_used:,} rows>"
        return f"<Report: {analysis.data.rows_used:,} rows>" if analysis else f"<Report: {', '.join(self.analyses)}>"

    def _files(self, format: str, stem: str) -> dict[str, bytes]:
        outcome = pipeline.render(self._job, self._results, [format], stem)
        if outcome.errors:
            raise outcome.errors[0]
        return outcome.files

    def _of_kind(self, kind: type[_Kind], noun: str) -> _Kind:
        """The analysis that was picked, or else the only one of this kind."""
        analyses = self._results.analyses.items()
        found = {name: one for name, one in analyses if isinstance(one, kind) and self._name in (None, name)}
        if len(found) > 1:
            raise InputError(f'several analyses have {noun}. Pick one, as in report["{next(iter(found))}"].')
        if not found:
            raise InputError(f"this analysis has no {noun}." if self._name else f"this report has no {noun}.")
        return next(iter(found.values()))

    def _model(self, name: str | None) -> ModelResult:
        if name is None:
            return self._regression(None).reported
        models = {model.name: model for model in self._of_kind(Models, "models").models}
        if name not in models:
            raise InputError(f'there is no model "{name}".{did_you_mean(name, models)}')
        return models[name]

    def _regression(self, name: str | None) -> Regression:
        analysis = self._of_kind(Models, "models")
        if name is None and isinstance(analysis, Regression):
            return analysis
        if name is None and len(analysis.models) > 1:
            raise InputError(f'these models stand side by side, so name one, such as "{analysis.models[0].name}".')
        return analysis.alone(analysis.models[0].name if name is None else self._model(name).name)


def _job(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None,
    params: Mapping[str, object] | None,
    as_of: date | None,
) -> tuple[Job, pd.DataFrame | None]:
    path, frame = (Path(data), None) if isinstance(data, str | PathLike) else (None, data)
    source = spec if isinstance(spec, Mapping) else Path(spec)
    return load(source, params=params or {}, data=path, as_of=as_of, has_frame=frame is not None), frame


def _format(name: str) -> str:
    if name.lower() not in get_args(Format):
        raise InputError(f'"{name}" is not a format. Use one of: {", ".join(get_args(Format))}.')
    return name.lower()


def _one_of(tables: Iterable[str], name: str) -> str:
    if name not in tables:
        raise InputError(f'there is no table "{name}". Use one of: {", ".join(tables)}.')
    return name


def _frame(rows: Iterable[dict[str, Any]], *index: str) -> pd.DataFrame:
    """Without the columns that do not apply to this kind of model."""
    import pandas as pd

    frame = pd.DataFrame(list(rows))
    return frame if frame.empty else frame.set_index(list(index)).dropna(axis="columns", how="all")
