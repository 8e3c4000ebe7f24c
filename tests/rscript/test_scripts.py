"""The script, run by R, gives the report's numbers."""

import csv
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from reportgen.data import read
from reportgen.pipeline import study
from reportgen.report.rscript import r_script
from reportgen.spec.load import load
from tests.rscript.running import check_agreement, in_r, needs_r, run_scripts
from tests.test_docs import AS_OF

EVERY_EXAMPLE = sorted((Path(__file__).parents[2] / "examples").glob("*/*.yaml"))
EXAMPLES = [
    path for path in EVERY_EXAMPLE if (spec := load(path, as_of=AS_OF).spec).models and not spec.evaluation.side_by_side
]  # those that are one regression
HOSTILE = 'a"); stop("ran"); ("\\'
SPLIT = {"train": 0.6, "validation": 0.2, "test": 0.2}
FOLDS = {"folds": 4}
TWO = {"line": "y ~ x", "logged": "log(y) ~ x + g"}


def binomial(formula, **options):
    return {"formula": formula, "family": "binomial", **options}


SPECS = {
    "plain": {"models": {"m": "y ~ x + g"}},
    "dot": {"data": {"id": "firm"}, "models": {"m": "y ~ . - note - part - rare - day - odd - zip"}},
    "derive and filter": {
        "data": {"missing": [-99], "derive": {"r": "X / gap", "c": "r - mean(r, na.rm = T)"}, "filter": "gap > 2"},
        "variables": {"k": {"reference": 2}, "g": {"levels": ["cherry", "apple", "Banana"]}},
        "models": {"m": "y ~ c + k + g + `my col`"},
    },
    "hostile text": {
        "data": {"filter": "odd != '" + HOSTILE.replace("\\", "\\\\") + "' | x > 3"},
        "models": {HOSTILE: "y ~ odd", "b\nstop()": "y ~ x"},
    },
    "dates": {
        "data": {"filter": 'day > "2023-01-20"', "window": {"column": "day", "days": 200}},
        "models": {"m": "y ~ day + months(day) + log(max(day) - day + 1) + sqrt(day - as.Date('2022-01-01'))"},
    },
    "sweep": {
        "models": {"curve": {"formula": "y ~ poly(x, d)", "sweep": {"d": "1..10"}}, "spline": "y ~ ns(x, 3)"},
        "evaluation": {"split": SPLIT, "seed": 7, "sampler": "rounding", "refit": True},
        "predict": "new.csv",
    },
    "two sweeps": {
        "models": {
            "grid": {"formula": "y ~ ns(x, df) + I(w^p)", "sweep": {"df": [2, 4], "p": [-1, 0.5]}},
            "left": {"formula": "y^power ~ x", "sweep": {"power": [0.25, 0.5, 2]}},
        },
    },
    "one standard error": {
        "models": {"curve": {"formula": "y ~ poly(x, d, raw = TRUE)", "sweep": {"d": [4, 3, 2, 1]}}},
        "evaluation": {"cross_validation": FOLDS, "select": {"rule": "one_se", "metric": "mae"}},
    },
    "learnt in each fold": {
        "models": {
            "a": "y ~ I((x - mean(x))^2) + I(scale(w)^3) + cut(k, 2)",
            "b": "y ~ relevel(g, 'cherry') + ns(x, knots = median(x))",
        },
        "evaluation": {"cross_validation": {"folds": "loo"}},
    },
    "left sides": {
        "models": {
            "root": "sqrt(y) ~ x",
            "shifted": "log(y + 1, 2) ~ x",
            "inverse": "1 / y ~ x",
            "power": "y^0.25 ~ x",
            "smeared": {"formula": "log(y) ~ x", "smearing": True},
            "scaled": "scale(y) ~ w",
        },
        "evaluation": {"split": SPLIT},
    },
    "intercept alone": {"models": {"m": "y ~ 1"}, "evaluation": {"split": SPLIT, "cross_validation": FOLDS}},
    "codes": {"variables": {"zip": {"levels": ["010", "007"]}}, "models": {"m": "y ~ zip"}},
    "derived for new rows": {
        "data": {"derive": {"c": "x - mean(x)", "z": "scale(x^2)"}, "filter": "x > 2"},
        "variables": {"g": {"reference": "cherry"}},
        "models": {"m": "y ~ c + z + g"},
        "predict": "new.csv",
    },
    "ratio": {"models": {"m": "y / w ~ x"}, "evaluation": {"cross_validation": {"column": "k"}}},
    "logged predictions": {"models": {"m": "log(y) ~ x"}, "predict": "new.csv", "report": {"confidence": 0.9}},
    "unseen level": {"models": {"a": "y ~ x + rare", "b": "y ~ x"}, "evaluation": {"cross_validation": FOLDS}},
    "unseen new level": {"models": {"m": "y ~ x + g"}, "predict": {"columns": {"x": [1, 2], "g": ["fig", "apple"]}}},
    "weights": {
        "models": {"m": {"formula": "y ~ x", "weights": "w", "std_errors": "HC3"}},
        "evaluation": {"split": {"column": "part"}, "cross_validation": {"folds": 3, "repeats": 2}},
    },
    "clusters": {
        "models": {"m": {"formula": "y ~ x", "std_errors": {"cluster": "firm"}}, "n": "y ~ 1"},
        "evaluation": {"group": "firm", "split": {"train": 0.7, "test": 0.3}, "cross_validation": FOLDS},
    },
    "stratified": {"models": TWO, "evaluation": {"stratify": "y", "split": SPLIT, "cross_validation": FOLDS}},
    "stratified groups": {
        "data": {"derive": {"large": "firm > 8"}},
        "models": TWO,
        "evaluation": {
            "stratify": "large",
            "group": "firm",
            "split": SPLIT,
            "cross_validation": {**FOLDS, "repeats": 3},
        },
    },
    "time": {
        "models": TWO,
        "evaluation": {"time": "day", "split": {"train": 0.8, "test": 0.2}, "cross_validation": FOLDS},
    },
    "logistic": {
        "models": {"logit": binomial("won ~ x"), "probit": binomial("won ~ x + g", link="probit")},
        "evaluation": {"stratify": "won", "select": {"metric": "auc"}, "threshold": 0.4},
        "predict": "new.csv",
    },
    "proportions": {
        "data": {"derive": {"share": "count / (count + k)"}},
        "models": {"m": {"formula": "share ~ x", "family": "quasibinomial"}},
    },
    "new rows for an intercept": {"models": {"m": binomial("won ~ 1")}, "predict": {"columns": {"x": [1, 2]}}},
    "True and False": {"data": {"filter": "heavy | x > 4"}, "models": {"m": "y ~ x + heavy"}},
    "factor response": {"models": {"m": binomial("factor(as.numeric(count > 3)) ~ x")}},
    "empty column": {"data": {"path": "margin.csv"}, "models": {"m": "y ~ x"}},
    "numbers as text": {"data": {"path": "texts.xlsx"}, "models": {"m": "y ~ x"}},
    "trials": {"models": {"m": binomial("cbind(count, k) ~ x")}, "evaluation": {"cross_validation": FOLDS}},
    "counts": {
        "models": {
            family: {"formula": f"count ~ {right}", "family": family}
            for family, right in (("poisson", "x + offset(log(w))"), ("quasipoisson", "g"), ("negative_binomial", "x"))
        },
        "evaluation": {"split": SPLIT, "select": {"model": "negative_binomial"}},
    },
    "gamma": {"models": {"m": {"formula": "y ~ x", "family": "gamma", "link": "log", "std_errors": "HC1"}}},
    "smooth": {"models": {"m": "y ~ s(x) + g"}, "evaluation": {"split": SPLIT}},
    "inline": {
        "data": {"path": None, "columns": {"x": [1, 2, None, 4, 5, 7], "y": [2, 3, 4, "?", 9, 8], "g": list("abaabb")}},
        "models": {"m": "y ~ x + g"},
    },
    "continental": {"data": {"path": "continental.csv"}, "models": {"m": "Größe ~ price + share + day + X"}},
    "untidy": {
        "data": {"path": "untidy.csv"},
        "variables": {"sex": {"levels": ["Male", "Female"]}},
        "models": {"m": "y ~ sex + g + at"},
    },
    "workbook": {"data": {"path": "book.xlsx", "sheet": "Rows"}, "models": {"m": "y ~ x + g + day"}},
    "stata": {"data": {"path": "rows.dta"}, "models": {"m": "y ~ x + g"}},
    "json": {"data": {"path": "rows.json"}, "models": {"m": "y ~ x + g"}},
}


