"""Short names for scores and findings, where there is no room for a sentence."""

from __future__ import annotations

from collections.abc import Iterable

from reportgen.document.text import plain
from reportgen.report.prose import Prose


def score_name(prose: Prose, rows: str | None, metric: str | None) -> str:
    return plain(prose.say("names.score", set=rows, metric=metric))


def finding_names(prose: Prose, codes: Iterable[str]) -> list[str]:
    return [plain(prose.say("names.finding", code=code)) for code in codes]


def capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]
