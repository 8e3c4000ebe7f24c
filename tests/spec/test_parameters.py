import random
from datetime import UTC, date, datetime

import pytest

from reportgen.errors import InputError
from reportgen.formula import Call, Name, Number, String, parse
from reportgen.spec.load import load

SPEC = """
    title: Sales in ${region} to ${as_of}, $10-$20, $${region}
    params: {region: north, days: 28}
    data: {path: in/${region}.csv, filter: region == ${region}, window: {column: day, days: ${days}}}
    report: {name: sales-${region}-${as_of}}
    models: y ~ x
"""


def _filter(condition, value):
    spec = {"params": {"p": None}, "data": {"path": "a.csv", "filter": condition}, "models": "y ~ x"}
    return parse(load(spec, params={"p": value}).spec.data.filter)


def test_parameters_fill_paths_filters_titles_and_names(job_of):
    job = job_of(SPEC, params={"region": "south"}, as_of=date(2026, 3, 2))
    assert job.spec.title == "Sales in south to 2026-03-02, $10-$20, ${region}"
    assert (job.spec.data.path, job.spec.data.filter) == ("in/south.csv", 'region == "south"')
    assert (job.spec.data.window.days, job.stem) == (28, "sales-south-2026-03-02")
    assert job.params == {"region": "south", "days": "28"}


@pytest.mark.parametrize(
    "condition", ["g == ${p}", 'g == "${p}"', "g == '${p}'", "g == ”${p}”", "g == # it's\n ${p} # '"]
)
def test_a_value_is_only_ever_one_literal(condition):
    rng = random.Random(1)
    pieces = ['"', "'", "\\", "`", "”", " | TRUE", ")", "#", "\n", "${p}", "a", "é"]
    for _ in range(100):
        value = "".join(rng.choices(pieces, k=rng.randint(0, 6)))
        assert _filter(condition, value) == Call("==", (Name("g"), String(value)))


def test_numbers_are_numbers_and_codes_are_text():
    assert _filter("g == ${p}", 7).args[1] == Number(7)
    assert _filter("g == ${p}", "007").args[1] == String("007")
    assert _filter("${p}^2 > x", "-3") == parse("(-3)^2 > x")


@pytest.mark.parametrize("condition", ["x${p} > 0", "${p}${p} > 0", "`${p}` > 0", "1${p} > 0"])
def test_a_value_cannot_join_its_neighbours_or_name_a_column(condition):
    with pytest.raises(InputError, match=r"data\.filter"):
        _filter(condition, "1")


@pytest.mark.parametrize("value", ["../../x", "/etc/x", "..", "", "a\\b", "C:x", "con", ".hidden", "é" * 500])
def test_an_output_name_stays_in_its_folder(tmp_path, value):
    spec = {"params": {"p": "a"}, "data": "a.csv", "models": "y ~ x", "report": {"name": "${p}"}}
    stem = load(spec, params={"p": value}).stem
    (tmp_path / f"{stem}.html").touch()
    assert [path.name for path in tmp_path.iterdir()] == [f"{stem}.html"]
    assert not stem.startswith(".") and stem != "con" and not set(stem) & set("\\:")


def test_faults_of_parameters(faults_of):
    faults = faults_of(
        "params:\n  region:\ntitle: ${regoin}\nsubtitle: ${region}\ndate: ${group}", params={"regin": "a"}
    )
    assert len(faults) == 4
    assert 'Did you mean "region"?' in faults[0] and "--set region=VALUE" in faults[1]
    assert 'Did you mean "region"?' in faults[2] and "of a batch" in faults[3]


def test_the_run_date_honours_source_date_epoch(job_of, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1772494200")
    job = job_of(SPEC)
    assert (job.as_of, job.created) == (date(2026, 3, 2), datetime(2026, 3, 2, 23, 30, tzinfo=UTC))
    assert job_of(SPEC, as_of=date(2020, 1, 1)).as_of == date(2020, 1, 1)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "Monday")
    with pytest.raises(InputError, match="SOURCE_DATE_EPOCH"):
        job_of(SPEC)
