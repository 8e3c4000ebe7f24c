"""Every spec in the docs and in the examples builds, and the docs' links and Python work."""

import re
import shutil
from datetime import date
from pathlib import Path

import pytest

import reportgen

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
AS_OF = date(2026, 3, 2)  # the day after the weekly example's data ends


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


SPECS = {
    f"{page.stem}-{number}": text
    for page in PAGES
    for number, text in enumerate(blocks(page, "yaml"), 1)
    if re.search("^data:", text, re.MULTILINE) and re.search("^(models|analyses):", text, re.MULTILINE)
}


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    return tmp_path / "examples"


@pytest.mark.parametrize("name", SPECS)
def test_a_spec_in_the_docs_builds(name, examples):
    (examples / "spec.yaml").write_text(SPECS[name], encoding="utf-8")
    outcome = reportgen.run("spec.yaml", formats=["html"], as_of=AS_OF)
    assert (len(outcome.written), outcome.errors, outcome.failures) == (1, [], [])


@pytest.mark.parametrize("spec", sorted(ROOT.glob("examples/*/*.yaml")), ids=lambda path: path.stem)
def test_an_example_builds(spec, run, tmp_path):
    done = run("build", spec, "--out", tmp_path, "--as-of", AS_OF, "--quiet")
    assert (done.returncode, done.stderr) == (0, "")
    assert {".html", ".pdf"} <= {path.suffix for path in tmp_path.iterdir()}


def test_the_python_example_runs(examples, capsys):
    (code,) = blocks(ROOT / "docs" / "python.md", "python")
    exec(code, {})
    assert "estimate" in capsys.readouterr().out
    assert (examples / "rent.pdf").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
