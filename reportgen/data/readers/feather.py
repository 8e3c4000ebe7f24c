"""Feather files, which are Arrow's own format, and Arrow's streams."""

from __future__ import annotations

import re

import pyarrow as pa
import pyarrow.feather

from reportgen.data.raw import RawTable, column_names
from reportgen.data.readers.columnar import arrow_table
from reportgen.data.readers.files import DataFile, damage_reported, refuse_oversize
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source


def read(file: DataFile, source: Source) -> RawTable:
    data = file.content()
    # Each LZ4 or Zstandard frame follows its unpacked length, which is what Arrow allocates.
    frames = (frame.start() for frame in re.finditer(rb"\x04\x22M\x18|\x28\xb5/\xfd", data) if frame.start() % 8 == 0)
    refuse_oversize(sum(int.from_bytes(data[at - 8 : at], "little") for at in frames if not any(data[at - 3 : at])))
    content = pa.BufferReader(data)
    with damage_reported("a Feather file"):
        is_stream = data.startswith(b"\xff\xff\xff\xff")
        table = pa.ipc.open_stream(content).read_all() if is_stream else pyarrow.feather.read_table(content)
        table.validate(full=True)  # Arrow takes the file's offsets on trust
        if len(set(table.column_names)) < table.num_columns:
            table = table.rename_columns(column_names(table.column_names))
        return arrow_table(table.schema, len(table), table.column, Reading("feather"))
