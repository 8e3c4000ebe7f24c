"""The notice that opens a report whose expectations were not met."""

from __future__ import annotations

import math
from collections.abc import Sequence

from reportgen.document.blocks import Block, Bullets, Callout, Paragraph
from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.names import finding_names, score_name
from reportgen.results.expectations import Expectation


def build(context: Context, failures: Sequence[Text]) -> tuple[Block, ...]:
    if not failures:
        return ()
    body = Paragraph(failures[0]) if len(failures) == 1 else Bullets(tuple((Paragraph(text),) for text in failures))
    return (Callout("failure", context.say("expectations.title", count=len(failures)), (body,)),)


def failure(context: Context, expectation: Expectation) -> Text:
    kind, expected, found = expectation.kind, expectation.expected, expectation.found
    facts = {"expected": expected, "found": found, "subject": expectation.subject}
    if isinstance(found, tuple):
        return context.say(f"expectations.{kind}", findings=finding_names(context.prose, found), **facts)
    if not isinstance(found, float) or isinstance(expected, str):
        return context.say(f"expectations.{kind}", **facts)
    scale = 100 if kind == "max_missing" else 1
    return context.say(
        f"expectations.{'no_score' if math.isnan(found) else kind}",
        score=score_name(expectation.set, expectation.subject) if expectation.set and expectation.subject else None,
        expected_text=context.numbers.exact(scale * expected),
        found_text=context.numbers.distinct((scale * found, scale * expected))[0],
        **facts,
    )
