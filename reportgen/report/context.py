"""What every section is written from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.document.blocks import Block, Figure, Paragraph, TableColumn, Tabular
from reportgen.document.plots import Plot
from reportgen.document.text import Text, plain
from reportgen.report.numbers import Numbers
from reportgen.report.prose import Prose
from reportgen.results.analysis import Analysis
from reportgen.results.data import Variable
from reportgen.spec.job import Job


@dataclass(frozen=True)
class Teaching:
    """A block that only the coursework preset shows: an explanation, a formula or a further exhibit."""

    block: Block


@dataclass(frozen=True)
class OnRequest:
    """An exhibit that appears only where the author places it by its id."""

    block: Block


Item = Block | Teaching | OnRequest


@dataclass(frozen=True)
class Context:
    analysis: Analysis
    job: Job
    templates: Path | None = None

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.job.spec.report.digits)

    @cached_property
    def prose(self) -> Prose:
        shared = {"response": self.variable(self.analysis.data.response), "level": self.level}
        return Prose(self.numbers, shared, self.templates)

    @property
    def level(self) -> str:
        """The confidence level, as in "95%"."""
        return f"{100 * self.analysis.confidence:g}%"

    def variable(self, name: str) -> Variable:
        return self._variables.get(name) or Variable(name, "number", name)

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.analysis.data.variables}

    def axis_label(self, name: str) -> str:
        variable = self.variable(name)
        return f"{variable.label} ({variable.unit})" if variable.unit else variable.label

    def say(self, key: str, /, **facts: Any) -> Text:
        return self.prose.say(key, **facts)

    def paragraph(self, key: str, /, **facts: Any) -> Paragraph:
        return Paragraph(self.say(key, **facts))

    def figure(self, id: str, plot: Plot, key: str, /, **facts: Any) -> Figure:
        """A figure whose caption is the passage `key` and whose alt text is `key_alt`."""
        return Figure(id, self.say(key, **facts), plain(self.say(f"{key}_alt", **facts)), plot)


def tabular(
    id: str,
    caption: Text,
    headers: Sequence[str | Text],
    rows: Iterable[Sequence[str | Text]],
    *,
    text_columns: int = 1,
    note: Text = (),
    emphasized: Iterable[int] = (),
) -> Tabular:
    """A table whose first `text_columns` hold words and whose others hold numbers."""
    columns = tuple(TableColumn(_text(h), "left" if i < text_columns else "decimal") for i, h in enumerate(headers))
    return Tabular(id, caption, columns, tuple(tuple(map(_text, row)) for row in rows), note, frozenset(emphasized))


def sentences(parts: Iterable[Text]) -> Paragraph:
    """One paragraph from whole sentences; empty ones are skipped."""
    joined = [inline for part in parts if part for inline in (" ", *part)]
    return Paragraph(tuple(joined[1:]))


def _text(cell: str | Text) -> Text:
    return (cell,) if isinstance(cell, str) else cell
