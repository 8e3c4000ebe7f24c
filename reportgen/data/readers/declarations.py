"""Columns whose meaning depends on what the spec declares of them under `variables`."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from reportgen.data.column_types import ColumnType, is_factor
from reportgen.data.raw import CellError, Raw, RawTable
from reportgen.errors import InputError
from reportgen.formula import find_column
from reportgen.spec.keys import VariableSpec
from reportgen.table import Column


@dataclass(frozen=True, eq=False)
class Periods(Column):
    """Counts of weeks, months or quarters, with the same column as the dates on which they begin."""

    dates: Column = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Contrasted(Column):
    """A factor whose stored contrasts no model here can follow."""


def as_declared(table: RawTable, variables: Mapping[str, VariableSpec]) -> RawTable:
    declared = {}
    for name, variable in variables.items():
        with suppress(InputError):  # it may be derived; the plan reports one that is unknown
            declared[find_column(name, table.names)] = variable

    def load(names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
        loaded = table.load(names, spelled)
        return {name: _settled(column, declared.get(name, VariableSpec())) for name, column in loaded.items()}

    return replace(table, load=load)


def _settled(column: Raw | CellError, variable: VariableSpec) -> Raw | CellError:
    if isinstance(column, Periods) and ColumnType.declared(variable).kind == "date":
        return column.dates
    if isinstance(column, Contrasted) and not is_factor(variable):
        return CellError(
            "has contrasts stored with it, such as contr.sum, that are neither treatment nor polynomial, so its "
            "coefficients would not be R's. To compare each level with the first, give it `type: factor` under "
            "`variables`."
        )
    if isinstance(column, Periods | Contrasted):
        return Column(column.kind, column.values, column.levels, column.label)
    return column
