"""One suite of awkward inputs. A new kind of model adds a line to KINDS."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.models import KINDS as REGISTERED

# For each kind: the left side, terms beside the predictors, and its keys.
KINDS = {
    "glm": ("y", "", {}),
    "mixed": ("y", " + (1 | unit)", {}),
    "mixed_binomial": ("y > 0", " + (x | unit)", {"family": "binomial"}),
    "penalized": ("y", "", {"penalty": {"alpha": 0.5, "lambda": 0.05}}),
    "stepwise": ("y", "", {"stepwise": "both"}),
    "learner": ("y", "", {"learner": "knn"}),
    "fixed_effects": ("y", "", {"absorb": ["unit"]}),
    "instrumental_variables": ("y", "", {"instruments": {"x": ["near"]}}),
    "cox": ("Surv(time, event)", "", {}),
    "ordinal": ("grade", "", {"family": "ordinal"}),
    "multinomial": ("grade", "", {"family": "multinomial"}),
}


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


def rows(n=160, seed=1):
    rng = np.random.default_rng(seed)
    x, z, g, unit = rng.normal(size=n), rng.normal(size=n), rng.choice(["a", "b", "c"], n), rng.integers(0, 16, n)
    y = x + 0.8 * (g == "b") + rng.normal(size=16)[unit] + rng.normal(size=n)
    frame = pd.DataFrame({"x": x, "z": z, "g": g, "unit": [f"u{one}" for one in unit], "y": y})
    frame["time"], frame["event"] = np.exp(-y).round(2) + 0.01, rng.random(n) < 0.75
    frame["grade"] = np.digitize(y, [-0.5, 1]) + 1
    frame["near"] = x + rng.normal(size=n)
    return frame


def spec_of(kind, terms="x + z + g", **keys):
    left, further, options = KINDS[kind]
    return {"models": {"main": {"formula": f"{left} ~ {terms}{further}", **options}}, **keys}


def build(kind, data, terms="x + z + g", **keys):
    return reportgen.build(spec_of(kind, terms, **keys), data=data)


def predicted(report):
    return report.predictions().select_dtypes("number").drop(columns=["x", "z", "row"], errors="ignore")


def new_rows(**changes):
    return {"columns": {"x": [0.5, -1.0], "z": [-1.0, 0.2], "g": ["b", "a"], "unit": ["u1", "u2"], **changes}}


NEW = new_rows()


def test_every_kind_is_tried():
    assert set(REGISTERED) <= set(KINDS)


def test_a_plain_model_loads_no_other_kind():
    spec = {"data": {"columns": rows(30)[["x", "y"]].to_dict("list")}, "models": "y ~ x"}
    code = f"import sys, reportgen; reportgen.build({spec!r})._repr_html_(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    packages = {f"reportgen.models.{module.partition('.')[0]}" for module, _ in REGISTERED.values()}
    assert {*packages, "statsmodels", "sklearn", "scipy.sparse"} & set(loaded) == {"reportgen.models.glm"}


@pytest.mark.parametrize("kind", [name for name in KINDS if name != "glm"])
def test_a_smooth_is_refused(kind):
    with pytest.raises(reportgen.InputError, match=r"has s\(\), which .* cannot take"):
        build(kind, rows(), "x + s(z)")


def test_a_contest_names_each_method(tmp_path):
    models = {name: spec_of(name)["models"]["main"] for name in ("mixed", "fixed_effects", "instrumental_variables")}
    reportgen.build({"models": models, "evaluation": {"cross_validation": 3}}, data=rows()).save(tmp_path / "a.md")
    cells = {cell.strip() for cell in (tmp_path / "a.md").read_text(encoding="utf-8").split("|")}
    assert {"mixed effects", "fixed effects", "instrumental variables"} <= cells


def test_a_few_groups_do_not_widen_the_interval_for_a_case_in_a_known_group():
    data = rows().assign(unit=lambda frame: np.where(frame["unit"] > "u4", "u1", "u2"))
    report = reportgen.build({"models": "y ~ 1 + (1 | unit)", "predict": NEW}, data=data.eval("y = y + (unit == 'u1')"))
    found, sigma = report.predictions(), report.results()["models"][0]["fit"]["sigma"]
    assert (found["pred_high"] - found["fit"]).to_numpy() == pytest.approx(2 * sigma, rel=0.05)


def test_quotients_that_share_a_part_are_worded_whole():
    data = rows().eval("price = exp(x)").eval("income = exp(z)").assign(cpi=np.linspace(1, 2, 160))
    model = {"formula": "y ~ log(price/cpi) + log(income/cpi)", "instruments": {"log(price/cpi)": ["near"]}}
    found = reportgen.build({"models": {"main": model}}, data=data).results()["interpretation"]
    assert (found["focus"], found["predictors"]) == ("price/cpi", ["price/cpi", "income/cpi"])


def test_every_format_is_written(kind, tmp_path):
    report = build(kind, rows(), predict=NEW, report={"preset": "coursework"})
    for suffix in ("html", "md", "json", "r", "csv"):
        report.save(tmp_path / f"report.{suffix}")
    page = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert not {"nan", "NaN", "None"} & set(page.replace("|", " ").split())
    assert json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))["selected"] == "main"


@pytest.mark.parametrize("size", [1e-9, 1e9])
def test_units_change_no_prediction(kind, size):
    plain = build(kind, rows(), predict=NEW)
    scaled = build(kind, rows().eval(f"x = x * {size}"), predict=new_rows(x=[0.5 * size, -size]))
    pd.testing.assert_frame_equal(predicted(scaled), predicted(plain), rtol=1e-4)


def test_row_order_changes_no_prediction(kind):
    plain, turned = (build(kind, data, predict=NEW) for data in (rows(), rows()[::-1].reset_index(drop=True)))
    pd.testing.assert_frame_equal(predicted(turned), predicted(plain), rtol=1e-4)


def test_incomplete_rows_are_left_out(kind):
    gaps = rows().assign(x=lambda frame: frame["x"].mask(frame.index < 7))
    with_gaps, complete = (build(kind, data, predict=NEW) for data in (gaps, rows()[7:].reset_index(drop=True)))
    pd.testing.assert_frame_equal(predicted(with_gaps), predicted(complete), rtol=1e-6)


def test_test_rows_change_no_prediction(kind):
    data = rows().assign(part=np.where(np.arange(160) < 120, "train", "test"))
    other = pd.concat([data[:120], rows(seed=2).assign(part="test")[120:]])
    keys = {"predict": NEW, "evaluation": {"split": {"column": "part"}}}
    pd.testing.assert_frame_equal(*(predicted(build(kind, one, **keys)) for one in (data, other)))


def test_a_redundant_column_gets_a_report(kind):
    report = build(kind, rows().eval("twice = 2 * z"), "x + z + g + twice")
    assert np.isfinite(report.scores().select_dtypes("number")).any(axis=None)
    assert "twice" in report._repr_html_()


def test_a_new_level_gets_no_prediction(kind):
    found = build(kind, rows(), predict=new_rows(g=["b", "other"])).predictions()
    assert found["unseen_level"].tolist() == [False, True]


def test_cross_validation_finds_the_real_predictors(kind):
    models = {name: spec_of(kind, terms)["models"]["main"] for name, terms in (("poor", "x"), ("real", "x + g"))}
    data = rows(400).assign(g=lambda frame: np.where(frame["y"] + frame["z"] > 0.5, "a", "b"))
    report = reportgen.build({"models": models, "evaluation": {"cross_validation": {"folds": 3}}}, data=data)
    assert report.selected == "real"
    assert "real" in report._repr_html_()


def test_it_stands_beside_a_plain_model(kind):
    models = {"plain": "y ~ x", "other": spec_of(kind)["models"]["main"]}
    report = reportgen.build({"models": models, "evaluation": "none"}, data=rows())
    assert report.selected is None
    assert "other" in report._repr_html_()


@pytest.mark.parametrize("count", [1, 3, 6])
def test_a_few_rows_give_a_warning_or_a_message(kind, count):
    try:
        report = build(kind, rows()[:count])
    except reportgen.InputError as error:
        assert error.faults
    else:
        assert len(report.findings())
        assert "What limits trust" in report._repr_html_()


def test_a_constant_response_gives_no_claim(kind):
    try:
        report = build(kind, rows().assign(y=1.0, time=1.0, event=False, grade=1))
    except reportgen.InputError as error:
        assert error.faults
    else:
        assert len(report.findings())
