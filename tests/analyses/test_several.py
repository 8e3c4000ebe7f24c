"""A spec of several analyses: their rows, their faults, their exhibits and the author's words across them."""

import io
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pypdf
import pytest

import reportgen
from reportgen import InputError
from reportgen.data import readers
from reportgen.pipeline import document_of, read_all, study_all
from reportgen.spec.load import load
from tests.reading import text_of

rng = np.random.default_rng(12)
N = 60
FRAME = pd.DataFrame({"x": rng.normal(size=N), "z": rng.normal(size=N), "g": np.resize(["a", "b", "c"], N)})
FRAME["y"] = 1 + 2 * FRAME.x + FRAME.z + rng.normal(size=N)
FRAME["secret_score"] = rng.integers(900_000, 999_999, N)
FRAME.loc[:9, "z"] = np.nan
OTHER = pd.DataFrame({"u": np.arange(20.0), "v": np.arange(20.0) * 3 + rng.normal(size=20)})


def slope(frame, x="x", y="y"):
    return np.polyfit(frame[x], frame[y], 1)[0]


@pytest.fixture
def spec(tmp_path):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    OTHER.to_csv(tmp_path / "other.csv", index=False)

    def write(text, top="data: rows.csv\n"):
        (tmp_path / "spec.yaml").write_text(f"{top}analyses:\n{text}", encoding="utf-8")
        return tmp_path / "spec.yaml"

    return write


@pytest.fixture
def words(spec):
    def text(*arguments, **options):
        job = load(spec(*arguments), **options)
        return text_of(document_of(job, study_all(job, read_all(job)))).replace("\u00a0", " ")

    return text


def test_each_analysis_has_its_own_rows(spec):
    report = reportgen.build(
        spec(
            "  all: {models: y ~ x}\n"
            "  narrow: {data: {filter: g != 'a', derive: {w: 2 * half}}, models: y ~ w}\n"
            "  gaps: {models: y ~ z}\n"
            "  own: {data: other.csv, models: v ~ u}\n",
            "data: {path: rows.csv, filter: x > -1, derive: {half: x / 2}}\n",
        )
    )
    kept = FRAME[FRAME.x > -1]
    assert report["all"].coefficients().estimate["x"] == pytest.approx(slope(kept))
    assert report["narrow"].coefficients().estimate["w"] == pytest.approx(slope(kept[kept.g != "a"]))
    assert report["gaps"].coefficients().estimate["z"] == pytest.approx(slope(kept.dropna(), "z"))
    assert report["own"].coefficients().estimate["u"] == pytest.approx(slope(OTHER, "u", "v"))
    assert list(report.results()["analyses"]) == list(report.analyses) == ["all", "narrow", "gaps", "own"]
    with pytest.raises(InputError, match=r'report\["all"\]'):
        report.coefficients()


def test_an_analysis_among_several_has_the_numbers_of_the_short_form(spec):
    keys = {"models": ["y ~ x", "y ~ x + z"], "evaluation": {"split": 0.7, "seed": 4}}
    alone = reportgen.build(keys, FRAME).results()
    among = reportgen.build({"analyses": {"first": {"models": "y ~ g"}, "second": keys}}, FRAME)["second"].results()
    assert among == {key: value for key, value in alone.items() if key not in ("format", "reportgen", "run", "spec")}


def test_a_file_is_opened_once(spec, monkeypatch):
    opened, open_file = [], readers.open_file
    monkeypatch.setattr(readers, "open_file", lambda file, source: opened.append(file) or open_file(file, source))
    reportgen.build(spec("  a: {models: y ~ x}\n  b: {data: {filter: x > 0}, models: y ~ g}\n"))
    assert len(opened) == 1


