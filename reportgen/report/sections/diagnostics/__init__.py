"""Diagnostics: a verdict for each check, a remedy for each failure, and the residual plots."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from reportgen.document.blocks import Equation, Heading, Paragraph
from reportgen.document.text import Text, plain
from reportgen.report.context import Context, Item, Teaching, sentences
from reportgen.report.findings import passage
from reportgen.report.sections.diagnostics.figures import residual_figures
from reportgen.report.sections.diagnostics.tables import influence_table, verdict_table, vif_table, words
from reportgen.results.diagnostics import Check, Diagnostics

_REMEDIED = ("failed", "borderline")
# These are listed only when they fail, and have no test to explain.
_FAULTS = ("non_convergence", "perfect_fit", "too_few_rows", "aliased")
_CAUSES = ("influential_rows", "non_linearity")
_SYMPTOMS = {"non_linearity", "non_constant_variance", "non_normality", "overdispersion"}


def build(context: Context) -> list[Item]:
    diagnostics = context.analysis.reported.diagnostics
    if diagnostics is None:
        return []
    # Lost rows are discussed with the data.
    checks = [check for check in diagnostics.checks if check.code != "rows_lost"]
    if not checks:
        return []
    return [
        sentences([*_opening(context, diagnostics, checks), *(_aside(context, check) for check in checks)]),
        verdict_table(context, checks),
        *residual_figures(context, diagnostics),
        *(_failure(context, check) for check in checks if check.verdict in _REMEDIED),
        *vif_table(context, diagnostics),
        *influence_table(context, diagnostics),
        *_lessons(context, checks),
    ]


def _opening(context: Context, diagnostics: Diagnostics, checks: Sequence[Check]) -> Iterator[Text]:
    verdicts = [check.verdict for check in checks]
    if not {"failed", "borderline", "slight", "handled"}.intersection(verdicts):
        yield context.say("diagnostics.all_clear_few" if "too_few" in verdicts else "diagnostics.all_clear")
        return
    if failed := [check.code for check in checks if check.verdict == "failed"]:
        causes = [code for code in _CAUSES if code in failed and any(other in failed for other in _SYMPTOMS - {code})]
        yield context.say("diagnostics.some_failed", failed=len(failed), first=next(iter(causes), None))
    else:
        yield context.say("diagnostics.none_failed", borderline=verdicts.count("borderline"))
    if diagnostics.views:
        yield context.say("diagnostics.plotted")


def _aside(context: Context, check: Check) -> Text:
    """Why a small p-value is no failure, or why a test says nothing."""
    explained = check.verdict in ("slight", "handled") or check.facts.get("sorted") or check.facts.get("lone")
    return words(context, check, "detail") if explained and check.verdict not in _REMEDIED else ()


def _failure(context: Context, check: Check) -> Paragraph:
    lead_in = context.say("diagnostics.lead_in", name=plain(words(context, check, "name")))
    return sentences([lead_in, words(context, check, "detail"), words(context, check, "remedy")])


def _lessons(context: Context, checks: Sequence[Check]) -> Iterator[Item]:
    facts = {"glm": context.analysis.reported.family != "gaussian"}
    yield Teaching(Heading(context.say("diagnostics.lessons"), level=2))
    for code in (check.code for check in checks if check.code not in _FAULTS):
        yield Teaching(Paragraph(passage(context, code, "explanation", facts)))
        yield Teaching(Equation((plain(passage(context, code, "formula", {})),), f"{code}_formula"))
