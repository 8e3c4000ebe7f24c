import pytest

from reportgen.pipeline import read_all, study_all
from tests.conftest import job_for


@pytest.fixture(scope="session")
def analyse():
    def analysis(spec, /, **columns):
        job = job_for(spec, columns)
        return study_all(job, read_all(job)).analyses[""]

    return analysis
