"""Multiple imputation beside the complete cases: the estimates, the held-out scores and their sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from math import isnan
from typing import Any

from reportgen.arrays import Floats
from reportgen.document.blocks import Tabular
from reportgen.document.text import Text, plain
from reportgen.report import scores
from reportgen.report import term_names as names
from reportgen.report.context import Context, Item, Wording, sentences, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.quantities import value_text
from reportgen.report.sections.model.coefficients import is_basis
from reportgen.report.sections.table_terms import response_name
from reportgen.report.sections.unadjusted import EstimateTable
from reportgen.results.effects import Effect, Layout
from reportgen.results.model import Coefficient, ModelResult

_NAMED = 3


def finding(context: Context) -> list[Text]:
    return _Imputation(context).sentences() if context.analysis.reported.imputation else []


def with_method(context: Context) -> list[Text]:
    """Among several analyses, no later section says how it was done."""
    said = finding(context)
    return [_Imputation(context).tell("method", alone=True), *said] if said[1:] else said


def marked(context: Wording, models: Iterable[ModelResult], said: list[Text]) -> list[Text]:
    """A finding's first sentence may be quoted alone, so it has to say which rows it is from."""
    if said and any(model.imputation and model.imputation.filled for model in models):
        return [sentences([said[0], context.say("imputation.marked")]).text, *said[1:]]
    return said


def build(context: Context) -> list[Item]:
    if not context.analysis.reported.imputation:
        return []
    page = _Imputation(context)
    if not page.found.filled and not page.scored:
        return []
    return [sentences([page.tell("method", alone=False)]), *page.estimates(), *page.scores()]


