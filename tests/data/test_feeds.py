"""Several exports as one table, lookups, aggregates and lags."""

import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml

from reportgen.data import input_paths, read
from reportgen.errors import InputError
from reportgen.pipeline import document_of, read_all, study_all
from reportgen.spec.load import load
from tests.reading import text_of


@pytest.fixture
def feed(tmp_path):
    """Writes the files, and gives their folder."""

    def write(**files):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "in" / f"{name}.csv").write_text(text.replace(" ", "\n") + "\n")
        return tmp_path / "in"

    return write


@pytest.mark.parametrize(
    ("path", "y"),
    [("in", [1, 2, 3]), ("in/w*.csv", [1, 2, 3]), ("**/w?.csv", [1, 2]), (["in/w10.csv", "in/*.csv"], [3, 1, 2])],
)
def test_files_are_read_once_in_a_fixed_order(feed, cells, make_job, path, y):
    folder = feed(w10="y,x 3,1", w2="x,y 1,2", w1="y,x 1,1", w3="y,x", README="words")
    assert cells(None, data={"path": path})["y"] == y
    assert {folder, folder / "w1.csv"} <= set(input_paths(make_job(None, data={"path": path})))


def test_a_real_name_is_no_pattern(feed, cells):
    folder = feed(**{"a[1]": "y,x 1,2", "a1": "y,x 3,4"})
    assert cells(folder / "a[1].csv")["y"] == [1]
    assert cells(folder.rename(folder.with_name("[in]")) / "*.csv")["y"] == [3, 1]


def test_types_and_dates_are_decided_for_all_files(feed, cells):
    folder = feed(a="y,day,code 1.5,01/02/2024,7", b="y;day;code 2,5;13/02/2024;007 $3,5;14/02/2024;8")
    assert cells(folder, "y ~ day + factor(code)") == {
        "y": [1.5, 2.5, 3.5],
        "day": ["2024-02-01", "2024-02-13", "2024-02-14"],
        "code": ["7", "007", "8"],
    }


def test_formats_may_differ(feed, cells):
    folder = feed(a="y,day,g 1.5,2024-01-01,u")
    pd.DataFrame({"y": [2], "day": pd.to_datetime(["2024-01-02"]), "g": ["v"]}).to_parquet(folder / "b.parquet")
    assert cells(folder) == {"y": [1.5, 2], "day": ["2024-01-01", "2024-01-02"], "g": ["u", "v"]}


def test_a_fault_names_its_file_and_line(feed, refusal):
    folder = feed(a="y,x 1,1 2,2 3,3", b="y,x 3,3 4,4 five,5")
    assert refusal(folder).startswith("in/b.csv:4: ")
    assert 'no data file in "out/*.csv"' in refusal("", data={"path": "out/*.csv"})


def test_a_column_that_some_files_lack(feed, cells, refusal):
    folder = feed(a="y,temp 1,5", b="y,Temp 2,6")
    assert 'is not in "in/b.csv". Did you mean "Temp"?' in refusal(folder, "y ~ temp")
    assert cells(folder, "y ~ temp", data={"partial": "temp"})["temp"] == [5, None]
    assert cells(folder, "y ~ temp", data={"rename": {"Temp": "temp", "gone": "y"}})["temp"] == [5, 6]
    assert "two columns" in refusal(folder, data={"rename": {"temp": "y"}})


def test_overlapping_rows_count_once(feed, cells):
    head = "a,b,c,d,id,y "
    folder = feed(a=f"{head}0,0,0,0,1,1 0,0,0,0,2,2", b=f"{head}0,0,0,0,2,2.0 0,0,0,0,3,2 0,0,0,0,1,9")
    assert cells(folder, "y ~ 1")["y"] == [1, 2, 2, 9]
    assert cells(folder, "y ~ 1", data={"repeats": "keep"})["y"] == [1, 2, 2, 2, 9]
    assert cells(folder, "y ~ 1", data={"repeats": "id"})["y"] == [2, 2, 9]


def test_a_repeated_row_may_be_spelt_otherwise(feed, cells):
    folder = feed(a="day,y 2024-01-12,1 2024-01-13,-1200.5", b="day;y 13.01.2024;(1.200,50) 14.01.2024;3,5")
    assert cells(folder)["y"] == [1, -1200.5, 3.5]


