"""Queries, on SQLite and on a PostgreSQL server of the tests' own."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

import psycopg
import pytest

from reportgen.data import input_paths

PASSWORD = "s3cr3t/word"
TABLE = """
CREATE TABLE sales (day date, shop text, y numeric(8, 2), staff integer);
INSERT INTO sales VALUES
    ('2024-03-01', 'north', 10.5, 1), ('2024-03-08', 'north', 12.25, NULL),
    ('2024-03-15', 'north', 14, 3), ('2024-03-08', 'south', 99, 4);
CREATE TABLE parts (code text, y integer);
INSERT INTO parts VALUES ('7', 1), ('007', 2), ('1.1', 3), ('1.10', 4);
"""


@pytest.fixture(scope="module")
def postgres():
    """The URL of a new server that listens only on a socket in its own folder."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if programs is None:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *args):
            command = [programs.with_name(program), "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        run(
            "initdb", "-U", "analyst", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale", "-EUTF8"
        )
        run("pg_ctl", "start", "-l", "log", "-o", f"-c listen_addresses= -k {folder} -p 5432 -F")
        try:
            with psycopg.connect(host=folder, port=5432, user="analyst", password=PASSWORD, dbname="postgres") as db:
                db.execute(TABLE)
            yield f"postgresql://analyst:s3cr3t%2Fword@/postgres?host={folder}&port=5432"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "sales.db")) as db:
        db.executescript(TABLE)
    return f"sqlite:///{tmp_path}/sales.db"


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, monkeypatch):
    monkeypatch.setenv("SALES_URL", request.getfixturevalue(request.param))
    return request.param


def query(text):
    return {"sql": {"query": text, "url_env": "SALES_URL"}}


def test_parameters_are_bound(cells, database):
    text = "SELECT day, y, staff FROM sales WHERE shop = :shop AND day <= :as_of AND y > :least ORDER BY day;"
    rows = cells(None, data=query(text), params={"shop": "north", "least": 1}, as_of=date(2024, 3, 10))
    assert rows == {"day": ["2024-03-01", "2024-03-08"], "y": [10.5, 12.25], "staff": [1, None]}


@pytest.mark.parametrize(
    ("condition", "value", "expected"),
    [
        ("sales WHERE y / staff <= :p", "5", [14]),
        ("sales WHERE :p >= y / staff", "10.50", [10.5, 14]),
        ("sales WHERE staff < :p", "3.5", [10.5, 14]),
        ("sales WHERE staff + 1 = :p", "2", [10.5]),
        ("sales WHERE y = :p", "10.50", [10.5]),
        ("sales WHERE y > :p * :p", "4", [99]),
        ("sales WHERE y + 0 BETWEEN :p AND 20", "1.3e1", [14]),
        ("sales WHERE substr(CAST(day AS text), 9, 2) = :p", "15", [14]),
        ("sales WHERE substr(CAST(day AS text), 9, 2) >= :p", "10", [14]),
        ("sales WHERE day > CAST(:as_of AS date) AND :p = 'x'", "x", [14]),
        ("sales WHERE day > :as_of::date AND shop <> ' :odd' -- or :other", "", [14]),
        ("parts WHERE code = :p", "7", [1]),
        ("parts WHERE code = :p AND y < :p / 2.0", "7", [1]),
        ("parts WHERE :p = code", "7", [1]),
        ("parts WHERE code = :p", "007", [2]),
        ("parts WHERE code IN ('x', :p)", "1.10", [4]),
    ],
)
def test_parameters_have_the_type_that_their_place_needs(cells, database, condition, value, expected):
    data = query(f"SELECT y FROM {condition}")
    assert cells(None, "y ~ 1", data=data, params={"p": value}, as_of=date(2024, 3, 10)) == {"y": expected}


@pytest.mark.parametrize(
    ("condition", "year", "rows"),
    [
        ("day >= :p", 2024, 4),
        ("day >= :p", 2025, 0),
        ("sales.day < :p", 2025, 4),
        (':p > "day"', 2025, 4),
        ("day NOT BETWEEN :p AND :p + 1", 2024, 0),
        ("y * 100 + staff > :p", 1400, 2),
        ("CASE WHEN y > 50 THEN 3000 ELSE 0 END > :p", 2024, 1),
    ],
)
def test_sqlite_compares_a_date_with_a_year(cells, sqlite, monkeypatch, condition, year, rows):
    monkeypatch.setenv("SALES_URL", sqlite)
    data = query(f"SELECT count(*) AS y FROM sales WHERE {condition}")
    assert cells(None, "y ~ 1", data=data, params={"p": year}) == {"y": [rows]}


def test_arithmetic_on_dates(cells, refusal, database):
    keys = {"params": {"days": 7}, "as_of": date(2024, 3, 20)}
    data = query("SELECT y FROM sales WHERE day > :as_of - :days")
    if database == "sqlite":
        assert "date(:as_of, '-7 days')" in refusal(None, "y ~ 1", data=data, **keys)
        assert "no type for dates" in refusal(None, "y ~ 1", data=query("SELECT CAST(day AS date) AS y FROM sales"))
        data = query("SELECT y FROM sales WHERE day > date(:as_of, '-' || :days || ' days')")
    assert cells(None, "y ~ 1", data=data, **keys) == {"y": [14]}


def test_a_parameter_is_only_a_value(refusal, database):
    text = "SELECT y FROM sales WHERE shop = :shop"
    assert "has no rows" in refusal(None, "y ~ 1", data=query(text), params={"shop": "x' OR 'a' = 'a"})


@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM sales",
        "SELECT 1 AS y; COMMIT; DELETE FROM sales",
        "WITH one AS (SELECT 1) DELETE FROM sales RETURNING y",
    ],
)
def test_nothing_can_be_written(refusal, cells, database, text):
    message = refusal(None, "y ~ 1", data=query(text))
    assert "one SELECT" in message or "readonly" in message.replace("-", "")
    assert len(cells(None, data=query("SELECT * FROM sales"))["y"]) == 4


def test_faults_in_the_query(refusal, database):
    assert "absent" in refusal(None, data=query("SELECT * FROM absent"))
    assert 'Did you mean "shop"?' in refusal(None, data=query("SELECT :shpo AS y"), params={"shop": "north"})


def test_no_password_is_shown(refusal, dataset, postgres, monkeypatch):
    monkeypatch.setenv("SALES_URL", postgres)
    assert "s3cr3t" not in repr(dataset(None, "y ~ staff", data=query("SELECT * FROM sales")).summary)
    assert "s3cr3t" not in refusal(None, data=query(f"SELECT CAST('{PASSWORD}' AS integer)"))
    for broken in ("s3cr3t-wrong", "s3cr3t@word"):
        monkeypatch.setenv("SALES_URL", postgres.replace("s3cr3t%2Fword", broken))
        assert "s3cr3t" not in refusal(None, data=query("SELECT 1"))


@pytest.mark.parametrize(
    ("url", "message"),
    [("", "SALES_URL is not set"), ("s3cr3t", "does not hold a database URL"), ("sqlite:///no.db", "no SQLite file")],
)
def test_faults_in_the_url(refusal, monkeypatch, tmp_path, url, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SALES_URL", url)
    shown = refusal(None, data=query("SELECT 1"))
    assert message in shown and "s3cr3t" not in shown
    assert not list(tmp_path.iterdir())


def test_a_sqlite_file_is_an_input(make_job, sqlite, monkeypatch, tmp_path):
    monkeypatch.setenv("SALES_URL", sqlite)
    assert input_paths(make_job(None, data=query("SELECT 1"))) == (tmp_path / "sales.db",)
