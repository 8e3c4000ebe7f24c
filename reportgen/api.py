"""The Python API: the same pipeline as the command, with DataFrames in and out."""

from __future__ import annotations

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from reportgen.data import read
from reportgen.errors import InputError, did_you_mean
from reportgen.output import write_files
from reportgen.pipeline import render
from reportgen.results.model import ModelResult
from reportgen.scheduling import run as runner
from reportgen.scheduling.assets import inputs_of
from reportgen.scheduling.outcome import Outcome
from reportgen.scheduling.report import Composed, compose
from reportgen.spec.choices import Format
from reportgen.spec.job import Job
from reportgen.spec.load import load

if TYPE_CHECKING:
    import pandas as pd

FileName = str | PathLike[str]


def build(
    spec: FileName | Mapping[str, Any],
    data: pd.DataFrame | FileName | None = None,
    *,
    params: Mapping[str, object] | None = None,
    as_of: date | None = None,
) -> Report:
    """Run the analysis of a spec, given as a file or a dict. `data` replaces the spec's rows. Nothing is written."""
    job, frame = _job(spec, data, params, as_of)
    with job.locating():
        if job.spec.batch:
            raise InputError("a batch is many reports. Write them with reportgen.run(spec, out=...).", ("batch",))
        sources = read(job, frame)
    return Report(job, compose(job, sources))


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
) -> Outcome:
    """Do what `reportgen build` does, batches and history included."""
    job, frame = _job(spec, data, params, as_of)
    wanted = [formats] if isinstance(formats, str) else formats or job.spec.report.formats
    return runner.run(
        job,
        list(dict.fromkeys(map(_format, wanted))),
        Path(out or job.folder),
        frame=frame,
        history=Path(history) if history else None,
        workers=workers,
        scheduler=scheduler,
    )


class Report:
    """A finished analysis. Where a method takes a model's name, the default is the fit that the report describes."""

    def __init__(self, job: Job, composed: Composed) -> None:
        self._job = job
        self._composed = composed
        self._analysis = composed.analysis

    @property
    def selected(self) -> str:
        """The name of the winning candidate."""
        return self._analysis.selected

    @property
    def failures(self) -> tuple[str, ...]:
        """The spec's expectations that were not met, in words."""
        return self._composed.failures

    def summary(self, model: str | None = None) -> str:
        """R's `summary()` text."""
        return self._model(model).summary

    def coefficients(self, model: str | None = None) -> pd.DataFrame:
        return _frame(map(asdict, self._model(model).coefficients), "term")

    def anova(self, type: int = 2) -> pd.DataFrame:
        """The Type I or Type II table."""
        if type not in (1, 2):
            raise InputError(f"there is no Type {type} table. Ask for type 1 or 2.")
        anova = self._analysis.reported.anova
        return _frame(map(asdict, (anova.type1 if type == 1 else anova.type2) if anova else ()), "term")

    def scores(self) -> pd.DataFrame:
        """A row for each candidate and each set of rows on which it was scored."""
        return _frame(
            (
                {"model": model.name, "set": name, **asdict(replace(scores, folds=None))}
                for model in self._analysis.models
                if model.metrics
                for name, scores in model.metrics.sets.items()
            ),
            "model",
            "set",
        )

    def findings(self) -> pd.DataFrame:
        """What limits trust, the most severe first."""
        import pandas as pd

        rows = [(finding.code, finding.severity, dict(finding.facts)) for finding in self._analysis.findings]
        return pd.DataFrame(rows, columns=["code", "severity", "facts"])

    def predictions(self) -> pd.DataFrame:
        """A row for each row of the spec's `predict`."""
        import pandas as pd

        records = self._analysis.predictions
        return pd.DataFrame(dict(records.columns) if records is not None else {})

    def results(self) -> dict[str, Any]:
        """Every number, as the results file has it."""
        return dict(json.loads(self._files("json", "results")["results.json"]))

    def save(self, path: FileName) -> list[Path]:
        """Write the report in the format that the file's suffix names, and return the files written."""
        path = Path(path)
        format = _format(path.suffix.removeprefix("."))
        files = self._files(format, path.stem)
        files[path.name] = files.pop(f"{path.stem}.{format}")
        return write_files(path.parent, files, inputs_of(self._job))

    def _repr_html_(self) -> str:
        # In a frame, the report's styles and the notebook's cannot disturb each other.
        page = html.escape(self._files("html", "report")["report.html"].decode())
        style = "width: 100%; height: 80vh; border: 1px solid #ccc; background: white"
        return f'<iframe title="Report" sandbox style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self._analysis.reported.formula}, {self._analysis.data.rows_used:,} rows>"

    def _files(self, format: str, stem: str) -> dict[str, bytes]:
        rendered = render(self._job, self._analysis, [format], self._composed.opening, self._composed.extras, stem)
        if rendered.errors:
            raise rendered.errors[0]
        return rendered.files

    def _model(self, name: str | None) -> ModelResult:
        models = {model.name: model for model in self._analysis.models}
        if name is not None and name not in models:
            raise InputError(f'there is no model "{name}".{did_you_mean(name, models)}')
        return self._analysis.reported if name is None else models[name]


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


def _frame(rows: Iterable[dict[str, Any]], *index: str) -> pd.DataFrame:
    """Without the columns that do not apply to this kind of model."""
    import pandas as pd

    frame = pd.DataFrame(list(rows))
    return frame if frame.empty else frame.set_index(list(index)).dropna(axis="columns", how="all")
