"""YAML text as a tree whose scalars stay as typed, so that `no`, `1.10` and `2020` can be names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from reportgen import limits
from reportgen.errors import Fault, InputError, Key
from reportgen.spec.masking import mask, unmask

Tree: TypeAlias = "str | list[Tree] | dict[str, Tree] | None"

_SMART_QUOTED = re.compile(r"[“„]([^“”„]*)[”“]|‘([^‘’]*)’")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ALIGN = "Line this key up with the others of its level, and put a space after each colon."
_REMEDIES = {
    "mapping values are not allowed": f"a colon is out of place. {_ALIGN} Put text that holds a colon in quotes.",
    "could not find expected ':'": 'expected "key: value". Put a colon and a space after the key.',
    "<block end>": f"this line does not fit under the ones above it. {_ALIGN}",
    "<document start>": f"this line is indented less than the first key. {_ALIGN}",
    "escape": "a backslash between double quotes starts an escape. Use single quotes here.",
    "quoted scalar": "a quotation mark opens here and is never closed.",
    "flow sequence": 'a list opens here with "[", but a comma or its "]" is missing.',
    "flow mapping": 'a "{" opens here, but a comma or its "}" is missing.',
}


@dataclass
class ParsedSpec:
    """What a spec says, where it says it, and the faults that did not stop the reading."""

    tree: Tree = None
    lines: dict[Key, int] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)


def read_yaml(text: str, file: str) -> ParsedSpec:
    masked = mask(text)
    try:
        return _Builder(YAML(typ="base", pure=True).parse(masked), file).build()
    except MarkedYAMLError as error:
        raise _explain(error, file) from None
    except ReaderError as error:
        problem = f"holds a control character (U+{error.character:04X}). A spec is plain text: remove it."
        raise InputError(problem, file=file, line=masked.count("\n", 0, error.position) + 1) from None
    except (AssertionError, ValueError, OverflowError):  # how ruamel refuses a %YAML version or an escape's code
        raise InputError("is not valid YAML. Check any % line and backslash escape.", file=file) from None


def _explain(error: MarkedYAMLError, file: str) -> InputError:
    said = unmask(f"{error.problem} {error.context}")
    known = next((phrase for phrase in _REMEDIES if phrase in said), None)
    opened_earlier = known in ("could not find expected ':'", "quoted scalar", "flow sequence", "flow mapping")
    mark = error.context_mark if opened_earlier and error.context_mark else error.problem_mark
    problem = _REMEDIES[known] if known else f"not valid YAML: {unmask(error.problem)}. Try the value in single quotes."
    return InputError(problem, file=file, line=mark.line + 1 if mark else None)


def too_large(file: str) -> InputError:
    remedy = "Move inline data to a file, or pass a DataFrame from Python."
    return InputError(f"a spec may hold at most {limits.SPEC_BYTES:,} bytes. {remedy}", file=file)


def too_deep(file: str, line: int | None = None) -> InputError:
    return InputError(f"a spec may be nested at most {limits.SPEC_DEPTH} levels deep.", file=file, line=line)


def control_faults(text: str, key: Key) -> Iterator[Fault]:
    if found := _CONTROL.search(text):
        yield Fault(f"holds a control character (U+{ord(found[0]):04X}). For backslashes, use single quotes.", key)


class _Builder:
    """Builds from the parser's events, so that a limit stops the reading where it is passed."""

    def __init__(self, stream: Iterator[Any], file: str) -> None:
        self._events = stream
        self._file = file
        self._parsed = ParsedSpec()
        self._anchors: dict[str, tuple[Tree, int]] = {}
        self._aliases = 0
        self._size = 0  # with every alias written out

    def build(self) -> ParsedSpec:
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                earlier, tree = self._parsed.tree, self._node(next(self._events), ())
                if earlier is not None and tree is not None:
                    raise self._refusal('a second document starts here. Remove the "---" line.', event)
                self._parsed.tree = earlier if tree is None else tree
        return self._parsed

    def _node(self, event: Any, key: Key) -> Tree:
        if len(key) > limits.SPEC_DEPTH:
            raise too_deep(self._file, _line(event))
        self._parsed.lines.setdefault(key, _line(event))
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        if event.tag and str(event.tag) != "tag:yaml.org,2002:str":
            raise self._refusal("a spec takes no YAML tags. Put a value that starts with ! in quotes.", event)
        before = self._size
        self._size += 1
        tree: Tree
        if isinstance(event, events.ScalarEvent):
            tree = self._scalar(event, key)
            tree = None if tree in ("", "~", "null") and not event.style and not event.tag else tree
        elif isinstance(event, events.SequenceStartEvent):
            tree = [self._node(item, (*key, index)) for index, item in enumerate(self._children())]
        else:
            tree = self._mapping(key)
        if event.anchor:
            self._anchors[event.anchor] = tree, self._size - before
        return tree

    def _scalar(self, event: Any, key: Key) -> str:
        text = unmask(event.value)
        self._size += len(text)
        if event.style == '"':  # JSON escapes a rare character as a pair of surrogates
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        elif not event.style and (quoted := _SMART_QUOTED.fullmatch(text)):
            text = quoted[1] or quoted[2] or ""
        self._parsed.faults.extend(control_faults(text, key))
        return text

    def _mapping(self, key: Key) -> dict[str, Tree]:
        own: dict[str, Tree] = {}
        for event in self._children():
            if not isinstance(event, events.ScalarEvent):
                raise self._refusal("a key must be a plain name. If this is text, put it in quotes.", event)
            name = self._scalar(event, key)
            if name in own:
                problem = f'"{name}" is already given on line {self._parsed.lines[*key, name]}. Rename or remove one.'
                self._parsed.faults.append(Fault(problem, key, self._file, _line(event)))
            self._parsed.lines[*key, name] = _line(event)
            own[name] = self._node(next(self._events), (*key, name))
        return _merged(own)

    def _alias(self, event: Any) -> Tree:
        if event.anchor not in self._anchors:
            problem = f'"*{unmask(event.anchor)}" repeats nothing above it. Put text that starts with * in quotes.'
            raise self._refusal(problem, event)
        tree, size = self._anchors[event.anchor]
        self._aliases += 1
        self._size += size
        if self._aliases > limits.SPEC_ALIASES:
            raise self._refusal(f"a spec may use at most {limits.SPEC_ALIASES} aliases.", event)
        if self._size > limits.SPEC_BYTES:
            raise self._refusal(f"the aliases make the spec larger than {limits.SPEC_BYTES:,} bytes.", event)
        return tree

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event

    def _refusal(self, problem: str, event: Any) -> InputError:
        return InputError(problem, file=self._file, line=_line(event))


def _merged(own: dict[str, Tree]) -> dict[str, Tree]:
    """YAML's `<<: *other`, under which a mapping's own keys win."""
    given = own.get("<<")
    others = given if isinstance(given, list) else [given]
    if not all(isinstance(other, dict) for other in others):
        return own
    inherited = {name: value for other in others[::-1] if isinstance(other, dict) for name, value in other.items()}
    return inherited | {name: value for name, value in own.items() if name != "<<"}


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
