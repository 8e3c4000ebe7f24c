"""Hold a run's data and results against the spec's `expect`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import nan

from reportgen.data import Sources
from reportgen.data.activity import activity
from reportgen.document.text import plain
from reportgen.errors import InputError, did_you_mean
from reportgen.report.context import Wording
from reportgen.report.sections.expectations import failure
from reportgen.results.analysis import Analysis
from reportgen.results.data import DataSummary
from reportgen.results.expectations import Expectation
from reportgen.results.regression import Regression, SideBySide
from reportgen.spec.job import Job
from reportgen.spec.rules import SETS, SEVERITIES


def check_expectations(job: Job, analysis: Analysis) -> tuple[Expectation, ...]:
    expect = job.spec.expect
    if isinstance(analysis, Regression):
        of_winner = (*_on_scores(job, analysis), *_on_winner(job, analysis))
    elif key := next((key for key in ("max", "min", "model") if getattr(expect, key)), None):
        raise InputError("is about the selected model, and this analysis selects none. Remove it.", ("expect", key))
    else:
        of_winner = ()
    return (*_on_data(job, analysis), *of_winner, *_on_findings(job, analysis))


@contextmanager
def min_rows_first(job: Job, sources: Sources) -> Iterator[None]:
    """An analysis that fails on fewer rows than were expected says that, and not what broke for want of them."""
    try:
        yield
    except InputError as error:
        least, fault = job.spec.expect.min_rows, error.faults[0]
        if least and fault.key[:1] in (("models",), ("evaluation",), ("test",), ("monitor",), ()):
            found = activity(job, sources)
            if found and found.in_window < least:
                unmet = failure(Wording(job), Expectation("min_rows", False, least, found.in_window))
                raise InputError(f"{plain(unmet)} It could not be run on them.", ("expect", "min_rows")) from None
        raise


def _on_data(job: Job, analysis: Analysis) -> Iterator[Expectation]:
    """Where each model has its own rows, the worst of them must meet each condition."""
    expect, summaries = job.spec.expect, [analysis.data]
    if isinstance(analysis, SideBySide):
        summaries = [analysis.alone(model.name).data for model in analysis.models]
    if expect.min_rows is not None:
        rows = min(data.rows_used for data in summaries)
        yield Expectation("min_rows", rows >= expect.min_rows, expect.min_rows, rows)
    if expect.max_missing is not None:
        share = max(map(_missing_share, summaries))
        yield Expectation("max_missing", share <= expect.max_missing, expect.max_missing, share)
    if limit := expect.max_age:
        ages = [(job.as_of - data.newest).days for data in summaries if data.newest]
        age = max(ages) if len(ages) == len(summaries) else None
        yield Expectation("max_age", age is not None and age <= limit.days, limit.days, age, limit.column)


def _missing_share(data: DataSummary) -> float:
    lost = sum(loss.rows for loss in data.losses if loss.reason == "missing")
    return lost / (lost + data.rows_used)


def _on_scores(job: Job, analysis: Regression) -> Iterator[Expectation]:
    for name, ceiling in job.spec.expect.max.items():
        score, metric, rows = _score(analysis, "max", name)
        yield Expectation("max", score <= ceiling, ceiling, score, metric, rows)
    for name, floor in job.spec.expect.min.items():
        score, metric, rows = _score(analysis, "min", name)
        yield Expectation("min", score >= floor, floor, score, metric, rows)


def _score(analysis: Regression, bound: str, name: str) -> tuple[float, str, str]:
    """A bare metric is on the rows that the report leads with. A score that is NaN meets no bound."""
    prefix, _, metric = name.partition("_")
    if prefix == "new":
        return _new_score(analysis, bound, metric), metric, prefix
    rows, metric = (prefix, metric) if prefix in SETS else (analysis.performance.basis, name)
    scores = getattr(analysis.winner.metrics, rows, None)
    if scores is None:
        key, missing = ("cross_validation", "cross-validation") if rows == "cv" else ("split", f"{rows} set")
        problem = f"this run has no {missing}. Add one under evaluation.{key}, or write plain {metric}."
        raise InputError(problem, ("expect", bound, name))
    return scores.of(metric), metric, rows


def _new_score(analysis: Regression, bound: str, metric: str) -> float:
    summary = analysis.prediction_summary
    if summary is None and analysis.monitor is None:
        raise InputError('this run has no new rows. Add "monitor" or "predict".', ("expect", bound, f"new_{metric}"))
    if summary is None or summary.scores is None:
        return nan
    return summary.coverage if metric == "coverage" else summary.scores.of(metric)


def _on_winner(job: Job, analysis: Regression) -> Iterator[Expectation]:
    expect = job.spec.expect
    if expect.model is not None:
        if expect.model not in (names := [model.name for model in analysis.models]):
            hint = did_you_mean(expect.model, names)
            raise InputError(f'"{expect.model}" is not a candidate.{hint}', ("expect", "model"))
        yield Expectation("model", analysis.selected == expect.model, expect.model, analysis.selected)


def _on_findings(job: Job, analysis: Analysis) -> Iterator[Expectation]:
    alarms = job.spec.monitor.fail_on if job.spec.monitor else ()
    for word in dict.fromkeys((*alarms, *job.spec.expect.no_findings)):
        barred = SEVERITIES[SEVERITIES.index(word) :] if word in SEVERITIES else ()
        found = tuple(dict.fromkeys(f.code for f in analysis.findings if f.code == word or f.severity in barred))
        yield Expectation("no_findings", not found, word, found)
