"""A report is sent on, so the spec inside it has no comment, no rows, no unused column and no folder's name."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from reportgen.spec.parameters import Parameters
from reportgen.spec.reader import Tree

_PATH_KEYS = ("data", "predict", "path", "file", "logo", "css", "templates", "bibliography")
# The keys under these are not ours.
_USERS_NAMES = ("analyses", "columns", "derive", "params", "variables", "models", "exclude", "sensitivity")
_ROOT = r"(?:\.\.[/\\]\.\.[/\\]|[A-Za-z]:[/\\]|~\w*[/\\]|[/\\])"  # a path that climbs far may pass through a home too
_SHOWN_NEW_ROWS = 20
LEFT_OUT = "inline rows, left out here"


def private_parameters(parameters: Parameters) -> frozenset[str]:
    """The parameters that may hold a path. A value that only a filter uses is none."""
    return frozenset(parameters.in_paths | (parameters.values.keys() - parameters.used))


def public_path(path: str) -> str:
    if re.match(_ROOT, path) is None:
        return path
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or "."


def without_rows(tree: Mapping[str, Tree], most_new_rows: int = _SHOWN_NEW_ROWS) -> dict[str, Tree]:
    """The tree with a few words in place of inline data. Rows to predict stay if the report prints them all."""
    result = dict(tree)
    for key, most in (("data", 0), ("predict", most_new_rows)):
        if isinstance(source := tree.get(key), dict) and isinstance(columns := source.get("columns"), dict):
            rows = max((len(values) if isinstance(values, list) else 1 for values in columns.values()), default=0)
            if rows > most:
                rest: dict[str, Tree] = {name: value for name, value in source.items() if name != "columns"}
                result[key] = {"path": f"{rows:,} {LEFT_OUT}", **rest}
    if isinstance(analyses := tree.get("analyses"), dict):
        result["analyses"] = {
            name: without_rows(own, most_new_rows) if isinstance(own, dict) else own for name, own in analyses.items()
        }
    return result


def public_tree(tree: Tree, used: Collection[str], private: Collection[str], key: str = "") -> Tree:
    """With paths cut to their last part, and only the `used` columns, as the spec spells them."""
    if isinstance(tree, str):
        return public_path(tree) if key in _PATH_KEYS else tree
    if isinstance(tree, list):
        return [public_tree(item, used, private, key if key in _PATH_KEYS else "") for item in tree]
    if not isinstance(tree, dict):
        return tree
    if key == "params":
        return {
            name: public_tree(value, used, private, "path" if name in private else "") for name, value in tree.items()
        }
    if key in ("rename", "by", "sum", "mean"):  # columns' names, which may be those of keys
        return tree
    if key in ("variables", "derive", "columns"):
        return {name: value for name, value in tree.items() if name in used}
    return {
        name: public_tree(value, used, private, "" if key in _USERS_NAMES else name) for name, value in tree.items()
    }
