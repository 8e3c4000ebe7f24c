"""Stata's .dta files."""

from __future__ import annotations

import io
import warnings

from pandas.io.stata import StataReader

from reportgen.data.raw import RawTable
from reportgen.data.readers.files import DataFile, damage_reported
from reportgen.data.readers.labels import labelled_table
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source


def read(file: DataFile, source: Source) -> RawTable:
    with (
        damage_reported("a Stata file"),
        warnings.catch_warnings(action="ignore"),
        StataReader(io.BytesIO(file.content()), convert_categoricals=False) as reader,
    ):
        frame, sets = reader.read(), reader.value_labels()  # type: ignore[attr-defined]
        # pandas has no public way to tell which set of labels a column uses.
        set_names = zip(frame.columns, reader._lbllist, strict=True)  # type: ignore[attr-defined]
        value_labels = {name: sets[set_name] for name, set_name in set_names if set_name in sets}
        return labelled_table(frame, reader.variable_labels(), value_labels, source, Reading("stata"))
