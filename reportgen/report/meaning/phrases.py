"""The phrases that every sentence about an effect shares: what changes, by how much, and where."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text, capitalized
from reportgen.formula import Call, Name, deparse, parse
from reportgen.report.context import Context
from reportgen.report.meaning.quantities import difference_unit, ratio_texts, setting_text, step_text, with_unit
from reportgen.report.meaning.trust import doubted_intervals
from reportgen.results.effects import Change, Effect, Setting

_COUNTS = ("poisson", "quasipoisson", "negative_binomial")
_NAMED_OTHERS = 3
_TIMES = 2.0  # from this ratio on, "3 times as high" is clearer than "200% higher"
# "Average takings is" reads badly, and "the average of takings is" is right whether or not the word is a plural.
_PLURAL = re.compile(r"[a-z](?<![sui])s$")
_QUALIFIER = re.compile(r" (?:of|per|in|at|for|after|from|to) | ?\(")


@dataclass(frozen=True)
class Claim:
    """One change, ready for a passage."""

    size: str  # "5.8 mpg" or "12%"; for a large ratio, "2.5"
    amount: Markup  # "5.8 mpg lower"
    interval: Markup  # "95% CI 4.8 to 6.8"; empty where there is none
    aside: Markup  # the same in brackets after a space, with a word on an unclear direction
    unclear: bool
    times: bool
    start: str
    end: str
    when: Markup  # "origin is Japan"
    before: str
    after: str


class Phrases:
    def __init__(self, context: Context) -> None:
        self.context, self.numbers = context, context.numbers
        self.found = context.analysis.interpretation
        self.model = context.analysis.reported
        # A left side such as y / z cannot be undone, so the predictions are of that expression.
        self.response = context.variable(self.model.scale or context.analysis.data.response)
        self.least_squares = self.model.least_squares
        self.binary = self.model.binary
        self.counts = self.model.family in _COUNTS
        self.ratios = self.found.scale in ("ratio", "odds")

    def phrase(self, name: str, /, **facts: Any) -> Markup:
        return self.context.prose.markup(f"phrases.{name}", response=self.response, **facts)

    def say(self, key: str, /, **facts: Any) -> Text:
        """A sentence may open with a phrase, but never with a user's name, so its first letter is ours to raise."""
        text = self.context.say(key, **self._subjects, **facts)
        return (capitalized(text[0]), *text[1:]) if text and isinstance(text[0], str) else text

    @cached_property
    def _subjects(self) -> dict[str, Any]:
        odds = self.found.scale == "odds"
        subjects = {"subject": self.subject(odds), "be": "are" if odds else "is", "level_of": self.subject()}
        return {**subjects, "response": self.response, "outcome": self.found.outcome}

    def response_title(self) -> str:
        return self.context.heading(self.response.name)

    def label(self, column: str) -> str:
        return self.context.variable(column).label

    def event(self) -> Markup:
        """As in "the odds that passed is yes" or "the odds of success"."""
        node = parse(self.found.outcome)
        if isinstance(node, Call) and node.function == "cbind":
            first = node.args[0]
            return self.phrase(
                "event_counted", name=self.label(first.name) if isinstance(first, Name) else deparse(first)
            )
        while isinstance(node, Call) and node.function in ("I", "(", "as.numeric", "as.integer"):
            node = node.args[0]
        if isinstance(node, Call) and node.function in ("<", "<=", ">", ">=", "==", "!=", "&", "|", "!", "%in%"):
            return self.phrase("event_condition", condition=deparse(node))
        if self.model.event is None:
            return self.phrase("event_counted", name=self.response.label)
        return self.phrase("event", value=self.response.level_label(self.model.event))

    def subject(self, odds: bool = False) -> Markup:
        if self.binary:
            return self.phrase("odds" if odds else "probability", event=self.event())
        if self.found.exposure:
            return self.phrase("rate", per=self.exposure())
        plural = _PLURAL.search(_QUALIFIER.split(self.response.label)[0])
        return self.phrase("count" if self.counts else self.found.centre, plural=plural)

    def exposure(self) -> Markup:
        variable = self.context.variable(self.found.exposure or "")
        unit = step_text(self.numbers, 1, variable.unit) if variable.unit else None
        return self.phrase("exposure", name=variable.label, unit=unit)

    def held(self, effect: Effect, typical: bool, again: bool = False) -> Markup:
        """What stays fixed, as the opening of a sentence."""
        moving = (effect.column, *effect.partners, *effect.made_from)
        others = [self.label(name) for name in self.found.predictors if name not in moving]
        if not others:
            return Markup()
        if again:
            return self.phrase("held_again", typical=typical)
        return self.phrase(
            "held", names=others if len(others) <= _NAMED_OTHERS else [], count=len(others), typical=typical
        )

    def step(self, effect: Effect) -> Markup:
        """As in "each additional year of age"."""
        variable = self.context.variable(effect.column)
        if effect.form == "log_slope":
            return self.phrase("step_log", name=variable.label, percent=round(100 * (effect.step - 1)))
        if variable.kind == "date":
            return self.phrase("step_date", name=variable.label, days=effect.step)
        unit = difference_unit(variable.unit)
        step = step_text(self.numbers, effect.step, unit) if unit else None
        if step and variable.label.casefold() in (step.casefold(), (unit or "").casefold()):
            return self.phrase("step_unit", step=step)
        return self.phrase("step", name=variable.label, step=step, size=effect.step)

    def when(self, where: tuple[Setting, ...], again: bool = False) -> Markup:
        pairs = [(self.label(setting.column), setting_text(self.context, setting)) for setting in where]
        return self.phrase("when", pairs=pairs, again=again and len(pairs) == 1) if pairs else Markup()

    def predictions(self, *values: float, unit: bool = True) -> list[str]:
        if self.binary:
            for digits in range(2, 6):
                texts = [self.numbers.percent(value, digits) for value in values]
                if len(set(texts)) == len(texts):
                    break
            return texts
        texts = [self.numbers.rough(value) for value in values]
        texts = texts if len(set(texts)) == len(texts) else self.numbers.distinct(values)
        return [with_unit(text, self.response.unit if unit else None) for text in texts]

    def claims(self, changes: list[Change], again: bool = False) -> tuple[list[Claim], Markup]:
        """For one sentence, with its closing clause: that several directions are unclear is said only once."""
        unclear = sum(self._unclear(change) for change in changes)
        claims = [self.claim(change, again and i > 0, quiet=unclear > 1) for i, change in enumerate(changes)]
        return claims, self.phrase(
            "unclear", every=unclear == len(changes), ratios=self._ratio_name()
        ) if unclear > 1 else Markup()

    def _unclear(self, change: Change) -> bool:
        return change.direction == "unclear" and self._sign(change.size.value) != 0

    def claim(self, change: Change, again: bool = False, quiet: bool = False) -> Claim:
        value = change.size.value
        times = self.ratios and value >= _TIMES
        size, amount = self._whole_size(value), self.amount(value)
        start, end = (setting_text(self.context, setting) for setting in (change.start, change.end))
        before, after = self.predictions(change.before, change.after)
        unclear = self._unclear(change) and not quiet
        when, interval = self.when(change.where, again), self._interval(change, times)
        aside = " " + self.phrase("aside", interval=interval, unclear=unclear) if interval or unclear else Markup()
        return Claim(size, amount, interval, aside, unclear, times, start, end, when, before, after)

    def amount(self, value: float) -> Markup:
        times = self.ratios and value >= _TIMES
        return self.phrase("amount", size=self._whole_size(value), times=times, sign=self._sign(value))

    def _whole_size(self, value: float) -> str:
        return self.numbers.rough(value) if self.ratios and value >= _TIMES else self._size(value, unit=True)

    def _sign(self, value: float) -> int:
        level = 1 if self.ratios else 0
        return (value > level) - (value < level)

    def _size(self, value: float, unit: bool = False, more_digits: int = 0) -> str:
        digits = self.numbers.digits + more_digits
        if self.ratios:
            return self.numbers.percent(abs(value - 1), digits)
        size = self.numbers.rough(abs(value) * (100 if self.binary else 1), digits)
        return with_unit(size, difference_unit("%" if self.binary else self.response.unit)) if unit else size

    def _ratio_name(self) -> str | None:
        return self.model.ratio if self.ratios else None

    def _interval(self, change: Change, times: bool) -> Markup:
        size = change.size
        name = self._ratio_name()
        value, *ratio_limits = ratio_texts(self.numbers, size.value, size.low, size.high)
        ratio = self.phrase("ratio", name=name, value=value) if name else None
        if not math.isfinite(size.low) or math.isnan(size.high):
            return ratio if ratio else Markup()
        ends = [size.low, size.high]
        if ratio or times:
            limits = ratio_limits
        elif change.direction == "unclear":
            limits = [self.phrase("amount", size=self._size(end), times=False, sign=self._sign(end)) for end in ends]
        else:
            more = next((n for n in range(4) if len({self._size(end, more_digits=n) for end in ends}) > 1), 0)
            limits = [self._size(end, more_digits=more) for end in ends[:: 1 if self._sign(size.value) > 0 else -1]]
        if math.isinf(size.high):
            limits = [limits[0], ""]
        kind = self.interval_kind(from_table=self.found.scale != "prediction")
        return self.phrase("interval", ratio=ratio, kind=kind, limits=limits)

    def interval_kind(self, from_table: bool = True) -> str:
        if doubted_intervals(self.context):
            return "nominal"
        if from_table and self.model.intervals == "bootstrap":
            return "bootstrap"
        return "" if self.model.std_errors == "classical" else "robust"
