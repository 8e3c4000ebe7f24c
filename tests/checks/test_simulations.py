"""Each check fires on data built to fail it, and seldom on clean data."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from reportgen.data import prepare, read
from reportgen.models.glm import fit
from reportgen.models.glm.checks import diagnose
from reportgen.table import Column
from tests.conftest import job_for

LINEAR = "y ~ x + z + g"
MODELS = {family: {"formula": LINEAR, "family": family} for family in ("gaussian", "binomial", "poisson")}
MODELS["origin"] = {"formula": "y ~ 0 + x + z"}
MODELS["gamma"] = {"formula": LINEAR, "family": "gamma", "link": "log"}


def clean(rng, n, family="gaussian"):
    x, z, g = rng.normal(size=n), rng.normal(size=n), rng.permutation(np.resize(["a", "b", "c"], n))
    mean = 0.6 * x + 0.3 * z + 0.3 * (g == "b")
    draw = {
        "origin": lambda: 2 * x + z + rng.normal(size=n),
        "gaussian": lambda: 3 * mean + rng.normal(size=n),
        "binomial": lambda: rng.binomial(1, expit(mean)),
        "poisson": lambda: rng.poisson(np.exp(1 + mean)),
        "gamma": lambda: rng.gamma(4, np.exp(mean) / 4),
    }
    return {"x": x, "z": z, "g": g, "y": draw[family]()}


def autoregressive(rng, n, correlation):
    errors = rng.normal(size=n)
    for row in range(1, n):
        errors[row] += correlation * errors[row - 1]
    return errors


def with_outlier(data):
    data["x"][0], data["y"][0] = 6, -15
    return data


# Each takes a generator and clean data of its family.
FAULTS = {
    "non_linearity": ("gaussian", lambda rng, d: {**d, "y": d["y"] + 0.7 * d["x"] ** 2}),
    "non_constant_variance": (
        "gaussian",
        lambda rng, d: {**d, "y": d["x"] + np.exp(d["x"] / 2) * rng.normal(size=200)},
    ),
    "unequal_slopes": ("gaussian", lambda rng, d: {**d, "y": d["y"] + 1.2 * d["x"] * (d["g"] == "c")}),
    "non_normality": ("gaussian", lambda rng, d: {**d, "y": d["x"] + rng.exponential(size=200)}),
    "serial_correlation": ("gaussian", lambda rng, d: {**d, "y": d["x"] + autoregressive(rng, 200, 0.6)}),
    "collinearity": ("gaussian", lambda rng, d: {**d, "z": d["x"] + d["z"] / 5}),
    "influential_rows": ("gaussian", lambda rng, d: with_outlier(d)),
    "missing_intercept": ("origin", lambda rng, d: {**d, "y": d["y"] + 3}),
    "bounded_response": ("gaussian", lambda rng, d: {**d, "y": d["y"].clip(0)}),
    "aliased": ("gaussian", lambda rng, d: {**d, "z": 2 * d["x"] + 1}),
    "perfect_fit": ("gaussian", lambda rng, d: {**d, "y": d["x"] - d["z"]}),
    "rows_lost": ("gaussian", lambda rng, d: {**d, "z": np.where(rng.random(200) < 0.3, np.nan, d["z"])}),
    "too_few_rows": ("gaussian", lambda rng, d: {name: values[:11] for name, values in d.items()}),
    "separation": ("binomial", lambda rng, d: {**d, "y": d["y"] * (d["g"] != "c")}),
    # Threes are heaped on their neighbours, which leaves the mean and the variance much as they were.
    "count_frequencies": ("poisson", lambda rng, d: {**d, "y": np.where(d["y"] == 3, rng.choice([2, 4], 200), d["y"])}),
    "overdispersion": ("poisson", lambda rng, d: {**d, "y": rng.poisson(rng.gamma(2, np.exp(1 + d["x"] / 2)))}),
}


@pytest.mark.parametrize("code", FAULTS)
def test_fires_on_data_built_to_fail(examine, rng, code):
    family, spoil = FAULTS[code]
    fired = [examine(MODELS[family], spoil(rng, clean(rng, 200, family)))[0].check(code) for _ in range(10)]
    assert sum(check is not None and check.verdict == "failed" for check in fired) >= 9


@pytest.mark.parametrize(
    ("family", "n"),
    [("gaussian", 25), ("gaussian", 50), ("gaussian", 200), ("binomial", 200), ("poisson", 100), ("gamma", 100)],
)
def test_seldom_fires_on_clean_data(rng, family, n):
    # Reading the same spec 200 times would take longer than the checks do.
    job = job_for({"models": {"main": MODELS[family]}}, clean(rng, n, family))
    dataset, runs = prepare(job, read(job)), []
    for _ in range(200):
        data = clean(rng, n, family)
        columns = {name: Column("number", data[name].astype(float)) for name in "xyz"}
        columns["g"] = Column("text", np.searchsorted(["a", "b", "c"], data["g"]).astype(np.int32), ("a", "b", "c"))
        table = dataset.table.assign(columns)
        runs.append(diagnose(fit(dataset.candidates[0], table), replace(dataset, table=table), job.spec)[1])
    fired = Counter(finding.code for findings in runs for finding in findings)
    assert max(fired.values(), default=0) <= len(runs) / 10, fired
    assert sum(any(finding.severity != "note" for finding in findings) for findings in runs) <= len(runs) / 10


def test_many_rows_are_judged_by_the_size_of_the_departure(examine, rng):
    n = 12_000
    x = rng.normal(size=n)
    errors = (autoregressive(rng, n, 0.06) + 0.4 * rng.exponential(size=n) ** 1.3) * (1 + x / 25)
    diagnostics, findings = examine("y ~ x", {"x": x, "y": x + 0.06 * x**2 + errors})
    codes = ("non_linearity", "non_constant_variance", "non_normality", "serial_correlation")
    assert [diagnostics.check(code).verdict for code in codes] == ["slight"] * 4
    assert diagnostics.check("non_normality").facts["sampled"] == 5000
    assert not findings


def test_few_rows_never_pass(examine, rng):
    diagnostics, findings = examine("y ~ x", {"x": rng.permutation(12), "y": rng.normal(size=12)})
    assert findings["too_few_rows"].facts["short"] == "checks"
    assert {check.verdict for check in diagnostics.checks} == {"too_few"}
