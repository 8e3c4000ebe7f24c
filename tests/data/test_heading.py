"""What stands above and between tables: names, labels, comments and titles."""

import openpyxl
import pytest

from reportgen.data import read

BODY = "1.5,10,a\n2.5,20,b\n4,35,a\n7.25,41,b\n"
TEXT = "y,x,g\n" + BODY
Y, X, G = [1.5, 2.5, 4, 7.25], [10, 20, 35, 41], ["a", "b", "a", "b"]
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3)) + "\n"
LONG = "".join(f"{n % 17}.5,{n % 13},{'ab'[n % 2]}\n" for n in range(700))


@pytest.fixture(params=["text", "sheet"])
def saved(request, tmp_path):
    """The same rows as a text file and as a sheet."""

    def save(text):
        if request.param == "text":
            return text
        book = openpyxl.Workbook()
        for line in text.splitlines():
            book.active.append([float(c) if c.replace(".", "").isdigit() else c or None for c in line.split(",")])
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save


COMMENTED = {
    "above": "# one\n#two\n#\n" + TEXT,
    "as wide as the table": "# made, by, hand\n" + TEXT,
    "a long preamble": "# a setting: 1, 2\n" * 400 + TEXT,
    "below the header": "y,x,g\n# kg,m,none\n" + BODY,
    "among the rows": TEXT.replace("4,35", '# the 5" pump was replaced, twice\n#again\n4,35'),
    "a row put aside": TEXT.replace("4,35", "# 3,30,a\n4,35"),
    "padded by a spreadsheet": "#note,,\n" + TEXT.replace("4,35", "#note,,\n4,35"),
    "a row put aside with no space": TEXT.replace("4,35", "#3,30,a\n4,35"),
    "indented": TEXT.replace("4,35", "  # note\n4,35"),
    "quoted by a spreadsheet": TEXT.replace("4,35", '"# one, two",,\n4,35'),
    "a long preamble above semicolons": "#setting\n" * 400 + TEXT.replace(",", ";"),
    "at the end": TEXT + "# done",
    "the header, as NumPy writes it": "# " + TEXT,
    "the header, with no space": "## tool 1.0\n#" + TEXT,
    "the header among notes": "# Read daily, at noon\n#\n# y,x,g\n#\n" + BODY,
    "the header, with spaces": "# my data\n# " + TEXT.replace(",", " "),
    "the header, with tabs": "#" + TEXT.replace(",", "\t"),
    "files joined end to end": "# log\n" + TEXT.replace("4,35", "# log\ny,x,g\n4,35"),
}


@pytest.mark.parametrize("text", COMMENTED.values(), ids=COMMENTED)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_comments_are_left_out(cells, text, end):
    assert cells(text.replace("\n", end)) == {"y": Y, "x": X, "g": G}


def test_a_hash_may_begin_data(cells):
    assert cells("g,y\n#f00,1\n#0f0,2\n#00f,3\n") == {"g": ["#f00", "#0f0", "#00f"], "y": [1, 2, 3]}
    assert cells("x,y\n1,1\n#N/A,2\n3,3\n")["x"] == [1, None, 3]
    assert cells('y,g\n1,"a\n# b"\n2,c\n')["g"] == ["a\n# b", "c"]
    assert list(cells("#,y\n1,5\n2,7\n")) == ["#", "y"]
    assert list(cells("# of rooms,y\n1,5\n2,7\n")) == ["# of rooms", "y"]
    assert list(cells("# rooms,y\n1,5\n2,7\n", data={"comment": ""})) == ["# rooms", "y"]


def test_a_stated_comment_mark(dataset):
    reading = dataset("% notes\n" + TEXT.replace("4,35", "%3,30,a\n4,35"), data={"comment": "%"}).summary.reading
    assert (reading.comment, reading.comment_lines, reading.header_row) == ("%", 1, 2)
    assert (reading.first_line, reading.last_line) == (3, 7)


def test_lines_keep_their_numbers_below_comments(refusal):
    assert 'data.csv:7: column "x"' in refusal("# a\n" + TEXT.replace("7.25,41", "# b\n7.25,4l"))


@pytest.mark.parametrize(
    "rows",
    [
        "Your score?,Hours of practice?,Your group?\n",
        "Your score,Hours of practice,Your group\n",
        "Score,Hours,Group\n(points),(h),\n",
        "Response,Open-Ended Response,Response\n",
        "1. What is your score,2. How long did you practise,3. Which group\n",
        "----,----,----\n",
        ",-,-\n",
    ],
)
def test_further_header_rows(cells, saved, rows):
    assert cells(saved("y,x,g\n" + rows + BODY)) == {"y": Y, "x": X, "g": G}


def test_qualtrics_questions_become_labels(make_job):
    sources = read(make_job('y,x,g\nYour score?,"Hours of\npractice",2020\n' + IMPORT_IDS + BODY))
    assert [column.label for column in sources.table.columns.values()] == ["Your score", "Hours of practice", None]
    assert (list(sources.table["y"].values), sources.reading.label_rows, sources.reading.first_line) == (Y, 2, 5)


def test_a_survey_with_only_words_for_answers(cells):
    body = "yes,no,a\nno,no,b\nyes,yes,a\n"
    assert cells("y,x,g\nHappy,Rich,Group\n" + IMPORT_IDS + body)["y"] == ["yes", "no", "yes"]
    assert cells("y,x,g\nHappy?,Rich?,Group?\n" + body)["y"] == ["yes", "no", "yes"]


def test_surveymonkey_items_are_named_by_the_second_row(cells, saved):
    text = "Respondent ID,Age,Rate us,\n,Open-Ended Response,Speed,Price\n101,34,1,5\n102,51,4,2\n103,28,3,3\n"
    assert cells(saved(text), "Price ~ Age + Speed") == {"Age": [34, 51, 28], "Speed": [1, 4, 3], "Price": [5, 2, 3]}


