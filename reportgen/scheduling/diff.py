"""What changed between any two results files, in words."""

from __future__ import annotations

from pathlib import Path

from reportgen.document.text import plain
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.report.sections.changes import all_statements
from reportgen.results.changes import Pair
from reportgen.scheduling.compare import compare
from reportgen.scheduling.stored import parse_stored, read_bytes


def diff_text(a: Path, b: Path) -> str:
    before, after = (parse_stored(read_bytes(path), str(path)) for path in (a, b))
    prose = Prose(Numbers(), {})
    heading = prose.say("changes.files", before=str(a), after=str(b), dates=Pair(before.run.as_of, after.run.as_of))
    lines = (f"- {plain(line)}" for line in all_statements(prose, Numbers(), compare(before, after)))
    return "\n".join((plain(heading), *lines)).replace("\u00a0", " ")
