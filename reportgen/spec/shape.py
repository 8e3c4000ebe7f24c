"""The parts of a spec whose shape depends on more than their own value: unnamed models, and where rows come from."""

from __future__ import annotations

from collections.abc import Iterator

from reportgen.errors import Fault, Key
from reportgen.spec.keys import Source
from reportgen.spec.reader import Tree

_ORIGINS = ("path", "columns", "sql")


def named_models(models: Tree, lines: dict[Key, int]) -> Tree:
    """Give names to a lone model or a list of them, and let the names lead to the same lines."""
    places: dict[Key, str]
    named: dict[str, Tree]
    if isinstance(models, list):
        names = [f"model{number + 1}" for number in range(len(models))] if len(models) != 1 else ["main"]
        named, depth = dict(zip(names, models, strict=True)), 2
        places = {("models", index): name for index, name in enumerate(names)}
    elif isinstance(models, str) or (isinstance(models, dict) and _is_one_model(models)):
        named, depth, places = {"main": models}, 1, {("models",): "main"}
    else:
        return models
    lines |= {("models", places[key[:depth]], *key[depth:]): n for key, n in lines.items() if key[:depth] in places}
    return named


def _is_one_model(models: dict[str, Tree]) -> bool:
    formulas = [name for name, value in models.items() if isinstance(value, str) and "~" in value]
    return formulas == ["formula"] and not any(isinstance(v, dict) and "formula" in v for v in models.values())


def without_origin(source: Tree) -> Tree:
    """How to treat the rows, for when they come from elsewhere."""
    return {key: value for key, value in source.items() if key not in _ORIGINS} if isinstance(source, dict) else {}


def origin_faults(tree: dict[str, Tree], key: str) -> Iterator[Fault]:
    source = tree.get(key)
    # An unknown key may be "path" misspelt, which is reported as that.
    known = isinstance(source, dict) and source.keys() <= Source.model_fields.keys()
    if isinstance(source, dict) and known and all(source.get(origin) is None for origin in _ORIGINS):
        yield Fault('names no rows. Give "path" for a file, "columns" for inline data or "sql" for a query.', (key,))
