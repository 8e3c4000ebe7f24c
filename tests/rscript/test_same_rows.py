"""The script takes the rows and the columns that the report took."""

from tests.rscript.running import in_r, needs_r


@needs_r
def test_a_window_keeps_the_times_of_its_last_day(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1704456000")  # 5 January 2024
    rows = "".join(f"2024-01-0{day} {hour}:00,{day + hour}\n" for day in range(1, 7) for hour in (10, 15))
    (tmp_path / "data.csv").write_text(f"time,y\n{rows}")
    spec = {"data": {"path": "data.csv", "window": {"column": "time", "days": 3}}, "models": "y ~ 1"}
    assert in_r(spec, "d$y", tmp_path) == [13, 18, 14, 19, 15, 20]


@needs_r
def test_counts_may_be_named_in_another_case(tmp_path):
    columns = {"g": ["a", "b"], "Freq": [30, 12]}
    spec = {"data": {"columns": columns}, "test": {"formula": "g ~ 1", "weights": "freq"}}
    assert in_r(spec, "as.vector(counts)", tmp_path) == [30, 12]
