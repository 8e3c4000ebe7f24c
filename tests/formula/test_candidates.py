import pytest

from reportgen.candidates import expand_candidates
from reportgen.errors import InputError
from reportgen.spec.keys import Spec

COLUMNS = ["id", "y", "x", "z", "w", "set", "firm"]


def expand(models, data=None, **keys):
    models = {name: {"formula": model} if isinstance(model, str) else model for name, model in models.items()}
    spec = Spec.model_validate({"data": {"path": "d.csv", **(data or {})}, "models": models, **keys})
    return expand_candidates(spec, COLUMNS)


def test_a_sweep_makes_a_candidate_for_each_combination():
    found = expand({"curve": {"formula": "y ~ poly(x, d) + I(z^p)", "sweep": {"d": [1, 2], "p": [0.5, -1]}}})
    assert [candidate.name for candidate in found[:2]] == ["curve (d 1, p 0.5)", "curve (d 1, p -1)"]
    assert found[-1].formula.text == "y ~ poly(x, 2) + I(z^-1)"


def test_the_dot_leaves_out_columns_that_label_rows():
    plan = {"split": {"column": "Set"}, "group": "firm"}
    (candidate,) = expand({"all": "log(y) ~ . - w"}, {"id": "id"}, evaluation=plan)
    assert candidate.columns == ("y", "x", "z")


def test_weights_and_clusters_find_their_columns():
    (candidate,) = expand({"m": {"formula": "Y ~ x", "weights": "W", "std_errors": {"cluster": "Firm"}}})
    assert (candidate.response, candidate.columns) == ("y", ("y", "x", "w", "firm"))


def test_the_response_is_the_column_that_every_left_side_has():
    assert {candidate.response for candidate in expand({"a": "I(z * y) ~ x", "b": "y ~ x"})} == {"y"}


def test_all_faults_come_together_with_their_keys():
    models = {
        "fine": "y ~ x",
        "typo": "y ~ frim",
        "other": "z ~ x",
        "weighted": {"formula": "y ~ x", "weights": "nothing"},
        "swept": {"formula": "y ~ x", "sweep": {"degree": [1]}},
    }
    with pytest.raises(InputError) as caught:
        expand(models)
    keys = {fault.key[1:] for fault in caught.value.faults}
    assert keys == {("typo",), ("other",), ("weighted", "weights"), ("swept", "sweep", "degree")}


def test_too_many_candidates_are_refused():
    values = list(range(1, 41))
    with pytest.raises(InputError, match="1,600 candidates"):
        expand({"m": {"formula": "y ~ I(x^a) + I(z^b)", "sweep": {"a": values, "b": values}}})
