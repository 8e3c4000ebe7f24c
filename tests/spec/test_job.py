"""What a job shows of its spec, and which files it lets into a report."""

import pytest

from reportgen.errors import InputError
from reportgen.spec.load import load


@pytest.mark.parametrize(
    "typed",
    [
        "data: /home/ann/cars.csv",
        "data: ~ann/cars.csv",
        "data: {path: '/home/ann o''neil/cars.csv', id: name}",
        'data: "C:\\Users\\ann\\My Files\\cars.csv"',
        'data: "C:\\\\Users\\\\ann\\\\cars.csv"',
        "data: “\\\\server\\ann\\cars.csv”",
        "data:\n  path: >-\n    /home/ann/cars.csv",
        '"data": "/home/ann/cars.csv"',
        "data: ../../home/ann/cars.csv",
        "data: cars.csv  # was /home/ann/old files/cars.csv, or postgresql://ann:pw@db/x",
        "params: {in: /home/ann/data}\ndata: ${in}/cars.csv",
        "params: {old: &p /home/ann/cars.csv}\ndata: *p",
        "data: cars.csv\nreport:\n  sections:\n    - file: /home/ann/cars.csv",
    ],
)
def test_the_shown_spec_names_no_folder_of_the_author(job_of, typed):
    job = job_of(f"{typed}\nmodels: y ~ a /b/c\n")
    shown = job.public_spec(()) + job.public_spec((), numbers_only=True) + str(job.public_params)
    assert "ann" not in shown
    assert "cars.csv" in job.public_spec(())
    assert job_of(job.public_spec(())).spec.models == job.spec.models


def test_a_value_that_only_looks_like_a_path_is_kept(job_of):
    text = "params: {page: /shop/cart}\ndata: {path: in/a.csv, filter: page == ${page}}\nmodels: y ~ x  # a/b\n"
    job = job_of(text)
    assert job_of(job.public_spec(())).spec == job.spec
    assert job.public_params == {"page": "/shop/cart"}


def test_the_appendix_shows_what_bears_on_the_numbers():
    columns = {"x": list(range(300)), "y": list(range(300))}
    job = load({"title": "T", "data": {"columns": columns}, "models": {"a": "y ~ poly(x, 2)"}, "report": {"digits": 4}})
    assert (
        job.public_spec((), numbers_only=True)
        == "data:\n  columns: 300 inline rows, left out here\nmodels:\n  a: y ~ poly(x, 2)\n"
    )


def test_a_group_holds_no_other_groups_inline_rows():
    columns = {"y": [1, 2], "shop": ["ours", "theirs"]}
    job = load({"title": "At ${group}", "data": {"columns": columns}, "models": "y ~ 1", "batch": "shop"})
    group = job.for_group("ours")
    assert group.spec.title == "At ours"
    assert "theirs" not in repr(group)


def test_assets_must_lie_in_the_specs_folder(job_of, tmp_path):
    folder = tmp_path / "spec"
    (folder / "img").mkdir(parents=True)
    (folder / "img" / "logo.png").touch()
    (tmp_path / "secret.png").touch()
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    job = job_of("data: a.csv\nmodels: y ~ x", folder=folder)
    assert job.asset("img\\logo.png", ()).samefile(folder / "img" / "logo.png")
    for name in ("../secret.png", str(tmp_path / "secret.png"), "link.png", "../absent.png"):
        with pytest.raises(InputError, match="outside the spec's folder"):
            job.asset(name, ())
    with pytest.raises(InputError, match=r'Did you mean "logo\.png"'):
        job.asset("img/lgo.png", ())
