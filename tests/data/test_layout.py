"""Finding the table in a text file."""

import gzip
import subprocess
import sys

import pytest

from reportgen.errors import InputError

CLEAN = {"y": [1.5, 2.5, 4.0, 7.25], "x": [10.0, 20.0, 35.0, 41.0], "g": ["a", "b", "a", "b"]}
HEADER, BODY = "y,x,g\n", "1.5,10,a\n2.5,20,b\n4,35,a\n7.25,41,b\n"
TEXT = HEADER + BODY

SAME_TABLE = {
    "no final line end": TEXT.rstrip(),
    "mac line ends": TEXT.replace("\n", "\r"),
    "doubled returns": TEXT.replace("\n", "\r\r\n"),
    "sep line": "sep=|\n" + TEXT.replace(",", "|"),
    "titles": "Sales, by shop\nExported:,2024-01-05\n\n" + TEXT,
    "padded titles": "Sales,,\nYear,2024,\n,,\n" + TEXT,
    "comments": "# made by hand, in 2024, twice\n# y: a; x: b\n" + TEXT,
    "group header": "Measured,,Design\n" + TEXT,
    "units": HEADER + "(kg),(m),\n" + BODY,
    "empty rows": HEADER + "\n,,\n" + BODY.replace("b\n4", 'b\n , ,\n"","",""\n   \n4') + ",,\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in TEXT.splitlines()),
    "commas end the rows": HEADER + BODY.replace("\n", ",\n"),
    "a comma ends one row": TEXT.replace("20,b", "20,b,"),
    "a comma ends the header": "y,x,g,\n" + BODY,
    "padding": TEXT.replace(",", " ,  "),
    "padded quotes": TEXT.replace(",a", ', "a"').replace(",g", ', "g"'),
    "widely padded quotes": TEXT.replace(",a", ',   "a"'),
    "aligned": "    y    x  g\n  1.5   10  a\n  2.5\t20  b \n  4     35  a\n  7.25  41  b\n",
    "spaces and decimal commas": TEXT.replace(",", " ").replace(".", ","),
    "repeated header": HEADER + BODY.replace("b\n4", "b\n" + HEADER + "4"),
    "total": TEXT + "15.25,106,Total\n",
    "total and notes": TEXT + "Total,106,\n\nSource: our own, 2024\nFigures are rounded\n",
    "statistics": TEXT + "\nMean,26.5,\nMax,41,\n",
    "row count": TEXT + "(4 rows)\n",
    "note": TEXT + "Provisional figures\n",
    "end-of-file mark": TEXT + "\x1a",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_table_is_found(cells, text):
    assert cells(text) == CLEAN


def test_the_reading_is_recorded(dataset):
    text = "Prices\n\ny;x;g\n1.000,5;10;é\n2,5;20;b\n4;35;é\n7,25;41;b\nTotal;106;\n"
    reading = dataset(text.encode("cp1252")).summary.reading
    assert (reading.encoding, reading.separator, reading.decimal, reading.thousands) == ("cp1252", ";", ",", ".")
    assert (reading.header_row, reading.footer_rows) == (3, 1)


def test_names_are_made_distinct_as_in_r(cells):
    assert list(cells(',y,x,x,,"two\nlines"\n1,2,3,4,5,6\n')) == ["X", "y", "x", "x.1", "X.1", "two lines"]


def test_row_names_without_a_header_cell(cells):
    assert cells('"y" "x"\n"p q" 1 2\n"r" 3 5\n') == {"X": ["p q", "r"], "y": [1, 3], "x": [2, 5]}


def test_years_are_names(cells):
    text = "Updated,2016\n\nland,1990,2000\nA,1.5,2\nB,2,3\nC,,\n"
    assert cells(text, "`2000` ~ `1990`") == {"1990": [1.5, 2, None], "2000": [2, 3, None]}


def test_text_columns_only(cells):
    assert cells("Survey\ny,x\nyes,a\nno,b\n") == {"y": ["yes", "no"], "x": ["a", "b"]}


@pytest.mark.parametrize("text", ["y\n1,5\n2,5\n", "y\n1.5\n\n2.5\n"])
def test_one_column(cells, text):
    assert cells(text, "y ~ 1") == {"y": [1.5, 2.5]}


def test_commas_inside_a_semicolon_file(cells):
    text = "y, kg;x, m\n1,5;2,5\n3,5;4,5\n"
    assert cells(text, "`y, kg` ~ .") == {"y, kg": [1.5, 3.5], "x, m": [2.5, 4.5]}


def test_a_row_that_is_empty_only_in_the_used_columns_is_counted(dataset):
    summary = dataset(TEXT + ",,c\n,,\n1,1,a\n", "y ~ x").summary
    assert (summary.rows_read, summary.rows_used) == (6, 5)


@pytest.mark.parametrize("label", ["Total", "Average"])
def test_a_category_is_not_taken_for_a_footer(cells, label):
    assert cells(f"g,y\n{label},1\nGood,2\n{label},5\n")["y"] == [1, 2, 5]


def test_a_last_row_with_only_its_name_is_data(cells):
    assert cells("land,y,x\nChad,1,2\nCuba,2,3\nFiji,,\n", "y ~ x")["y"] == [1, 2, None]


def test_an_unlabelled_totals_row_is_refused_until_the_spec_decides(refusal, cells):
    text = "y,x\n1,2\n2,5\n4,3\n3,8\n5,1\n15,19\n"
    assert "data.csv:7: the last row holds the totals" in refusal(text)
    assert cells(text, data={"footer_rows": 1})["y"] == [1, 2, 4, 3, 5]
    assert cells(text, data={"footer_rows": 0})["y"][-1] == 15


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("r,y,x\nTotal,210,9\na,10,2\nb,20,5\nc,30,3\nd,40,8\ne,50,1\nf,60,4\n", "row 1 .* 6 rows below"),
        ("r,y,x\na,1.5,20\nb,2,50\nc,4,35\nTotal,7.5,105\nd,3,80\ne,5,10\nf,1,40\n", "row 4 .* 3 rows above"),
    ],
)
def test_totals_above_or_inside_the_table_are_refused_until_filtered(analyse, tmp_path, text, message):
    (tmp_path / "d.csv").write_text(text)

    def rows(**keys):
        return analyse({"data": {"path": tmp_path / "d.csv", **keys}, "models": "y ~ x"}).data.rows_used

    with pytest.raises(InputError, match=message):
        rows()
    assert (rows(filter='r != "Total"'), rows(footer_rows=0)) == (6, 7)


