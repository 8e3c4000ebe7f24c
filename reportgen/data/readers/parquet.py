"""Parquet files and folders of them, a column at a time, so that memory holds little more than the result."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.data.raw import RawTable
from reportgen.data.readers.columnar import arrow_table
from reportgen.data.readers.files import DataFile, damage_reported, refuse_oversize
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class _Part:
    """One file, with the columns that its folders' names give, as in year=2024/shop=north/part-0.parquet."""

    def __init__(self, content: Path | bytes, name: str = "") -> None:
        self.content, self.name = content, name
        self.kind = f'Parquet, in "{name}"' if name else "a Parquet file"
        with damage_reported(self.kind), self._open() as stream:
            stored = pq.ParquetFile(stream)
            self.schema, self.rows = stored.schema_arrow, stored.metadata.num_rows
            groups = map(stored.metadata.row_group, range(stored.num_row_groups))
            self.chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
        pairs = (folder.split("=", 1) for folder in name.split("/")[:-1] if "=" in folder)
        self.keys = {unquote(key): unquote(value) for key, value in pairs if unquote(key) not in self.schema.names}
        for key in self.keys:
            self.schema = self.schema.append(pa.field(key, pa.string()))

    def _open(self) -> pa.NativeFile:  # an open file, since Arrow would take a path such as s3://... for an address
        return pa.BufferReader(self.content) if isinstance(self.content, bytes) else pa.OSFile(str(self.content))

    def column(self, name: str) -> pa.Table:
        if name in self.keys:
            value = None if self.keys[name] == _NO_VALUE else self.keys[name]
            return pa.table({name: pa.repeat(pa.scalar(value, pa.string()), self.rows)})
        with damage_reported(self.kind), self._open() as stream:
            coded = [name] if self.schema.field(name).type in (pa.string(), pa.large_string()) else None
            return pq.ParquetFile(stream, read_dictionary=coded).read([name], use_threads=False).select([0])


def read(file: DataFile, source: Source) -> RawTable:
    parts = _folder(file) if file.parts else [_Part(file.content() if file.packed else file.path)]
    rows = sum(part.rows for part in parts)

    def fetch(name: str) -> pa.ChunkedArray:
        chunks = (chunk for part in parts for chunk in part.chunks if f"{chunk.path_in_schema}.".startswith(f"{name}."))
        # A run of one value is stored in a few bytes, and read as a number for each row.
        refuse_oversize(max(8 * rows, sum(chunk.total_uncompressed_size for chunk in chunks)))
        with damage_reported("Parquet files of one table"):
            return pa.concat_tables([part.column(name) for part in parts], promote_options="permissive").column(0)

    with damage_reported("a Parquet file"):
        return arrow_table(parts[0].schema, rows, fetch, Reading("parquet"))


def _folder(file: DataFile) -> list[_Part]:
    if (file.path / "_delta_log").is_dir():
        raise InputError("is a Delta table, whose files include deleted rows. Export the table as Parquet.")
    parts = [_Part(path, path.relative_to(file.path).as_posix()) for path in file.parts]
    for part in parts:
        if differing := set(part.schema.names) ^ set(parts[0].schema.names):
            raise InputError(
                f'holds more than one table: only one of "{parts[0].name}" and "{part.name}" has the column '
                f'"{min(differing)}". Give the path of one table.'
            )
    return parts
