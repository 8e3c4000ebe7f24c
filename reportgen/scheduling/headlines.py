"""The few numbers that stand for a group in the index, with their course over the earlier runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan
from typing import Any

from reportgen.outcome import Outcome
from reportgen.report import notices, term_names
from reportgen.report.context import Context
from reportgen.results.analysis import Results
from reportgen.results.changes import Changes
from reportgen.results.common import Estimate
from reportgen.results.groups import GroupSummary, Headline, HeadlineTerm
from reportgen.results.model import Coefficient
from reportgen.results.regression import Regression, SideBySide
from reportgen.scheduling.compare import compare, same_scale
from reportgen.scheduling.stored import Stored, StoredAnalysis
from reportgen.spec.job import Job

_EARLIER_RUNS = 11
_MOST_TERMS = 12
_LOOK_BACK = 8  # runs. Neighbouring ones share most of their rows, so a change enters them slowly.


def summarize(job: Job, results: Results, outcome: Outcome, runs: Sequence[Stored]) -> GroupSummary:
    """`runs` are those of the history, and end with this one."""
    earlier = list({run.run.as_of: run for run in runs[:-1]}.values())[-_EARLIER_RUNS:]
    compared = [compare(run, runs[-1]) for run in earlier]
    headlines, alerts = [], list(outcome.alerts)
    for name, analysis in results.analyses.items():
        if isinstance(analysis, SideBySide):
            analysis = analysis.alone(analysis.models[-1].name)
        own, context = results.analyses[name], Context[Any](analysis, job.analyses[name])
        findings = tuple(dict.fromkeys(finding.code for finding in own.findings if finding.severity != "note"))
        test, response = getattr(own, "test", None), context.heading(own.data.response)
        headline = Headline(name, own.data.rows_used, findings, response, p_value=test.p_value if test else None)
        if isinstance(analysis, Regression):
            changes = [one[name] for one in compared]
            if changes and changes[-1].slid:  # no row is new, so no change is news
                changes = []
            past = [
                None if one.earlier_name is None else run.analyses[one.earlier_name]
                for run, one in zip(earlier, changes, strict=False)
            ]
            rows = dict(list(_coefficients(context))[:_MOST_TERMS])
            headline = replace(
                headline,
                estimates={term: Estimate(row.estimate, row.conf_low, row.conf_high) for term, row in rows.items()},
                earlier_estimates={
                    term: tuple(_estimate(*then, analysis, row) for then in zip(past, changes, strict=True))
                    for term, row in rows.items()
                },
            )
            if own is analysis:
                headline = _scored(headline, analysis, past, runs[-1].analyses[name] if runs else None)
            if rows and len(changes) > 1 and not changes[-1].shifts:
                alerts += notices.slow_shift(context, changes[-_LOOK_BACK:][0], next(iter(rows.values())).name)
        headlines.append(headline)
    problems = tuple(outcome.failures)
    last_run = earlier[-1].run.as_of if earlier else None
    summary = GroupSummary(job.group or "", "built", problems, tuple(headlines), (), tuple(alerts), last_run)
    return replace(summary, status="unmet" if problems else "changed") if problems or alerts else summary


def _scored(
    headline: Headline, analysis: Regression, past: Sequence[StoredAnalysis | None], now: StoredAnalysis | None
) -> Headline:
    new, metric = analysis.monitor, analysis.plan.metric
    scored = ("new", new.metric) if new else (analysis.performance.basis, metric)
    scores = (then.score(*scored) if then and now and same_scale(then, now) else None for then in past)
    return replace(
        headline,
        winner=analysis.selected if len(analysis.models) > 1 else None,
        scored=scored,
        score=new.score if new else analysis.performance.scores.of(metric),
        earlier_scores=tuple(nan if score is None else score for score in scores),
    )


def _coefficients(context: Context) -> Iterator[tuple[HeadlineTerm, Coefficient]]:
    """Those that mean something alone: none of a curve or of an interaction."""
    found, model = context.analysis.interpretation, context.analysis.reported
    rows = {row.name: row for row in model.quoted.coefficients}
    scale = found.outcome if model.link == "identity" else f"{model.link}({found.outcome})"
    scale = f"the log {model.ratio}" if model.ratio else scale
    for effect in sorted(found.effects, key=lambda effect: effect is not found.effect(found.focus)):
        names = (change.coefficient for change in effect.changes if effect.form != "curve" and not effect.partners)
        for name in names:
            if name in rows and (layout := model.layouts.get(name)):
                factor = layout.factors[0]
                level = found.references.get(factor.expression) if factor.level else None
                label = term_names.coefficient_name(context, layout, unit=True)
                reference = level and term_names.level_name(context, factor, level)
                yield HeadlineTerm(context.job.name, label, reference, scale), rows[name]


def _estimate(then: StoredAnalysis | None, changes: Changes, now: Regression, row: Coefficient) -> float:
    model = now.reported
    if then is None or (changes.obstacle or changes.model_obstacles.get(model.name)) in ("model", "reference"):
        return nan
    fits = (fit for fit in (then.refit, *then.models) if fit and (fit.name, fit.formula) == (model.name, model.formula))
    estimate = next((one.estimate for fit in fits for one in fit.coefficients if one.name == row.name), None)
    return nan if estimate is None else estimate
