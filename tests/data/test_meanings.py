"""A value means what its file says: missing codes, labels, units of time, percent cells, contrasts and indexes."""

import struct
import zipfile
from datetime import date, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from odf import opendocument, table

from reportgen.data import read
from reportgen.formula import Ordered

FILES = Path(__file__).parent / "files"


@pytest.fixture
def stata(tmp_path):
    def write(x, labels=None, display=None):
        pyreadstat.write_dta(
            pd.DataFrame({"y": np.arange(len(x)) ** 2.0, "x": x}),
            tmp_path / "data.dta",
            variable_value_labels=labels and {"x": labels},
            variable_format=display and {"x": display},
        )
        return tmp_path / "data.dta"

    return write


@pytest.mark.parametrize("name", ["codes.sav", "codes.rds"])
def test_declared_missing_codes_and_labels_that_are_numbers(cells, name):
    assert cells(FILES / name) == {
        "y": [1.5, 2, 4, 3, 7, 5],
        "age": [21, 35, None, 60, 48, None],
        "town": ["Aarhus", "b", None, "Aarhus", "b", "Aarhus"],
        "grade": [8, 12, 8, 16, 12, 8],
        "dose": ["10", "20", "50"] * 2,
        "stay": [0.25, 0.5, 1.5, 0, None, 0.75],
        "moment": [str(date(2024, 1, 30) + timedelta(days)) for days in range(6)],
    }
    assert cells(FILES / name, variables={"dose": {"type": "number"}})["dose"] == [10, 20, 50] * 2


@pytest.mark.parametrize(
    ("measured", "missing", "kept"),
    [
        ([20, 35, 50, 69], {-9: "Refused", 98: "Don't know"}, {}),
        ([20, 35, 50, 69], {-1: "verweigert", 99: "99. weiß nicht"}, {89: "89 or older"}),
        ([0, 1, 2], {-9: "Refused", -8: "Don't know", -7: "Not asked", -1: "Inapplicable"}, {}),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9], {77: "Refus", 88: "Ne sait pas"}, {0: "Not at all", 10: "Completely"}),
        ([2, 3, 4, 5, 6], {8: "No answer"}, {1: "Left", 7: "Right"}),
        ([900, 1200, 1500, 2000], {}, {0: "None", 99999: "99,999 or more"}),
    ],
)
def test_a_labelled_code_is_no_measurement(cells, stata, measured, missing, kept):
    path = stata([*measured, *kept, *missing], missing | kept)
    assert cells(path)["x"] == [*measured, *kept, *[None] * len(missing)]


@pytest.mark.parametrize(
    ("display", "count", "first_day"),
    [("%tq", 181, "2005-04-01"), ("%tm", -1, "1959-12-01"), ("%tw", 2342, "2005-01-15"), ("%th", 91, "2005-07-01")],
)
def test_statas_periods_are_counted_unless_declared_dates(cells, stata, display, count, first_day):
    path = stata([count, np.nan], display=display)
    assert cells(path)["x"] == cells(path, "y ~ x + factor(x)")["x"] == [count, None]
    assert cells(path, variables={"x": {"type": "date"}})["x"] == [first_day, None]


def test_statas_years_and_moments(cells, stata):
    assert cells(stata([1990, 2005], display="%ty"))["x"] == [1990, 2005]
    assert cells(stata([0, 86_400_000], display="%tc"))["x"] == ["1960-01-01", "1960-01-02"]


def test_compact_vectors_row_names_and_time_zones_of_r(cells, dataset):
    assert cells(FILES / "compact.rds", "y ~ up + real + text + sorted + midnight + row.names") == {
        "y": [4, 3, 2, 1],
        "up": [-1, 0, 1, 2],
        "real": [9, 8, 7, 6],
        "text": [7, None, 9, 10],
        "sorted": [1, 2, 3, 5],
        "midnight": ["2024-01-30", "2024-01-31", "2024-02-01", "2024-02-02"],
        "row.names": ["ann", "bo", "cy", "di"],
    }
    assert dataset(FILES / "compact.rds", "y ~ up").summary.reading.index == ("row.names",)


def test_stored_contrasts_are_followed_or_refused(dataset, refusal):
    path = FILES / "contrasts.rds"
    used = dataset(path, "y ~ base + last + trend + plain").table
    assert (used["base"].levels, used["last"].levels) == (("b", "a", "c"), ("c", "a", "b"))
    assert isinstance(used["trend"], Ordered) and not isinstance(used["plain"], Ordered)
    assert "has contrasts stored" in refusal(path, "y ~ sum", data={"filter": 'as.character(sum) != "d"'})
    for name in ("sum", "named"):
        assert f'column "{name}" has contrasts stored' in refusal(path, f"y ~ {name}")
        assert dataset(path, f"y ~ {name}", variables={name: {"type": "factor"}}).table[name].levels == ("a", "b", "c")


