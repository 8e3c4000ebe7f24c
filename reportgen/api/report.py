"""A finished report: its tables and rows as DataFrames, and its files."""

from __future__ import annotations

import html
import json
import logging
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from reportgen import pipeline
from reportgen.api.rows import RowMethods
from reportgen.api.tables import Tables
from reportgen.errors import InputError, did_you_mean
from reportgen.inputs import inputs_of
from reportgen.output import write_files
from reportgen.report import notices
from reportgen.results.regression import Regression
from reportgen.results.store import to_json
from reportgen.spec.choices import Format

FileName = str | PathLike[str]


class Report(Tables, RowMethods):
    """Finished analyses. Where there are several, `report["name"]` picks the one that the methods are about.

    Where a method takes a model's name, the default is the fit that the report describes.
    """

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
    def failures(self) -> tuple[str, ...]:
        """The spec's expectations that were not met, in words."""
        return tuple(notices.failures(self._job, self._results))

    @property
    def advice(self) -> tuple[str, ...]:
        """What to change in the spec, in words."""
        return tuple(notices.all_advice(self._results))

    def results(self) -> dict[str, Any]:
        """Every number, as the results file has it."""
        stored = json.loads(to_json(self._results))
        return dict(stored["analyses"][self._name] if self._name else stored)

    def save(self, path: FileName, *, overwrite: bool = False) -> list[Path]:
        """Write the whole report in the format that the file's suffix names, and return the files written."""
        path = Path(path)
        format = format_named(path.suffix.removeprefix("."))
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
        for remark in outcome.remarks:
            logging.getLogger("reportgen").warning(remark)
        return outcome.files


def format_named(name: str) -> str:
    if name.lower() not in get_args(Format):
        raise InputError(f'"{name}" is not a format. Use one of: {", ".join(get_args(Format))}.')
    return name.lower()