def test_rows_that_differ_only_in_a_long_code_are_no_repeats(feed, cells):
    assert cells(feed(a="id,y 123456789012345678,1", b="id,y 123456789012345679,1"), "y ~ 1")["y"] == [1, 1]


def test_rows_that_are_equal_by_nature_need_a_choice(feed, cells, refusal):
    folder = feed(a="y,x 1,0 1,0", b="y,x 1,0 1,0 1,0")
    assert "repeats: keep" in refusal(folder)
    assert len(cells(folder, data={"repeats": "drop"})["y"]) == 3


def test_join(feed, make_job, plain, refusal):
    folder = feed(a="y,shop 1,007 2,8 3,9 4,", shops="code;area 007;1,5 8;2,5 A1;3 ;9")
    join = {"join": {"path": "in/shops.csv", "by": {"shop": "code"}}}
    sources = read(make_job(folder, "y ~ area", data=join))
    assert plain(sources.table)["area"] == [1.5, 2.5, None, None]
    assert sources.reshaped.joins[0].unmatched == 2
    feed(shops="code,area 007,1 8,2")
    assert read(make_job(folder, "y ~ area", data=join)).sha256 != sources.sha256
    for table, problem in [
        ("code,area 8,1 8,2", 'shops.csv:3: the key "8" is in the lookup table twice'),
        ("code,area A,1 B,2", "no row has a match"),
        ("code,area,y 8,1,1", 'have the column "y"'),
    ]:
        feed(shops=table)
        assert problem in refusal(folder, "y ~ area", data=join)


@pytest.mark.parametrize(
    ("days", "every", "totals"),
    [
        (pd.date_range("2024-01-03", "2024-01-23"), "week", [7, 7]),
        (pd.bdate_range("2024-01-01", "2024-01-12"), "week", [5, 5]),
        (pd.date_range("2024-01-01", "2024-03-30"), "month", [31, 29]),
        (pd.date_range("2024-01-01", "2024-02-26", freq="7D"), "month", [5, 4]),
        (pd.date_range("2024-01-01", periods=3, freq="MS"), "month", [1, 1, 1]),
    ],
)
def test_incomplete_periods_are_left_out(cells, days, every, totals):
    columns = {"day": list(days.strftime("%F")), "y": [1] * len(days)}
    keys = {"time": "day", "every": every, "sum": "y"}
    assert cells(columns, "y ~ 1", data={"aggregate": keys})["y"] == totals
    assert sum(cells(columns, "y ~ 1", data={"aggregate": keys | {"incomplete": "keep"}})["y"]) == len(days)


def test_a_total_with_a_gap_is_missing(cells, refusal):
    columns = {"g": list("bbaa"), "y": [1, None, 2, 3], "x": [1, None, 2, 4]}
    keys = {"by": "g", "sum": "y", "mean": {"m": "2 * x"}, "count": "n"}
    assert cells(columns, data={"aggregate": keys}) == {"g": ["a", "b"], "y": [5, None], "m": [6, 2], "n": [2, 2]}
    assert "keeps only the columns" in refusal(columns, data={"aggregate": keys, "filter": "x > 1"})


@pytest.mark.parametrize(
    "times",
    [(2001, 2002, 2004), ("2024-01-31", "2024-02-29", "2024-04-30"), ("2024-01-01", "2024-01-08", "2024-01-22")],
)
def test_lags_follow_time_and_respect_gaps(cells, refusal, times):
    columns = {"t": [times[i] for i in (2, 1, 0, 1)], "g": list("aaab"), "y": [8, 3, 1, 5]}
    keys = {"columns": "y", "time": "t", "by": "g"}
    found = cells(columns, data={"lag": keys | {"steps": [1, 2]}, "diff": keys})
    assert (found["y_lag1"], found["y_lag2"]) == ([None, 1, None, None], [3, None, None, None])
    assert found["y_diff1"] == [None, 2, None, None]
    assert "several rows" in refusal(columns, data={"lag": keys | {"by": []}})


@pytest.mark.parametrize("data", [{"path": []}, {"path": [["a"]]}, {"aggregate": {"sum": "y"}}, {"repeats": {"a": 1}}])
def test_bad_keys_are_refused(make_job, data):
    with pytest.raises(InputError):
        make_job("y\n1\n", data=data)


