"""The page's templates: the shipped ones, and an author's folder that overrides any of them."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, Environment, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.errors import InputError
from reportgen.resources import TEMPLATES

_SHIPPED = TEMPLATES / "html"
_DEFAULT = "default/"  # names a shipped template even where it is overridden


class Templates:
    def __init__(self, overrides: Path | None) -> None:
        self._overrides = overrides.resolve() if overrides else None
        # An author's files may change between two builds in one process.
        self._environment = _environment(self._overrides) if overrides else _shipped_environment()

    def render(self, name: str, /, **values: Any) -> Markup:
        """Templates are given plain values only: a path would let them read any file."""
        try:
            return Markup(self._environment.get_template(name).render(values))
        except Exception as error:
            raise self._explained(error) from None

    def source(self, name: str) -> str:
        return _read(_find(name, self._overrides))

    def _explained(self, error: Exception) -> Exception:
        """Whatever goes wrong inside an author's template is a fault in the input."""
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        problem = str(error)
        if isinstance(error, TemplateSyntaxError):
            places.append((error.filename or "", error.lineno))
            problem = error.message or problem
        elif isinstance(error, TemplateNotFound):
            problem = f'there is no template "{error.name}" in the template folder'
        for file, line in reversed(places):
            if self._overrides and Path(file).is_relative_to(self._overrides) and not isinstance(error, InputError):
                name = Path(file).relative_to(self._overrides.parent).as_posix()
                return InputError(f"the template cannot be filled in: {problem}", file=name, line=line)
        return error


class _Loader(BaseLoader):
    def __init__(self, overrides: Path | None) -> None:
        self._overrides = overrides

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool] | None]:
        path = _find(template, self._overrides)
        return _read(path), str(path), None


def _find(name: str, overrides: Path | None) -> Path:
    if overrides and not name.startswith(_DEFAULT):
        for folder in (overrides / "html", overrides):
            # Resolving follows ".." and links, neither of which may lead out of the folder.
            path = (folder / name).resolve()
            if path.is_relative_to(overrides) and path.is_file():
                return path
    if (shipped := name.removeprefix(_DEFAULT)) in _shipped_names():
        return _SHIPPED / shipped
    raise TemplateNotFound(name)


@cache
def _shipped_names() -> frozenset[str]:
    return frozenset(path.name for path in _SHIPPED.iterdir())


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("the template is not UTF-8 text. Save it as UTF-8.", file=path.name) from None


def _environment(overrides: Path | None) -> Environment:
    environment = ImmutableSandboxedEnvironment(
        loader=_Loader(overrides),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # The same input must give the same bytes.
    del environment.filters["random"], environment.globals["lipsum"]
    return environment


@cache
def _shipped_environment() -> Environment:
    return _environment(None)
