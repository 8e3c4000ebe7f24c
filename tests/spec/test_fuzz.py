"""Seeded properties: any text gives a job or our own error, and no repair of typing spoils YAML that was right."""

import io
import random

import pytest
from ruamel.yaml import YAML

from reportgen.errors import InputError
from reportgen.spec.load import SpecFile, load
from reportgen.spec.reader import read_yaml
from reportgen.spec.validation import parts
from reportgen.spec.writer import to_yaml

SPEC = """title: Sales in ${region}
params: {region: north}
data:
  path: a.csv
  derive: {z: log(x, 2)}
  filter: region == ${region}
variables:
  g: {levels: [a, b], reference: a}
models:
  a: &a {formula: "y ~ poly(x, d)", sweep: {d: 1..3}}
  b: *a
evaluation: {split: 0.8, cross_validation: 5}
report:
  sections:
    - summary
    - text: |
        Words.
expect: {max: {rmse: 3}}
"""
MARKS = [*" \t\n\r:,[]{}()#&*!|>'\"%@`?-~\\$“”‘’é\x85\u2028\ufeff", ": ", "- ", "${", "<<: ", "---\n", "\\U", "%YAML "]
VALUES = ["", "a", "0", "-1", "1", "0.5", "1e999", "9" * 5000, "nan", "1/0", "%", "1..3", "y ~ x", "${x}", "yes", None]
KEYS = sorted({key for part in parts().values() for key in part.model_fields})


def _gives_a_job(source):
    try:
        job = load(source)
    except InputError as error:
        assert error.faults and all(fault.message for fault in error.faults)
        return False
    assert job.public_spec(()) and job.public_spec((), numbers_only=True) and job.stem
    return True


def test_any_text_gives_a_job_or_our_own_error():
    rng, jobs = random.Random(1), 0
    for _ in range(600):
        text = SPEC
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(MARKS) + text[at + rng.choice((0, 0, 1, 8)) :]
        jobs += _gives_a_job(SpecFile("a.yaml", text.encode()))
    assert 10 < jobs < 590


def test_any_bytes_give_our_own_error():
    rng = random.Random(2)
    texts = ["".join(rng.choices(MARKS, k=rng.randint(1, 12))).encode() for _ in range(1000)]
    assert not any(_gives_a_job(SpecFile("a.yaml", text)) for text in (*texts, *map(rng.randbytes, range(100))))


def _tree(rng, keys, leaf, depth):
    if depth and rng.random() < 0.6:
        items = [_tree(rng, keys, leaf, depth - 1) for _ in range(rng.randint(0, 3))]
        return items if rng.random() < 0.3 else {keys(): item for item in items}
    return leaf()


def test_any_value_under_any_key_gives_a_job_or_our_own_error():
    rng, jobs = random.Random(3), 0
    for place, part in parts().items():
        for key in [*part.model_fields] * 12:
            value = {key: _tree(rng, lambda: rng.choice(KEYS), lambda: rng.choice(VALUES), 2)}
            for index, step in reversed(list(enumerate(place))):
                value = [value] if place[index - 1 : index + 1] == ("sections", "NAME") else {step: value}
            jobs += _gives_a_job({"data": "a.csv", "models": "y ~ x", **value})
    assert jobs > 50


def _written_by_ruamel(tree):
    stream, yaml = io.StringIO(), YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.width = False, 1000
    yaml.dump(tree, stream)
    return stream.getvalue()


@pytest.mark.parametrize("write", [to_yaml, _written_by_ruamel])
def test_correct_yaml_reads_back_equal(write):
    rng = random.Random(4)

    def word():
        return "".join(rng.choices([*"ab  :,[]{}()#&*!|>'\"%@`?-\\$“”", "\n", "\t"], k=rng.randint(0, 8))) + "x"

    def key():  # a bracket that opens in a bare key and closes in its value is read as one piece of text
        return word().translate(str.maketrans("", "", "(`“"))

    for _ in range(400):
        tree = {"top": _tree(rng, key, word, 3)}
        assert read_yaml(write(tree), "a.yaml").tree == tree, write(tree)
