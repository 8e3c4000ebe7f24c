"""What changed between any two results files, in Markdown for a pull request."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from reportgen.document.blocks import Block, Bullets, Heading, Paragraph, TableColumn, Tabular
from reportgen.document.text import Styled, Text
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.report.sections.changes import all_statements, largest_move
from reportgen.results.changes import Changes, Pair
from reportgen.results.common import Estimate
from reportgen.scheduling.compare import compare
from reportgen.scheduling.stored import Stored, StoredAnalysis, parse_stored, read_bytes
from reportgen.writers.markdown import fragment

_LONGEST_VALUE = 200
_NUMBERS = Numbers()
_PROSE = Prose(_NUMBERS, {})
_say = _PROSE.say


def diff_text(a: Path, b: Path) -> str:
    before, after = (parse_stored(read_bytes(path), str(path)) for path in (a, b))
    changes = compare(before, after)
    runs = {
        name: Pair(before.analyses[own.earlier_name], after.analyses[name])
        for name, own in changes.items()
        if own.earlier_name is not None
    }
    sources = (
        _say("changes.data_changed", before=run.before.data.source, after=run.after.data.source)
        for name, run in runs.items()
        if not changes[name].same_data
    )
    headline = _headline(changes)
    lines = [*dict.fromkeys(sources), *all_statements(_PROSE, changes)]
    files = _say("changes.files", before=str(a), after=str(b), dates=Pair(before.run.as_of, after.run.as_of))
    blocks = [
        *([Heading(headline, 2)] if headline else []),
        Paragraph(files),
        Bullets.of(line for line in lines if line != headline),
        *_spec(before, after),
        *(block for name, run in runs.items() for block in _shared(name, changes[name], run)),
    ]
    return fragment(blocks).replace("\u00a0", " ")


def _headline(changes: Mapping[str, Changes]) -> Text:
    """Another outcome, or else the estimate that moved most for its uncertainty."""
    named = {name: (f"{name}: ",) if len(changes) > 1 else () for name in changes}
    moves = []
    for name, own in changes.items():
        if own.response and own.other_outcome:
            return (*named[name], *_say("changes.response", **vars(own.response)))
        if moved := [t for t in own.shared if len({_NUMBERS.number(e.value) for e in vars(t.estimates).values()}) > 1]:
            moves.append((max(term.move for term in moved), (*named[name], *largest_move(_PROSE, moved))))
    if moves:
        return max(moves, key=lambda move: move[0])[1]
    return _say("changes.nothing_moved") if any(own.shared for own in changes.values()) else ()


def _spec(before: Stored, after: Stored) -> Iterator[Block]:
    if before.spec is None or after.spec is None:
        yield Paragraph(_say("changes.spec_unknown"))
    elif rows := [tuple(map(_code, row)) for row in _differences(before.spec, after.spec, "")]:
        yield from (Paragraph(_say("changes.spec_changed")), _table("Key", rows))
    else:
        yield Paragraph(_say("changes.spec_same"))


def _differences(old: Any, new: Any, key: str) -> Iterator[tuple[str, Any, Any]]:
    if key.rpartition(".")[2] == "data":  # `data: a.csv` is short for `data: {path: a.csv}`
        old, new = ({"path": one} if isinstance(one, str) else one for one in (old, new))
    if isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        old, new = old or {}, new or {}
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from _differences(pair[0], pair[1], f"{key}[{number}]")
    elif old != new:
        yield key, old, new


def _code(value: Any) -> Text:
    if value is None:
        return ("not set",)
    text = " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())
    return (Styled("code", (text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…",)),)


def _shared(name: str, changes: Changes, run: Pair[StoredAnalysis]) -> Iterator[Block]:
    levels = [f"{100 * one.confidence:g}%" for one in (run.before, run.after)]
    for (model, ratio), terms in groupby(changes.shared, lambda term: (term.model, term.ratio)):
        whose = model if len(run.after.reported) > 1 else None
        yield Paragraph(_say("changes.shared", analysis=name, model=whose, ratio=ratio, levels=levels))
        yield _table("Term", [((t.label,), _estimate(t.estimates.before), _estimate(t.estimates.after)) for t in terms])
    if changes.shared and (changes.obstacle or changes.model_obstacles):
        yield Paragraph(_say("changes.only_shared"))


def _estimate(estimate: Estimate) -> Text:
    value, low, high = map(_NUMBERS.number, (estimate.value, estimate.low, estimate.high))
    return (value if math.isnan(estimate.low) else f"{value} ({_NUMBERS.span(low, high)})",)


def _table(first: str, rows: Sequence[tuple[Text, ...]]) -> Tabular:
    return Tabular("", (), tuple(TableColumn((name,), "left") for name in (first, "Before", "After")), tuple(rows))
