"""The notice that opens a report whose expectations were not met."""

from __future__ import annotations

import math

from reportgen.document.text import Text
from reportgen.report.context import Wording
from reportgen.report.names import finding_names, score_name
from reportgen.results.expectations import Expectation


def failure(wording: Wording, expectation: Expectation) -> Text:
    kind, expected, found = expectation.kind, expectation.expected, expectation.found
    facts = {"expected": expected, "found": found, "subject": expectation.subject}
    if isinstance(found, tuple):
        return wording.say(f"expectations.{kind}", findings=finding_names(wording.prose, found), **facts)
    if not isinstance(found, float) or isinstance(expected, str):
        return wording.say(f"expectations.{kind}", **facts)
    scale = 100 if kind == "max_missing" else 1
    return wording.say(
        f"expectations.{'no_score' if math.isnan(found) else kind}",
        score=score_name(expectation.set, expectation.subject) if expectation.set and expectation.subject else None,
        expected_text=wording.numbers.exact(scale * expected),
        found_text=wording.numbers.distinct((scale * found, scale * expected))[0],
        **facts,
    )
