"""Parquet files, a column at a time, so that memory holds little more than the result."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.data.raw import Cells, Raw, RawTable, as_factor_in_order, from_arrow
from reportgen.data.readers.files import DataFile, damage_reported
from reportgen.data.readers.memory import by_column
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source


def read(file: DataFile, source: Source) -> RawTable:
    content = pa.py_buffer(file.content()) if file.packer else None

    def stream() -> pa.NativeFile:  # an open file, since Arrow would take a path such as s3://... for an address
        return pa.OSFile(str(file.path)) if content is None else pa.BufferReader(content)

    with damage_reported("a Parquet file"), stream() as opened:
        stored = pq.ParquetFile(opened).schema_arrow
    fields = [field for field in stored if not field.name.startswith("__index_level_")]

    def fetch(place: int) -> Raw:
        field = fields[place]
        coded = [field.name] if pa.types.is_string(field.type) or pa.types.is_large_string(field.type) else None
        with damage_reported("a Parquet file"), stream() as opened:
            array = pq.ParquetFile(opened, read_dictionary=coded).read([field.name], use_threads=False).column(0)
        column = from_arrow(array)
        is_factor = pa.types.is_dictionary(field.type)
        return as_factor_in_order(column) if isinstance(column, Cells) and is_factor else column

    return by_column((field.name for field in fields), fetch, Reading("parquet"))
