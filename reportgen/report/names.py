"""Short names for scores and findings, where there is no room for a sentence."""

from __future__ import annotations

from collections.abc import Iterable

from reportgen.document.text import plain
from reportgen.report.prose import Prose
from reportgen.report.scores import METRIC_NAMES, SET_NAMES


def score_name(rows: str, metric: str) -> str:
    """A stored run may name a metric that this release lacks."""
    return f"{SET_NAMES[rows].lower()} {METRIC_NAMES.get(metric, metric)}"


def finding_names(prose: Prose, codes: Iterable[str]) -> list[str]:
    """A kind names its own findings in a passage `CODE.noun`, where the code with spaces would read badly."""
    keys = {code: f"findings/{code}.noun" if prose.has(f"findings/{code}.noun") else "names.finding" for code in codes}
    return [plain(prose.say(key, code=code)) for code, key in keys.items()]


def under(analysis: str, line: str) -> str:
    """After the analysis's name, in a report of several."""
    return f"{analysis}: {line}" if analysis else line