def test_leaving_out_a_grand_total_does_not_let_subtotals_in(analyse, tmp_path):
    (tmp_path / "d.csv").write_text("y,x\n1.5,20\n2,50\n4,35\n7.5,105\n3,80\n1,10\n2,40\n6,130\n13.5,235\n")
    with pytest.raises(InputError, match=r"row 4 .* 3 rows above"):
        analyse({"data": {"path": tmp_path / "d.csv", "footer_rows": 1}, "models": "y ~ x"})


def test_empty_cells_left_off_the_ends_of_rows(cells):
    assert cells("y,x,g\n1,2\n3,4,a\n5,6\n7,8,b\n")["g"] == [None, "a", None, "b"]


def test_every_guess_can_be_overridden(cells):
    text = "a~b\ny~x\n1.234~Ж\n2.000~Я\n".encode("cp1251")
    keys = {"separator": "~", "header_row": 2, "encoding": "cp1251", "thousands": "."}
    assert cells(text, data=keys) == {"y": [1234, 2000], "x": ["Ж", "Я"]}
    assert cells("1,2\n3,4\n", "V1 ~ V2", data={"header_row": 0}) == {"V1": [1, 3], "V2": [2, 4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("4,35", "4,5,35"), "data.csv:4: this row has 4 fields but the header has 3"),
        (TEXT.replace("\n", ",\n").replace("4,35", "4,5,35"), "data.csv:4: this row has 5 fields"),
        (TEXT.replace("1.5", "1,5"), "data.csv:2: this row has 4 fields"),
        (TEXT.replace("4,35,a", "4,a"), "data.csv:4: this row has 2 fields"),
        (TEXT.removesuffix("1,b\n"), "data.csv:5: this row has 2 fields"),
        (TEXT.replace("20,b", '20,"b'), "data.csv:3: a quotation mark opens here"),
        (TEXT.replace(",a", ',"a'), "data.csv:2: a quotation mark opens here"),
        ('t\n\ny,x,g\n1,2,"two\nlines"\n\n2,3,b\n3,4o,b\n', 'data.csv:8: column "x" holds numbers, but "4o"'),
        (TEXT.replace("1.5", "1.5o"), 'data.csv:2: column "y" holds numbers, but "1.5o"'),
        ("y,x\n1,a\n2,b\n\noops,c\n3,a\n4,a\n", 'data.csv:5: column "y"'),
        ("1,2\n3,4\n5,6\n", "`header_row: 1`"),
        ("y,x\n", "no rows"),
        ("\n \n", "is empty"),
    ],
)
def test_doubtful_rows_are_refused_at_their_line(refusal, text, message):
    assert message in refusal(text)


def test_faults_far_below_the_sampled_lines(refusal, cells):
    rows = [f"{n};{n % 7}" for n in range(2000)]
    assert "data.csv:1002: " in refusal("\n".join(["y;x", *rows[:1000], "1;2;3", *rows]))
    assert 'data.csv:1002: column "x" has "1.234"' in refusal("\n".join(["y;x", *rows[:1000], "1;1.234", *rows]))
    assert cells("\n".join(["y;x", *rows[:1000], "1;2,5", *rows]))["x"][1000] == 2.5


def test_compressed_text(cells, refusal):
    packed = gzip.compress(TEXT.encode())
    assert cells(packed, name="data.csv.gz") == CLEAN
    assert "compressed" in refusal(packed[:-12], name="data.csv.gz")


def test_an_address_is_never_fetched(refusal):
    assert "fetch" in refusal(None, data={"path": "https://example.invalid/data.csv"})


def test_text_files_do_not_import_pandas(tmp_path):
    (tmp_path / "data.csv").write_text('y,x,g,d,b\n1,"$1,000.50",a,2024-01-31,TRUE\n2,?,b,2024-02-01,FALSE\n')
    code = """
import sys
from reportgen.data import prepare, read
from reportgen.spec.load import load
job = load({"data": "data.csv", "models": {"m": "y ~ ."}})
assert prepare(job, read(job)).summary.rows_used == 1
assert "pandas" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.parametrize("level", ['a"); stop("ran"); ("\\`', "Ã©t§¶±µ ×÷¤¦"])
def test_valid_utf8_is_utf8_however_odd_it_looks(dataset, level):
    used = dataset(f"y\tg\n1\t{level}\n2\tb\n")
    assert used.summary.reading.encoding == "utf-8"
    assert level in used.table["g"].levels
