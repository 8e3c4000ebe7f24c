"""Zip files, workspaces, folders, formats that are not read, and the limits on what is unpacked."""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import tarfile
import tracemalloc
import zipfile
from contextlib import closing
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
from PIL import Image

from reportgen import limits
from reportgen.data import input_paths
from reportgen.data.readers import files

FILES = Path(__file__).parent / "files"
CSV = b"y,g\n1.5,a\n2,b\n4,a\n"
CLEAN = {"y": [1.5, 2, 4], "g": ["a", "b", "a"]}


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def sheet_with(**cells):
    book = openpyxl.Workbook()
    for row in [list(CLEAN), *zip(*CLEAN.values(), strict=True)]:
        book.active.append(row)
    for address, value in cells.items():
        book.active[address] = value
        book.active[address].number_format = "0.0"
    book.create_sheet("Other").append(["y"])
    book["Other"].append([9])
    return written(book.save)


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"data.csv": content}),
}


def test_a_zip_with_one_table(cells, dataset):
    clutter = {"__MACOSX/out/._sales.csv": b"\0", "out/README.txt": "Hello", "out/codebook.pdf": "%PDF-", "out/": ""}
    content = zipped(clutter | {"out/sales.csv": CSV})
    assert cells(content, name="data.zip") == CLEAN
    assert dataset(content, name="data.zip").summary.reading.sheet == "out/sales.csv"


def test_choosing_among_the_tables_of_a_zip(cells, refusal):
    content = zipped({"out/a.csv": CSV, "b.xlsx": sheet_with()})
    assert 'holds 2 files: "out/a.csv", "b.xlsx". Choose one' in refusal(content, name="data.zip")
    for sheet in ("out/a.csv", "a.csv", "a", "b.xlsx", 2):
        assert cells(content, name="data.zip", data={"sheet": sheet}) == CLEAN
    assert cells(content, "y ~ 1", name="data.zip", data={"sheet": "b.xlsx/Other"}) == {"y": [9]}
    assert cells(zipped({"b.xlsx": sheet_with()}), "y ~ 1", name="data.zip", data={"sheet": "Other"}) == {"y": [9]}
    assert "no table" in refusal(zipped({"README": "Hello"}), name="data.zip")
    assert "inside another" in refusal(zipped({"inner.zip": content}), name="data.zip")


def test_workspaces(cells, refusal, dataset):
    assert cells(FILES / "one.RData") == cells(FILES / "two.rda", data={"sheet": "first"}) == CLEAN
    reading = dataset(FILES / "one.RData").summary.reading
    assert (reading.format, reading.sheet) == ("rdata", "first")
    assert 'holds 2 data frames: "first", "second"' in refusal(FILES / "two.rda")


def test_a_sas_transport_file(cells, dataset, refusal):
    assert "not a whole" in refusal((FILES / "survey.xpt").read_bytes()[:-90], name="data.xpt")
    rows = cells(FILES / "survey.xpt", "y ~ town + day + at")
    assert rows["y"] == [1.5, 2.25, None, 4, 5.5]
    assert (rows["town"][:3], rows["day"][0]) == (["Århus", "None", None], "2024-01-30")
    assert rows["at"] == [0, 0.25, 0.5, 0.75, 1]
    assert dataset(FILES / "survey.xpt", "y ~ day").summary.variables[0].label == "Hours asleep"


@pytest.mark.parametrize("name", ["survey.sav", "survey.dta", "survey.xpt", "survey.rds"])
def test_the_content_tells_the_format(cells, name):
    assert cells((FILES / name).read_bytes(), "y ~ 1", name="download") == {"y": [1.5, 2.25, None, 4, 5.5]}


def test_feather_and_arrows_streams(cells):
    assert cells(written(pd.DataFrame(CLEAN).to_feather), name="data.feather") == CLEAN
    stream, table = io.BytesIO(), pa.table(CLEAN)
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write(table)
    assert cells(stream.getvalue(), name="data.arrows") == CLEAN


