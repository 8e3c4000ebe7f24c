"""What the answers to all questions share. Models that stand side by side share each table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report.context import Context, sentences, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.sections.table_terms import column_names
from reportgen.results.model import ModelResult
from reportgen.results.questions import MarginalEffect, MeansPair

MOST_SENTENCES = 4  # of each kind; the tables hold the rest

Row = dict[str, str]


class AnswerTables:
    def __init__(self, context: Context[Any], models: Sequence[ModelResult]) -> None:
        self.context, self.numbers, self.models = context, context.numbers, models
        self.several = len(models) > 1
        self.names = column_names(models)
        self.interval = f"{context.level} CI"

    def _say(self, key: str, model: ModelResult, /, **facts: Any) -> Text:
        said = self.context.say(f"questions.{key}", **facts)
        lead = self.context.say("questions.of_model", name=self.names[model.name]) if self.several else ()
        return sentences([lead, said]).text

    def _table(
        self, id: str, rows: list[tuple[ModelResult, Row]], words: int, note: Text, /, **facts: Any
    ) -> Tabular | None:
        if not rows:
            return None
        headers = list(dict.fromkeys(header for _, row in rows for header in row))
        caption = self.context.say(f"questions.{id}", **facts)
        robust = any(model.std_errors != "classical" for model, _ in rows)
        unlike = any(model.intervals != "wald" for model, _ in rows) and self.interval in headers
        nominal = any(model.corrected for model, _ in rows)
        errors = self.context.say("questions.errors", robust=robust, unlike=unlike, nominal=nominal)
        cells = [[row.get(header, "") for header in headers] for _, row in rows]
        if self.several:
            headers, words = ["Model", *headers], words + 1
            cells = [[self.names[model.name], *own] for (model, _), own in zip(rows, cells, strict=True)]
        return tabular(id, caption, headers, cells, text_columns=words, note=sentences([note, errors]).text)

    def _span(self, low: float, high: float) -> str:
        return MISSING if math.isnan(low) else self.numbers.span(self.numbers.number(low), self.numbers.number(high))

    def _verdict(self, p_value: float, statistic: float, letter: str, *df: float) -> Any:
        """The p-value, with the statistic where the reader expects it, and for coursework the decision."""
        report = self.context.job.spec.report
        alpha = round(1 - report.confidence, 10)
        return self.context.prose.markup(
            "questions.verdict",
            p_value=p_value,
            test=(statistic, letter, *df) if report.preset == "coursework" or self.numbers.apa else None,
            decision=report.preset == "coursework",
            reject=p_value < alpha,
            alpha=f"{100 * alpha:g}%",
        )

    def _t_verdict(self, model: ModelResult, test: MeansPair | MarginalEffect) -> Any:
        df = test.df if isinstance(test, MeansPair) else model.df_test
        return self._verdict(test.p_value, test.statistic, "t" if math.isfinite(df) else "z", df)

    def _label(self, names: Sequence[str], levels: Sequence[str]) -> str:
        return ", ".join(self.context.variable(name).level_label(one) for name, one in zip(names, levels, strict=False))
