"""The schema accepts what the loader accepts, and the reference page says what the schema says."""

import re
import runpy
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


def test_the_list_of_keys_is_current():
    page = runpy.run_path(ROOT / "docs" / "make_keys.py")["page"]()
    assert page == (ROOT / "docs" / "keys.md").read_text(encoding="utf-8"), "Run docs/make_keys.py."


def test_every_key_is_described():
    assert [key for part in parts().values() for key, field in part.model_fields.items() if not field.description] == []


def test_the_reference_states_every_limit():
    stated = REFERENCE.partition("\n## Limits\n")[2]
    assert [name for name, value in vars(limits).items() if name.isupper() and f"| {value:,} |" not in stated] == []
