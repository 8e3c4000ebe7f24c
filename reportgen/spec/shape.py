"""The parts of a spec whose shape depends on more than their own value: unnamed models, and what must be named."""

from __future__ import annotations

from collections.abc import Iterator

from reportgen.errors import Fault, Key
from reportgen.spec.keys import AnalysisSpec, Keys, Source, Spec
from reportgen.spec.keys.analysis import QUESTIONS
from reportgen.spec.reader import Tree

ORIGINS = ("path", "columns", "sql")


def with_named_models(tree: dict[str, Tree], lines: dict[Key, int], place: Key = ()) -> dict[str, Tree]:
    """The spec, or the analysis at this place, with a name for every model."""
    tree = tree | {"models": _named(tree.get("models"), lines, (*place, "models"))}
    if not place and isinstance(analyses := tree.get("analyses"), dict):
        tree["analyses"] = {
            name: with_named_models(own, lines, ("analyses", name)) if isinstance(own, dict) else own
            for name, own in analyses.items()
        }
    return tree


def _named(models: Tree, lines: dict[Key, int], key: Key) -> Tree:
    """Give names to a lone model or a list of them, and let the names lead to the same lines."""
    places: dict[Key, str]
    named: dict[str, Tree]
    if isinstance(models, list):
        names = [f"model{number + 1}" for number in range(len(models))] if len(models) != 1 else ["main"]
        named, depth = dict(zip(names, models, strict=True)), len(key) + 1
        places = {(*key, index): name for index, name in enumerate(names)}
    elif isinstance(models, str) or (isinstance(models, dict) and _is_one_model(models)):
        named, depth, places = {"main": models}, len(key), {key: "main"}
    else:
        return models
    lines |= {(*key, places[old[:depth]], *old[depth:]): n for old, n in lines.items() if old[:depth] in places}
    return named


def _is_one_model(models: dict[str, Tree]) -> bool:
    formulas = [name for name, value in models.items() if isinstance(value, str) and "~" in value]
    return formulas == ["formula"] and not any(isinstance(v, dict) and "formula" in v for v in models.values())


def without_origin(source: Tree) -> Tree:
    """How to treat the rows, for when they come from elsewhere."""
    return {key: value for key, value in source.items() if key not in ORIGINS} if isinstance(source, dict) else {}


def absent_keys(tree: dict[str, Tree], rows_given: bool) -> Iterator[Fault]:
    """`rows_given` says that the default rows come from the caller."""
    analyses = tree.get("analyses")
    if analyses is None and _keys_known(tree, Spec) and all(tree.get(key) is None for key in QUESTIONS):
        yield Fault('needs the key "models", as in "models: mpg ~ weight", or "analyses" for several questions.')
    parts: dict[Key, Tree] = {(): tree}
    if isinstance(analyses, dict):
        parts |= {("analyses", name): own for name, own in analyses.items()}
    default = rows_given or _names_rows(tree.get("data"))
    for place, part in parts.items():
        if not isinstance(part, dict):
            continue
        if part.get("predict") is not None and not _names_rows(part["predict"]):
            yield _no_rows((*place, "predict"))
        needs_rows = any(part.get(key) is not None for key in QUESTIONS) or analyses is None
        if default or not needs_rows or _names_rows(part.get("data")):
            continue
        if part.get("data") is not None:
            yield _no_rows((*place, "data"))
        elif _keys_known(tree, Spec) and _keys_known(part, AnalysisSpec if place else Spec):
            yield Fault('needs the key "data", as in "data: cars.csv".', place)


def _keys_known(part: dict[str, Tree], keys: type[Keys]) -> bool:
    """An unknown key may be the absent one misspelt, which is reported as that."""
    return part.keys() <= keys.model_fields.keys()


def _names_rows(source: Tree) -> bool:
    if not isinstance(source, dict):
        return source is not None
    return not _keys_known(source, Source) or any(source.get(origin) is not None for origin in ORIGINS)


def _no_rows(key: Key) -> Fault:
    return Fault('names no rows. Give "path" for a file, "columns" for inline data or "sql" for a query.', key)
