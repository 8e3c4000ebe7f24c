"""Adding the columns of a lookup table to the rows that have its key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.data.column_types import ColumnType, Style, declared_type
from reportgen.data.levels import listed
from reportgen.data.loading import fault_at, load
from reportgen.data.readers import faults_of, open_source, shown_name
from reportgen.errors import InputError, blame
from reportgen.formula import as_factor, find_column
from reportgen.results.data import Joined
from reportgen.results.reading import Export
from reportgen.spec.job import Job
from reportgen.spec.keys.source import Join
from reportgen.table import Column, Table

_KEY = ("data", "join")
_KEY_TYPE = ColumnType(quantity=False, codes=True)
_EXAMPLES = 3


class Joiner:
    """A left join: no row is lost or repeated, and one with no match has gaps in the new columns."""

    def __init__(self, job: Job, keys: Join, names: Sequence[str]) -> None:
        self.source, self.variables = keys.source, job.spec.variables
        self.raw, file = open_source(job, "data.join", self.source)
        if file is None:
            raise InputError("a lookup table is one file. Give its path, not a pattern or a folder.", _KEY)
        self.file = Export(shown_name(job, file.path), file.sha256())
        with blame(*_KEY):
            self.by = {find_column(ours, names): find_column(its, self.raw.names) for ours, its in keys.by.items()}
        self.made = [name for name in self.raw.names if name not in (*self.by.values(), *self.raw.reading.index)]
        if shared := [name for name in self.made if name in names]:
            remedy = f"Add it to `by`, or give the lookup table's another name with `rename: {{{shared[0]}: NEW}}`."
            raise InputError(f'both the data and "{file.path.name}" have the column "{shared[0]}". {remedy}', _KEY)

    def input_types(self, types: Mapping[str, ColumnType]) -> dict[str, ColumnType]:
        keys = {name: declared_type(name, self.variables, replace(_KEY_TYPE, verbatim=True)) for name in self.by}
        return keys | {name: one for name, one in types.items() if name not in self.made}

    def apply(self, table: Table, types: Mapping[str, ColumnType]) -> tuple[Table, Joined, Export]:
        import pandas as pd

        added = {name: one for name, one in types.items() if name in self.made}
        key_types = {its: ColumnType("text") if table[ours].coded else _KEY_TYPE for ours, its in self.by.items()}
        key_types |= {its: ColumnType("date") for ours, its in self.by.items() if table[ours].kind == "date"}
        with faults_of("data.join", self.source):
            style = Style.of(self.source, "data.join", self.raw.decimal, self.raw.reading.separator)
            lookup, reading = load(self.raw, key_types | added, style)
            pairs = [_comparable(table[ours], lookup[its]) for ours, its in self.by.items()]
            keyed = np.flatnonzero(~np.any([lookup[its].missing for its in self.by.values()], axis=0))
            index = pd.MultiIndex.from_arrays([its[keyed] for _, its in pairs])
            if index.has_duplicates:
                row = int(keyed[index.duplicated().argmax()])
                problem = f'the key "{_key(lookup, list(self.by.values()), row)}" is in the lookup table twice, so its'
                remedy = "rows would be counted twice. Keep one, or add a column to `by`."
                raise InputError([fault_at(self.raw, row, f"{problem} {remedy}")])
        places = np.append(keyed, -1)[index.get_indexer(pd.MultiIndex.from_arrays([ours for ours, _ in pairs]))]
        unmatched = np.flatnonzero(places < 0)
        examples = tuple(dict.fromkeys(_key(table, list(self.by), row) for row in unmatched[:1000]))[:_EXAMPLES]
        if len(unmatched) == len(table):
            theirs = listed([_key(lookup, list(self.by.values()), row) for row in keyed[:_EXAMPLES]]) or "none"
            problem = (
                f"no row has a match. The data has keys such as {listed(examples)}, and the lookup table {theirs}."
            )
            raise InputError(f"{problem} Check `by`.", _KEY)
        joined = Joined(self.by, tuple(added), len(unmatched), examples)
        columns = {name: lookup[name].at(places) for name in added}
        return table.assign(columns), joined, replace(self.file, rows=len(lookup), reading=reading)


def _comparable(ours: Column, its: Column) -> tuple[Any, Any]:
    if not ours.coded and ours.kind == its.kind:
        return ours.values, its.values
    ours, its = as_factor(ours), as_factor(its)
    codes = {level: code for code, level in enumerate(its.levels)}
    return np.array([*(codes.get(level, -1) for level in ours.levels), -1])[ours.values], its.values


def _key(table: Table, names: Sequence[str], row: int) -> str:
    return ", ".join(table[name].text(row) for name in names)