def make_columns(n=80):
    rng = np.random.default_rng(4)
    x = rng.uniform(1, 9, n).round(2)
    return {
        "y": np.exp(1 + 0.25 * x + rng.normal(0, 0.2, n)).round(3),
        "x": x,
        "w": rng.uniform(1, 3, n).round(2),
        "k": rng.integers(1, 4, n),
        "g": rng.choice(["apple", "Banana", "cherry"], n),
        "my col": rng.normal(size=n).round(2),
        "gap": rng.choice(["1", "3", "4.5", "8", "?", "-99.0"], n),
        "firm": rng.integers(1, 21, n),
        "day": [date(2023, 1, 1) + timedelta(int(days)) for days in rng.integers(0, 150, n)],
        "won": np.where(rng.random(n) < x / 10, "yes", "no"),
        "count": rng.negative_binomial(3, 3 / (3 + x)),
        "part": rng.choice(["Train", "Train", "Test"], n),
        "rare": ["solo", *rng.choice(["p", "q"], n - 1)],
        "odd": rng.choice([HOSTILE, "plain", "x`y"], n),
        "zip": rng.choice(["007", "010"], n),
        "note": [f"private {number}" for number in range(n)],
        "heavy": rng.random(n) < 0.5,
    }


def write_csv(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import pandas as pd

    folder, columns = tmp_path_factory.mktemp("rscript"), make_columns()
    write_csv(folder / "rows.csv", columns)
    write_csv(folder / "new.csv", {"x": [2, 5, 9.5], "g": ["apple", "cherry", "apple"]})
    lines = [
        f"{number};{y};{x * 1000:_.2f} €;{w}%;".replace(".", ",").replace("_", ".") + f"{day:%d.%m.%Y}"
        for number, (y, x, w, day) in enumerate(zip(*(columns[name] for name in ("y", "x", "w", "day")), strict=True))
    ]
    text = "\n".join(["Verkäufe 2023", "", ";Größe;price;share;day", *lines, "", "Source: our shop", ""])
    (folder / "continental.csv").write_text(text, encoding="cp1252")
    untidy = [
        f'{y},{["Male", "male", "Female"][k - 1]}," {g}"," {day} {8 + count % 12}:30",'.replace('" cherry', '"cherry')
        for y, k, g, day, count in zip(*(columns[name] for name in ("y", "k", "g", "day", "count")), strict=True)
    ]
    (folder / "untidy.csv").write_text("\n".join(["y,sex,g,at", *untidy, ""]))
    frame = pd.DataFrame({name: columns[name] for name in ("y", "x", "g", "day")})
    write_csv(folder / "margin.csv", {"y": columns["y"], "x": columns["x"], "": [""] * len(frame)})
    frame.astype({"x": str}).to_excel(folder / "texts.xlsx", index=False)
    frame.to_excel(folder / "book.xlsx", sheet_name="Rows", index=False, startrow=2)
    frame.drop(columns="day").astype({"g": "category"}).to_stata(folder / "rows.dta", write_index=False)
    frame.drop(columns="day").to_json(folder / "rows.json", orient="records")
    return folder


def job_of(spec, folder):
    data = {key: value for key, value in {"path": "rows.csv", **spec.get("data", {})}.items() if value is not None}
    return load({**spec, "data": data}, folder=folder, as_of=date(2023, 9, 1))


def script_of(spec, folder, **options):
    job = job_of(spec, folder)
    return r_script(job, study(job, read(job)), **options)


@pytest.fixture(scope="module")
def outcomes(folder):
    jobs = {name: job_of(spec, folder) for name, spec in SPECS.items()}
    batch = job_of({"models": {"m": "y ~ x"}, "batch": {"by": "g"}, "predict": "new.csv"}, folder)
    jobs["one group"] = batch.for_group("apple")
    examples = {path: load(path, as_of=AS_OF) for path in EXAMPLES}
    return run_scripts(jobs | {path: job for path, job in examples.items() if not job.spec.data.sql}, folder)


@needs_r
@pytest.mark.parametrize("name", [*SPECS, "one group", *EXAMPLES], ids=lambda name: getattr(name, "stem", name))
def test_r_gives_our_numbers(name, outcomes):
    if name not in outcomes:
        pytest.skip("its rows come from a database")
    check_agreement(*outcomes[name])
    assert max(map(len, outcomes[name][1].splitlines())) <= 95


@needs_r
@pytest.mark.parametrize("path", [path for path in EVERY_EXAMPLE if path not in EXAMPLES], ids=lambda path: path.stem)
def test_the_scripts_of_other_examples_run_to_their_end(path, tmp_path):
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    assert in_r(tmp_path / path.name, "nrow(d) > 0", tmp_path) == [True]


def test_a_one_model_script_is_short_and_private(folder):
    script = script_of({"data": {"path": str(folder / "rows.csv")}, "models": {"m": "y ~ x"}}, folder)
    assert len([line for line in script.splitlines() if line]) <= 13
    assert '"rows.csv"' in script
    assert str(folder) not in script
    assert "note" not in script


def test_a_printed_script_leaves_out_long_inline_data(folder):
    columns = {"x": list(range(300)), "y": [1000.5 + number % 7 for number in range(300)]}
    spec = {"data": {"path": None, "columns": columns}, "models": {"m": "y ~ x"}}
    assert "1003.5" in script_of(spec, folder)
    assert "1003.5" not in script_of(spec, folder, printed=True)


@needs_r
def test_a_script_leaves_its_rows_in_d(folder):
    spec = {"data": {"path": "rows.csv", "filter": "x > 8"}, "models": {"m": "y ~ x"}}
    assert in_r(spec, "d$x", folder) == [x for x in make_columns()["x"] if x > 8]
