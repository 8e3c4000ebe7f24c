"""The tables of the diagnostics section."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report.context import Context, Item, OnRequest, asks_for, sentences, tabular
from reportgen.report.findings import passage
from reportgen.report.term_names import reader_name
from reportgen.results.diagnostics import LEVEL, Check, Diagnostics

_VIF_ROWS = 12
_RETAINED = ("passed", "too_few")


def words(context: Context, check: Check, name: str) -> Text:
    return passage(context, check.code, name, {"verdict": check.verdict, **check.facts})


def verdict_table(context: Context, diagnostics: Diagnostics, checks: Sequence[Check]) -> Tabular:
    """Coursework adds what a marker looks for in a test: its hypotheses and the decision."""
    analysis = context.analysis
    caption = context.say(
        "diagnostics.table", selected=len(analysis.models) > 1, rows=analysis.reported.fit.n, trials=diagnostics.trials
    )
    coursework = context.job.spec.report.preset == "coursework" and any(map(_is_test, checks))
    rows = []
    for check in checks:
        name, evidence = words(context, check, "name"), words(context, check, "evidence")
        if check.facts.get("without_rows"):
            evidence = sentences([evidence, context.say("diagnostics.without_rows")]).text
        verdict = _verdict(context, check)
        if not coursework:
            rows.append([name, evidence, verdict])
        elif _is_test(check):
            decision = context.say("diagnostics.retain" if check.verdict in _RETAINED else "diagnostics.reject")
            # "Failed" would stand beside "Fail to reject", which means the opposite.
            if check.verdict != "passed" and verdict != context.say("diagnostics.failed"):
                decision = sentences([(*decision, "."), verdict]).text
            rows.append([name, words(context, check, "hypotheses"), evidence, decision])
        else:
            rows.append([name, (), evidence, verdict])
    headers = ("Check", "Hypotheses", "Evidence", "Decision") if coursework else ("Check", "Evidence", "Verdict")
    influence = diagnostics.check("influential_rows")
    lone = influence.facts["lone"] if influence else 0
    note = context.say("diagnostics.table_note", decisions=coursework, size=LEVEL, lone=lone)
    return tabular("checks", caption, headers, rows, text_columns=len(headers), note=note)


def _is_test(check: Check) -> bool:
    return check.verdict != "untested" and check.facts.get("p_value", -1) >= 0


def _verdict(context: Context, check: Check) -> Text:
    """A failure that matters only in part has words of its own."""
    if check.verdict == "failed" and check.facts.get("qualified"):
        return words(context, check, "qualified")
    if check.verdict == "failed" and check.facts.get("harmless"):
        return context.say("diagnostics.harmless")
    if aside := next((name for name in ("outliers", "under") if check.facts.get(name)), None):
        return words(context, check, aside)
    if check.verdict == "explained":
        return context.say(f"diagnostics.due_to_{check.facts['cause']}")
    return context.say(f"diagnostics.{check.verdict}")


def vif_table(context: Context, diagnostics: Diagnostics) -> Item:
    check, terms, number = diagnostics.check("collinearity"), diagnostics.collinearity, context.numbers.number
    if check is None:
        return OnRequest(_empty(context, "vif", context.say("diagnostics.vif", shown=0, omitted=0), "Term"))
    shown = sorted(terms, key=lambda term: -term.widening)[: None if asks_for(context.job.spec, "vif") else _VIF_ROWS]
    general = any(term.df > 1 for term in shown)
    names = [reader_name(context, term.term) for term in shown]
    columns = {"Term": names, "GVIF" if general else "VIF": [number(term.gvif) for term in shown]}
    if general:
        columns["df"] = [str(term.df) for term in shown]
    columns["Widening"] = [number(term.widening) for term in shown]
    caption = context.say("diagnostics.vif", shown=len(shown), omitted=len(terms) - len(shown))
    note = context.say("diagnostics.vif_note", general=general, regrouped=len(terms) != len(diagnostics.vif))
    table = tabular("vif", caption, list(columns), zip(*columns.values(), strict=True), note=note)
    # With two terms, the table of checks has given the one number that there is.
    return table if check.verdict == "failed" and len(terms) > 2 else OnRequest(table)


def row_tables(context: Context, diagnostics: Diagnostics) -> Iterator[Item]:
    lists = {
        "influential_rows": diagnostics.influential_rows,
        "largest_residuals": diagnostics.largest_residuals,
        "largest_leverage": diagnostics.largest_leverage,
        "largest_cooks_distance": diagnostics.largest_cooks_distance,
    }
    number, headers = context.numbers.number, ("Row", "Cook’s distance", "Leverage", "Standardized residual")
    influence = diagnostics.check("influential_rows")
    searched = influence is not None and influence.verdict == "passed"
    for id, listed in lists.items():
        caption = context.say("diagnostics.influence" if id == "influential_rows" else f"diagnostics.{id}")
        rows = [(row.name, number(row.cooks_distance), number(row.leverage), number(row.residual)) for row in listed]
        if rows:
            yield OnRequest(tabular(id, caption, headers, rows))
        else:
            yield OnRequest(_empty(context, id, caption, "Row", "no_influence" if searched else "no_rows"))


def _empty(context: Context, id: str, caption: Text, header: str, reason: str = "no_vif") -> Tabular:
    """An exhibit that an author has placed must not vanish when the data change."""
    return tabular(id, caption, (header,), [(context.say(f"diagnostics.{reason}"),)])
