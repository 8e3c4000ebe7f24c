import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pypdf import PdfReader

import reportgen

RNG = np.random.default_rng(7)
FRAME = pd.DataFrame({"x": RNG.normal(size=80), "g": RNG.choice(["a", "b"], 80)})
FRAME["y"] = 1 + 2 * FRAME.x + (FRAME.g == "b") + RNG.normal(size=80)
SPEC = {"models": {"small": "y ~ x", "full": "y ~ x + g"}, "predict": {"columns": {"x": [0.5], "g": ["b"]}}}


@pytest.fixture(scope="module")
def report():
    return reportgen.build(SPEC, FRAME)


def test_tables_come_back_as_data_frames(report):
    oracle = smf.ols("y ~ x + g", FRAME).fit()
    assert report.selected == "full"
    assert report.coefficients().loc["gb", "estimate"] == pytest.approx(oracle.params["g[T.b]"])
    assert list(report.coefficients("small").index) == ["(Intercept)", "x"]
    assert report.scores().loc[("full", "train"), "r_squared"] == pytest.approx(oracle.rsquared)
    assert report.anova().loc["x", "statistic"] == pytest.approx(oracle.tvalues["x"] ** 2)
    assert report.predictions().fit[0] == pytest.approx(oracle.predict(pd.DataFrame(SPEC["predict"]["columns"]))[0])
    assert list(report.findings().columns) == ["code", "severity", "facts"]


def test_it_gives_the_same_numbers_as_the_command(report, run, tmp_path):
    FRAME.to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "d.yaml").write_text(json.dumps({"data": "d.csv", **SPEC}))
    run("build", tmp_path / "d.yaml", "-f", "json")
    assert json.loads((tmp_path / "d.json").read_text())["models"] == report.results()["models"]
    assert reportgen.build(tmp_path / "d.yaml").summary() == report.summary()


@pytest.mark.parametrize(("name", "start"), [("a.PDF", b"%PDF"), ("a.docx", b"PK"), ("a.md", b"# "), ("a.R", b"")])
def test_it_saves_the_format_that_the_name_asks_for(report, tmp_path, name, start):
    assert tmp_path / name in report.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_it_shows_itself_in_a_notebook(report):
    shown = report._repr_html_()
    assert shown.startswith("<iframe")
    assert "Std. error" in shown


def test_mistakes_are_our_own_errors(report, tmp_path):
    with pytest.raises(reportgen.InputError, match='Did you mean "full"'):
        report.coefficients("ful")
    with pytest.raises(reportgen.InputError, match="html, pdf"):
        report.save(tmp_path / "a.xyz")


def test_run_writes_a_batch(tmp_path):
    outcome = reportgen.run({"models": "y ~ x", "batch": {"by": "g"}}, FRAME, out=tmp_path, formats=["json"])
    assert outcome.failures == outcome.errors == []
    rows = [json.loads(path.read_text())["data"]["rows_used"] for path in sorted(tmp_path.glob("*[ab].json"))]
    assert rows == FRAME.g.value_counts().sort_index().tolist()


def test_a_pdf_carries_only_the_new_rows_that_it_prints(tmp_path):
    report = reportgen.build({"models": "y ~ x", "predict": {"columns": {"x": list(range(50))}}}, FRAME)
    (path,) = report.save(tmp_path / "a.pdf")
    attached = json.loads(PdfReader(path).attachments["results.json"][0])
    assert attached["predictions"] == report.results()["predictions"][:20]
    assert attached["prediction_summary"]["rows"] == len(report.predictions()) == 50