@pytest.mark.parametrize("suffix", ["parquet", "feather", None])
@pytest.mark.parametrize("index", [pd.RangeIndex(2001, 2004), pd.Index([2001, 2005, 2002])])
def test_what_pandas_stores(make_job, plain, tmp_path, suffix, index):
    columns = {
        "y": [1.5, 2, 4],
        "size": pd.Categorical(["large", "small", "small"], ["small", "large"], ordered=True),
        "plot": pd.Categorical([10, 2, None]),
        "month": pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M"),
    }
    frame = pd.DataFrame(columns, index=index.rename("year"))
    path = suffix and tmp_path / f"data.{suffix}"
    if suffix:
        getattr(frame, f"to_{suffix}")(path)
    sources = read(make_job(path or "", "y ~ size + plot + month + year"), None if suffix else frame)
    assert sources.reading.index == ("year",)
    assert (sources.table["size"].levels, sources.table["plot"].levels) == (("small", "large"), ("2", "10"))
    assert plain(sources.table)["year"] == list(index)
    assert plain(sources.table)["month"] == ["2024-01-01", None, "2024-03-01"]


SHARES = [0.07, 0.12345, -1.5]


def write_xlsx(path, number_format, values=SHARES):
    book = openpyxl.Workbook()
    book.active["B3"], book.active["C3"] = "y", "x"
    for row, value in enumerate(values, 4):
        book.active.cell(row, 2, row**2)
        book.active.cell(row, 3, value).number_format = number_format
    book.save(path)


def write_xls(path, number_format):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, (y, x) in enumerate([("y", "x"), *enumerate(SHARES)], 2):
        sheet.write(row, 1, y)
        sheet.write(row, 2, x, xlwt.easyxf(num_format_str=number_format))
    book.save(path)


def write_xlsb(path, number_format):
    def records(*pairs):
        return b"".join(
            (bytes([k]) if k < 128 else bytes([k % 128 + 128, k // 128])) + bytes([len(r)]) + r for k, r in pairs
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    cells = [(0, struct.pack("<I13x", 2)), *((6, struct.pack("<II", c, 0) + wide(n)) for c, n in enumerate("yx", 1))]
    for y, x in enumerate(SHARES):
        cells += [
            (0, struct.pack("<I13x", y + 3)),
            (5, struct.pack("<IId", 1, 0, y)),
            (5, struct.pack("<IId", 2, 1, x)),
        ]
    formats = [(615, struct.pack("<I", 1)), (44, struct.pack("<H", 164) + wide(number_format)), (616, b"")]
    styles = [(617, struct.pack("<I", 2)), *((47, struct.pack("<HH12x", 0, key)) for key in (0, 164)), (618, b"")]
    link = '<Relationships><Relationship Id="rId1" Type="worksheet" Target="worksheets/sheet1.bin"/></Relationships>'
    sheets = [(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Data")), (144, b""), (132, b"")]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("xl/_rels/workbook.bin.rels", link)
        archive.writestr("xl/workbook.bin", records(*sheets))
        archive.writestr("xl/styles.bin", records(*formats, *styles))
        reach = (148, struct.pack("<4I", 2, 5, 1, 2))
        archive.writestr("xl/worksheets/sheet1.bin", records(reach, (145, b""), *cells, (146, b""), (130, b"")))


def write_ods(path, _, kind="percentage", values=SHARES):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    sheet.addElement(table.TableRow(numberrowsrepeated=2))
    header = [{"valuetype": "string", "stringvalue": name} for name in "yx"]
    key = "timevalue" if kind == "time" else "value"
    body = [[{"valuetype": "float", "value": y}, {"valuetype": kind, key: x}] for y, x in enumerate(values)]
    for cells in (header, *body):
        row = table.TableRow()
        for cell in ({"numbercolumnsrepeated": 2}, *cells):
            row.addElement(table.TableCell(**cell))
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(path)


@pytest.mark.parametrize("number_format", ["0%", "0.0%;[Red]-0.0%"])
@pytest.mark.parametrize(
    ("suffix", "write"), [("xlsx", write_xlsx), ("xls", write_xls), ("xlsb", write_xlsb), ("ods", write_ods)]
)
def test_a_percent_cell_is_what_it_shows(cells, dataset, tmp_path, suffix, write, number_format):
    path = tmp_path / f"data.{suffix}"
    write(path, number_format)
    assert cells(path)["x"] == cells(path, data={"decimal": ","})["x"] == [7, 12.345, -150]
    assert dataset(path).summary.reading.symbols == {"x": "%"}


@pytest.mark.parametrize("number_format", ['0.0"%"', r"0\%", "0.0_%"])
def test_a_percent_sign_that_is_only_printed(cells, tmp_path, number_format):
    write_xlsx(tmp_path / "data.xlsx", number_format)
    assert cells(tmp_path / "data.xlsx")["x"] == SHARES


@pytest.mark.parametrize("number_format", ["[h]:mm:ss", "h:mm"])
def test_times_in_a_sheet_are_days(cells, tmp_path, number_format):
    write_xlsx(tmp_path / "data.xlsx", number_format, [time(6), 0.5, 1.25, 2])
    assert cells(tmp_path / "data.xlsx")["x"] == [0.25, 0.5, 1.25, 2]


def test_long_durations_in_opendocument(cells, tmp_path):
    write_ods(tmp_path / "data.ods", None, "time", ["PT06H00M00S", "PT36H00M00S", "-PT12H00M00S"])
    assert cells(tmp_path / "data.ods")["x"] == [0.25, 1.5, -0.5]
