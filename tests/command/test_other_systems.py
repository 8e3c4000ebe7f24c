"""What Windows and macOS do differently, simulated."""

import os
import subprocess
import sys

import pytest


@pytest.fixture
def folder(tmp_path):
    rows = "".join(f"{n},{n * n % 17}\n" for n in range(20))
    (tmp_path / "d.csv").write_text(f"Łódź−é,y\n{rows}", encoding="utf-8")
    return tmp_path


def command(folder, prelude, *arguments, **variables):
    """The output of the command, started by a script as pip's is."""
    start = f"import sys\nfrom reportgen.cli import main\nif __name__ == '__main__':\n    {prelude}\n    main()"
    (folder / "start.py").write_text(start)
    line = [sys.executable, "start.py", *arguments]
    return subprocess.run(line, cwd=folder, env={**os.environ, **variables}, capture_output=True, check=True).stdout


def test_redirected_output_is_utf_8_whatever_the_code_page(folder):
    assert "Łódź−é".encode() in command(folder, "sys.stdout.reconfigure(encoding='cp1252')", "fit", "d.csv", "y ~ .")


def test_a_chosen_encoding_spells_out_what_it_lacks(folder):
    printed = command(folder, "pass", "fit", "d.csv", "y ~ .", PYTHONIOENCODING="cp1252")
    assert r"\u0141ód\u017a-é" in printed.decode("cp1252")


def test_arguments_are_not_expanded(folder):
    """click expands them only where `os.name` says Windows."""
    as_windows = "import click, os, types; click.core.os = types.SimpleNamespace(**{**vars(os), 'name': 'nt'})"
    assert b"$HOME" in command(folder, as_windows, "templates", "$HOME", HOME=str(folder / "home"))


def test_a_build_works_where_processes_are_spawned(folder):
    (folder / "s.yaml").write_text("data: d.csv\nmodels: y ~ .")
    command(
        folder, "import multiprocessing; multiprocessing.set_start_method('spawn')", "build", "s.yaml", "-f", "html"
    )
    assert "Łódź" in (folder / "s.html").read_text(encoding="utf-8")
