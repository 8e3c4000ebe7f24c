"""Diagnostics: a table of verdicts, the residual plots, and a short paragraph on each check that failed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.blocks import Equation, Paragraph
from reportgen.document.text import Text, plain
from reportgen.report.context import Context, Item, OnRequest, sentences
from reportgen.report.findings import change_in_words, is_idle, leading_notes, passage, summary
from reportgen.report.sections.diagnostics.figures import residual_figures
from reportgen.report.sections.diagnostics.tables import row_tables, verdict_table, vif_table, words
from reportgen.results.diagnostics import Check, Diagnostics

# These have no formula to show.
_PLAIN = (
    "non_convergence",
    "perfect_fit",
    "too_few_rows",
    "aliased",
    "missing_intercept",
    "rows_lost",
    "bounded_response",
    "frequency_weights",
)


def build(context: Context) -> list[Item]:
    diagnostics = context.analysis.reported.diagnostics
    if diagnostics is None:
        return []
    return [
        *verdicts(context, diagnostics),
        *residual_figures(context, diagnostics),
        vif_table(context, diagnostics),
        *row_tables(context, diagnostics),
        *(_formula(context, check) for check in diagnostics.checks if check.code not in _PLAIN),
    ]


def verdicts(context: Context, diagnostics: Diagnostics) -> list[Item]:
    """The part that suits any kind of model. Lost rows are discussed with the data."""
    checks = [check for check in diagnostics.checks if check.code != "rows_lost"]
    if not checks:
        return []
    failed = [check for check in checks if check.verdict == "failed"]
    trials = _trials(context, failed)
    failures = [
        _failure(context, check, trials.get(check.code, ())) for check in failed if words(context, check, "detail")
    ]
    told = [note.code for note in leading_notes(context)]
    for check in (check for check in checks if check.verdict == "borderline" and check.code not in told):
        if finding := context.analysis.finding(check.code):
            failures.append(sentences([_lead_in(context, check), summary(context, finding)]))
    return [Paragraph(_opening(context, checks)), verdict_table(context, diagnostics, checks), *failures]


def _opening(context: Context, checks: Sequence[Check]) -> Text:
    verdicts = [check.verdict for check in checks]
    failed, borderline = verdicts.count("failed"), verdicts.count("borderline")
    if failed:
        idle = all(is_idle(one.facts) and one.severity == "note" for one in context.analysis.findings)
        return context.say("diagnostics.some_failed", failed=failed, borderline=borderline, idle=idle)
    if borderline:
        return context.say("diagnostics.none_failed", borderline=borderline)
    if "too_few" in verdicts:
        return context.say("diagnostics.all_clear_few")
    if set(verdicts) == {"untested"}:
        return context.say("diagnostics.none_made")
    return context.say("diagnostics.all_clear")


def _lead_in(context: Context, check: Check) -> Text:
    return context.say("diagnostics.lead_in", name=plain(words(context, check, "name")))


def _failure(context: Context, check: Check, trial: Text) -> Paragraph:
    checks = context.analysis.reported.diagnostics.checks if context.analysis.reported.diagnostics else ()
    first = next((one for one in checks if one.verdict == "failed" and one.facts.get("without_rows")), None)
    rerun = context.say("diagnostics.measured_without") if check is first else ()
    if context.summarised and (finding := context.analysis.finding(check.code)) and finding.severity != "note":
        check = replace(
            check, facts={**check.facts, "unclear": {}}
        )  # page one has said so, or has corrected its claims
    return sentences([_lead_in(context, check), rerun, words(context, check, "detail"), trial])


def _trials(context: Context, failed: Sequence[Check]) -> dict[str, Text]:
    """One sentence for each change that was tried and helped, by the code of the first check that it helps."""
    helped: dict[str, list[Check]] = {}
    for check in failed:
        # A model that has the product cannot fail its test.
        if (fix := check.facts.get("fix")) and (check.code, fix["kind"]) != ("unequal_slopes", "interaction"):
            helped.setdefault(change_in_words(context, fix, "with"), []).append(check)
    said = {}
    for change, checks in helped.items():
        # The change was chosen for the first check, so its result there is what counts.
        fix = checks[0].facts["fix"]
        topics = [plain(words(context, check, "topic")) for check in checks if check.facts["fix"]["passes"]]
        outcomes = {"saturated": fix["saturated"], "mended": fix["passes"], "nearly_mended": fix["slight"]}
        key = next((name for name, holds in outcomes.items() if holds), "eased")
        said[checks[0].code] = context.say(f"diagnostics.{key}", change=change, topics=topics, sampled=fix["sampled"])
    return said


def _formula(context: Context, check: Check) -> Item:
    return OnRequest(Equation((plain(passage(context, check.code, "formula", check.facts)),), f"{check.code}_formula"))
