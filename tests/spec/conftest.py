from pathlib import Path
from textwrap import dedent

import pytest

from reportgen.errors import InputError
from reportgen.spec.load import SpecFile, load


@pytest.fixture
def job_of():
    def job(text, **options):
        content = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
        return load(SpecFile("a.yaml", content), **{"folder": Path("/reports"), **options})

    return job


@pytest.fixture
def spec_with(job_of):
    """The spec of these lines, with `data` and `models` added where they lack them."""

    def spec(text, **options):
        text = dedent(text).strip("\n") + "\n"
        for key, default in (("data:", "data: a.csv\n"), ("models:", "models: y ~ x\n")):
            text += "" if f"\n{key}" in f"\n{text}" else default
        return job_of(text, **options).spec

    return spec


@pytest.fixture
def faults_of(spec_with):
    def faults(text, **options):
        with pytest.raises(InputError) as caught:
            spec_with(text, **options)
        return str(caught.value).splitlines()

    return faults