def test_a_dataframe_stands_in_for_the_default_data_alone(spec):
    report = reportgen.build(spec("  a: {models: y ~ x}\n  b: {data: other.csv, models: v ~ u}\n"), FRAME[:30])
    assert [one.results()["data"]["rows_used"] for one in report.analyses.values()] == [30, 20]
    with pytest.raises(InputError, match="would not be used"):
        reportgen.build(spec("  b: {data: other.csv, models: v ~ u}\n"), FRAME)


def test_models_side_by_side_keep_their_own_rows_and_are_tested_only_on_the_same():
    models = {"a": "y ~ x", "b": "y ~ x + g", "c": "y ~ x + g + z", "d": "x ~ g"}
    report = reportgen.build({"models": models, "evaluation": "none"}, FRAME)
    results = report.results()
    assert report.selected is results["selected"] is None
    assert [model["fit"]["n"] for model in results["models"]] == [N, N, N - 10, N]
    assert [(test["smaller"], test["larger"]) for test in results["nested"]] == [("a", "b")]
    assert all(model["diagnostics"]["checks"] for model in results["models"])
    assert report.anova(model="b").df["g"] == 2


@pytest.mark.parametrize(
    ("analyses", "message"),
    [
        ("  a: {models: y ~ x}\n  b:\n    models: y ~ nope\n", r"spec.yaml:5: analyses.b.models.main: .*nope"),
        ("  a: {models: y ~ x}\n  b:\n    modles: y ~ x\n", r'spec.yaml:5: analyses.b.modles: .*"models"'),
        ("  a: {models: y ~ x, test: y ~ g}\n", 'both "models" and "test"'),
        ("  a: {}\n", "analyses.a: is empty"),
        ("  a: {models: y ~ x, report: {paper: letter}}\n", "applies to the whole report"),
        ("  a:\n    models: y ~ x\n    data: {filter: x > 99}\n", r"spec.yaml:5: analyses.a.data.filter: leaves none"),
        ("  a:\n    models: y ~ x\n    show: [coefficients, nope]\n", r'spec.yaml:5: analyses.a.show.1: .*"nope"'),
        ("  a: {models: y ~ x, show: b.coefficients}\n", "no model or analysis"),
        ("  a: {models: y ~ x}\n  b: {text: '{{ analyses.c.fit.n }}'}\n", r'spec.yaml:4: analyses.b.text: .*"c"'),
        ("  a: {models: y ~ x, evaluation: none, expect: {max: {rmse: 1}}}\n", "selects none"),
    ],
)
def test_a_bad_analysis_names_itself_and_its_line(words, analyses, message):
    with pytest.raises(InputError, match=message):
        words(analyses)


def test_all_faults_are_told_at_once_and_a_shared_one_once(words):
    with pytest.raises(InputError) as raised:
        words("  a: {models: y ~ p}\n  b: {models: y ~ q}\n")
    assert [fault.key[1] for fault in raised.value.faults] == ["a", "b"]
    with pytest.raises(InputError) as raised:
        words("  a: {models: y ~ x}\n  b: {models: y ~ z}\n", "data: {path: rows.csv, filter: nope > 1}\n")
    assert re.fullmatch(r'spec.yaml:1: data.filter: .*analysis "a"\.\)', str(raised.value))


def test_a_shared_variable_must_be_in_some_analysis(words):
    analyses = "  a: {models: y ~ x}\n  b: {data: other.csv, models: v ~ u, variables: {u: {unit: kg}}}\n"
    assert re.search(r"kg increase in load", words(analyses, "data: rows.csv\nvariables: {u: load}\n"))
    with pytest.raises(InputError, match=r"spec.yaml:2: variables.uu: is not a column of any"):
        words(analyses, "data: rows.csv\nvariables: {uu: load}\n")


@pytest.mark.parametrize("fault", ["modles: y ~ x", "models: y ~ nope", "{models: y ~ x, text: '{{ nope }}'}"])
def test_a_preview_shows_the_other_analyses(words, fault):
    text = words(f"  bad:\n    {fault}\n  good: {{models: y ~ x}}\n", lenient=True)
    assert "analyses.bad" in text
    assert "Intercept" in text.partition("\nGood\n")[2]


