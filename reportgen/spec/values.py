"""The kinds of value that keys take, each with the short forms and spellings that it accepts."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from math import isfinite
from os.path import expanduser
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo

from reportgen import limits
from reportgen.errors import did_you_mean
from reportgen.spec.parameters import Parameters

_DECIMAL = r"-?\d{1,15}(?:\.\d{1,15})?"
_RANGE = re.compile(rf"({_DECIMAL}) *(?:\.\.|:|…) *({_DECIMAL})(?: +by +({_DECIMAL}))?")
_INSTEAD = {
    **dict.fromkeys(("aic", "bic"), " Scores are from held-out rows. To name a winner yourself, use select.model."),
    **dict.fromkeys(("cluster", "clustered"), " For clustered errors, write {cluster: COLUMN}."),
}


def short(expand: Callable[[Any], Any], accepted: Any) -> BeforeValidator:
    """A key with other ways to write it. `accepted` is all of them, for the schema."""
    return BeforeValidator(expand, json_schema_input_type=accepted)


def stands_for(key: str) -> Callable[[Any], Any]:
    """Expands a lone value to a mapping with that one key."""
    return lambda value: {key: value} if isinstance(value, str | int | float) else value


def lists(key: str) -> Callable[[Any], Any]:
    """As `stands_for`, for a key that takes a list."""
    return lambda value: {key: value} if isinstance(value, str | list) else value


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def choose(word: Any, choices: Any, spellings: Mapping[str, str] = {}) -> str:
    """The choice that a word means, whatever its case and joining marks."""
    names: tuple[str, ...] = get_args(choices)
    known = {_folded(name): meant for name, meant in ({name: name for name in names} | dict(spellings)).items()}
    if not isinstance(word, str):
        raise ValueError(f"expected one of {', '.join(names)}.")
    if _folded(word) not in known:
        hint = _INSTEAD.get(_folded(word)) or did_you_mean(word, names)
        raise ValueError(f'"{word}" is not one of {", ".join(names)}.{hint}')
    return known[_folded(word)]


def spelled(choices: Any, spellings: Mapping[str, str] = {}) -> BeforeValidator:
    accepted: Any = Literal[(*get_args(choices), *spellings)]
    return short(lambda word: choose(word, choices, spellings), accepted)


def _folded(word: str) -> str:
    return re.sub(r"[\s._-]", "", word).casefold()


def _filled(method: Callable[[Parameters, str], str]) -> Callable[[Any, ValidationInfo], Any]:
    return lambda text, info: method(info.context.parameters, text) if info.context and isinstance(text, str) else text


def _path(text: str) -> str:
    if re.match(r"\w{2,}(\+\w+)?://", text):
        raise ValueError("is an address, and a report fetches nothing. Download the file and give its path.")
    if "\0" in text:
        raise ValueError("holds a null character, which no file's name can.")
    if not text.strip():
        raise ValueError("is empty. Give a file's path.")
    return expanduser(re.sub(r"\\+", "/", text))  # noqa: PTH111 (Path's raises for a name such as ~draft.csv)


def file_path(text: str, info: ValidationInfo) -> str:
    return _path(_filled(Parameters.in_path)(text, info))


def _file_name(text: str) -> str:
    if re.search(r'[/\\:*?"<>|\n\t]|^[.\s]|^$', text) or len(text.encode()) > 120:
        raise ValueError("must be a short file name with no folder and no leading dot. Choose the folder with --out.")
    return re.sub(r"\.(html|pdf|docx|md|json)$", "", text)


def _parsed(text: str, info: ValidationInfo) -> str:
    if info.context:
        info.context.check_syntax(text, info.field_name == "formula")
    return text


def _share(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, ArithmeticError):
            if value.endswith("%"):
                return float(Decimal(value[:-1]) / 100)
            top, bottom = value.split("/")
            return float(top) / float(bottom)
    return value


def _swept(value: Any) -> Any:
    if not (isinstance(value, str) and (match := _RANGE.fullmatch(value))):
        return as_list(value)
    first, last, step = (Decimal(part or 1) for part in match.groups())
    if step <= 0 or last < first:
        raise ValueError(f'the range "{value}" must run upwards, as in 1..7 or 0.5..2 by 0.5.')
    count = int((last - first) / step) + 1
    if count > limits.CANDIDATES:
        raise ValueError(f"gives {count:,} candidates, and the limit is {limits.CANDIDATES:,}. Narrow the range.")
    return [float(first + index * step) for index in range(count)]


def _number_or_name(value: Any) -> float | str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("expected a number or a column's name.")
    with suppress(ValueError, OverflowError):
        if isfinite(number := float(value)):
            return number
    if not isinstance(value, str):
        raise ValueError("expected a finite number.")
    return value


def distinct(values: list[Any]) -> list[Any]:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f'lists "{value:g}" twice.' if isinstance(value, float) else f'lists "{value}" twice.')
        seen.add(value)
    return values


def _variable_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII):
        # The value is not quoted: it may be the URL itself, with its password.
        raise ValueError("must be the name of an environment variable, such as DATABASE_URL, that holds the URL.")
    return text


def _codes(value: Any) -> Any:
    return ["null" if code is None else code for code in value] if isinstance(value, list) else as_list(value)


_FILLED = BeforeValidator(_filled(Parameters.in_text))

Words = Annotated[str, _FILLED]
Title = Annotated[str, AfterValidator(_filled(Parameters.in_title))]
FilePath = Annotated[str, AfterValidator(file_path)]
FileName = Annotated[str, AfterValidator(_filled(Parameters.in_file_name)), AfterValidator(_file_name)]
Expression = Annotated[str, AfterValidator(_filled(Parameters.in_expression)), AfterValidator(_parsed)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Number = Annotated[float, _FILLED]
Count = Annotated[int, Field(ge=1, le=10**12), _FILLED]
Days = Annotated[int, Field(ge=0, le=100_000), _FILLED]
Seed = Annotated[int, Field(gt=-(2**31), lt=2**31), _FILLED]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_share), _FILLED]
Probability = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_share), _FILLED]
Names = Annotated[list[str], AfterValidator(distinct), short(as_list, list[str] | str)]
Codes = Annotated[list[str], short(_codes, list[str | None] | str)]
Swept = Annotated[
    list[Annotated[float | str, PlainValidator(_number_or_name, json_schema_input_type=float | str)]],
    Field(min_length=1, max_length=limits.CANDIDATES),
    AfterValidator(distinct),
    short(_swept, list[float | str] | str),
    _FILLED,
]
