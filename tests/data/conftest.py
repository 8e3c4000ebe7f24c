"""Short ways to take a file, or inline columns, through `read` and `prepare`."""

import pytest

from reportgen.data import prepare, read
from reportgen.errors import InputError
from reportgen.spec.load import load


@pytest.fixture
def make_job(tmp_path):
    """`content` is a file's text or bytes, a path, or a dict of inline columns. Other keywords are keys of the spec."""

    def make(content, formula="y ~ .", *, name="data.csv", data=(), as_of=None, **keys):
        if isinstance(content, dict):
            source = {"columns": content}
        elif isinstance(content, str | bytes):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            source = {"path": name}
        else:
            source = {"path": str(content)} if content else {}
        spec = {"data": source | dict(data), "models": {"main": formula}, **keys}
        return load(spec, folder=tmp_path, as_of=as_of)

    return make


@pytest.fixture
def dataset(make_job):
    def make(*args, frame=None, **keys):
        job = make_job(*args, **keys)
        with job.locating():
            return prepare(job, read(job, frame))

    return make


@pytest.fixture
def plain():
    """A table as lists: numbers as floats, the rest as R spells it, and None for missing."""

    def cell(column, row):
        return None if column.missing[row] else column.values[row] if column.kind == "number" else column.text(row)

    return lambda table: {name: [cell(c, row) for row in range(len(c))] for name, c in table.columns.items()}


@pytest.fixture
def cells(make_job, plain):
    """Every row that was read, complete or not."""

    def make(*args, frame=None, **keys):
        return plain(read(make_job(*args, **keys), frame).table)

    return make


@pytest.fixture
def refusal(dataset):
    def message(*args, **keys):
        with pytest.raises(InputError) as raised:
            dataset(*args, **keys)
        return str(raised.value)

    return message