def test_the_summary_opens_the_report_and_can_be_dropped(words):
    analyses = "  first_look: {models: y ~ x}\n  b: {title: Groups, models: y ~ g}\n  end: {text: Done.}\n"
    summary = words(analyses).partition("\nFirst look\n")[0]
    assert "Summary" in summary and "First look." in summary and "Groups." in summary
    assert "Summary" not in words(analyses, "data: rows.csv\nreport: {summary: false}\n")


def test_headings_with_their_own_numbers_get_no_more(spec):
    def numbers(title, top=""):
        job = load(spec(f"  a: {{title: {title}, models: y ~ x}}\n  b: {{text: Hello}}\n", f"data: rows.csv\n{top}"))
        return [
            b.number for b in document_of(job, study_all(job, read_all(job))).blocks if hasattr(b, "level") and b.number
        ]

    assert numbers("Rents") == numbers("Exercise 9", "report: {numbered: true}\n") == ["1", "2"]
    assert numbers("Exercise 9") == numbers("Rents", "report: {numbered: false}\n") == []


def test_exhibits_and_numbers_cross_analyses(words):
    text = words(
        "  a: {models: y ~ x, show: coefficients}\n"
        "  b: {models: {small: y ~ 1, large: y ~ x}, show: [coefficients, small.coefficients]}\n"
        "  c:\n    text: |\n"
        "      See {{ ref.a.coefficients }}, {{ ref.b.coefficients }}, {{ ref.b.small.coefficients }}"
        " and {{ ref.a.anova }}: {{ analyses.a.coef.x | round(4) }}.\n"
    )
    assert f"See Table 1, Table 2, Table 3 and Table 4: {slope(FRAME):.4f}." in text


def test_a_model_that_lost_has_every_exhibit_but_no_test_score(words):
    analysis = (
        "  a:\n    models: {lost: y ~ g + z, won: y ~ x}\n    evaluation: {split: 0.8}\n"
        "    predict: {columns: {x: [1], z: [0], g: [b]}}\n"
        "    show: [lost.coefficients, lost.r_summary, lost.residual_plots, lost.vif, lost.new_predictions]\n"
        "    text: The number is {{ %s }}.\n"
    )
    text = words(analysis % "models.lost.predictions[1].fit")
    assert "lm(formula = y ~ g + z" in text
    assert text.partition("\nAppendix\n")[0].count("lost: ") == 4
    with pytest.raises(InputError, match="does not compute"):
        words(analysis % "models.lost.test.rmse")


def test_an_exhibit_with_nothing_to_list_says_so(words):
    assert "no interaction" in words("  a: {models: y ~ x, show: [interactions, vif, influential_rows]}\n")


def test_expectations_at_the_top_hold_for_each_analysis(spec, run):
    path = spec("  full: {models: y ~ x}\n  gaps: {models: y ~ z}\n", "data: rows.csv\nexpect: {min_rows: 55}\n")
    done = run("build", path, "-f", "json", "-q")
    assert done.returncode == 3
    assert done.stderr.startswith("gaps: ") and "full" not in done.stderr
    stored = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))["analyses"]
    assert [own["expectations"][0]["met"] for own in stored.values()] == [True, False]


def test_each_analysis_that_predicts_gets_a_csv(spec, tmp_path):
    new = "predict: {columns: {x: [0, 1]}}"
    path = spec(f"  a: {{models: y ~ x, {new}}}\n  b: {{models: [y ~ x, z ~ x], evaluation: none, {new}}}\n")
    written = reportgen.run(path, formats="csv").written
    assert [file.name for file in written] == ["spec-a.csv", "spec-b-model1.csv", "spec-b-model2.csv"]
    assert np.diff(pd.read_csv(written[0]).fit) == pytest.approx(slope(FRAME))


