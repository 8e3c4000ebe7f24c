"""Units, flags, durations, centuries, offsets and codes: a value means what the file says, or the build stops."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from reportgen.data import read
from reportgen.data.groups import group_rows
from reportgen.data.totals import refuse_subtotals
from reportgen.errors import InputError
from reportgen.pipeline import read_all
from reportgen.spec.load import load
from reportgen.table import Column, Table

N = list(range(11, 51))


def csv(texts):
    return "y,x\n" + "".join(f'{row % 7},"{text.replace(chr(34), 2 * chr(34))}"\n' for row, text in enumerate(texts))


@pytest.fixture
def column(cells):
    return lambda texts, formula="y ~ x", **variable: cells(csv(texts), formula, variables={"x": variable})["x"]


@pytest.mark.parametrize(
    "form", ["{} kg", "{}kg", "{} m2", "{} m²", "{}°C", "{} km/h", "{} l/100km", "{} min", '{}"', "${}k", "{} sq. ft."]
)
def test_one_unit_on_every_number_is_taken_off(column, form):
    assert column([*map(form.format, N), "0", "NA"]) == [*N, 0, None]


def test_over_a_dozen_amounts_in_one_unit_are_no_categories(column):
    assert column([f"{n} years" for n in N[:13]] * 9) == N[:13] * 9


def test_a_unit_with_its_plural_or_with_thousands(column):
    assert column(["1 year", *(f"{n} years" for n in N)]) == [1, *N]
    assert column([f"{n},500.5 km" for n in N]) == [1000 * n + 500.5 for n in N]


@pytest.mark.parametrize(
    "texts",
    [
        ["5 mg", "10 mg", "20 mg"] * 5,
        ["08:00", "14:00", "22:00"] * 5,
        [f"Shop {n}" for n in N] * 2,
        [f"S{n:03}" for n in N] * 2,
        [f"{1980 + n} Q1" for n in N] * 2,
        [f"{1980 + n}-01" for n in N] * 2,
        [f"{n}-{n + 4}" for n in range(0, 125, 5)] * 2,
    ],
)
def test_categories_stay_categories(column, texts):
    assert column(texts) == texts


@pytest.mark.parametrize("marked", [1, 20, 39])
@pytest.mark.parametrize(
    ("form", "mark"), [("{} b", "b"), ("<{}", "<"), ("{}*", "*"), ("ca. {}", "ca."), ("e {}", "e"), ("{} kg", "kg")]
)
def test_marks_on_some_cells_are_refused_with_a_remedy_that_works(column, refusal, form, mark, marked):
    texts = [form.format(n) for n in N[:marked]] + [str(n) for n in N[marked:]]
    message = refusal(csv(texts))
    assert message.startswith("data.csv:")
    assert f'x: {{strip: ["{mark}"]}}' in message
    assert column(texts, strip=[mark]) == N


@pytest.mark.parametrize(
    "forms",
    [
        ["{} kg", "{} g"],
        ["{} m", "{} s"],
        ["{} e", "{} p", "{} bp"],
        ["{}A"],
        ["5'{}\""],
        ["5 ft {} in"],
        ["120/{}"],
        ["{} ± 2"],
        ["{} (3.1)"],
        ["pH 7.{}"],
        ["Rs. {}"],
        ["ND (<0.{})"],
        ["${}M", "${}K"],
        ["1h{}"],
        ["P1Y{}M"],
        ["2024-01-05 10:{} EST"],
        ["10:{}:00+01:00"],
    ],
)
def test_other_measurements_never_become_groups_unasked(column, refusal, forms):
    texts = [forms[n % len(forms)].format(n) for n in N] * 2
    assert f'data.csv:2: column "x" has 40 different values such as "{texts[0]}"' in refusal(csv(texts))
    assert column(texts, type="factor") == column(texts, "y ~ factor(x)") == texts


def test_a_limit_sign_beside_a_unit(column, refusal):
    texts = [*(f"{n} mg/l" for n in N), "<5 mg/l"]
    assert 'x: {strip: ["<"]}' in refusal(csv(texts))
    assert column(texts, strip="<") == [*N, 5]


def test_a_column_that_is_only_used_as_text_stays_text(dataset, refusal):
    times = csv([f"10:{n}:00" for n in N])
    assert len(dataset(times, "y ~ 1", data={"filter": 'x >= "10:41:00"'}).table) == 10
    assert dataset(times, "y ~ substr(x, 4, 4)").table["x"].kind == "text"
    assert "it was read as numbers" in refusal(times, "y ~ x", data={"filter": 'x != "10:41:00"'})


def test_a_stored_factor_of_amounts_is_read_like_text(cells):
    frame = pd.DataFrame({"y": N, "x": pd.Categorical([f"{n} kg" for n in N])})
    assert cells("unread", frame=frame)["x"] == N


@pytest.mark.parametrize(
    ("form", "start"),
    [
        ("01:02:{}", 3720),
        ("100:00:{}", 360_000),
        ("2:{}.5", 120.5),
        ("3 min {} s", 180),
        ("1h 2m {}s", 3720),
        ("1 hour, 2 minutes and {} seconds", 3720),
        ("PT3M{}S", 180),
        ("P1DT{}S", 86_400),
        ("1 days 00:00:{}", 86_400),
        ("-1 day, 23:59:{}", -60),
        ("12:00:{} AM", 0),
        ("1:00:{} pm", 46_800),
    ],
)
def test_durations_are_days_or_the_stated_unit(column, form, start):
    texts = [form.format(n) for n in N]
    assert column(texts, unit="seconds") == [start + n for n in N]
    assert column(texts) == pytest.approx([(start + n) / 86_400 for n in N])


def test_two_fields_need_a_format(column, refusal):
    texts = [f"2:{n}" for n in N]
    assert 'data.csv:2: column "x" has "2:11", which may be hours and minutes' in refusal(csv(texts))
    assert column(texts, format="h:mm", unit="minutes") == [120 + n for n in N]
    assert column(texts, format="%M:%S", unit="s") == [120 + n for n in N]
    assert 'data.csv:42: column "x" holds times or durations, but "DNF"' in refusal(csv([*texts, "DNF"]))


@pytest.mark.parametrize("values", [[time(6), time(18), None], [timedelta(hours=6), timedelta(hours=18), None]])
@pytest.mark.parametrize("stored", [False, True])
def test_typed_times(cells, tmp_path, values, stored):
    frame = pd.DataFrame({"y": [1, 2, 3], "x": pd.Series(values, dtype=object)})
    frame.to_parquet(tmp_path / "d.parquet")

    def x(**variable):
        path = tmp_path / "d.parquet" if stored else "unread"
        return cells(path, frame=None if stored else frame, variables={"x": variable})["x"]

    assert x() == [0.25, 0.75, None]
    assert x(unit="hours") == [6, 18, None]
    assert x(type="factor") == ["06:00:00", "18:00:00", None]


def test_rows_to_predict_are_in_the_unit_of_the_data(dataset, refusal):
    def new(texts, more):
        return list(dataset(csv(texts), predict={"columns": {"x": more}}).new["x"].values)

    weights = [f"{n} kg" for n in N]
    assert new(weights, ["5 kg"]) == new(weights, ["5"]) == [5]
    assert new([f"{n} min" for n in N], ["1 h 5 min"]) == [65]
    assert new([f"01:00:{n}" for n in N], ["06:00:00"]) == [0.25]
    assert 'is in "lb", but in the data it is in "kg"' in refusal(csv(weights), predict={"columns": {"x": ["5 lb"]}})


@pytest.mark.parametrize("variable", [{}, {"format": "%d/%m/%y"}])
def test_a_two_digit_year_far_ahead_needs_its_century(column, refusal, variable):
    texts = ["23/04/78", "14/11/66", "01/02/03"]
    message = refusal(csv(texts), variables={"x": variable})
    assert 'data.csv:3: column "x" has "14/11/66"' in message
    assert "x: {first_year: 1966}" in message
    assert column(texts, first_year=1966, **variable) == ["1978-04-23", "1966-11-14", "2003-02-01"]
    assert column(texts, first_year=1969, **variable)[1] == "2066-11-14"
    assert column(["23/04/2066", "23/04/2024"]) == ["2066-04-23", "2024-04-23"]


def test_a_two_digit_year_may_come_first(column, refusal):
    texts = [f"24-01-{day:02}" for day in range(1, 25)]
    assert 'x: {format: "%y-%m-%d"}' in refusal(csv(texts))
    assert column(texts, format="%y-%m-%d")[0] == "2024-01-01"


def test_times_with_differing_offsets_are_instants(dataset, refusal):
    def hours(*texts, **keys):
        made = dataset(csv([f"1970-01-02T{text}" for text in texts]), **keys)
        return pytest.approx(list(24 * ((made.new or made.table)["x"].values - 1)))

    assert hours("12:00+09:00", "12:00-0530", "12:00Z") == [3, 17.5, 12]
    assert hours("12:00+09:00", "13:00+09:00") == [12, 13]
    assert hours("00:00+01:00", "00:00+02:00") == [0, 0]
    assert hours("12:00+09:00", "12:00Z", predict={"columns": {"x": ["1970-01-02T12:00+02:00"]}}) == [10]
    assert 'data.csv:4: column "x" has times with differing offsets' in refusal(
        csv(["2024-01-02 12:00+01:00", "2024-01-02 12:00+02:00", "2024-01-02 12:00"])
    )


def test_offsets_differ_between_columns_and_in_summer(dataset):
    text = "y,left,landed\n1,2024-01-02 10:00+01:00,2024-01-02 12:00-05:00\n"
    assert dataset(text, data={"derive": {"x": "24 * (landed - left)"}}).table["x"].values == pytest.approx([8])
    night = pd.date_range(datetime(2024, 3, 30, 23, tzinfo=UTC), periods=4, freq="h").tz_convert("Europe/Berlin")
    table = dataset("unread", frame=pd.DataFrame({"y": range(4), "x": night})).table
    assert 24 * np.diff(table["x"].values) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("variable", [{}, {"format": "%d/%m/%Y"}])
def test_dates_that_a_spreadsheet_half_swapped(cells, refusal, variable):
    frame = pd.DataFrame({"y": range(3), "x": ["23/04/2024", date(2024, 3, 4), datetime(2024, 12, 1)]})
    message = refusal("unread", frame=frame, variables={"x": variable})
    assert 'in row 2, column "x" has "2024-03-04" beside "23/04/2024"' in message

    def x(**keys):
        return cells("unread", frame=frame, variables={"x": variable | keys})["x"]

    assert x(swapped=True) == ["2024-04-23", "2024-04-03", "2024-01-12"]
    assert x(swapped=False) == ["2024-04-23", "2024-03-04", "2024-12-01"]
    frame.loc[2, "x"] = date(2024, 12, 25)
    assert x() == ["2024-04-23", "2024-03-04", "2024-12-25"]


CODE_USES = [
    {"formula": "y ~ x", "variables": {"x": {"type": "factor"}}},
    {"formula": "y ~ factor(x)"},
    {"formula": "y ~ relevel(as.factor(x), ref = 1)"},
    {"formula": {"formula": "y ~ 1", "std_errors": {"cluster": "x"}}},
    {"formula": {"formula": "y ~ 1", "std_errors": {"cluster": "x"}}, "data": {"filter": "x != 0"}},
    {"formula": "y ~ 1", "evaluation": {"group": "x"}},
    {"formula": "y ~ 1", "batch": {"by": "x"}},
    {"formula": "y ~ 1", "data": {"id": "x"}},
    {"formula": "y ~ g", "data": {"derive": {"g": "x"}}, "variables": {"g": {"type": "factor"}}},
    {"formula": "y ~ g", "data": {"derive": {"g": "paste(x, 1)"}}},
]


@pytest.mark.parametrize("keys", CODE_USES)
@pytest.mark.parametrize(
    "twins", [["7", "007"], ["1.1", "1.10"], ["100000", "1E5"], ["9007199254740992", "9007199254740993"]]
)
def test_codes_stay_apart_wherever_they_stand(cells, keys, twins):
    texts = [twins[0], *(str(n) for n in range(10, 2500)), twins[1], *map(str, range(3000, 3300))]
    assert cells({"y": [1] * len(texts), "x": texts}, **keys)["x"] == texts


def test_codes_stay_apart_where_an_earlier_analysis_takes_them_as_numbers(tmp_path):
    (tmp_path / "d.csv").write_text(csv(["1.1", "1.10", "1.2"]))
    analyses = {"amounts": {"models": "y ~ x"}, "codes": {"models": "y ~ factor(x)"}}
    sources = read_all(load({"data": "d.csv", "analyses": analyses}, folder=tmp_path))
    assert set(sources["amounts"].table["x"].values) == {1.1, 1.2}
    assert sources["codes"].table["x"].levels == ("1.1", "1.10", "1.2")


@pytest.mark.parametrize("first", [10**15, 2**62, 2**63 + 5])
@pytest.mark.parametrize("source", ["parquet", "decimal", "json", "frame", "objects"])
def test_long_integers_name_forty_firms(make_job, tmp_path, first, source):
    firms = [first + n for n in N]
    frame = pd.DataFrame({"y": N, "x": list(map(Decimal, firms)) if source == "decimal" else firms})
    frame.to_parquet(tmp_path / "d.parquet")
    (tmp_path / "d.json").write_text(json.dumps({"y": N, "x": firms}))
    given = {"frame": frame, "objects": frame.astype(object)}.get(source)
    path = tmp_path / ("d.json" if source == "json" else "d.parquet") if given is None else "unread"
    job = make_job(path, "y ~ 1", batch={"by": "x"})
    assert list(group_rows(read(job, given))) == list(map(str, firms))
    assert read(make_job(path, "y ~ x"), given).table["x"].values == pytest.approx(firms)


def test_long_codes_stored_as_floats(cells):
    frame = pd.DataFrame({"y": [1, 2, 3], "x": [1e15 + 1, 1e15 + 2, np.nan]})
    assert cells("unread", "y ~ factor(x)", frame=frame)["x"] == ["1000000000000001", "1000000000000002", None]


def test_numbers_that_lose_nothing_stay_numbers(column, cells):
    assert column(["1", "2.0", "2", "10"], type="factor") == [1, 2, 2, 10]
    assert column(["01", "02", "0.50"], "y ~ factor(x)") == [1, 2, 0.5]
    assert column(["1.1", "1.10"]) == [1.1, 1.1]
    assert cells(csv(["01", "02"]), "y ~ factor(x)", data={"filter": "x == 1"})["x"] == [1, 2]


def test_a_code_in_quotes_finds_its_rows(dataset, refusal):
    assert len(dataset(csv(["02134", "10001", "02134"]), "y ~ 1", data={"filter": 'x == "02134"'}).table) == 2
    long = csv(["9007199254740992", "9007199254740993"])
    assert len(dataset(long, "y ~ 1", data={"filter": 'x == "9007199254740993"'}).table) == 1
    assert "Put it in quotes" in refusal(long, "y ~ 1", data={"filter": "x == 9007199254740993"})


def test_codes_that_cannot_be_kept_apart_are_refused(refusal):
    assert 'data.csv:3: column "x" has both "1.1" and "1.10"' in refusal(csv(["1.1", "1.10"]), "y ~ x + factor(x)")
    assert 'rounded one to "1.23457E+17"' in refusal(csv(["1.23457E+17", "1.23458E+17"]), "y ~ factor(x)")


@pytest.mark.parametrize("condition", ['x == "F"', '"F" != x', 'x %in% c("F")'])
def test_a_quoted_f_beside_a_logical_column(refusal, condition):
    assert "cells of F and T are read as FALSE and TRUE. Write FALSE" in refusal(
        csv("FTFT"), data={"filter": condition}
    )


def test_levels_may_be_spelt_t_and_f(dataset):
    assert dataset(csv("FTFT"), variables={"x": {"levels": ["T", "F"]}}).table["x"].levels == ("TRUE", "FALSE")


@pytest.mark.parametrize(("width", "digits"), [(6, 1), (300, 1), (300, 2)])
def test_random_data_has_no_totals(width, digits):
    random = np.random.default_rng(1)
    for _ in range(60):
        columns = {str(n): Column("number", random.normal(size=100).round(digits)) for n in range(width)}
        refuse_subtotals(Table(columns, np.arange(1, 101)), list(columns), np.ones(100, bool))
    for column in columns.values():
        column.values[50] = column.values[40:50].sum()
    columns["0"].values[40:51] = [*range(20, 30), 245]
    with pytest.raises(InputError, match=r"row 51 .* 10 rows above"):
        refuse_subtotals(Table(columns, np.arange(1, 101)), list(columns), np.ones(100, bool))


@pytest.mark.parametrize("form", ["{}[1]", "{}.5D+02", "{}+3", "{}.5-99.5", "9.{} Uhr"])
def test_amounts_in_rarer_notations_are_neither_groups_nor_decimals(refusal, form):
    content = "y,x\n" + "".join(f"{n % 7},{form.format(n)}\n" for n in range(10, 50))
    assert "would each be a group" in refusal(content)