class _Imputation(EstimateTable):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        assert self.model.imputation
        self.found, self.complete = self.model.imputation, scores.by_set(context)
        self.pooled = {row.term: row for row in self.found.coefficients}
        rows = [pair for pair in names.in_natural_order(context) if pair[0].factors]
        self.rows = [pair for pair in rows if not is_basis(pair[0]) and pair[1].term not in context.analysis.crowded]
        self.omitted = [names.term_name(context, pair[0], False) for pair in rows if pair not in self.rows]
        own = {name: one for name, one in self.found.scores.items() if name in self.complete}
        self.scored = {name: one for name, one in own.items() if self.found.filled or one.n > self.complete[name].n}

    def tell(self, key: str, /, **facts: Any) -> Text:
        analysis = self.context.analysis
        filled = [(self.context.variable(name).label, count) for name, count in self.found.filled.items()]
        facts |= {"found": self.found, "filled": filled, "complete": analysis.counts["fitted"], "plan": analysis.plan}
        training = analysis.interpretation.training_only
        return self.context.say(f"imputation.{key}", measure=self.measure, training=training, **facts)

    def _slope(self, row: Coefficient) -> Effect | None:
        slopes = (one for one in self.context.analysis.interpretation.effects if one.form in ("slope", "log_slope"))
        return next((one for one in slopes if [change.coefficient for change in one.changes] == [row.term]), None)

    def step(self, row: Coefficient) -> tuple[float, str]:
        """The one that page one uses, so that both give the same number."""
        usual = next(one.estimate for one in self.model.coefficients if one.term == row.term)
        if not (slope := self._slope(row)) or not usual:
            return super().step(row)
        words = value_text(self.context, slope.column, slope.step)
        if slope.form == "log_slope":
            words = plain(self.tell("multiple", percent=round(100 * (slope.step - 1))))
        dated = self.context.variable(slope.column).kind == "date"
        return slope.changes[0].linear.value / usual, f"{slope.step:g} d" if dated else words

    def size(self, row: Coefficient) -> Floats:
        return super().size(row)[[0, 1, 2] if self.step(row)[0] > 0 else [0, 2, 1]]

    def subject_of(self, row: Coefficient) -> str:
        if slope := self._slope(row):
            return plain(self.say("per", name=self.context.variable(slope.column).label, step=self.step(row)[1]))
        return super().subject_of(row)

    def _name(self, layout: Layout, row: Coefficient) -> str:
        step, words = self.step(row)
        if slope := self._slope(row):
            return f"{self.context.heading(slope.column)}, per {'unit' if words == '1' else words}"
        return names.coefficient_name(self.context, layout, unit=step == 1) + ("" if step == 1 else f", per {words}")

    def estimates(self) -> list[Tabular]:
        if not self.found.filled or not self.rows:
            return []
        level, cells = self.context.level, []
        for layout, row in self.rows:
            pooled = self.pooled[row.term]
            both = (text for one in (row, pooled) for text in (self.cell(one), self.numbers.p_value(one.p_value)))
            share = MISSING if isnan(pooled.estimate) else self.numbers.fixed(pooled.missing_information, 2)
            cells.append([self._name(layout, row), *both, share])
        headers = ["Predictor", f"Complete cases ({level} CI)", "p", f"Imputed ({level} CI)", "p", "FMI"]
        unknown = any(isnan(self.pooled[row.term].estimate) for _, row in self.rows)
        note = self.tell("note", omitted=list(dict.fromkeys(self.omitted)), unknown=unknown)
        if any(layout.factors[1:] for layout, _ in self.rows):
            note = sentences([note, self.context.say("model.conditional")]).text
        caption = self.tell("caption", outcome=response_name(self.context, self.model))
        return [tabular("imputation", caption, headers, cells, note=note)]

    def scores(self) -> list[Tabular]:
        context, metrics, cells = self.context, scores.metrics_shown(self.context), []
        for name, imputed in self.scored.items():
            for label, one in (("Complete cases", self.complete[name]), ("Imputed", imputed)):
                values = (scores.cell(context, metric, one.of(metric)) for metric in metrics)
                cells.append([scores.ROW_NAMES[name], label, self.numbers.count(one.n), *values])
        headers = ["Set", "Rows", "n", *map(scores.heading, metrics)]
        note = self.tell("scores_note", contest=bool(context.analysis.comparison))
        table = tabular("imputed_scores", self.tell("scores"), headers, cells, text_columns=2, note=note)
        return [table] if cells else []

    def sentences(self) -> list[Text]:
        if not self.found.filled and not self.scored:
            return [self.tell("nothing")]
        asked = not self.scored or self.context.analysis.interpretation.focus
        said = self._estimate() if self.found.filled and asked else []
        if name := next((name for name in ("new", "test", "validation", "cv") if name in self.scored), None):
            metric, own = scores.main_score(self.context), self.scored[name]
            value, usual = (scores.amount(self.context, metric, one.of(metric)) for one in (own, self.complete[name]))
            facts = {"metric": scores.METRIC_NAMES[metric], "interval": scores.interval(self.context, own, metric)}
            said.append(self.tell("score", set=name, rows=own.n, value=value, usual=usual, **facts))
        return [*said, self.tell("assumption")]

    def _estimate(self) -> list[Text]:
        """That of the focus, or else the clearest, among those that mean something alone. Then what has changed."""
        analysis = self.context.analysis
        terms = analysis.expansions[self.model.name].formula.terms
        uses = Counter(name for term in terms for name in term.columns)
        carriers = (one for one in analysis.interpretation.effects if one.carries)
        uses.update(name for one in carriers for name in (one.column, *one.carries))
        alone = {term.label: term.columns for term in terms if all(uses[name] == 1 for name in term.columns)}
        known = [pair for pair in self.rows if not isnan(self.pooled[pair[1].term].estimate)]
        simple = [pair for pair in known if pair[0].term in alone and not pair[0].factors[1:]]
        simple = [pair for pair in simple if not pair[0].factors[0].suffix or pair[0].factors[0].level]
        said = self.tell("see_table" if self.rows else "no_table")
        if simple:
            focus = analysis.interpretation.focus
            _, row = max(simple, key=lambda pair: (focus in alone[pair[0].term], abs(pair[1].statistic)))
            value, low, high = self.texts(self.pooled[row.term])
            interval = self.context.prose.markup("validation.interval", low=low, high=high)
            usual = self.texts(row)[0]
            said = self.tell("estimate", subject=self.subject_of(row), value=value, interval=interval, usual=usual)
        moved = [layout for layout, row in known if row.side != self.pooled[row.term].side]
        listed = [names.coefficient_name(self.context, layout, first=False) for layout in moved]
        return [said, self.tell("changed", names=listed, many=len(listed) > _NAMED, null=int(self.ratios))]
