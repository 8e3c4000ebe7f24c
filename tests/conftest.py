import os
import subprocess
import sys

import numpy as np
import pytest

from reportgen.pipeline import document_of, read_all, study, study_all
from reportgen.spec.load import load
from tests.browser import browser  # noqa: F401


def job_for(spec, columns):
    """A job whose data is the given columns, inline. NaN and None are missing."""
    if columns:
        cells = {name: np.asarray(values, dtype=object).tolist() for name, values in columns.items()}
        spec = {**spec, "data": {**spec.get("data", {}), "columns": cells}}
    return load(spec)


@pytest.fixture(scope="session")
def analyse():
    def analysis(spec, /, **columns):
        job = job_for(spec, columns)
        return study(job, read_all(job)[""])

    return analysis


@pytest.fixture(scope="session")
def report_text():
    """The report's words, tables and captions as plain text, one block a line."""
    from tests.reading import text_of

    def text(spec, /, **columns):
        job = job_for(spec, columns)
        with job.locating():
            return text_of(document_of(job, study_all(job, read_all(job))))

    return text


@pytest.fixture(scope="session")
def run():
    """The real command, in a process of its own."""

    def command(*arguments, **options):
        line = [sys.executable, "-m", "reportgen", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, encoding="utf-8", timeout=300, **options)

    return command


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every tool is installed, so a skip would hide a test that never runs."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
