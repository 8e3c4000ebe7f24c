"""Telling a file's format: by the signature that it starts with, and else by its extension."""

from __future__ import annotations

import re
import zipfile
from pathlib import PurePosixPath

from reportgen.data.readers.files import DataFile, choose_table, damage_reported, is_clutter, suffix_of
from reportgen.errors import InputError, did_you_mean

# The module that reads each extension, or value of `format`.
READERS = {
    "text": ("csv", "tsv", "txt", "tab", "psv", "dat", "text"),
    "workbook": ("xlsx", "xlsm", "xlsb", "xls", "ods"),
    "parquet": ("parquet", "pq"),
    "feather": ("feather", "arrow", "arrows", "ipc"),
    "json": ("json", "jsonl", "ndjson"),
    "readstat": ("dta", "stata", "sav", "zsav", "por", "spss", "sas7bdat", "xpt"),
    "rds": ("rds", "rdata", "rda"),
}
_MODULES = {name: module for module, names in READERS.items() for name in names}

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_97 = b"\xd0\xcf\x11\xe0"
_SIGNATURES = {
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"ARROW1\x00|FEA1\x00|\xff\xff\xff\xff": "feather",
    rb"RD[ABX][23]\r?\n|[BX]\n\x00": "rds",
}
PACKAGE_SIGNATURES = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": "dta",
    rb"\$FL[23]@": "sav",
    rb"(?s).{40}ASCII SPSS PORT FILE": "por",
    rb"\x00{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xpt",
}

_EXPORT = "Export the table as CSV."
_RESAVE = "Open it in a spreadsheet program, and save it as .xlsx or CSV."
_UNPACK = "Unpack it, and give the path of the table."
_FIND_TABLE = "Give the file that the table came from, or copy the table into a spreadsheet."
# What is not read, each with its remedy.
_FOREIGN_SIGNATURES = {
    rb"%PDF-": ("a PDF document", _FIND_TABLE),
    rb"\{\\rtf": ("an RTF document", _FIND_TABLE),
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|\x00.{3}ftyp(hei|avi)": (
        "an image",
        _FIND_TABLE,
    ),
    rb"SQLite format 3\x00": ("a SQLite database", "Read it with a query: put `sql` in place of `path`."),
    rb"(?s).{8}DUCK.\x00": ("a DuckDB database", _EXPORT),
    rb"\x00\x01\x00\x00Standard (Jet|ACE)": ("an Access database", _EXPORT),
    rb"MATLAB [0-9.]+ MAT-file": ("a MATLAB file", "In MATLAB, save the table with writetable()."),
    rb"\x89HDF\r\n": ("an HDF5 file", _EXPORT),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _EXPORT),
    rb"\x80[\x02-\x05]": ("a Python pickle", "Loading one can run code. In pandas, save the table with to_parquet()."),
    rb"\x93NUMPY": ("a NumPy array", _EXPORT),
    rb"Obj\x01": ("an Avro file", _EXPORT),
    rb"ORC[\x00-\x08\x0a\x11]": ("an ORC file", _EXPORT),
    rb"\*\*COMPRESSED\*\*": ("a SAS CPORT file", "In SAS, save the table as .sas7bdat."),
    rb"7z\xbc\xaf\x27\x1c": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a\x07": ("a RAR archive", _UNPACK),
    rb"(?s).{257}ustar(\x00|  \x00)": ("a tar archive", _UNPACK),
    rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype html|html|head|body|table|meta|style|div)[\s>]|MIME-Version:)": (
        "a web page (HTML)",
        _RESAVE,
    ),
    rb"(\xef\xbb\xbf)?\s*<(\?xml|Workbook)\s": ("an XML document", _RESAVE),
}
_FOREIGN_MEMBERS = {
    "word/document.xml": ("a Word document", _FIND_TABLE),
    "ppt/presentation.xml": ("a PowerPoint presentation", _FIND_TABLE),
    "Index/Document.iwa": ("a file of Apple's Numbers, Pages or Keynote", _EXPORT),
    "xdata.json": ("a jamovi file", _EXPORT),
}
_FOREIGN_STREAMS = {
    "EncryptedPackage": ("a workbook with a password", "Save a copy without one."),
    "WordDocument": ("a Word document", _FIND_TABLE),
    "PowerPoint Document": ("a PowerPoint presentation", _FIND_TABLE),
}
_FOREIGN_SUFFIXES = {
    ".dbf": "a dBASE file",
    ".fst": "an fst file",
    ".jmp": "a JMP file",
    ".mat": "a MATLAB file",
    ".mpx": "a Minitab project",
    ".mtw": "a Minitab worksheet",
    ".npz": "a file of NumPy arrays",
    ".numbers": "a Numbers spreadsheet",
    ".odp": "an OpenDocument presentation",
    ".odt": "an OpenDocument text",
    ".pickle": "a Python pickle",
    ".pkl": "a Python pickle",
    ".qs": "a qs file",
    ".sas7bcat": "a SAS catalog of formats",
    ".wf1": "an EViews workfile",
}


