"""What a reader or an author must be told beside the results: failed checks and expectations, changes, and advice."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from reportgen.document.blocks import Block, Bullets, Callout, Paragraph
from reportgen.document.text import Text, capitalized, plain
from reportgen.report import findings
from reportgen.report.context import Context, Wording
from reportgen.report.names import finding_names, under
from reportgen.report.sections import changes, expectations, side_by_side
from reportgen.results.analysis import Results
from reportgen.results.changes import Changes
from reportgen.results.common import Finding
from reportgen.results.monitoring import ALARMS
from reportgen.results.regression import SideBySide
from reportgen.spec.job import Job


def opening(job: Job, results: Results) -> list[Block]:
    """For the top of page one."""
    wording = Wording(job)
    unmet = _unmet(job, results)
    blocks = [_callout("failure", wording.say("expectations.title", count=len(unmet)), unmet)] if unmet else []
    return [*blocks, *(changes.build(wording, results.changes) if results.changes is not None else ())]


def failures(job: Job, results: Results) -> list[str]:
    return list(map(plain, _unmet(job, results)))


def alerts(job: Job, results: Results) -> list[str]:
    """What needs attention though no expectation covers it: drift, serious findings, and what has moved."""
    lines = []
    for name, analysis in results.analyses.items():
        context = Context[Any](analysis, job.analyses[name])
        said = [
            findings.summary(_context_of(context, finding), finding)
            for finding in analysis.findings
            if finding.severity == "serious" or (finding.code in ALARMS and finding.severity != "note")
        ]
        if changed := (results.changes or {}).get(name):
            changed = replace(changed, new_rows=None) if analysis.finding("few_new_rows") else changed
            said += changes.alerts(context, changed)
        lines += [under(name, plain(line)) for line in said]
    told = failures(job, results)
    return [line for line in dict.fromkeys(lines) if line not in told]


def slow_shift(context: Context, since: Changes, term: str) -> list[str]:
    """A coefficient's move since a run that is some way back, if it is beyond its uncertainty."""
    for shift in since.shifts:
        if shift.term == term and shift.model in (None, context.analysis.reported.name) and since.dates.before:
            before, after = context.numbers.distinct((shift.estimates.before, shift.estimates.after))
            day = context.prose.date(since.dates.before)
            line = context.say("index.slow_shift", day=day, label=shift.label or term, before=before, after=after)
            return [under(context.job.name, plain(line))]
    return []


def failed_checks(context: Context[Any]) -> list[Block]:
    several = isinstance(context.analysis, SideBySide) and len(context.analysis.models) > 1
    lines = side_by_side.failed_checks(context) if several else _about_failures(context, findings.summary)
    return [_callout("warning", context.say("summary.limits"), lines)] if lines else []


def doubt(context: Context[Any]) -> Text:
    """Beside a finding that is quoted away from its failed checks."""
    codes = dict.fromkeys(finding.code for finding in context.analysis.findings if finding.severity != "note")
    return context.say("summary.doubt", names=finding_names(context.prose, codes)) if codes else ()


def advice(context: Context[Any]) -> tuple[str, ...]:
    """The report is the author's, so what to change in the spec goes to the terminal and the results file."""

    def named_remedy(own: Context, finding: Finding) -> Text:
        return (f"{capitalized(finding_names(own.prose, [finding.code])[0])}. ", *findings.remedy(own, finding))

    return tuple(plain(line).replace("\u00a0", " ") for line in _about_failures(context, named_remedy))


def _about_failures(context: Context[Any], word: Callable[[Context, Finding], Text]) -> list[Text]:
    """A line for each failed check. Where models stand side by side, it names those that it is about."""
    models: dict[Text, list[str]] = {}
    for finding in context.analysis.findings:
        if finding.severity != "note":
            line = word(_context_of(context, finding), finding)
            models.setdefault(line, []).extend(filter(None, [finding.model]))
    return [
        (*context.say("titles.of_models", names=names), " ", *line) if names else line for line, names in models.items()
    ]


def _context_of(context: Context[Any], finding: Finding) -> Context:
    """That of the model which a finding is about. It names none where there is only one."""
    if not isinstance(context.analysis, SideBySide):
        return context
    return Context(context.analysis.alone(finding.model or context.analysis.models[0].name), context.job)


def all_advice(results: Results) -> list[str]:
    return [under(name, line) for name, analysis in results.analyses.items() for line in analysis.advice]


def _unmet(job: Job, results: Results) -> list[Text]:
    """An alarm about the newest days is given in full and first, since it says where to look."""
    lines: list[Text] = []
    for name, analysis in results.analyses.items():
        context = Context[Any](analysis, job.analyses[name])
        unmet = [expectation for expectation in analysis.expectations if not expectation.met]
        alarms = [analysis.finding(str(one.expected)) for one in unmet if one.expected in ALARMS]
        own = [findings.summary(context, alarm) for alarm in alarms if alarm]
        own += [expectations.failure(context, one) for one in unmet if one.expected not in ALARMS]
        lines += [((f"{name}: ",) if name else ()) + line for line in own]
    return lines


def _callout(tone: Literal["warning", "failure"], title: Text, lines: list[Text]) -> Block:
    body = Paragraph(lines[0]) if len(lines) == 1 else Bullets.of(lines)
    return Callout(tone, title, (body,))