@pytest.fixture
def weekly(tmp_path):
    """Ten overlapping exports. Halfway, a column is renamed and another appears; one has semicolons and a title."""
    rng = np.random.default_rng(1)
    rows = pd.merge(
        pd.Series(pd.date_range("2024-01-01", periods=73), name="date"), pd.Series(list("ABCDE"), name="shop"), "cross"
    )
    rows = rows.assign(temp=rng.normal(10, 5, len(rows)).round(1), sales=rng.normal(100, 9, len(rows)).round(2))
    (tmp_path / "exports").mkdir()
    for week in range(10):
        own, path = rows[35 * week : 35 * week + 50], tmp_path / "exports" / f"week-{week + 1}.csv"
        own = own.rename(columns={"sales": "takings"}) if week < 5 else own.assign(note="x")
        text = (
            "Weekly sales\n\n" + own.to_csv(index=False, sep=";", decimal=",") if week == 3 else own.to_csv(index=False)
        )
        path.write_text(text)
    (tmp_path / "shops.csv").write_text("shop,area\nA,10\nB,25\nC,30\nD,55\n")
    data = {"path": "exports", "rename": {"takings": "sales"}, "join": {"path": "shops.csv", "by": "shop"}}
    data |= {"aggregate": {"by": ["shop", "area"], "time": "date", "every": "week", "sum": "sales", "mean": "temp"}}
    spec = {"data": data | {"lag": "sales", "diff": "temp"}, "models": "sales ~ sales_lag1 + temp_diff1 + area"}
    (tmp_path / "weekly.yaml").write_text(yaml.safe_dump(spec))
    return spec


def test_the_data_section_says_what_was_done(weekly, make_job):
    job = make_job(None, weekly["models"], data=weekly["data"])
    text = " ".join(text_of(document_of(job, study_all(job, read_all(job)))).split())
    for said in (
        "The 10 files from exports/week-1.csv to exports/week-10.csv have 500 rows.",
        "left out 135 rows of exports/week-2.csv, exports/week-3.csv and 7 other files",
        "The column note is absent from",
        "The column takings was read as sales.",
        "It has no match for 73 rows, as with “E”.",
        "only part of the week beginning 2024-03-11. It was left out, with 15 rows.",
        "sales_lag1 is the value of sales 1 week earlier",
    ):
        assert said in text


def test_output_among_the_exports_and_verify(weekly, run, tmp_path):
    new = {"columns": {"sales_lag1": [700], "temp_diff1": [1], "shop": ["B"]}}
    (tmp_path / "weekly.yaml").write_text(yaml.safe_dump(weekly | {"predict": new}))
    done = run("build", "weekly.yaml", "-f", "json", "-f", "csv", "-f", "pdf", "-o", "exports", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert len(read(load(tmp_path / "weekly.yaml")).reading.files) == 10
    verify = ("verify", "exports/weekly.pdf", "--data", "exports")
    (tmp_path / "exports/week-11.csv").write_text("date,shop,temp,sales\n2024-03-14,A,1,1\n")
    assert run(*verify, "--data", "shops.csv", cwd=tmp_path).returncode == 0
    assert "also read 'shops.csv'" in run(*verify, cwd=tmp_path).stderr
    with (tmp_path / "exports/week-7.csv").open("a") as file:
        file.write("\n")
    done = run(*verify, "--data", "shops.csv", cwd=tmp_path)
    assert (done.returncode, "week-7.csv is not the file" in done.stdout) == (3, True)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("aggregated", [True, False])
def test_the_script_repeats_every_step(weekly, run, tmp_path, aggregated):
    if not aggregated:
        data = {key: weekly["data"][key] for key in ("path", "rename", "join")}
        data["lag"] = {"columns": "temp", "time": "date", "by": "shop", "steps": 7}
        new = {"columns": {"shop": ["B"], "temp_lag7": [3]}}
        spec = {"data": data, "models": "sales ~ temp_lag7 + area", "predict": new}
        (tmp_path / "weekly.yaml").write_text(yaml.safe_dump(spec))
    done = run("build", "weekly.yaml", "-f", "json", "-f", "r", "-o", ".", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    code = 'source("weekly.r"); cat("SLOPES", sprintf("%.12g", coef(fit)))'
    in_r = subprocess.run(["Rscript", "-e", code], cwd=tmp_path, capture_output=True, text=True)
    assert in_r.returncode == 0, in_r.stderr
    ours = [row["estimate"] for row in json.loads((tmp_path / "weekly.json").read_text())["models"][0]["coefficients"]]
    assert list(map(float, re.findall("SLOPES (.*)", in_r.stdout)[0].split())) == pytest.approx(ours)
