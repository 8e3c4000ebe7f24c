"""The words for a finding, from `templates/prose/findings/CODE.txt`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.term_names import reader_name
from reportgen.results.common import Finding


def summary(context: Context, finding: Finding) -> Text:
    """One sentence on what the finding means for trust."""
    return passage(context, finding.code, "summary", {"severity": finding.severity, **finding.facts})


def remedy(context: Context, finding: Finding) -> Text:
    """What to change in the spec."""
    return passage(context, finding.code, "remedy", {"severity": finding.severity, **finding.facts})


def passage(context: Context, code: str, name: str, facts: Mapping[str, Any]) -> Text:
    """Facts name columns as the data does. A passage has `label` and `labels` for the reader's names for them."""
    helpers = {
        "label": lambda column: context.variable(column).label,
        "labels": lambda columns: [context.variable(column).label for column in columns],
        "named": lambda term: reader_name(context, term, first=False),
        "codes": lambda texts: [Markup("<code>{}</code>").format(text) for text in texts],
    }
    return context.say(f"findings/{code}.{name}", **{**helpers, **facts})
