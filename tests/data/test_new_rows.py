"""The rows to predict."""

import pytest

TRAINING = {
    "y": [1, 2, 3, 4],
    "x": [2, 4, 6, 8],
    "sex": ["F", "M", "F", "M"],
    "grade": [1, 2, 1, 2],
    "day": ["13/01/2024", "14/01/2024", "15/01/2024", "16/01/2024"],
}


@pytest.fixture
def new(dataset, plain):
    def rows(formula, columns, steps=(), **keys):
        return plain(dataset(TRAINING, formula, predict={"columns": columns, **dict(steps)}, **keys).new)

    return rows


def test_new_rows_are_typed_like_the_training_rows(new):
    columns = {"Sex": ["F"], "day": ["01/02/2024"], "grade": ["2.0"]}
    rows = new("y ~ sex + day + grade", columns, variables={"grade": {"type": "factor"}})
    assert rows == {"sex": ["F"], "day": ["2024-02-01"], "grade": ["2"]}


def test_no_row_is_lost_to_a_missing_value_or_an_unseen_level(new):
    rows = new("y ~ x + sex", {"x": [-9, 1, 2], "sex": ["m", "X", None]}, data={"missing": [-9]})
    assert rows == {"x": [None, 1, 2], "sex": ["M", "X", None]}


def test_derive_replays_what_it_learnt_from_the_data(new):
    steps = {"derive": {"centred": "x - mean(x)", "out": "log(y)"}}
    assert new("out ~ centred", {"x": [100, 200]}, data=steps) == {"centred": [95, 195]}
    assert new("out ~ centred", {"centred": [1]}, data=steps) == {"centred": [1]}


def test_new_rows_have_their_own_derive_and_filter(new):
    own = {"derive": {"x": "half * 2"}, "filter": "square > 4"}
    assert new("y ~ square", {"half": [1, 2]}, own, data={"derive": {"square": "x^2"}}) == {"square": [16]}


def test_the_response_is_kept_only_where_it_can_be_read(new):
    assert new("y ~ x", {"x": [1, 2], "y": [5, "?"]}) == {"y": [5, None], "x": [1, 2]}
    assert new("y ~ x", {"x": [1, 2], "y": ["tbd", "tbd"]}) == {"x": [1, 2]}


def test_faults_name_the_new_rows(refusal, tmp_path):
    assert 'predict: has no column "sex"' in refusal(TRAINING, "y ~ x + sex", predict={"columns": {"x": [1]}})
    (tmp_path / "new.csv").write_text("x\n1\nten\n3\n")
    assert 'new.csv:3: column "x" holds numbers, but "ten"' in refusal(TRAINING, "y ~ x", predict="new.csv")