def test_one_word_below_the_header_needs_the_key(cells, refusal):
    text = "y,g\nkg,\n1,a\n2,b\n3,a\n"
    assert "`label_rows: 1`" in refusal(text)
    assert cells(text, data={"label_rows": 1})["y"] == [1, 2, 3]
    assert cells(text, data={"missing": ["kg"]})["y"] == [None, 1, 2, 3]


def test_a_first_row_of_missing_codes_is_data(dataset):
    rest = "1,2\n2,5\n3,4\n4,9\n"
    assert dataset("y,x\nrefused,unsure\n" + rest, data={"missing": ["refused", "unsure"]}).summary.rows_read == 5


@pytest.mark.parametrize(
    "names",
    [
        ("2011", "2012"),
        ("2012", "2011"),
        ("2020-01", "2020-02"),
        ("2019/20", "2020/21"),
        ("0-14", "15-64"),
        ("1", "2", "5"),
        ("10%", "50%", "90%"),
        ("400.5", "402.1", "404", "405.9"),
        ("%", "$"),
        ("1990", "2000", "2005"),
        ("2024-01-31", "2024-02-29"),
        ("5", "10", "15", "20"),
    ],
)
def test_values_as_names(cells, saved, names):
    rows = (f"{land},GDP" + f",{n}.5" * len(names) for n, land in enumerate(["Chad", "Cuba", "Fiji"]))
    text = "\n".join(["land,series," + ",".join(names), *rows])
    assert cells(saved(text), f"`{names[0]}` ~ `{names[1]}`") == dict.fromkeys(names[:2], [0.5, 1.5, 2.5])  # noqa: RUF024


@pytest.mark.parametrize("first", ["1.5,10,a", "1.5,?,a", "1.5,-,a"])
@pytest.mark.parametrize("title", ["", "Our figures\n\n"])
def test_no_header(cells, saved, first, title):
    assert cells(saved(title + BODY.replace("1.5,10,a", first)), "V1 ~ V3") == {"V1": Y, "V3": G}


def test_years_in_a_first_row_of_data(cells):
    assert cells("a,1990,1995\nb,1980,2001\nc,1971,1999\n", "V2 ~ V3")["V2"] == [1990, 1980, 1971]


@pytest.mark.parametrize(
    ("text", "line", "title"),
    [
        ("North\n" + TEXT + "South\n" + TEXT, 8, "South"),
        ("North,,\n" + TEXT + ",,\nSouth,,\n" + TEXT, 9, "South"),
        ("2023\n" + TEXT + "2024\n" + TEXT, 8, "2024"),
        ("North\n" + TEXT + "Region:,South\n" + TEXT, 8, "South"),
        (TEXT + "x,y,g\n" + BODY, 6, ""),
        (TEXT + "\nu,v,g\n" + BODY, 7, ""),
        ("North\n" + TEXT + "\nSouth\ny,x,g,z\n" + 3 * BODY.replace("\n", ",1\n"), 9, "South"),
    ],
)
def test_stacked_tables_are_refused_until_one_is_chosen(cells, refusal, saved, text, line, title):
    message = refusal(saved(text), "y ~ x")
    assert f":{line}: a second table begins here" in message
    assert title in message
    assert f"`header_row: {line}`" in message
    assert set(cells(saved(text), "g ~ 1", data={"header_row": line})["g"]) == {"a", "b"}
    below = sum(bool(row.strip(",")) for row in text.splitlines()[6 - text.startswith("y") :])
    assert cells(saved(text), "y ~ x", data={"footer_rows": below}) == {"y": Y, "x": X}


@pytest.mark.parametrize("title", ["South", "South,,", "# South"])
def test_a_second_table_far_down(refusal, title):
    assert "data.csv:703: a second table" in refusal(f"y,x,g\n{LONG}{title}\ny,x,g\n{LONG}")


def test_two_columns_with_one_name(cells, refusal, saved):
    text = saved("x,y,x,z\n1,2,3,4\n5,6,7,9\n")
    assert 'column "x" is named more than once' in refusal(text, "y ~ x")
    assert cells(text, "y ~ x", data={"repeated_names": "number"})["x"] == [1, 5]
    assert cells(text, "y ~ x.1")["x.1"] == [3, 7]
    assert cells(text, "y ~ z")["z"] == [4, 9]


def test_one_year_as_a_name(cells):
    assert cells("land,2020\nChad,15\nCuba,25\n", "X2020 ~ 1") == {"2020": [15, 25]}


def test_settings_above_a_table_of_two_columns(cells, saved):
    assert cells(saved("Name,probe\nYear,2024\nSite,3\n\ng,y\na,1\nb,2\nc,3\nd,4\n"))["y"] == [1, 2, 3, 4]


@pytest.mark.parametrize("first", ["<0.1,<0.5", "ND,n.d.", "1 kg,2 kg"])
def test_a_first_row_of_measurements_is_no_row_of_units(dataset, first):
    summary = dataset(f"y,a,b\n,{first}\n1,1,2\n2,2,3\n4,3,4\n", "y ~ 1").summary
    assert (summary.rows_read, summary.reading.label_rows) == (4, 0)


def test_joined_files_that_each_had_a_byte_order_mark(cells):
    assert cells(2 * ("\ufeff" + TEXT))["y"] == Y + Y


def test_a_programmers_comment_is_no_header(cells):
    assert cells("// logger 7, north\ny,x\n1,2\n3,5\n4,9\n") == {"y": [1, 3, 4], "x": [2, 5, 9]}
