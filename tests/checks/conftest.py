import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from reportgen.data import prepare, read
from reportgen.models.glm import fit
from reportgen.models.glm.checks import diagnose
from tests.conftest import job_for


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On tiny matrices, the threads of BLAS only wait for one another."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def examine():
    """The diagnostics of one model, and its findings by code, without the rest of an analysis."""

    def examined(model, columns, **spec):
        job = job_for({"models": {"main": model}, **spec}, columns)
        dataset = prepare(job, read(job))
        diagnostics, findings = diagnose(fit(dataset.candidates[0], dataset.table), dataset, job.spec)
        return diagnostics, {finding.code: finding for finding in findings}

    return examined


@pytest.fixture
def rng():
    return np.random.default_rng(7)
