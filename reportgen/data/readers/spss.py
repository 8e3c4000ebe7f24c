"""SPSS's .sav files. Values that the file declares missing are missing."""

from __future__ import annotations

import io

from reportgen.data.raw import RawTable
from reportgen.data.readers.files import DataFile, damage_reported, import_extra
from reportgen.data.readers.labels import labelled_table
from reportgen.results.reading import Reading
from reportgen.spec.keys import Source


def read(file: DataFile, source: Source) -> RawTable:
    pyreadstat = import_extra("pyreadstat", "spss", "is an SPSS file, and reading it")
    with damage_reported("an SPSS file"):
        frame, about = pyreadstat.read_sav(io.BytesIO(file.content()), encoding=source.encoding)
    return labelled_table(frame, about.column_names_to_labels, about.variable_value_labels, source, Reading("spss"))
