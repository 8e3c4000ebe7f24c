"""The predictor in focus in subgroups and sensitivity analyses: one table, one forest plot and their sentences."""

from __future__ import annotations

from itertools import groupby
from math import isnan

import numpy as np

from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Axis, Ink, Layer, Panel, Plot, Points, Rule, Segments
from reportgen.document.text import Text, capitalized, plain
from reportgen.formula import Call, Name, deparse, parse
from reportgen.report import term_names as names
from reportgen.report.context import Context, Item, sentences
from reportgen.report.sections.unadjusted import INDENT, EstimateTable, Row
from reportgen.results.effects import Factor

_SIGNS = {">=": "≥", "<=": "≤", "==": "=", "!=": "≠", ">": ">", "<": "<"}


def finding(context: Context) -> list[Text]:
    return _Subgroups(context).sentences() if context.analysis.reported.focus_estimates else []


def build(context: Context) -> list[Item]:
    if not context.analysis.reported.focus_estimates:
        return []
    page = _Subgroups(context)
    return [sentences(page.sentences()), page.estimates(), page.forest()]


class _Subgroups(EstimateTable):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.main, *self.others = self.model.focus_estimates
        self.tests = {name: test for name, test in self.model.interaction_tests.items() if test}
        self.factors = [self.model.layouts[row.term].factors[0] for row in self.main.coefficients]
        self.focus = names.variable_name(context, self.factors[0], first=False)
        self.series = [f"{self.level(one, one.level or '')} vs {self.reference(one)}" for one in self.factors]
        self.subject = self.focus
        if len(self.factors) == 1:
            self.series, self.subject = [capitalized(self.measure)], self.subject_of(self.main.coefficients[0])

    def _name(self, subgroup: str, first: bool = True) -> str:
        match parse(subgroup):
            case Call(sign, (Name() as column, value)) if sign in _SIGNS:
                return f"{self._name(deparse(column), first)} {_SIGNS[sign]} {deparse(value)}"
        return names.variable_name(self.context, Factor(subgroup), first)

    def estimates(self) -> Tabular:
        headers = [f"{name} ({self.context.level}\u00a0CI)" for name in self.series]
        rows: list[Row] = []
        notes = [self.say("subgroups_note", tests=list(self.tests.values()))] if self.model.interaction_tests else []
        for subgroup, group in groupby(self.model.focus_estimates, lambda one: one.subgroup):
            own = list(group)
            if subgroup:
                p_value = self.numbers.p_value(self.tests[subgroup].p_value if subgroup in self.tests else np.nan)
                rows.append({"Analysis": self._name(subgroup), "p for interaction": p_value})
                notes.append(self.say("ungrouped", name=self._name(subgroup, False), rows=own[0].lacking))
            for one in own:
                label = INDENT + self.level(Factor(subgroup), one.level or "") if subgroup else one.sensitivity
                cells = dict(zip(headers, map(self.cell, one.coefficients), strict=True))
                rows.append({"Analysis": label or plain(self.say("main")), **self.counts(one.count), **cells})
        asked = self.context.job.spec.models[self.context.analysis.expansions[self.model.name].key].sensitivity
        notes += [self.say("change", found=one, asked=asked[one.sensitivity]) for one in self.others if one.sensitivity]
        tested = self.model.interaction_tests
        return self.table("subgroups", rows, notes, subject=self.subject, subgroups=tested, changes=asked)

    def forest(self) -> Figure:
        labels = [plain(self.say("main"))]
        for one in self.others:
            if one.subgroup:
                labels.append(f"{self._name(one.subgroup)}: {self.level(Factor(one.subgroup), one.level or '')}")
            else:
                labels.append(one.sensitivity or "")
        layers: list[Layer] = [Rule(x=float(self.ratios))]
        count = len(self.series)
        for number, name in enumerate(self.series):
            value, low, high = np.array([self.size(one.coefficients[number]) for one in self.model.focus_estimates]).T
            y = np.arange(len(labels), dtype=float) + 0.6 * (number - (count - 1) / 2) / count
            ink: Ink = number if count > 1 else "fit"
            layers.append(Segments(low, y, ink, x_end=high, y_end=y))
            layers.append(Points(value, y, ink, name if count > 1 else None, prominent=True))
        x = Axis(capitalized(self.measure), "log" if self.ratios else "linear")
        panel = Panel(x, Axis(categories=tuple(labels)), tuple(layers))
        plot = Plot((panel,), row_height=min(0.6 + (0.12 + 0.06 * count) * len(labels), 7))
        return self.context.figure("forest", plot, "cohort.forest", measure=self.measure, subject=self.subject)

    def sentences(self) -> list[Text]:
        said = []
        if tests := [(self._name(name, False), test.p_value) for name, test in self.tests.items()]:
            clear = [test for test in tests if test[1] < 1 - self.context.analysis.confidence]
            said.append(self.say("differs" if clear else "alike", tests=tests, clear=clear, focus=self.focus))
        # Of a factor's several levels, the one that is furthest from the reference speaks.
        place = int(np.argmax(np.nan_to_num([abs(row.estimate) for row in self.main.coefficients])))
        usual = self.main.coefficients[place]
        changed = {one.sensitivity: one.coefficients[place] for one in self.others}
        known = {name: row for name, row in changed.items() if name and not isnan(row.estimate)}
        if known and not isnan(usual.estimate):
            values = [self.texts(row)[0] for row in sorted(known.values(), key=lambda row: row.estimate)]
            unlike = [name for name, row in known.items() if row.side != usual.side]
            facts = {"values": values, "usual": self.texts(usual)[0], "unlike": unlike, "clear": usual.side != 0}
            said.append(self.say("sensitivity", subject=self.subject_of(usual), null=int(self.ratios), **facts))
        return said
