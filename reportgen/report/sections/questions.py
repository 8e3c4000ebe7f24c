"""Hypotheses, adjusted means and marginal effects."""

from __future__ import annotations

import math

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report.context import Item, sentences
from reportgen.report.sections.answer_tables import MOST_SENTENCES, AnswerTables
from reportgen.report.sections.means import AdjustedMeans
from reportgen.report.sections.table_terms import response_name
from reportgen.results.common import Estimate
from reportgen.results.questions import Hypothesis, MarginalEffect

MAIN = [["hypotheses"], ["means"], ["means_pairs"], ["means_plot"], ["marginal_effects"]]


class Answers(AnswerTables):
    def sentences(self) -> list[Text]:
        means = AdjustedMeans(self.context, self.models)
        return [*self._hypothesis_sentences(), *means.sentences(), *self._effect_sentences()]

    def items(self) -> list[Item]:
        means = AdjustedMeans(self.context, self.models)
        parts = (
            (self._hypothesis_sentences(), [self._hypotheses()]),
            (means.sentences(), means.exhibits()),
            (self._effect_sentences(), [self._effects()]),
        )
        return [item for said, exhibits in parts for item in (sentences(said) if said else None, *exhibits) if item]

    # Hypotheses

    def _hypothesis_sentences(self) -> list[Text]:
        said, rejected = [], 0
        for model in self.models:
            for place, test in enumerate(model.hypotheses.values()):
                verdict = self._verdict(test.p_value, test.statistic, _letter(test), test.df, test.df_residual)
                key = "untestable" if math.isnan(test.p_value) else "hypothesis"
                against = test.p_value < 1 - self.context.analysis.confidence
                facts = {"equations": test.equations, "joint": test.df > 1, "against": against, "verdict": verdict}
                said.append(self.context.say(f"questions.{key}", **facts) if place else self._say(key, model, **facts))
                rejected += against
        if len(said) > MOST_SENTENCES:
            return [self.context.say("questions.many_hypotheses", count=len(said), rejected=rejected)]
        return said

    def _hypotheses(self) -> Tabular | None:
        numbers = self.numbers
        tests = [(model, name, test) for model in self.models for name, test in model.hypotheses.items()]
        single = any(test.df == 1 for *_, test in tests)
        letters = " or ".join(dict.fromkeys(_letter(test) for *_, test in tests))
        roots = letters.replace("F", "t").replace("χ²", "z")
        rows = []
        for model, _, test in tests:
            row = {"Null hypothesis": "; ".join(test.equations)}
            if single:
                row["Difference"] = numbers.number(test.estimate) if test.df == 1 else ""
                row[self.interval] = self._span(test.conf_low, test.conf_high) if test.df == 1 else ""
                signed = math.copysign(math.sqrt(test.statistic), test.estimate)
                row[roots] = numbers.number(signed) if test.df == 1 else ""
            row["df"] = numbers.df(test.df, test.df_residual)
            rows.append((model, row | {letters: numbers.number(test.statistic), "p": numbers.p_value(test.p_value)}))
        return self._table("hypotheses", rows, 1, self.context.say("questions.difference") if single else ())

    # Marginal effects

    def _step(self, effect: MarginalEffect) -> tuple[str, ...]:
        """The level and its reference; nothing for a slope."""
        return tuple(self._label([effect.column], [one]) for one in (effect.level, effect.reference) if one is not None)

    def _effect_sentences(self) -> list[Text]:
        said, context = [], self.context
        for model in self.models:
            if known := [effect for effect in model.marginal_effects if math.isfinite(effect.p_value)]:
                focus = (context.analysis.alone(model.name) if self.several else context.analysis).interpretation.focus
                effect = max(known, key=lambda effect: (effect.column == focus, abs(effect.statistic)))
                unit = 100 if model.binary else 1
                facts = {
                    "variable": context.variable(effect.column),
                    "step": self._step(effect),
                    "outcome": response_name(context, model),
                    "size": Estimate(unit * effect.estimate, unit * effect.conf_low, unit * effect.conf_high),
                    "points": model.binary,
                    "verdict": self._t_verdict(model, effect),
                    "experiment": context.job.spec.report.design == "experiment",
                }
                said.append(self._say("marginal_effect", model, **facts))
        return said[-MOST_SENTENCES:]

    def _effects(self) -> Tabular | None:
        context, numbers, rows = self.context, self.numbers, []
        for model in self.models:
            for effect in model.marginal_effects:
                step = " − ".join(self._step(effect))
                name = f"{context.heading(effect.column)}: {step}" if step else context.axis_label(effect.column)
                row = {
                    "Predictor": name,
                    "Average effect": numbers.number(effect.estimate),
                    "Std. error": numbers.number(effect.std_error),
                    self.interval: self._span(effect.conf_low, effect.conf_high),
                    "p": numbers.p_value(effect.p_value),
                }
                rows.append((model, row))
        asked = [model for model in self.models if model.marginal_effects]
        omitted = dict.fromkeys(context.variable(name).label for one in asked for name in one.no_marginal_effect)
        note = context.say(
            "questions.effects_note",
            weighted=any(one.weights or one.formula.startswith("cbind(") for one in asked),
            omitted=list(omitted),
        )
        outcomes = (
            f"the probability of {response_name(context, one)}" if one.binary else response_name(context, one)
            for one in asked
        )
        return self._table("marginal_effects", rows, 1, note, outcomes=list(dict.fromkeys(outcomes)))


def _letter(test: Hypothesis) -> str:
    return "χ²" if math.isinf(test.df_residual) else "F"
