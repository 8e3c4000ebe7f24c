"""Check a tree against the keys, and say in plain words everything that is wrong with it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from reportgen.errors import Fault, InputError, Key, did_you_mean
from reportgen.spec.keys import Keys, Model, Spec
from reportgen.spec.parameters import Parameters, Unset
from reportgen.spec.reader import Tree
from reportgen.spec.rules import RULES

_MOST_FAULTS = 50
_EXPECTED = {
    "string_type": "one value",
    "int_": "a whole number",
    "float_": "a number",
    "finite_number": "a number",
    "bool_": "true or false",
    "list_type": "a list, as in [a, b]",
    "dict_type": '"name: value" lines, indented under it',
    "model_type": '"key: value" lines, indented under it',
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_EXAMPLES = {
    "data": "data: cars.csv",
    "models": "models: mpg ~ weight",
    "analyses": "analyses: {first: {models: mpg ~ weight}}",
    "formula": "formula: mpg ~ weight",
    "split": "split: {train: 0.8, test: 0.2}",
    "predict": "predict: {columns: {weight: [2, 3]}}",
}
_SYNONYMS = {
    "cv": "cross_validation",
    "dataset": "data",
    "file": "path",
    "k": "folds",
    "na": "missing",
    "output": "report",
    "parameters": "params",
    "random_state": "seed",
    "sep": "separator",
    "delimiter": "separator",
    "subset": "filter",
    "where": "filter",
    "newdata": "predict",
}


class _Broken(ValueError):
    """Carries our own faults through pydantic, which adds the key that they lie under."""

    def __init__(self, faults: tuple[Fault, ...]) -> None:
        self.faults = faults


@dataclass(frozen=True)
class _Context:
    """What the validators of `keys` and `values` call on while a spec is loaded."""

    parameters: Parameters

    def check_rules(self, part: Keys) -> None:
        if type(part) in RULES and (faults := tuple(RULES[type(part)](part))):
            raise _Broken(faults)

    def check_syntax(self, text: str, is_formula: bool) -> None:
        from reportgen.formula import check_calls, check_formula, parse

        try:
            (check_formula if is_formula else check_calls)(parse(text))
        except InputError as error:
            raise _Broken(error.faults) from None


def validate(tree: Tree, parameters: Parameters) -> Spec:
    try:
        return Spec.model_validate(tree, context=_Context(parameters))
    except ValidationError as error:
        problems = error.errors(include_url=False)[:_MOST_FAULTS]
    # A misspelt key is one fault, though the key that was meant is missing too.
    meant = {(*p["loc"][:-1], _meant(p["loc"])) for p in problems if p["type"] == "extra_forbidden"}
    raise InputError(f for p in problems if p["type"] != "missing" or p["loc"] not in meant for f in _faults(p))


def _faults(problem: Mapping[str, Any]) -> Iterator[Fault]:
    key, cause = problem["loc"], problem.get("ctx", {}).get("error")
    if key[-3::2] == ("models", "formula") and key[-2] in Model.model_fields and "~" not in str(problem["input"]):
        yield Fault(f"belongs inside a model, as in main: {{formula: y ~ x, {key[-2]}: ...}}.", key[:-1])
    elif isinstance(cause, _Broken):
        yield from (replace(fault, key=(*key, *fault.key)) for fault in cause.faults)
    elif problem["type"] == "extra_forbidden":
        yield Fault(f"is not a key here. {_advice(key)}", key)
    elif problem["type"] == "missing":
        example = f', as in "{_EXAMPLES[key[-1]]}"' if key[-1] in _EXAMPLES else ""
        yield Fault(f'needs the key "{key[-1]}"{example}.', key[:-1])
    elif not isinstance(cause, Unset):
        yield Fault(str(cause) if cause else _wording(problem), key)


def _wording(problem: Mapping[str, Any]) -> str:
    kind, facts, given = problem["type"], problem.get("ctx", {}), problem["input"]
    if kind == "model_type" and (example := _EXAMPLES.get(problem["loc"][-1])) and isinstance(given, list):
        return f'is a list. Write it as in "{example}".'
    if expected := next((words for start, words in _EXPECTED.items() if kind.startswith(start)), None):
        return f"expected {expected}, but found {_described(given)}"
    if bound := next((name for name in _BOUNDS if name in facts), None):
        share = " A share is written as 0.8 or 80%." if bound in ("le", "lt") and facts[bound] == 1 else ""
        return f"must be {_BOUNDS[bound]} {facts[bound]:,.13g}, but is {str(given)[:40]}.{share}"
    if kind == "too_short":
        return f"needs at least {facts['min_length']}." if given else "is empty. Give at least one."
    if kind == "too_long":
        things = "candidates" if problem["loc"][-1:] == ("models",) else "entries"
        return f"lists too many {things}: the limit is {facts['max_length']:,}."
    return f"{problem['msg'].replace('Input should', 'must').replace('String should', 'must')}."


def _described(given: Any) -> str:
    if isinstance(given, dict):
        return "keys. If this is text with a colon or braces, put it in quotes."
    if isinstance(given, list):
        return "a list. If this is text, put it in quotes."
    if given is None:
        return "nothing."
    if "://" in str(given):
        return "an address."  # it may hold a password
    hint = " Put each key on a line of its own, with a space after the colon." if ":" in str(given) else ""
    return f'"{str(given)[:60]}".{hint}'


def _meant(key: Key) -> str | None:
    name, choices = str(key[-1]), _keys_at(key[:-1])
    if _SYNONYMS.get(name) in choices:
        return _SYNONYMS[name]
    if _homes(name):
        return next((choice for choice in choices if choice == f"{name}s"), None)
    return next((choice for choice in choices if f'"{choice}"' in did_you_mean(name, choices)), None)


def _advice(key: Key) -> str:
    name, of_source = str(key[-1]), key[-2:-1] in (("data",), ("predict",))
    if ":" in name:
        return "Put a space after the colon."
    if meant := _meant(key):
        return f'Did you mean "{meant}"?'
    if (homes := _homes(name)) and not (name in ("x", "y") and of_source):
        home = min(homes, key=lambda home: (home[:1] != key[:1], home[2:3] != key[2:3] and len(key) > 3, len(home)))
        return f'It belongs under "{".".join(home)}".' if home else "It belongs at the top level, with no indentation."
    inline = ' Values go under "columns", as in columns: {x: [1, 2]}.' if of_source else ""
    return f"The keys are {', '.join(_keys_at(key[:-1]))}.{inline}"


def _homes(name: str) -> list[tuple[str, ...]]:
    return [place for place, part in parts().items() if name in _names(part)]


def _keys_at(key: Key) -> list[str]:
    for place, part in parts().items():
        if len(place) == len(key) and all(step in ("NAME", given) for step, given in zip(place, key, strict=True)):
            return _names(part)
    return []


def _names(part: type[Keys]) -> list[str]:
    return [field.alias or name for name, field in part.model_fields.items()]


@cache
def parts() -> dict[tuple[str, ...], type[Keys]]:
    """Every place in a spec that takes keys. NAME stands for a name of the user's, or a place in a list."""
    return dict(_parts(Spec, ()))


def _parts(kind: Any, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], type[Keys]]]:
    if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, Keys):
        yield place, kind
        for name, field in kind.model_fields.items():
            yield from _parts(field.annotation, (*place, name))
    for argument in get_args(kind):
        yield from _parts(argument, (*place, "NAME") if get_origin(kind) in (dict, list) else place)
