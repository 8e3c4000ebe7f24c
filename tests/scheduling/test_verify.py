import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader, PdfWriter

from reportgen.errors import InputError
from reportgen.scheduling.verify import verify
from tests.scheduling.conftest import Project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """One group of a batch, with a parameter, a window, predictions and an absolute path."""
    project = Project(tmp_path_factory.mktemp("verify"))
    project.write_data({"one": 60, "two": 1})
    data = f"{{path: {project.data}, filter: x > ${{least}}, window: {{column: day, days: 45}}}}"
    more = "params: {least: 0}\nbatch: shop\npredict: sales.csv\nevaluation: {split: 0.8}\nexpect: {min_rows: 5}"
    project.write_spec(f"{more}\nreport: {{preset: brief}}", data)
    project.build("pdf", params={"least": 1})
    return project


@pytest.fixture
def attached(built):
    return {name: content for name, (content,) in PdfReader(built.out / "sales-one.pdf").attachments.items()}


def _pdf(path, attachments):
    writer = PdfWriter()
    writer.add_blank_page(10, 10)
    for name, content in attachments.items():
        writer.add_attachment(name, content)
    writer.write(path)
    return path


def test_a_report_follows_from_its_data_under_any_name(built, attached, tmp_path):
    copy = tmp_path / "other.csv"
    shutil.copy(built.data, copy)
    verdict = verify(built.out / "sales-one.pdf", [copy], [copy])
    assert verdict.agrees and "was built by" not in verdict.text
    assert "agrees: predictions" in verdict.text and "does not check the words" in verdict.text
    assert str(built.folder).encode() not in b"".join(attached.values())


def test_one_changed_cell_is_found(built, tmp_path):
    lines = built.data.read_text().splitlines()
    lines[50:60] = [line + "1" for line in lines[50:60]]
    (changed := tmp_path / "sales.csv").write_text("\n".join(lines))
    verdict = verify(built.out / "sales-one.pdf", [changed])
    assert not verdict.agrees
    assert (
        "DIFFERS: the SHA-256" in verdict.text and "DIFFERS: models" in verdict.text and "agrees: plan" in verdict.text
    )


def test_the_same_rows_in_another_file_are_told_apart(built, tmp_path):
    (resaved := tmp_path / "sales.csv").write_text(built.data.read_text().replace(",", ";"))
    verdict = verify(built.out / "sales-one.pdf", [resaved])
    assert not verdict.agrees and "but it is not the file" in verdict.text


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        (lambda r: r["models"][0]["coefficients"][1].update(estimate=9.5), "coefficients[x].estimate: attached 9.5"),
        (lambda r: r["models"][0]["coefficients"].pop(), "coefficients: attached 2 items"),
        (lambda r: r.pop("performance"), "DIFFERS: performance"),
        (lambda r: r["models"][0].pop("diagnostics"), "diagnostics: attached null"),
    ],
)
def test_edited_results_are_found(built, attached, tmp_path, edit, place):
    results = json.loads(attached["results.json"])
    edit(results)
    verdict = verify(_pdf(tmp_path / "a.pdf", attached | {"results.json": json.dumps(results).encode()}), [built.data])
    assert not verdict.agrees and place in verdict.text


@pytest.mark.parametrize("predict", ["absent.csv", "{sql: {query: SELECT 1, url_env: UNSET_URL}}"])
def test_nothing_that_the_spec_names_is_read(built, attached, tmp_path, predict):
    """Each of these would be an error if it were opened."""
    spec = attached["spec.yaml"].decode().replace("path: sales.csv", "sql: {query: SELECT 1, url_env: UNSET_URL}")
    spec = spec.replace("predict: sales.csv", f"predict: {predict}").replace("preset: brief", "templates: absent")
    verdict = verify(_pdf(tmp_path / "a.pdf", attached | {"spec.yaml": spec.encode()}), [built.data])
    assert verdict.agrees and "not checked: the predictions" in verdict.text


def test_other_files_are_refused(built, tmp_path):
    with pytest.raises(InputError, match="does not carry"):
        verify(_pdf(tmp_path / "a.pdf", {}), [built.data])
    with pytest.raises(InputError, match="is not a PDF"):
        verify(built.data, [built.data])


FIRST_RELEASE = Path(__file__).with_name("first-release.pdf")  # never build it again
KILN = Path(__file__).parents[2] / "examples" / "degree" / "kiln.csv"


def test_the_first_releases_estimates_are_judged_and_its_checks_are_not(tmp_path):
    verdict = verify(FIRST_RELEASE, [KILN])
    assert verdict.agrees and "not judged" in verdict.text and "The estimates and scores" in verdict.text
    attached = {name: content for name, (content,) in PdfReader(FIRST_RELEASE).attachments.items()}
    results = json.loads(attached["results.json"])
    results["findings"].append({"code": "of_old", "severity": "warning"})
    assert verify(_pdf(tmp_path / "a.pdf", attached | {"results.json": json.dumps(results).encode()}), [KILN]).agrees
    results["models"][0]["coefficients"][0]["estimate"] += 1
    verdict = verify(_pdf(tmp_path / "a.pdf", attached | {"results.json": json.dumps(results).encode()}), [KILN])
    assert not verdict.agrees and "Either they were altered" in verdict.text


def test_each_analysis_is_checked_on_its_own_data(project, tmp_path):
    project.write_data(seed=2)
    other = project.data.rename(project.folder / "other.csv")
    project.write_data()
    project.spec.write_text("""# a comment
data: {path: sales.csv, derive: {unused: x + 1, z: x^2}}
variables: {shop: Unused}
analyses:
  side: {models: [y ~ x, y ~ z], evaluation: none, show: []}
  own: {data: other.csv, models: y ~ x, show: []}
  typed: {data: {columns: {x: [1, 2, 3, 4], y: [2, 1, 5, 4]}}, models: y ~ x, show: []}
""")
    project.build("pdf")
    pdf, renamed = project.out / "sales.pdf", other.rename(tmp_path / "renamed.csv")
    partly = verify(pdf, [renamed])
    assert partly.agrees and 'for want of data: "side" and "typed"' in partly.text
    (typed := tmp_path / "typed.csv").write_text("x,y\n1,2\n2,1\n3,5\n4,4\n")
    whole = verify(pdf, [typed, renamed, project.data])
    assert whole.agrees and "ot checked" not in whole.text
    project.write_data(seed=3)
    assert "DIFFERS: models" in verify(pdf, [project.data]).text


def test_a_dot_is_read_as_the_first_release_read_it(project, tmp_path):
    project.write_spec(models="{formula: y ~ kind + x, weights: x}")
    project.build()
    results = project.results()
    del results["seal"], results["advice"], results["models"][0]["kind"]
    results["models"][0]["formula"] = "y ~ . - shop - day"
    spec = b"data: sales.csv\nmodels: {formula: y ~ . - shop - day, weights: x}"
    pdf = _pdf(tmp_path / "a.pdf", {"spec.yaml": spec, "results.json": json.dumps(results).encode()})
    verdict = verify(pdf, [project.data])
    assert verdict.agrees and 'also took in "x"' in verdict.text
