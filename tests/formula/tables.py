"""Small tables for the formula tests."""

import json
from pathlib import Path

import numpy as np

from reportgen.formula import Design, Formula
from reportgen.formula.vectors import texts
from reportgen.table import Column, Table

REFERENCE = json.loads((Path(__file__).parent / "reference.json").read_text(encoding="utf-8"))


def column_of(name, cells):
    if name == "day":
        return Column("date", np.array(cells, dtype="datetime64[D]").astype(float))
    if isinstance(cells[0], str):
        return texts(cells)
    return Column("logical" if isinstance(cells[0], bool) else "number", np.array(cells, dtype=float))


def table_of(**columns):
    made = {name: column_of(name, cells) for name, cells in columns.items()}
    return Table(made, np.arange(1, len(next(iter(made.values()))) + 1))


def design_of(text, table, **options):
    return Design.learn(Formula.parse(text, list(table.columns)), table, **options)


FITTED, NEW, GAPS = (table_of(**REFERENCE[name]) for name in ("fitted", "new", "gaps"))
