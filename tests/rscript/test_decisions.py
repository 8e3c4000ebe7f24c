"""The script follows what the readers and the fits decided, or stops."""

import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reportgen.data import read
from reportgen.pipeline import study
from reportgen.report.rscript import r_script
from reportgen.results.model import RCall
from tests.rscript.running import check_agreement, in_r, needs_r, run_scripts
from tests.rscript.test_scripts import FOLDS, HOSTILE, TWO, job_of, make_columns, write_csv

pytestmark = needs_r

SAVE = """
d <- read.csv("rows.csv")[c("y", "x", "k", "g")]
saveRDS(transform(d, x = as.character(x), g = ordered(g, c("cherry", "apple", "Banana"))), "typed.rds")
save(d, file = "space.RData")
haven::write_xpt(d, "rows.xpt")
haven::write_sav(transform(d, k = haven::labelled(k, c(low = 1, high = 3)),
  x = haven::labelled(replace(x, 1:4, -9), c(Refused = -9))), "labelled.sav")
"""
FILES = ("typed.rds", "space.RData", "rows.xpt", "labelled.sav", "rows.zip", "comments.csv")
SPECS = {
    **{name: {"data": {"path": name}, "models": {"m": "y ~ x + k + g"}} for name in FILES},
    "label rows": {"data": {"path": "labels.xlsx", "label_rows": 1}, "models": {"m": "y ~ x"}},
    "repeated names": {"data": {"path": "twice.csv", "repeated_names": "number"}, "models": {"m": "y ~ x + x.1"}},
    "spellings": {
        "data": {"path": "spelt.csv"},
        "variables": {
            "area": {"strip": "m2"},
            "born": {"first_year": 1930, "format": "%d/%m/%y"},
            "lap": {"format": "m:ss", "unit": "minutes"},
        },
        "models": {"m": "y ~ area + born + lap + at"},
    },
    "text of stacked names": {
        "data": {"stack": ["x", "w"], "derive": {"first": "startsWith(name, 'x')"}},
        "models": {"m": "value ~ first + y"},
    },
    "stack": {"data": {"stack": ["x", "w"], "filter": "value > 2"}, "models": {"m": "value ~ name + y"}},
    "small smooth": {
        "data": {"derive": {"z": "round(x)"}},
        "models": {"m": "y ~ s(z)"},
        "evaluation": {"time": "day", "split": {"train": 0.8, "test": 0.2}},
    },
    "starting values": {"models": {"m": {"formula": "count ~ x", "family": "gaussian", "link": "log"}}},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, columns = tmp_path_factory.mktemp("decisions"), make_columns()
    write_csv(folder / "rows.csv", columns)
    subprocess.run(["Rscript", "-e", SAVE], cwd=folder, check=True)
    with zipfile.ZipFile(folder / "rows.zip", "w") as archive:
        archive.write(folder / "rows.csv", "inner/rows.csv")
    lines = (folder / "rows.csv").read_text().splitlines()
    (folder / "comments.csv").write_text("\n".join(["# made today", *lines[:9], "# a pause", *lines[9:], ""]))
    (folder / "twice.csv").write_text("\n".join([lines[0].replace(",w,", ",x,"), *lines[1:], ""]))
    rows = [("Yield", "How much?"), *zip(columns["y"], columns["x"], strict=True)]
    pd.DataFrame(rows, columns=["y", "x"]).to_excel(folder / "labels.xlsx", index=False)
    spelt = {
        "y": columns["y"],
        "area": [f"{x} m2" for x in columns["x"]],
        "born": [f"15/03/{40 + 2 * firm}" for firm in columns["firm"]],
        "lap": [f"{k}:{10 + count}" for k, count in zip(columns["k"], columns["count"], strict=True)],
        "at": [f"{day}T10:30:00+0{k}:00" for day, k in zip(columns["day"], columns["k"], strict=True)],
    }
    write_csv(folder / "spelt.csv", spelt)
    return folder


@pytest.fixture(scope="module")
def outcomes(folder):
    return run_scripts({name: job_of(spec, folder) for name, spec in SPECS.items()}, folder)


def run(script, folder):
    (folder / "own.R").write_text(script, encoding="utf-8")
    return subprocess.run(["Rscript", "own.R"], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("name", SPECS)
def test_r_gives_our_numbers(name, outcomes):
    check_agreement(*outcomes[name])


def test_starting_values_are_given_where_r_finds_none(outcomes):
    assert "start = " in outcomes["starting values"][1]


def test_a_script_stops_where_r_reads_a_column_otherwise(outcomes, folder):
    script = outcomes["typed.rds"][1].replace('"cherry", "apple"', '"apple", "cherry"')
    assert "not all TRUE" in run(script, folder).stderr


def test_a_wrong_winner_is_seen(folder):
    job = job_of({"models": TWO, "evaluation": {"cross_validation": FOLDS}}, folder)
    analysis, script, found = run_scripts({"two": job}, folder)["two"]
    (loser,) = TWO.keys() - {analysis.selected}
    with pytest.raises(AssertionError) as failure:
        check_agreement(replace(analysis, selected=loser), script, found | {"best": [loser]})
    assert "scores[analysis.selected]" in str(failure.traceback[-1].statement)


@pytest.mark.parametrize(
    ("r_call", "said"),
    [
        (RCall("stats", "lm", lines=("f <- formula", "lm(f, rows)"), predict="predict(fit, rows)"), "cv_scores"),
        (RCall("stats", "lm"), "are not repeated here"),
        (None, "R has no call"),
    ],
)
def test_a_script_runs_whatever_a_kind_gives(r_call, said, folder):
    job = job_of({"models": TWO, "evaluation": {"cross_validation": FOLDS}}, folder)
    analysis = study(job, read(job))
    models = tuple(replace(model, kind="other", r_call=r_call) for model in analysis.models)
    script = r_script(job, replace(analysis, models=models))
    assert said in script
    assert run(script, folder).returncode == 0, script


def test_each_analysis_and_each_rival_has_its_own_rows(folder):
    analyses = {
        f"{HOSTILE}\nstop()": {"data": {"path": "typed.rds", "filter": "x > 5"}, "models": {"m": "y ~ x"}},
        "apart": {"models": {"a": "y ~ gap", f"{HOSTILE}\nstop()": "y ~ x"}, "evaluation": "none"},
    }
    spec = {"data": {"path": "rows.csv", "missing": [-99]}, "analyses": analyses}
    columns = make_columns()
    assert in_r(spec, "unname(coef(fit))", folder) == pytest.approx(np.polyfit(columns["x"], columns["y"], 1)[::-1])
