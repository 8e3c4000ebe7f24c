"""Workbooks, Parquet, JSON, the files of statistics packages, and DataFrames."""

import hashlib
import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from reportgen.errors import InputError
from reportgen.formula import Ordered
from reportgen.spec.load import load

FILES = Path(__file__).parent / "files"
SURVEYS = ["survey.dta", "survey.sav", "survey.rds"]
ROWS = [["y", "g"], [1.5, "a"], [2, "b"], [4, "a"]]
CLEAN = {"y": [1.5, 2, 4], "g": ["a", "b", "a"]}


@pytest.fixture
def workbook(tmp_path):
    def write(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return write


@pytest.mark.parametrize("name", SURVEYS)
def test_labels_become_levels_and_names(dataset, cells, name):
    assert cells(FILES / name, data={"missing": [-9]}) == {
        "y": [1.5, 2.25, None, 4, 5.5],
        "mood": ["Happy", "Sad", "Fine", "Sad", None],
        "age": [21, 35, 48, 60, 97],
        "town": ["Århus", "None", None, "Århus", "None"],
        "day": ["2024-01-30", "2024-01-31", "2024-02-01", "2024-02-02", "2024-02-03"],
    }
    summary = dataset(FILES / name, "y ~ mood").summary
    assert [variable.label for variable in summary.variables] == ["Hours asleep", "Mood today"]
    assert summary.variables[1].levels == ("Refused", "Sad", "Happy")
    assert summary.sha256 == hashlib.sha256((FILES / name).read_bytes()).hexdigest()


@pytest.mark.parametrize("name", SURVEYS)
def test_the_codes_of_a_labelled_column_on_request(cells, name):
    assert cells(FILES / name, "y ~ mood", variables={"mood": {"type": "number"}})["mood"] == [3, 1, 2, 1, None]


def test_the_kinds_of_r(cells, dataset, refusal):
    assert cells(FILES / "kinds.rds", "y ~ . - nested") == {
        "y": [1, None, 3],
        "size": ["small", "large", None],
        "rank": ["low", "high", "low"],
        "flag": ["TRUE", None, "FALSE"],
        "moment": ["2024-01-30", "2024-01-31", "2024-02-01"],
    }
    assert isinstance(dataset(FILES / "kinds.rds", "y ~ rank").table["rank"], Ordered)
    assert 'column "nested" holds lists' in refusal(FILES / "kinds.rds")
    assert "does not hold a data frame" in refusal(FILES / "vector.rds")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "dta", "sav", "rds", "json", "csv"])
def test_a_damaged_file_is_refused(refusal, suffix):
    assert f"data.{suffix}" in refusal(b"PK\x03\x04" + bytes(range(256)), name=f"data.{suffix}")


def test_a_table_among_titles_and_notes(cells, dataset, workbook):
    rows = [[], [None, "Our survey"], [], *([None, *row] for row in ROWS), [None, 7.5, "Total"], [], ["Source: us"]]
    path = workbook(Cover=[["Read me"], ["All figures are in tonnes"]], Data=rows)
    assert cells(path) == CLEAN
    reading = dataset(path).summary.reading
    assert (reading.sheet, reading.header_row, reading.footer_rows) == ("Data", 4, 2)


def test_choosing_a_sheet(cells, refusal, workbook):
    path = workbook(First=ROWS, Second=[["y"], [9]])
    assert cells(path, "y ~ 1", data={"sheet": "second"}) == cells(path, "y ~ 1", data={"sheet": 2}) == {"y": [9]}
    assert 'Did you mean "Second"?' in refusal(path, data={"sheet": "Secnod"})


def test_cells_of_mixed_types(cells, refusal, workbook):
    rows = [["y", "day", 2020], [1.5, date(2024, 1, 22), 1], ["2.5", "31/01/2024", "x"], ["n/a", None, "z"]]
    assert cells(workbook(Data=rows)) == {
        "y": [1.5, 2.5, None],
        "day": ["2024-01-22", "2024-01-31", None],
        "2020": ["1", "x", "z"],
    }
    assert 'data.xlsx:6: column "y" holds numbers, but "4o"' in refusal(
        workbook(Data=[[], *ROWS, ["4o", "b"], [5, "a"]])
    )