def reader_of(file: DataFile, format: str | None) -> str:
    """The module that reads a file, or "archive" for a zip file of tables."""
    stated = format and format.lower().lstrip(".")
    if stated and stated not in _MODULES:
        hint = did_you_mean(stated, _MODULES) or f" The formats are {', '.join(_MODULES)}."
        raise InputError(f"cannot be read as `format: {format}`.{hint}")
    if file.parts:
        return "parquet"
    start = file.start()
    for signature, (kind, remedy) in _FOREIGN_SIGNATURES.items():
        if re.match(signature, start):
            raise _not_read(kind, remedy)
    if not stated and file.suffix in _FOREIGN_SUFFIXES:
        raise _not_read(_FOREIGN_SUFFIXES[file.suffix], _EXPORT)
    if start.startswith(_ZIP):
        return _zip_reader(file)
    if stated:
        return _MODULES[stated]
    if start.startswith(_OFFICE_97):
        content = file.content()
        for stream, (kind, remedy) in _FOREIGN_STREAMS.items():  # a workbook may hold a document
            if stream.encode("utf-16-le") in content and "Workbook\0".encode("utf-16-le") not in content:
                raise _not_read(kind, remedy)
        return "workbook"
    for signature, module in (_SIGNATURES | dict.fromkeys(PACKAGE_SIGNATURES, "readstat")).items():
        if re.match(signature, start):
            return module
    module = _MODULES.get(file.suffix[1:], "text")
    return "text" if module == "workbook" else module  # web applications call their text exports .xls


def _not_read(kind: str, remedy: str) -> InputError:
    return InputError(f"is {kind}, which reportgen does not read as data. {remedy}")


def _members(file: DataFile) -> list[zipfile.ZipInfo]:
    source = file.seekable()
    with damage_reported("a zip file or a workbook"), zipfile.ZipFile(source) as archive:
        return archive.infolist()


def _zip_reader(file: DataFile) -> str:
    names = {member.filename.replace("\\", "/") for member in _members(file)}
    for name, (kind, remedy) in _FOREIGN_MEMBERS.items():
        if name in names:
            raise _not_read(kind, remedy)
    if "[Content_Types].xml" in names or "content.xml" in names or "xl/workbook.xml" in names:
        return "workbook"
    if file.packed:
        raise InputError(f"is a zip file inside another packed file. {_UNPACK}")
    return "archive"


def choose_member(file: DataFile, wanted: str | None) -> tuple[str, str | None]:
    """The table in a zip file, and what is left of `sheet` to choose within it, as in sales.xlsx/March."""
    members = [member for member in _members(file) if not member.is_dir() and not is_clutter(member.filename)]
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"is a zip file with a password. {_UNPACK}")
    names = [member.filename for member in members]
    if not names:
        raise InputError("is a zip file with no table in it.")
    tables = [name for name in names if suffix_of(name)[1:] in _MODULES] or names
    if wanted is None:
        return choose_table(tables, None, "file"), None
    for name in names:
        if wanted == name or wanted.startswith(f"{name}/"):
            return name, wanted[len(name) + 1 :] or None
    matching = [name for name in tables if wanted in (PurePosixPath(name).name, PurePosixPath(name).stem)]
    if len(matching) == 1:
        return matching[0], None
    if len(tables) == 1 and _MODULES.get(suffix_of(tables[0])[1:]) in ("workbook", "rds"):
        return tables[0], wanted
    return choose_table(tables, wanted, "file"), None
