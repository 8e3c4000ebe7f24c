"""The tests between candidates of which one contains the other."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from reportgen.document.blocks import Tabular
from reportgen.report import scores
from reportgen.report.context import Context, Item, Teaching, sentences, tabular
from reportgen.report.sections.comparison.names import called, short_names, term_list
from reportgen.results.evaluation import Comparison
from reportgen.results.model import NestedTest

_TESTS = {"F": "F test", "wald": "Wald test", "likelihood_ratio": "likelihood-ratio test"}
_MOST_NAMED = 3
_MOST_TERMS = 4


def nested_tests(context: Context, comparison: Comparison) -> list[Item]:
    tests = [test for test in comparison.nested if not math.isnan(test.p_value)]
    if not tests:
        return []
    alpha, kinds = 1 - context.analysis.confidence, {test.test for test in tests}
    clear = [test for test in tests if test.p_value < alpha]
    facts = scores.facts(context) | {
        "called": partial(called, context, comparison),
        "alpha": f"{100 * alpha:g}%",
        "test_name": _TESTS.get(tests[0].test, "test") if len(kinds) == 1 else "test",
        "tests": tests,
        "clear": clear,
        "chain": len(tests) == len(comparison.standings) - 1,
    }
    table = _table(context, tests, clear, facts)
    hypotheses = context.say("comparison.hypotheses", **facts)
    coursework = context.job.spec.report.preset == "coursework"
    if len(tests) == 1:
        facts |= _about(context, comparison, tests[0])
        result = context.say("comparison.nested_clear" if clear else "comparison.nested_unclear", **facts)
        if coursework:
            return [sentences([result, hypotheses, context.say("comparison.decision", **facts)]), table]
        return [sentences([result]), Teaching(table)]
    if len(clear) in (0, len(tests)):
        passage = "nested_all" if clear else "nested_none"
    else:
        passage = "nested_some" if len(clear) <= _MOST_NAMED else "nested_many"
    facts["steps"] = [called(context, comparison, test.larger) for test in clear]
    words = sentences([context.say(f"comparison.{passage}", **facts), hypotheses if coursework else ()])
    # A sweep is decided by its curve of errors.
    return [words, Teaching(table) if short_names(context, comparison)[0] else table]


def _about(context: Context, comparison: Comparison, test: NestedTest) -> dict[str, Any]:
    smaller, larger = (comparison.standing(name).terms for name in (test.smaller, test.larger))
    added = [term for term in larger if term not in smaller]
    names = {"smaller": called(context, comparison, test.smaller), "larger": called(context, comparison, test.larger)}
    if set(smaller) < set(larger) and len(added) <= _MOST_TERMS:
        step = context.prose.markup("comparison.step_adding", added=term_list(context, added), **names)
    else:
        step = context.prose.markup("comparison.step_between", **names)
    return {"test": test, "step": step, "letter": test.letter}


def _table(context: Context, tests: list[NestedTest], clear: list[NestedTest], facts: dict[str, Any]) -> Tabular:
    numbers, letters = context.numbers, {test.letter for test in tests}
    statistic = "Statistic" if len(letters) > 1 else letters.pop()
    columns = {
        "Smaller model": [test.smaller for test in tests],
        "Larger model": [test.larger for test in tests],
        "df": [numbers.df(test.df, test.df_residual) for test in tests],
        statistic: numbers.column(test.statistic for test in tests),
        "p": [numbers.p_value(test.p_value) for test in tests],
    }
    if context.job.spec.report.preset == "coursework":
        columns["Decision"] = ["reject" if test in clear else "fail to reject" for test in tests]
    caption = context.say("comparison.nested_caption", **facts)
    return tabular("nested_tests", caption, list(columns), zip(*columns.values(), strict=True), text_columns=2)
