"""Reviewing a change of spec: `diff`, and `verify` on a results file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from reportgen.cli import main


def command(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def spec(formula, family="binomial", data="", more=""):
    return f"data: {{path: d.csv, {data}}}\nmodels: {{main: {{formula: '{formula}', family: {family}}}}}\n{more}"


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    age = rng.normal(size=500).round(2)
    smoker = rng.logistic(size=500) < 1.5 * age
    ill = (rng.logistic(size=500) < 0.9 * smoker + age - 1).astype(int)
    frame = pd.DataFrame({"ill": ill, "smoker": np.where(smoker, "yes", "no"), "age": age})
    frame.assign(sex=rng.choice(["F", "M"], 500), other=rng.integers(0, 2, 500)).to_csv("d.csv", index=False)
    return frame


def built(name, text):
    Path(f"{name}.yaml").write_text(text)
    assert command("build", f"{name}.yaml", "-f", "json").exit_code == 0
    return f"{name}.json"


def diff(before, after):
    return command("diff", built("a", before), built("b", after)).output


def test_a_dropped_confounder_is_the_headline(rows):
    text = diff(spec("ill ~ sex + smoker + age"), spec("ill ~ smoker"))
    (a, b), (c, d) = pd.crosstab(rows.smoker, rows.ill).to_numpy()
    adjusted = np.exp(json.loads(Path("a.json").read_text())["models"][0]["coefficients"][2]["estimate"])
    assert text.startswith(f"### The odds ratio for “smoker: yes” went from {adjusted:.2f} to {a * d / b / c:.2f}.")
    assert "| `models.main.formula` | `ill ~ sex + smoker + age` | `ill ~ smoker` |" in text
    assert "cannot be compared" not in text and "Intercept" not in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (spec("ill ~ sex"), spec("other ~ sex")),
        (spec("I(age > 0) ~ sex"), spec("I(age > 1) ~ sex")),
        tuple(spec("old ~ sex", data=f"derive: {{a: age + {n}, old: a > 0}}") for n in (0, 1)),
    ],
)
def test_two_outcomes_are_not_compared(rows, before, after):
    text = diff(before, after)
    assert "neither scores nor" in text.splitlines()[0] and "log loss" not in text and "| Term" not in text


@pytest.mark.parametrize(
    ("after", "shared"),
    [
        (spec("ill ~ sex + smoker * x", "poisson", "derive: {x: age}"), ["sex: M"]),
        (spec("ill ~ sex + smoker + x + I(x^2)", "poisson", "derive: {x: age}"), ["sex: M", "smoker: yes"]),
        (spec("ill ~ sex + smoker + x", "poisson", "derive: {x: 10 * age}"), ["sex: M", "smoker: yes"]),
        (spec("ill ~ 0 + sex + x", "poisson", "derive: {x: age}"), ["x"]),
        (spec("ill ~ sex + smoker + x", "gaussian", "derive: {x: age}"), []),
    ],
)
def test_only_terms_of_one_meaning_are_shared(rows, after, shared):
    text = diff(spec("ill ~ sex + smoker + x", "poisson", "derive: {x: age}"), after)
    table = text.partition("as rate ratios")[2].splitlines()[4:]
    assert [line.split("|")[1].strip() for line in table if line.startswith("|")] == shared


def test_other_data_are_named(rows):
    built("a", spec("ill ~ age"))
    rows[:400].to_csv("d.csv", index=False)
    text = command("diff", "a.json", built("b", spec("ill ~ age"))).output
    assert "d.csv has other contents" in text and "The spec has not changed" in text


def test_a_results_file_is_verified(rows):
    path = Path(built("a", spec("ill ~ age", more="predict: d.csv\nevaluation: {split: 0.8}\nreport: {prose: false}")))
    checking = ("verify", "a.json", "--data", "d.csv", "--predict", "d.csv")
    assert "The results in a.json follow from d.csv." in command(*checking).output
    results = json.loads(path.read_text())
    path.write_text(json.dumps(results | {"spec": {"data": 3, "x": [None]}}))
    assert "spec.yaml in a.json" in command(*checking).output
    del results["spec"]
    results["models"][0]["coefficients"][1]["estimate"] += 0.01
    path.write_text(json.dumps(results))
    assert "Give it with --spec" in command(*checking).output
    altered = command(*checking, "--spec", "a.yaml")
    assert altered.exit_code == 3 and "DIFFERS: models, in 1 of" in altered.output
