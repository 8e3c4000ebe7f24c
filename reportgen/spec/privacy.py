"""A report is sent on, so the spec inside it names no folder of the author's machine and no password."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from reportgen.spec.parameters import Parameters
from reportgen.spec.reader import Tree

_PATH_KEYS = ("data", "predict", "path", "file", "logo", "css", "templates")
_ROOT = r"(?:\.\.[/\\]\.\.[/\\]|[A-Za-z]:[/\\]|~\w*[/\\]|[/\\])"  # a path that climbs far may pass through a home too
_COMMENT = re.compile(r"(?<!\S)#.*")
_FOLDERS = re.compile(rf"""(?<![^\s"'“(=#]){_ROOT}[/\\]*+(?:[^\s/\\][^/\\\n]{{0,80}}+[/\\]++)+""")
_CREDENTIALS = re.compile(r"(?<=://)[^\s/:]{0,200}+:\S{1,200}@")


def private_paths(tree: Tree, parameters: Parameters) -> frozenset[str]:
    """The absolute paths that a spec or a run gives, as typed. A value that only a filter uses is no path."""
    names = parameters.in_paths | (parameters.values.keys() - parameters.used)
    values = (given.get(name) or "" for name in names for given in (parameters.defaults, parameters.values))
    return frozenset(filter(_is_absolute, (*_paths(tree), *values)))


def _is_absolute(path: str) -> bool:
    return re.match(_ROOT, path) is not None


def last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or "."


def _paths(tree: Tree, key: str = "") -> Iterator[str]:
    if isinstance(tree, str) and key in _PATH_KEYS:
        yield tree
    elif isinstance(tree, dict) and key not in ("columns", "derive", "params", "variables", "models"):
        for name, value in tree.items():
            yield from _paths(value, name)
    elif isinstance(tree, list):
        for item in tree:
            yield from _paths(item)


def redact(text: str, paths: Iterable[str]) -> str:
    """The spec with these paths, and any in its comments, cut to their last part."""
    for path in sorted(set(paths), key=len, reverse=True):
        for typed in (path, path.replace("'", "''"), path.replace("\\", "\\\\")):
            whole_value = (
                rf"""(:\s++(?:&\S++\s++)?(?:[|>][+-]?\s++)?["'“‘]?){re.escape(typed)}(?=["'”’]?\s*(?:$|[,}}#]))"""
            )
            last = last_part(typed).replace("\\", "")
            text = re.sub(whole_value, rf"\g<1>{last}", text, flags=re.MULTILINE)
    return _COMMENT.sub(lambda comment: _FOLDERS.sub("", _CREDENTIALS.sub("", comment[0])), text)
