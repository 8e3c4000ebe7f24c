"""What changed between any two results files, in words."""

from __future__ import annotations

from pathlib import Path

from reportgen.document.text import plain
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.report.sections.changes import statements
from reportgen.scheduling.compare import compare
from reportgen.scheduling.stored import parse_stored, read_bytes


def diff_text(a: Path, b: Path) -> str:
    changes = compare(*(parse_stored(read_bytes(path), str(path)) for path in (a, b)))
    prose = Prose(Numbers(), {})
    heading = prose.say("changes.files", before=str(a), after=str(b), dates=changes.dates)
    lines = [plain(heading), *(f"- {plain(line)}" for line in statements(prose, Numbers(), changes, most=None))]
    return "\n".join(lines).replace("\u00a0", " ")
