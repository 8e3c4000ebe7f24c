"""The words for a finding, from `templates/prose/findings/CODE.txt`."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.results.common import Finding


def summary(context: Context, finding: Finding) -> Text:
    """One sentence on what the finding means for trust."""
    return passage(context, finding, "summary")


def remedy(context: Context, finding: Finding) -> Text:
    """What to change in the spec."""
    return passage(context, finding, "remedy")


def passage(context: Context, finding: Finding, name: str) -> Text:
    """Facts name columns as the data does; a passage gets the reader's name for one from `label(name)`."""
    facts = {"label": lambda column: context.variable(column).label, "severity": finding.severity, **finding.facts}
    return context.say(f"findings/{finding.code}.{name}", **facts)