def test_a_cell_merged_down_fills_its_rows(cells, workbook):
    path = workbook(["B2:B3"], Data=[["y", "g"], [1, "a"], [2, None], [3, "b"]])
    assert cells(path)["g"] == ["a", "a", "b"]


def test_older_and_misnamed_workbooks(cells, workbook, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(ROWS):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    book.save(tmp_path / "old.xls")
    assert cells(tmp_path / "old.xls") == CLEAN
    assert cells(workbook(Data=ROWS).read_bytes(), name="renamed.csv") == CLEAN
    assert cells("y\tg\n1.5\ta\n2\tb\n4\ta\n", name="export.xls") == CLEAN


def test_parquet_types(cells, dataset, tmp_path):
    columns = {
        "y": pa.array([1, None, 3], pa.uint8()),
        "price": pa.array([Decimal("1.10"), Decimal("2.25"), None]),
        "size": pa.DictionaryArray.from_arrays([1, 0, 0], ["small", "large"]),
        "moment": pa.array([0, 86_399, None], pa.timestamp("s", "+02:00")),
        "nested": pa.array([[1], [], None]),
    }
    pq.write_table(pa.table(columns), tmp_path / "data.parquet")
    assert cells(tmp_path / "data.parquet", "y ~ . - nested") == {
        "y": [1, None, 3],
        "price": [1.1, 2.25, None],
        "size": ["large", "small", "small"],
        "moment": ["1970-01-01", "1970-01-02", None],
    }
    assert dataset(tmp_path / "data.parquet", "y ~ size").table["size"].levels == ("small", "large")


@pytest.mark.parametrize("orient", ["records", "columns", "split", "index", "table"])
def test_json_as_pandas_writes_it(cells, orient):
    assert cells(pd.DataFrame(CLEAN).to_json(orient=orient), "y ~ g", name="data.json") == CLEAN


def test_other_shapes_of_json(cells, refusal):
    records = [{"y": 1.5, "at": {"g": "a"}}, {"y": "2", "at": {"g": "b"}}, {"at": {}}]
    wrapped = json.dumps({"count": 3, "result": {"rows": records}})
    assert cells(wrapped, name="data.json") == {"y": [1.5, 2, None], "at.g": ["a", "b", None]}
    assert cells(json.dumps(CLEAN), name="data.json") == cells(json.dumps(ROWS), name="data.json") == CLEAN
    assert "data.jsonl:2: is not valid JSON" in refusal('{"y": 1}\n{"y": }\n', name="data.jsonl")
    assert "nested too deeply" in refusal("[" * 100_000, name="data.json")


def test_a_dataframe(cells, dataset):
    frame = pd.DataFrame(
        {
            "y": pd.array([1, None, 3], dtype="Int64"),
            "size": pd.Categorical(["large", "small", "small"], ["small", "large"]),
            "power": ["130", "?", 95.5],
            "flag": [True, None, False],
            7: pd.to_datetime(["2024-01-31", None, "2024-02-01"]),
        },
        index=pd.Index(["a", "b", "a"], name="shop"),
    )
    before = frame.copy()
    assert cells("", frame=frame, data={"missing": [3]}) == {
        "y": [1, None, None],
        "size": ["large", "small", "small"],
        "power": [130, None, 95.5],
        "flag": ["TRUE", None, "FALSE"],
        "7": ["2024-01-31", None, "2024-02-01"],
    }
    assert frame.equals(before)
    assert dataset("", "y ~ size", frame=frame).table["size"].levels == ("small", "large")
    assert dataset("", frame=frame).summary.sha256 != dataset("", frame=frame.assign(y=[1, 2, 4])).summary.sha256


def test_durations_are_days(cells):
    frame = pd.DataFrame({"y": [1, 2, 4], "stay": pd.to_timedelta([36, None, 48], "h")})
    assert cells("", frame=frame)["stay"] == [1.5, None, 2]


def test_rows_given_in_the_wrong_form(refusal):
    assert "data: is a dict" in refusal("", frame={"y": [1, 2]})
    with pytest.raises(InputError, match=r"data: is a DataFrame\. Pass it as build\(spec, data=frame\)"):
        load({"data": pd.DataFrame({"y": [1]}), "models": "y ~ 1"})
