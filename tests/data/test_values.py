"""Typing cells: numbers, missing values, logicals, dates and text."""

import pytest


@pytest.fixture
def column(cells):
    return lambda values, **keys: cells({"y": [1] * len(values), "x": values}, **keys)["x"]


@pytest.fixture
def column_refusal(refusal):
    return lambda values, **keys: refusal({"y": list(range(len(values))), "x": values}, "y ~ x", **keys)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1e3", "+2", ".5", "7.", "-1.5E-2"], [1000, 2, 0.5, 7, -0.015]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "$-4", "($5.25)", "$(6)", "7"], [1200.5, -3, -4, -5.25, -6, 7]),
        (["12,5 €", "−3 €"], [12.5, -3]),
        (["EUR 1e3", "5-"], [1000, -5]),
        (["12.50-", "3.00-"], [-12.5, -3]),
        (["50-", "55-", "60+"], ["50-", "55-", "60+"]),
        (["1935-", "1940-"], ["1935-", "1940-"]),
        (["12%", "0", "7.5 %"], [12, 0, 7.5]),
        (["1", "", "NA", "N/A", "NaN", "null", "?", ".", "#N/A", " n/a "], [1, *[None] * 9]),
        (["TRUE", "false", "NA", "T"], ["TRUE", "FALSE", None, "TRUE"]),
        (["None", "NA", "", "?", "N/A", " a "], ["None", None, None, "?", "N/A", "a"]),
        (["0", "1", "2", "3+"], ["0", "1", "2", "3+"]),
        (["0", "0", "0", "a", "b"], ["0", "0", "0", "a", "b"]),
        (["$10-$20", "$20-$30"], ["$10-$20", "$20-$30"]),
        (["Zu\u0308rich", "Zürich", "New\u00a0York"], ["Zürich", "Zürich", "New York"]),
    ],
)
def test_spellings(column, texts, values):
    assert column(texts) == values


def test_amounts_in_a_large_file(dataset, refusal):
    amounts = [1_000_000 + row % 1000 / 4 for row in range(120_000)]
    text = "y,x\n" + "".join(f'{row % 7},"${amount:,.2f}"\n' for row, amount in enumerate(amounts))
    assert dataset(text).table.columns["x"].values.tolist() == amounts
    as_groups = dataset(text, variables={"x": {"type": "factor"}}).table.columns["x"]
    assert len(as_groups.levels) == 1000
    assert 'data.csv:502: column "x" holds numbers, but "soon"' in refusal(text.replace("$1,000,125.00", "soon"))


def test_missing_codes_match_by_value(column):
    codes = {"missing": [-200, "refused"]}
    assert column(["-200,0", "1,5", "refused", "-200"], data=codes) == [None, 1.5, None, None]
    assert column(["a", "refused", "-200"], data=codes) == ["a", None, None]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1", "2", "x", "4"], 'in row 3, column "x" holds numbers, but "x" is not one'),
        (["0", "1", "o", "1"], '"o" is not one'),
        (["1.5", "2.5", "3.5", *["none"] * 9], '"none" is not one (9 cells are not)'),
        (["1.5", "2.5", "-"], '"-" is not one'),
        (["1.5", "2.5", "3,5"], '"3,5", which is not a number if the decimal mark is "."'),
        (["1,234", "2,345"], 'add `decimal: "."` or `decimal: ","`'),
        (["$1", "€2"], "mixes units"),
        (["12%", "0.15"], "mixes units"),
        (["1", "2", "Inf"], "not a finite number in row 3"),
        (["01/02/2024", "03/04/2024"], 'x: {format: "%d/%m/%Y"}'),
        (["13/02/2024", "14/02/2024", "02/15/2024"], '"02/15/2024" is not one'),
        (["2024-02-28", "2024-02-30"], '"2024-02-30" is not one'),
        (["2024-02-28", "2024-02-29", "soon"], '"soon" is not one'),
    ],
)
def test_doubtful_cells_are_refused(column_refusal, texts, message):
    assert message in column_refusal(texts)


def test_a_point_in_a_semicolon_file_needs_evidence(refusal, cells):
    assert 'data.csv:2: column "y" has "1.234"' in refusal("y;x\n1.234;1\n2.500;2\n")
    assert cells("y;x;z\n1.234;1;0,5\n2.500;2;1\n", "y ~ x")["y"] == [1234, 2500]
    assert cells("y;x;z\n1.234;1;0.5\n2.500;2;1\n", "y ~ x")["y"] == [1.234, 2.5]
    assert cells("y;x\n1.234;1\n2.500;2\n", data={"decimal": "."})["y"] == [1.234, 2.5]


def test_unused_columns_are_never_refused(dataset):
    text = "y,x,typo,when,sex\n1,2,1,01/02/2024,M\n2,3,2o,03/04/2024,m\n3,5,3,05/06/2024,F\n"
    used = dataset(text, "y ~ x", data={"derive": {"spare": "log(typo)"}}, variables={"when": {"type": "date"}})
    assert list(used.table.columns) == ["y", "x"]


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-01-31", "2024-2-1"],
        ["2024/01/31", "2024/02/01"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/2024", "2/1/2024"],
        ["31.01.24", "01.02.24"],
        ["31 Jan 2024", "1st February 2024"],
        ["31-JAN-24", "01FEB2024"],
        ["January 31, 2024", "Thu, Feb 1 2024"],
        ["2024-01-31T23:59:59.5Z", "2024-02-01 02:00+02:00"],
        ["1/31/2024 11:30 PM", "Feb 1, 2024"],
    ],
)
def test_dates(column, texts):
    assert column([*texts, "?"]) == ["2024-01-31", "2024-02-01", None]


@pytest.mark.parametrize(
    ("text", "variable"),
    [
        ("01/02/2024", {"format": "%d/%m/%Y"}),
        ("02/01/2024 13:00", {"format": "MM/DD/YYYY"}),
        ("20240201", {"type": "date"}),
        ("2024-02", {"type": "date"}),
        ("45323", {"format": "excel"}),
    ],
)
def test_declared_dates(column, text, variable):
    assert column([text], variables={"x": variable}) == ["2024-02-01"]


def test_a_time_is_a_fraction_of_a_day(dataset):
    table = dataset({"y": [1, 2], "x": ["1970-01-02 06:00", "1970-01-02 6:00 pm"]}).table
    assert list(table["x"].values) == [1.25, 1.75]


def test_identifiers_keep_their_spelling(cells):
    text = "id,y\n007,1\n12345678901234567,2\n"
    assert cells(text, "y ~ 1", data={"id": "id"})["id"] == ["007", "12345678901234567"]
