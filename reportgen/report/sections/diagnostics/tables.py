"""The tables of the diagnostics section."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.report.findings import passage
from reportgen.report.term_names import reader_name
from reportgen.results.diagnostics import Check, Diagnostics

_VIF_ROWS = 12


def words(context: Context, check: Check, name: str) -> Text:
    return passage(context, check.code, name, {"verdict": check.verdict, **check.facts})


def verdict_table(context: Context, checks: Sequence[Check]) -> Tabular:
    analysis = context.analysis
    rows = [
        (
            words(context, check, "name"),
            words(context, check, "evidence"),
            _verdict(context, check),
        )
        for check in checks
    ]
    caption = context.say("diagnostics.table", selected=len(analysis.models) > 1, rows=analysis.reported.fit.n)
    return tabular("checks", caption, ("Check", "Evidence", "Verdict"), rows, text_columns=3)


def _verdict(context: Context, check: Check) -> Text:
    """A failure that matters only in part has words of its own."""
    if check.verdict == "failed" and check.facts.get("qualified"):
        return words(context, check, "qualified")
    return context.say(f"diagnostics.{check.verdict}")


def vif_table(context: Context, diagnostics: Diagnostics) -> Iterator[Item]:
    check, terms, number = diagnostics.check("collinearity"), diagnostics.collinearity, context.numbers.number
    if check is None:
        return
    shown = sorted(terms, key=lambda term: -term.widening)[:_VIF_ROWS]
    general = any(term.df > 1 for term in shown)
    headers = ("Term", "GVIF", "df", "Widening") if general else ("Term", "VIF", "Widening")
    rows = [
        (reader_name(context, t.term), number(t.gvif), *([str(t.df)] if general else []), number(t.widening))
        for t in shown
    ]
    caption = context.say("diagnostics.vif", shown=len(shown), omitted=len(terms) - len(shown))
    note = context.say("diagnostics.vif_note", general=general, regrouped=len(terms) != len(diagnostics.vif))
    table = tabular("vif", caption, headers, rows, note=note)
    yield table if check.verdict == "failed" else Teaching(table)


def influence_table(context: Context, diagnostics: Diagnostics) -> Iterator[Item]:
    number = context.numbers.number
    rows = [
        (row.name, number(row.cooks_distance), number(row.leverage), number(row.residual))
        for row in diagnostics.influential_rows
    ]
    if rows:
        headers = ("Row", "Cook’s distance", "Leverage", "Standardized residual")
        yield OnRequest(tabular("influential_rows", context.say("diagnostics.influence"), headers, rows))
