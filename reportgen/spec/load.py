"""From a YAML file or a dict to a checked job."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, SequenceNode

from reportgen.errors import Fault, InputError, Key
from reportgen.spec.job import Job
from reportgen.spec.model import Spec


def load(
    source: Path | Mapping[str, Any],
    *,
    params: Mapping[str, str] = {},
    data: Path | None = None,
    as_of: date | None = None,
    folder: Path | None = None,
    has_frame: bool = False,
) -> Job:
    on_disk = isinstance(source, Path)
    text = source.read_text("utf-8-sig") if isinstance(source, Path) else json.dumps(source, default=str)
    lines: dict[Key, int] = {}
    tree = _plain(YAML(typ="safe", pure=True).compose(text), (), lines)
    if has_frame:
        tree.setdefault("data", {})
    _expand(tree)
    if data:
        tree["data"]["path"] = str(data.resolve())
    file = source.name if isinstance(source, Path) else "report.yaml"
    folder = folder or (source.parent if isinstance(source, Path) else Path.cwd())
    try:
        spec = Spec.model_validate(tree)
    except ValidationError as error:
        raise InputError(Fault(e["msg"], e["loc"], file, lines.get(e["loc"])) for e in error.errors()) from None
    return Job(spec, file, folder, text, as_of or date.today(), params, lines if on_disk else {})


def _plain(node: Any, key: Key, lines: dict[Key, int]) -> Any:
    lines.setdefault(key, node.start_mark.line + 1)
    if isinstance(node, MappingNode):
        lines.update({(*key, k.value): k.start_mark.line + 1 for k, _ in node.value})
        return {k.value: _plain(v, (*key, k.value), lines) for k, v in node.value}
    if isinstance(node, SequenceNode):
        return [_plain(v, (*key, i), lines) for i, v in enumerate(node.value)]
    return None if node.tag.endswith(":null") else node.value


def _expand(tree: dict[str, Any]) -> None:
    for key in ("data", "predict"):
        if isinstance(tree.get(key), str):
            tree[key] = {"path": tree[key]}
    if isinstance(tree.get("author"), str):
        tree["author"] = [tree["author"]]
    if isinstance(tree.get("models"), str):
        tree["models"] = {"main": tree["models"]}
    for name, model in tree.get("models", {}).items():
        if isinstance(model, str):
            tree["models"][name] = model = {"formula": model}
        for parameter, values in model.get("sweep", {}).items():
            if isinstance(values, str):
                low, high = values.split("..")
                model["sweep"][parameter] = list(range(int(low), int(high) + 1))
    if sections := tree.get("report", {}).get("sections"):
        tree["report"]["sections"] = [{"use": s} if isinstance(s, str) else s for s in sections]
