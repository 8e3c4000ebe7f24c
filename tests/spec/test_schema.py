"""The schema accepts what the loader accepts, and the reference page says what the schema says."""

import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from reportgen import limits
from reportgen.spec.schema import json_schema
from reportgen.spec.validation import parts
from tests.spec.test_forms import SAME

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs" / "spec.md").read_text(encoding="utf-8")
SCHEMA = json_schema()


def _errors(text):
    spec = {"data": "a.csv", "models": "y ~ x", **(YAML(typ="safe", pure=True).load(text) or {})}
    return [error.message for error in Draft202012Validator(SCHEMA).iter_errors(spec)]


def test_the_schema_is_valid():
    Draft202012Validator.check_schema(SCHEMA)


# An editor offers the usual spellings, and marks keys left blank.
@pytest.mark.parametrize("text", [short for short, _ in SAME if not re.search(r"hc1|PDF|LOOCV|negative\.|:$", short)])
def test_the_schema_accepts_short_forms(text):
    assert _errors(text) == []


@pytest.mark.parametrize("text", ["titel: a", "report: {digits: 99}", "models: {a: {formula: y ~ x, link: up}}"])
def test_the_schema_refuses_faults(text):
    assert _errors(text)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/**/*.yaml")), ids=lambda path: path.stem)
def test_the_schema_accepts_the_examples(path):
    assert _errors(path.read_text(encoding="utf-8")) == []


def _listed(place):
    """`predict` and each analysis take keys that the reference has already given."""
    return place[:1] not in (("predict",), ("analyses",))


def test_the_reference_has_every_key_with_its_description_and_no_other():
    expected = {}
    for place, part in parts().items():
        if _listed(place):
            properties = SCHEMA["$defs"].get(part.__name__, SCHEMA)["properties"]
            expected |= {".".join((*place, key)): value["description"] for key, value in properties.items()}
    tables = REFERENCE.partition("\n## Keys\n")[2].partition("\n## ")[0]
    assert dict(re.findall(r"^\| `([\w.]+)` \| (.*?) \|", tables, re.MULTILINE)) == expected


def test_the_reference_gives_every_choice_and_default():
    rows = dict(re.findall(r"^\| `([\w.]+)` \| .*? \| (.*) \|$", REFERENCE, re.MULTILINE))
    for place, part in parts().items():
        for key, field in part.model_fields.items() if _listed(place) else ():
            row = rows[".".join((*place, field.alias or key))]
            if key != "sections" and (choices := re.search(r"Literal\[(.*?)\]", str(field.annotation))):
                assert all(f"`{choice}`" in row for choice in re.findall(r"'(.*?)'", choices[1])), key
            if isinstance(field.default, str | int | float):
                assert row.endswith(f"`{str(field.default).lower()}`"), key


def test_the_reference_states_every_limit():
    stated = REFERENCE.partition("\n## Limits\n")[2]
    assert [name for name, value in vars(limits).items() if name.isupper() and f"| {value:,} |" not in stated] == []
