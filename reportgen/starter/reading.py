"""Reading a file that no spec describes yet."""

from __future__ import annotations

from pathlib import Path

from reportgen.data.column_types import ColumnType, Style
from reportgen.data.loading import load
from reportgen.data.readers import faults_of, open_file
from reportgen.data.readers.files import DataFile
from reportgen.spec.keys import Source
from reportgen.table import Table


def peek(path: Path) -> Table:
    """Every column of a file that can be typed with no options set."""
    source = Source.model_construct(path=str(path))
    with faults_of("data", source):
        raw = open_file(DataFile(Path(), str(path)), source)
        style = Style.of(source, "data", raw.decimal, raw.reading.separator)
        return load(raw, dict.fromkeys(raw.names, ColumnType()), style, optional=True)[0]
