"""One analysis as a whole spec: its own keys over the defaults of the top level."""

from __future__ import annotations

import re
from typing import TypeVar

from reportgen.spec.keys import AnalysisSpec, Evaluation, Expect, Keys, ReportSpec, Source, Spec
from reportgen.spec.shape import ORIGINS

_Part = TypeVar("_Part", bound=Keys)


def own_spec(spec: Spec, own: AnalysisSpec) -> Spec:
    variables = dict(spec.variables)
    for name, variable in own.variables.items():
        variables[name] = _over(variables[name], variable) if name in variables else variable
    return spec.model_copy(
        update={name: getattr(own, name) for name in AnalysisSpec.model_fields}
        | {
            "analyses": {},
            "data": _data(spec.data, own.data),
            "variables": variables,
            "regression_table": _over(spec.regression_table, own.regression_table),
            "evaluation": _evaluation(spec.evaluation, own),
            "report": _report(spec, own),
            "expect": _expect(spec, own),
        }
    )


def names_rows(source: Source) -> bool:
    return any(getattr(source, origin) is not None for origin in ORIGINS)


def _over(default: _Part, own: _Part) -> _Part:
    return default.model_copy(update={name: getattr(own, name) for name in own.model_fields_set})


def _data(default: Source, own: Source) -> Source:
    """Steps that name no rows of their own come after the default data's."""
    if names_rows(own):
        return own
    filters = [f"({condition})" for condition in (default.filter, own.filter) if condition]
    steps = {
        "derive": default.derive | own.derive,
        "filter": " & ".join(filters) if len(filters) > 1 else default.filter or own.filter,
        "exclude": default.exclude | own.exclude,
        "missing": [*default.missing, *own.missing],
    }
    return _over(default, own).model_copy(update=steps)


def _evaluation(default: Evaluation, own: AnalysisSpec) -> Evaluation:
    """Two plans do not mix, so an analysis's own plan takes only the random numbers from the default."""
    if own.models and "evaluation" not in own.model_fields_set:
        return default
    return _over(Evaluation(seed=default.seed, sampler=default.sampler), own.evaluation)


def _report(spec: Spec, own: AnalysisSpec) -> ReportSpec:
    focus = spec.report.focus
    if focus and not _may_use(own, focus) and any(_may_use(other, focus) for other in spec.analyses.values()):
        focus = None
    return _over(spec.report.model_copy(update={"sections": None, "focus": focus}), own.report)


def _may_use(analysis: AnalysisSpec, column: str) -> bool:
    """Whether a formula has this name, or a dot, among its predictors."""
    pattern = rf"~.*(?<![\w.])(?:{re.escape(column)}|\.)(?![\w.])"
    return any(re.search(pattern, model.formula, re.IGNORECASE | re.DOTALL) for model in analysis.models.values())


def inapplicable(spec: Spec, own: AnalysisSpec) -> set[str]:
    """The conditions of the top level that cannot apply to an analysis."""
    selects = own.models and not _evaluation(spec.evaluation, own).side_by_side
    keys = set() if selects else {"max", "min", "model"}
    return keys | {"max_age"} if names_rows(own.data) or not own.questions else keys


def _expect(spec: Spec, own: AnalysisSpec) -> Expect:
    unset = {key: getattr(Expect(), key) for key in inapplicable(spec, own)}
    return _over(spec.expect.model_copy(update=unset), own.expect)
