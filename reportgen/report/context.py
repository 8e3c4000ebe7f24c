"""What every section is written from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic

from typing_extensions import TypeVar

from reportgen.document.blocks import Block, Figure, Paragraph, TableColumn, Tabular
from reportgen.document.plots import Axis, Plot
from reportgen.document.text import Text, capitalized, plain
from reportgen.report.numbers import Numbers
from reportgen.report.prose import ColumnName, Prose
from reportgen.results.analysis import Analysis
from reportgen.results.data import Variable
from reportgen.results.regression import Regression
from reportgen.spec.job import Job
from reportgen.spec.keys import Spec

_LOWER_WORD = re.compile(r"[a-z]{2,}([ ,'’-]|$)")
# Sentence case, unless the first word looks like a nationality, a language or somebody's name.
_PEOPLES = "English|French|Spanish|German|British|Irish|Dutch|American|African|European|Democratic|Republican"
_SENTENCE_CASE = re.compile(rf"(?!(?:{_PEOPLES}|[A-Z][a-z]{{3,}}(?:ese|ian|'s))\b)[A-Z][a-z]+( |-|,|$)")


@dataclass(frozen=True)
class Teaching:
    """A block that only the coursework preset shows: an explanation, a formula or a further exhibit."""

    block: Block


@dataclass(frozen=True)
class OnRequest:
    """An exhibit that appears only where the author places it by its id."""

    block: Block


Item = Block | Teaching | OnRequest


_Result = TypeVar("_Result", bound=Analysis, default=Regression, covariant=True)


class Wording:
    """The words and numbers of a report, apart from any analysis."""

    def __init__(self, job: Job) -> None:
        self.job = job
        report = job.spec.report
        apa = report.style == "apa"
        decimals = 2 if apa and report.decimals is None else report.decimals
        self.numbers = Numbers(report.digits, decimals, apa, report.decimals)

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.numbers, {"level": self.level}, self.job.templates)

    @property
    def level(self) -> str:
        """The confidence level, as in "95%"."""
        return f"{100 * self.job.spec.report.confidence:g}%"

    @property
    def summarised(self) -> bool:
        """Whether the report has a summary, which its sections then need not repeat."""
        report = self.job.spec.report
        return report.summary and (report.sections is None or any(s.use == "summary" for s in report.sections))

    def say(self, key: str, /, **facts: Any) -> Text:
        return self.prose.say(key, **facts)

    def paragraph(self, key: str, /, **facts: Any) -> Paragraph:
        return Paragraph(self.say(key, **facts))

    def figure(self, id: str, plot: Plot, key: str, /, **facts: Any) -> Figure:
        """A figure whose caption is the passage `key` and whose alt text is `key_alt`."""
        return Figure(id, self.say(key, **facts), plain(self.say(f"{key}_alt", **facts)), plot)


class Context(Wording, Generic[_Result]):
    """The same for one analysis, with its results and its variables' labels."""

    def __init__(self, analysis: _Result, job: Job) -> None:
        super().__init__(job)
        self.analysis = analysis

    @cached_property
    def prose(self) -> Prose:
        shared = {"level": self.level, "response": self.variable(self.analysis.data.response)}
        if not isinstance(self.analysis, Regression):
            return Prose(self.numbers, shared, self.job.templates)
        model = self.analysis.reported
        more = {"reported": model, "labels": lambda columns: [self.variable(name).label for name in columns]}
        return Prose(self.numbers, {**shared, **more}, self.job.templates, model.kind)

    def variable(self, name: str) -> Variable:
        """With its label as it stands inside a sentence."""
        return self._variables.get(name) or Variable(name, "number", ColumnName(name))

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        data = self.analysis.data
        return {
            v.name: replace(v, label=_mid_sentence(v) if self._is_labelled(v) else ColumnName(v.name))
            for v in (*data.further, *data.variables)
        }

    def _is_labelled(self, variable: Variable) -> bool:
        own = self.job.spec.variables.get(variable.name)
        return variable.label != variable.name or bool(own and own.label)

    def heading(self, name: str) -> str:
        """A variable's label where it starts a cell or a line. A column's own name keeps its case."""
        label = self.variable(name).label
        return capitalized(label) if _LOWER_WORD.match(label) and not isinstance(label, ColumnName) else label

    def axis_label(self, name: str) -> str:
        unit = self.variable(name).unit
        return f"{self.heading(name)} ({unit})" if unit else self.heading(name)

    def axis(self, name: str) -> Axis:
        return Axis(self.axis_label(name), "date" if self.variable(name).kind == "date" else "linear")


def asks_for(spec: Spec, id: str) -> bool:
    """Whether the author names an exhibit, in a list or in a text."""
    return bool(re.search(rf"\b{id}\b", spec.model_dump_json(include={"show", "text", "report"})))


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


def _mid_sentence(variable: Variable) -> str:
    """A label in sentence case loses its capital. "GDP", "Gini Index" and a column's own name keep theirs."""
    label = variable.label
    ordinary = label != variable.name and _SENTENCE_CASE.match(label) and not re.search(r"[\s-][A-Z][a-z]", label)
    return label[0].lower() + label[1:] if ordinary else label


def _text(cell: str | Text) -> Text:
    return (cell,) if isinstance(cell, str) else cell