def test_a_partitioned_parquet_folder(cells, dataset, refusal, make_job, tmp_path):
    folder = tmp_path / "sales"
    frame = pd.DataFrame(
        {"y": [1.5, 2, 4], "g": ["a", "b", "a"], "year": [2023, 2024, 2024], "shop": ["n/e", "s", None]}
    )
    frame.to_parquet(folder, partition_cols=["year", "shop"])
    (folder / "_SUCCESS").touch()
    expected = {"y": [1.5, 4, 2], "g": ["a", "a", "b"], "year": [2023, 2024, 2024], "shop": ["n/e", None, "s"]}
    assert cells(folder) == expected
    assert len(input_paths(make_job(folder))) == 4
    before = dataset(folder, "y ~ year").summary.sha256
    (folder / "year=2023").rename(folder / "year=2022")
    assert dataset(folder, "y ~ year").summary.sha256 != before
    pd.DataFrame({"z": [1]}).to_parquet(folder / "other.parquet")
    assert "more than one table" in refusal(folder)


def tarred(stream):
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("data.csv"))


def sqlite_file():
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE t (y)")
        return db.serialize()


FOREIGN = {
    "a PDF document": lambda: written(lambda stream: Image.new("L", (1, 1)).save(stream, "pdf")),
    "an image": lambda: written(lambda stream: Image.new("L", (1, 1)).save(stream, "png")),
    "a Word document": lambda: written(docx.Document().save),
    "a Python pickle": lambda: pickle.dumps(CLEAN),
    "a MATLAB file": lambda: written(lambda stream: scipy.io.savemat(stream, {"y": [1]})),
    "a SQLite database": sqlite_file,
    "a tar archive": lambda: written(tarred),
    "a web page (HTML)": lambda: pd.DataFrame(CLEAN).to_html(),
    "an XML document": lambda: '<?xml version="1.0"?>\n<Workbook/>',
    "an HDF5 file": lambda: b"\x89HDF\r\n\x1a\n\0",
    "a 7z archive": lambda: b"7z\xbc\xaf\x27\x1c\0",
    "an Access database": lambda: b"\0\1\0\0Standard ACE DB\0",
    "a file of Apple's Numbers": lambda: zipped({"Index/Document.iwa": ""}),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_a_format_that_is_not_read_is_named(refusal, kind):
    for name in ("data.xls", "data.csv"):
        assert f"{name}: is {kind}" in refusal(FOREIGN[kind](), name=name)


@pytest.mark.parametrize("name", ["PAR1", "BZh9", "ORC", "FEA1", "RDX3x", "CDF", "<5", "X"])
def test_a_column_name_is_no_signature(cells, name):
    assert cells(f"{name},y\n1,2\n3,5\n") == {name: [1, 3], "y": [2, 5]}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_packed_file_is_measured_before_it_is_held(cells, refusal, monkeypatch, suffix):
    monkeypatch.setattr(files, "_HELD_BYTES", 10)
    monkeypatch.setattr(files, "_PIECE_BYTES", 1 << 16)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 30_000_000)
    assert cells(PACKERS[suffix](CSV), name=f"data.csv.{suffix}") == CLEAN
    content = PACKERS[suffix](bytes(31_000_000))
    tracemalloc.start()
    try:
        assert "unpacks to more than" in refusal(content, name="data.rds")
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["data.parquet", "lz4.feather", "zstd.feather", "data.zsav"])
def test_the_limit_holds_for_formats_that_pack_their_own_columns(cells, refusal, monkeypatch, tmp_path, name):
    import pandas as pd
    import pyreadstat

    frame, path = pd.DataFrame({"y": [1.0] * 5_000}), tmp_path / name
    if name == "data.zsav":
        pyreadstat.write_sav(frame, path, compress=True)
    elif name == "data.parquet":
        frame.to_parquet(path)
    else:
        frame.to_feather(path, compression=path.stem)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 50_000)
    assert len(cells(path, "y ~ 1")["y"]) == 5_000
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 30_000)
    assert "unpacks to more than" in refusal(path, "y ~ 1")


def test_the_limit_holds_for_workbooks(refusal, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000)
    assert "unpacks to more than" in refusal(sheet_with(), name="data.xlsx")


def test_a_stray_cell_is_named_and_a_formatted_one_is_harmless(cells, refusal):
    assert 'as far out as XFD5000 in the sheet "Sheet"' in refusal(sheet_with(XFD5000="x"), name="data.xlsx")
    assert cells(sheet_with(XFD5000=None), name="data.xlsx") == CLEAN
