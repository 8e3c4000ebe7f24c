"""Seeded properties: a table reads back equal from any dialect, and no file ends in a traceback."""

import csv
import io
import random
from contextlib import suppress
from datetime import date, timedelta

import pandas as pd
import pytest

from reportgen.errors import InputError

WORDS = ["São Paulo", "Zürich", "None", "a, b", 'the "old" mill', "x;y", "p|q", "<b>", "two\nlines", "café €"]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d"]


def random_table(rng):
    count = rng.choice([4, 12, 40, 400])
    start = date(2021, 3, 25)  # the first row shows which is the day, and which the decimal mark
    table = {
        "y": [1234.5, *(round(rng.uniform(-1e6, 1e6), 2) for _ in range(count))],
        "count": [7.0, *(rng.choice([None, *map(float, rng.sample(range(5000), 5))]) for _ in range(count))],
        "town name": ["Zürich", *(rng.choice([*WORDS, None]) for _ in range(count))],
        "day": [str(start + timedelta(rng.randrange(900) if row else 0)) for row in range(count + 1)],
        "flag": ["TRUE", "FALSE", *(rng.choice(["TRUE", "FALSE", None]) for _ in range(count - 1))],
    }
    names = ["y", *rng.sample(list(table)[1:], rng.randint(1, 4))]
    return {name: table[name] for name in rng.sample(names, len(names))}


def random_dialect(table, rng):
    separator = rng.choice(",;\t| ")
    decimal, thousands = rng.choice([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")])
    money, date_format = rng.choice(["{}", "{}", "${}", "{} €"]), rng.choice(DATE_FORMATS)
    gap = "NA" if separator == " " else rng.choice(["", "NA"])

    def spell(name, value):
        if value is None:
            return rng.choice([gap, "N/A", "?"]) if name == "count" else gap
        if isinstance(value, float):
            text = f"{value:,.2f}" if name == "y" else f"{value:,.0f}"
            return money.format(text.translate({ord(","): thousands, ord("."): decimal}))
        return date.fromisoformat(value).strftime(date_format) if name == "day" else value

    rows = [
        list(table),
        *([spell(*cell) for cell in zip(table, row, strict=True)] for row in zip(*table.values(), strict=True)),
    ]
    if separator != " ":
        rows = decorated(rows, rng)
    text = io.StringIO()
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def decorated(rows, rng):
    width = len(rows[0])
    if rng.random() < 0.3:
        rows.insert(rng.randrange(1, len(rows)), rng.choice([[], [""] * width]))
    if rng.random() < 0.3:
        rows = [["Quarterly figures"], [], *rows]
    if rng.random() < 0.3:
        rows += [[], ["Source: our own records"]]
    if rng.random() < 0.3:
        rows = [[*row, ""] for row in rows]
    return [[f" {cell} " for cell in row] for row in rows] if rng.random() < 0.2 else rows


@pytest.mark.parametrize("seed", range(150))
def test_any_dialect_reads_back_equal(cells, seed):
    rng = random.Random(seed)
    table = random_table(rng)
    assert cells(random_dialect(table, rng)) == table


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path, row_group_size=7),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "tsv.bz2": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("seed", range(3))
def test_any_format_reads_back_equal(cells, tmp_path, suffix, seed):
    table = {name: values[:30] for name, values in random_table(random.Random(seed)).items()}
    WRITERS[suffix](pd.DataFrame(table), tmp_path / f"data.{suffix}")
    assert cells(tmp_path / f"data.{suffix}") == table


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(150))
def test_a_mangled_file_gives_rows_or_our_own_error(dataset, seed):
    rng = random.Random(seed)
    content = bytearray(random_dialect(random_table(rng), rng)[: rng.choice([8, 40, 400])])
    for _ in range(rng.randrange(8)):
        place = rng.randrange(len(content) + 1)
        content[place : place + rng.randrange(3)] = rng.choice(
            [b"", b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-"]
        )
    with suppress(InputError):
        used = dataset(bytes(content))
        assert 0 < len(used.table) <= used.summary.rows_read