def test_a_pdf_carries_no_rows_comments_or_unused_columns(tmp_path):
    columns = "".join(f"    {name}: {FRAME[name].tolist()}\n" for name in ("x", "y", "secret_score"))
    path = tmp_path / "inline.yaml"
    path.write_text(
        f"# ask the vendor\ndata:\n  columns:\n{columns}  derive: {{secret_half: secret_score / 2}}\n"
        "variables: {secret_score: Secret, x: Dose}\nmodels: y ~ x  # a hunch\n"
        "predict: {columns: {x: [1], secret_name: [Ann]}}\n"
    )
    pdf = pypdf.PdfReader(io.BytesIO(reportgen.run(path, formats="pdf").files["inline.pdf"]))
    attached = {name: copies[0].decode() for name, copies in pdf.attachments.items()}
    carried = " ".join([*attached.values(), *(page.extract_text() for page in pdf.pages)])
    assert sorted(attached) == ["results.json", "script.R", "spec.yaml"]
    assert not re.search(f"(?i)secret|vendor|hunch|{FRAME.secret_score[0]}|{str(FRAME.x[7])[:12]}", carried)
    assert "60 inline rows, left out here" in attached["spec.yaml"] and "Dose" in attached["spec.yaml"]


def test_a_one_off_build_loads_no_scheduling_and_no_unused_library(spec):
    code = (
        "import sys, reportgen; reportgen.run(sys.argv[1], formats='html');"
        "print([m for m in ('reportgen.scheduling', 'statsmodels', 'sklearn') if m in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", code, spec("  a: {models: y ~ x}\n")], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("[]", "")


def test_advice_goes_to_the_terminal_and_the_results_and_not_onto_the_page(tmp_path, run):
    x = np.linspace(1, 10, 80)
    pd.DataFrame({"x": x, "y": x**2 + rng.normal(size=80)}).to_csv(tmp_path / "bent.csv", index=False)
    (tmp_path / "bent.yaml").write_text("data: bent.csv\nmodels: y ~ x\n")
    done = run("build", tmp_path / "bent.yaml", "-f", "md", "-f", "json")
    advice = json.loads((tmp_path / "bent.json").read_text(encoding="utf-8"))["advice"]
    assert "I(x^2)" in advice[0] and advice[0] in done.stdout
    assert "I(x^2)" not in (tmp_path / "bent.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_codes_for_missing_belong_to_their_own_analysis(tmp_path, order):
    FRAME.assign(x=np.arange(N) % 5).to_csv(tmp_path / "rows.csv", index=False)
    own = {"a": {"data": {"missing": ["0"]}, "models": "y ~ x"}, "b": {"models": "y ~ x"}}
    report = reportgen.build({"data": str(tmp_path / "rows.csv"), "analyses": {name: own[name] for name in order}})
    assert [report[name].results()["data"]["rows_used"] for name in "ab"] == [48, 60]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_declared_type_belongs_to_its_own_analysis(tmp_path, order):
    months = FRAME.assign(x=pd.date_range("2020-01-01", periods=N, freq="MS"))
    months.to_stata(tmp_path / "rows.dta", convert_dates={"x": "tm"}, write_index=False)
    own = {"a": {"variables": {"x": {"type": "date"}}, "models": "y ~ x"}, "b": {"models": "y ~ x"}}
    data = {"data": str(tmp_path / "rows.dta")}
    report = reportgen.build(data | {"analyses": {name: own[name] for name in order}})
    for name in order:
        assert report[name].results()["models"] == reportgen.build(data | own[name]).results()["models"]


def test_a_level_with_no_name_counts_in_the_percentages(report_text):
    spec = {"data": {"derive": {"flag": 'ifelse(x > 6, "high", "")'}}, "describe": {"columns": ["flag"]}}
    assert re.findall(r"\((\d+\.\d)%\)", report_text(spec, x=np.arange(1, 11))) == ["60.0", "40.0"]
