"""`reportgen build` and the small commands, through the real command."""

import json
import multiprocessing
import os
import subprocess
import sys

import pytest

from reportgen.errors import OutputError
from reportgen.output import write_files

CSV = "from,to\n1,10\n2,10\n3,8\n4,8\n5,7\n6,6\n7,5\n8,4\n9,2\n10,1\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "line.csv").write_text(CSV)
    (tmp_path / "line.yaml").write_text("data: line.csv\nmodels:\n  line: to ~ from\n")
    return tmp_path


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_two_keys_make_html_and_pdf_beside_the_spec(run, folder):
    done = run("build", folder / "line.yaml", "--quiet")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert names(folder) == {"line.csv", "line.yaml", "line.html", "line.pdf"}
    page = (folder / "line.html").read_text(encoding="utf-8")
    assert "RMSE is 0.489" in page  # R: sqrt(mean(resid(lm(to ~ from))^2))
    assert str(folder) not in page


def test_a_fault_gives_its_line_and_writes_nothing(run, folder):
    (folder / "line.yaml").write_text("data: line.csv\nmodels:\n  line: to ~ frmo\n")
    for command in ("build", "check"):
        done = run(command, "line.yaml", "--quiet", cwd=folder)
        assert done.returncode == 2
        assert done.stderr.startswith("line.yaml:3: ")
        assert 'Did you mean "from"?' in done.stderr
    assert names(folder) == {"line.csv", "line.yaml"}


def test_an_input_is_never_overwritten(run, folder):
    (folder / "line.yaml").write_text("data: line.csv\nmodels: to ~ from\npredict: {columns: {from: [3]}}\n")
    done = run("build", folder / "line.yaml", "-f", "json", "-f", "csv")
    assert done.returncode == 2
    assert "would replace an input" in done.stderr
    assert (folder / "line.csv").read_text() == CSV
    assert names(folder) == {"line.csv", "line.yaml"}


def test_without_pango_or_a_browser_the_html_is_still_written(run, folder):
    (folder / "broken").mkdir()
    (folder / "broken" / "weasyprint.py").write_text("raise OSError('cannot load library libpango-1.0-0')")
    done = run("build", folder / "line.yaml", env={**os.environ, "PYTHONPATH": str(folder / "broken"), "PATH": ""})
    assert done.returncode == 1
    assert "Pango" in done.stderr
    assert "Traceback" not in done.stderr
    assert names(folder) >= {"line.html"}
    assert "line.pdf" not in names(folder)


def test_a_failed_write_leaves_the_earlier_files(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.html": b"old", "a.pdf": b"old"})
    room = [None]

    def fill_up(_):
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(OutputError, match="No space left"):
        write_files(tmp_path, {"a.html": b"new", "a.pdf": b"new"}, overwrite=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.html": b"old", "a.pdf": b"old"}


def test_predicted_text_stays_text_in_a_spreadsheet(run, folder):
    (folder / "new.yaml").write_text(
        "data: {columns: {y: [1, 2, 4, 5], g: ['=1+1', '=1+1', b, b]}}\nmodels: y ~ g\n"
        "predict: {columns: {g: ['=1+1']}}\n"
    )
    assert run("build", folder / "new.yaml", "-f", "csv").returncode == 0
    assert '"\'=1+1"' in (folder / "new.csv").read_text(encoding="utf-8-sig").splitlines()[1].split(",")


def test_fit_prints_the_summary_and_can_write_a_report(run, folder):
    done = run("fit", "line.csv", "to ~ from", "--out", "mine.html", cwd=folder)
    assert "from        -1.01212    0.06015  -16.83 1.58e-07 ***" in done.stdout
    assert names(folder) == {"line.csv", "line.yaml", "mine.html"}


def test_check_counts_models_and_rows(run, folder):
    assert run("check", folder / "line.yaml").stdout == "line.yaml is in order: 1 model on 10 of 10 rows.\n"


def test_schema_is_json(run):
    assert {"data", "models"} <= set(json.loads(run("schema").stdout)["properties"])


def test_copied_templates_change_nothing_until_edited(run, folder):
    def page():
        assert run("build", "line.yaml", "-f", "html", "--as-of", "2026-01-05", cwd=folder).returncode == 0
        return (folder / "line.html").read_text(encoding="utf-8")

    shipped = page()
    run("templates", folder / "mine")
    with (folder / "line.yaml").open("a") as spec:
        spec.write("report: {templates: mine}\n")
    assert page() == shipped
    (folder / "mine" / "prose" / "titles.txt").write_text("## summary\nIn short\n")
    run("templates", folder / "mine")
    assert "In short" in page()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pydantic"}),
        (["build", "line.yaml", "-f", "html"], {"pandas", "statsmodels", "scipy.stats", "weasyprint", "markdown_it"}),
    ],
)
def test_slow_libraries_are_loaded_only_when_needed(folder, arguments, unwanted):
    line = [sys.executable, "-X", "importtime", "-m", "reportgen", *arguments]
    log = subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stderr
    assert unwanted & {entry.rpartition("|")[2].strip() for entry in log.splitlines()} == set()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_the_second_process_starts_in_every_way_and_runs_nothing_from_the_folder(folder, method):
    for name in ("random", "pickle", "signal", "matplotlib"):
        (folder / f"{name}.py").write_text("open('ran', 'w')")
    code = f"import multiprocessing, reportgen.cli; multiprocessing.set_start_method({method!r}); reportgen.cli.main()"
    # -P gives the search path that the installed command has.
    line = [sys.executable, "-P", "-c", code, "build", "line.yaml", "-f", "html"]
    subprocess.run(line, cwd=folder, capture_output=True, check=True)
    assert "line.html" in names(folder)
    assert "ran" not in names(folder)
