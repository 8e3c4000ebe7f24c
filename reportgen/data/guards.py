"""Data that would fit without complaint and give a wrong report."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from reportgen.candidates import Candidate
from reportgen.data.levels import folded, lookalikes
from reportgen.data.marks import is_measurement
from reportgen.data.plan import DataPlan
from reportgen.data.raw import LONG_NUMBER
from reportgen.data.spelling import is_number
from reportgen.errors import Fault, InputError, Key
from reportgen.formula import Call, Name, Node, Number, String, names_in, quote, quote_name, walk
from reportgen.formula.vectors import read_number
from reportgen.table import Column, Table

_IDENTIFIER_SHARE = 2 / 3  # levels per row
_FEW_ROWS = 5


def level_faults(table: Table, plan: DataPlan) -> Iterator[Fault]:
    """The table's columns have no unused levels."""
    seen: set[str] = set()
    for candidate in plan.candidates:
        for name in _as_categories(candidate):
            if not table[name].coded:
                continue
            if fault := _identifier(candidate, name, table[name]):
                yield fault
            elif name not in seen and (name not in plan.variables or plan.variables[name][1].levels is None):
                yield from spelling_faults(name, table[name], candidate.key)
            seen.add(name)
    for name in () if plan.candidates else plan.modelled:
        if name not in plan.variables or plan.variables[name][1].levels is None:
            yield from spelling_faults(name, table[name].take(~table[name].missing), ("data",))
    for key, name in plan.roles.items():
        if key[-1] in ("group", "stratify") and name not in seen:
            yield from spelling_faults(name, table[name], key)


def _as_categories(candidate: Candidate) -> Iterator[str]:
    """The columns whose own levels a model takes as groups, rather than those of a function of them."""
    for node in (candidate.formula.response, *candidate.formula.variables):
        while isinstance(node, Call) and node.function in ("factor", "as.factor", "relevel", "(") and node.args:
            node = node.args[0]
        if isinstance(node, Name):
            yield node.name
    yield from filter(None, [candidate.cluster, *candidate.absorbed])


def _identifier(candidate: Candidate, name: str, column: Column) -> Fault | None:
    swept_in = name not in names_in(candidate.formula.node) and name not in (candidate.cluster, *candidate.absorbed)
    if not swept_in or len(column.levels) <= max(_FEW_ROWS - 1, _IDENTIFIER_SHARE * len(column)):
        return None
    return Fault(
        f'the dot takes in "{name}", which has {len(column.levels):,} different values in {len(column):,} rows, so '
        f"it names rows and explains nothing. Leave it out: {candidate.formula.text} - {quote_name(name)}",
        candidate.key,
    )


def spelling_faults(name: str, column: Column, key: Key) -> Iterator[Fault]:
    groups = lookalikes(column.levels)
    if not (twins := next((group for group in groups if len(group) > 1), None)):
        return
    rows = dict(zip(column.levels, np.bincount(column.values, minlength=len(column.levels)), strict=True))
    usual = [max(group, key=rows.__getitem__) for group in groups]
    example = ", ".join(map(quote, usual[:12])) + (", …" if len(usual) > 12 else "")
    yield Fault(
        f'"{name}" has the levels "{twins[0]}" and "{twins[1]}", which differ only by case or spacing. To merge them, '
        f"list one spelling of each level under `variables`, as in `{name}: {{levels: [{example}]}}`. "
        "To keep them apart, list both.",
        key,
    )


def refuse_misspelt_matches(expression: Node, table: Table, *, filtering: bool) -> None:
    """A test for "Male" silently misses rows that say "male", and one for 1 misses rows labelled "yes"."""
    for call in walk(expression):
        if not (isinstance(call, Call) and call.function in ("==", "!=", "%in%") and isinstance(call.args[0], Name)):
            continue
        name = call.args[0].name
        levels, column = table[name].levels, quote_name(name)
        asked = _strings(call)
        numeric = any(isinstance(part, Number) for part in walk(call)) and not asked and names_in(call) == (name,)
        if numeric and levels and not any(map(is_number, levels)):
            raise InputError(
                f'compares "{name}" with a number, but it holds labels. Write one in quotes, as in {column} == '
                f"{quote(levels[0])}. For a labelled file's codes, give it `type: number` under `variables`."
            )
        if numeric and any(isinstance(part, Number) and abs(part.value) >= LONG_NUMBER for part in walk(call)):
            raise InputError(f'compares "{name}" with a number of over 15 digits. Put it in quotes to keep them all.')
        dressed = [text for text in sorted(asked) if is_measurement(text) and np.isnan(read_number(text))]
        if dressed and table[name].kind == "number" and names_in(call) == (name,):
            raise InputError(
                f'compares "{name}" with the text "{dressed[0]}", but it was read as numbers, such as '
                f"{table[name].text(int(table[name].missing.argmin()))}. Compare it with a number."
            )
        loose = {folded(value): value for value in sorted(asked)}
        for level in levels if loose else ():
            if level in asked or (typed := loose.get(folded(level))) is None:
                continue
            problem = f'compares "{name}" with "{typed}", but'
            # A derived column may be there to mend the spellings.
            if typed not in levels and (filtering or level not in _strings(expression)):
                raise InputError(f'{problem} the rows spell that "{level}". Write {quote(level)}.')
            if filtering:
                raise InputError(
                    f'{problem} some rows spell that "{level}". Compare tolower({column}) to match both, '
                    f"or as.character({column}) to match this spelling alone."
                )


def _strings(node: Node) -> set[str]:
    return {part.value for part in walk(node) if isinstance(part, String)}
