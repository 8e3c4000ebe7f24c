"""Which analysis and which model a method of a report is about."""

from __future__ import annotations

from typing import TypeVar

from reportgen.errors import InputError, did_you_mean
from reportgen.results.analysis import Analysis, Results
from reportgen.results.model import ModelResult
from reportgen.results.regression import Models, Regression
from reportgen.spec.job import Job

_Kind = TypeVar("_Kind", bound=Analysis)


class Picker:
    def __init__(self, job: Job, results: Results, name: str | None = None) -> None:
        self._job, self._results, self._name = job, results, name

    @property
    def selected(self) -> str | None:
        """The name of the winning candidate; None where models stand side by side."""
        return self._of_kind(Models, "models").selected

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
