"""The spec's JSON Schema, for completion and checking in editors."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from reportgen.spec import keys

_PARAMETER = r"\$\{\w+\}"


class _AsTyped(GenerateJsonSchema):
    """An editor types YAML's scalars, which the loader takes as typed: `2020` may be text, and `80%` a number."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def int_schema(self, schema: Any) -> dict[str, Any]:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": _PARAMETER}

    def float_schema(self, schema: Any) -> dict[str, Any]:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": rf"\d ?%$|\d/\d|{_PARAMETER}"}

    def bool_schema(self, schema: Any) -> dict[str, Any]:
        return {"enum": [True, False, "yes", "no", "on", "off"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = keys.Spec.model_json_schema(schema_generator=_AsTyped)
    family = schema["$defs"]["Model"]["properties"]["family"]
    family["anyOf"] = [{"enum": family.pop("enum")}, {"pattern": r"^[\w.]+ ?\(.*\)$"}]  # R's binomial(link = "probit")
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": "reportgen spec"}
