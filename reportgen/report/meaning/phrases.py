"""The phrases that every sentence about an effect shares: what changes, by how much, and where."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text, capitalized, plain
from reportgen.report.context import Context
from reportgen.report.meaning.events import event_of
from reportgen.report.meaning.levels import level_in_words, lone_level, names_groups
from reportgen.report.prose import listed
from reportgen.report.quantities import (
    difference_unit,
    ratio_texts,
    singular,
    step_adjective,
    step_text,
    with_article,
    with_one_unit,
    with_unit,
)
from reportgen.results.effects import Change, Effect, Setting, TermTest
from reportgen.results.model import COUNT_FAMILIES

_NAMED_OTHERS, _STATED_OTHERS = 3, 2
_WAYS = {1: "higher", 0: "same", -1: "lower"}
_SIGNS = {"/": "phrases.per", " + ": "phrases.plus", " - ": "phrases.minus"}
_CLOSE = 0.8  # of the significance level
_SKEWED = 0.5
_ALMOST = 1e-6  # a probability whose digits say nothing
_CALENDAR = 50  # a smaller "year" may be one of study or of service
_TIMES = 2.0  # from this ratio on, "3 times as high" is clearer than "200% higher"
# "Average takings is" reads badly, and "the average of takings is" is right whether or not the word is a plural.
_PLURAL = re.compile(r"[A-Za-z]{3}(?<![suia])s$")
_AVERAGE = re.compile("(average|avg|mean|median)[ _.]", re.IGNORECASE)
_QUALIFIER = re.compile(r" (?:of|per|in|at|for|after|from|to) | ?\(")


@dataclass(frozen=True)
class Claim:
    """One change, ready for a passage."""

    size: str  # "5.8 mpg" or "12%"; for a large ratio, "2.5"
    amount: Markup  # "5.8 mpg lower"
    hedged: Markup  # the same, or "an estimated 5.8 mpg lower" where the direction is unclear
    aside: Markup  # " (95% CI 4.8 to 6.8)"; empty where there is no interval
    unclear: bool
    times: bool
    than: str  # what follows the amount in a comparison
    start: str
    end: str
    when: Markup  # "origin is Japan"
    before: str
    after: str


class Phrases:
    def __init__(self, context: Context, averaged: bool = False, brief: bool = False) -> None:
        self._averaged, self._brief = averaged, brief
        self.context, self.numbers = context, context.numbers
        self.found = context.analysis.interpretation
        self.model = context.analysis.reported
        # A left side such as y / z cannot be undone, so the predictions are of that expression.
        self.response = context.variable(self.model.scale or context.analysis.data.response)
        self.least_squares = self.model.least_squares
        self.binary = self.model.binary and not self.found.fractional
        self.counts = self.model.family in COUNT_FAMILIES
        self.ratios = self.found.scale in ("ratio", "odds")
        # A hazard, or the odds of one class against another, has no level to quote.
        self.predicts = self.model.ratio != "hazard" and self.model.kind != "multinomial"
        self.experiment = context.job.spec.report.design == "experiment"

    def averaging(self) -> Phrases:
        """For a sentence that opens with "averaged over", where "average" would be said twice."""
        return Phrases(self.context, averaged=True, brief=self._brief)

    def after(self, said: Sequence[Text]) -> Phrases:
        """Once a paragraph has named the outcome, "the odds" will do."""
        named = self.found.scale == "odds" and any(plain(self.say("meaning.subject"))[1:] in plain(s) for s in said)
        return Phrases(self.context, brief=True) if named else self

    def rejects(self, test: TermTest | None) -> bool | None:
        """Whether a test rejects at the report's level; None where there is no test."""
        if test is None or math.isnan(test.p_value):
            return None
        return test.p_value < 1 - self.context.analysis.confidence

    def is_borderline(self, p_value: float) -> bool:
        """Of a test that rejects."""
        return p_value > _CLOSE * (1 - self.context.analysis.confidence)

    def varies(self, effect: Effect) -> bool:
        """Whether an effect has partners that the data give no reason to average over."""
        return bool(effect.partners) and self.rejects(effect.interaction) is not False

    def phrase(self, name: str, /, **facts: Any) -> Markup:
        return self.context.prose.markup(f"phrases.{name}", response=self.response, **self._grammar, **facts)

    def say(self, key: str, /, **facts: Any) -> Text:
        """A sentence may open with a phrase, but never with a user's name, so its first letter is ours to raise."""
        text = self.context.say(key, **self._subjects, **facts)
        return (capitalized(text[0]), *text[1:]) if text and isinstance(text[0], str) else text

    @property
    def _grammar(self) -> dict[str, str]:
        return (
            {"be": "are", "it": "they", "s": ""} if self.found.scale == "odds" else {"be": "is", "it": "it", "s": "s"}
        )

    @cached_property
    def _subjects(self) -> dict[str, Any]:
        odds = self.found.scale == "odds"
        subject = self.phrase("rate", per="") if self.found.exposure else self.subject(odds)
        subject = self.phrase("odds_again") if self._brief else subject
        subjects = {"subject": subject, "level_of": self.subject(), **self._grammar}
        return {**subjects, "response": self.response, "outcome": self.found.outcome}

    def response_title(self) -> str:
        return self.context.heading(self.response.name)

    def label(self, column: str) -> str:
        """For a sentence."""
        return with_article(self.bare_label(column))

    def bare_label(self, column: str) -> str:
        """A quotient of two columns is read aloud, and so is a sum or a difference of labelled ones."""
        columns = {variable.name for variable in self.context.analysis.data.variables}
        for sign, passage in _SIGNS.items():
            if column not in columns and len(parts := column.split(sign)) == 2 and columns.issuperset(parts):
                first, second = (self.context.variable(part).label for part in parts)
                if sign == "/":
                    return plain(self.context.say(passage, above=first, below=singular(second)))
                if [first, second] != parts:
                    return plain(self.context.say(passage, first=first, second=second))
        return self.context.variable(column).label

    def event(self) -> Markup:
        """What follows "the odds" or "the probability", such as "of survival"."""
        event = event_of(self.context)
        return self.phrase(f"event_{event.form}", event=event)

    def subject(self, odds: bool = False) -> Markup:
        if self.binary:
            return self.phrase("odds" if odds else "probability", event=self.event())
        if self.found.exposure:
            return self.phrase("rate", per=self.exposure())
        label = self.response.label
        plural = bool(_PLURAL.search(_QUALIFIER.split(label)[0]))
        if self.counts:
            return self.phrase("count", plural=plural and not label.lower().startswith(("num", "total ")))
        if self.found.centre == "median":
            return self.phrase("geometric_mean" if self._skewed_logs else "median", plural=plural)
        if _AVERAGE.match(label):
            return self.phrase("average")
        return self.phrase("mean", plural=plural, averaged=self._averaged)

    @property
    def _skewed_logs(self) -> bool:
        """A mean of logs is the log of the median only where they are symmetric."""
        shape = self.context.analysis.finding("non_normality")
        return self.found.scale == "ratio" and shape is not None and abs(shape.facts.get("skewness", 0)) > _SKEWED

    @cached_property
    def per(self) -> int:
        """The amount of exposure that rates are given for, so that they are not small fractions."""
        rate = self.context.analysis.exploration.rate if self.found.exposure else None
        return 1 if not rate or not rate < 0.1 else 1000 if rate >= 1e-3 else 100_000 if rate >= 1e-5 else 1_000_000

    def exposure(self) -> Markup:
        """What follows "per": "person-year", "1,000 person-years" or "1,000 months of service"."""
        variable, size = self.context.variable(self.found.exposure or ""), self.per
        label = variable.label.lower()
        if not variable.unit and (singular(label) != label or (label == "population" and size > 1)):
            return Markup("{}").format(step_text(self.numbers, size, label))
        return self.phrase(
            "exposure", name=variable.label, unit=step_text(self.numbers, size, variable.unit or "units")
        )

    def _others(self, effect: Effect) -> list[str]:
        moving = (effect.column, *effect.partners, *effect.made_from)
        return [name for name in self.found.predictors if name not in moving]

    def others(self, effect: Effect) -> Markup:
        """As in "age and sex", or "the other five predictors"."""
        names = list(map(self.label, self._others(effect)))
        return listed(names) if len(names) <= _NAMED_OTHERS else self.phrase("others", count=len(names))

    def typical_values(self, names: list[str]) -> tuple[Setting, ...]:
        return tuple(Setting(name, self.found.typical[name]) for name in names)

    def held(self, effect: Effect, typical: bool, again: bool = False) -> Markup:
        """What stays fixed, as the opening of a sentence."""
        if not (others := self._others(effect)):
            return Markup()
        averaged = [self.label(name) for name in others if name in self.found.averaged]
        stated = [name for name in others if name in self.found.typical]
        if typical and len(others) == len(averaged) + len(stated) <= _STATED_OTHERS + (not stated):
            values, linear = self.when(self.typical_values(stated)), self.found.scale == "difference"
            return self.phrase("held_at", values=values, averaged=averaged, linear=linear)
        if typical:
            return self.phrase("held_typical")
        if again and len(others) > 1:
            return self.phrase("held_again")
        return self.phrase("held", others=self.others(effect))

    def step(self, effect: Effect) -> Markup:
        """As in "each additional year of age"."""
        variable = self.context.variable(effect.column)
        if effect.form == "log_slope":
            return self.phrase("step_log", name=self.label(effect.column), percent=round(100 * (effect.step - 1)))
        if variable.kind == "date":
            return self.phrase("step_date", name=variable.label, days=effect.step)
        counted = variable.label.removeprefix("number of ")
        unit = difference_unit(variable.unit) or (counted if singular(counted) != counted != variable.label else None)
        name = self.label(effect.column)
        if not unit and name.casefold() in ("year", "yr"):
            typical = self.found.typical.get(effect.column)
            if isinstance(typical, float | int) and typical >= _CALENDAR:
                return self.phrase("step_calendar", size=effect.step)
            return self.phrase("step_unit", step=step_text(self.numbers, effect.step, "years"))
        if not unit:
            return self.phrase("step", name=name, size=effect.step)
        step = step_text(self.numbers, effect.step, unit)
        if name.casefold().removeprefix("the number of ") in (step.casefold(), unit.casefold()):
            return self.phrase("step_unit", step=step)
        if step == "year" and " " not in name:
            return self.phrase("step_year", name=name)
        adjective = step_adjective(self.numbers, effect.step, unit)
        return self.phrase(
            "step_of", name=name, adjective=adjective, size=with_unit(self.numbers.exact(effect.step), unit)
        )

    def when(self, where: tuple[Setting, ...], again: bool = False) -> Markup:
        """With `again`, a lone predictor has just been named."""
        names = ["it"] if again and len(where) == 1 else [self.label(setting.column) for setting in where]
        values = [
            (lone_level if names_groups(self.context, s.column) else level_in_words)(self.context, s) for s in where
        ]
        return listed(self.phrase("when", name=name, value=value) for name, value in zip(names, values, strict=True))

    def quartile(self, where: tuple[Setting, ...]) -> str:
        """Which quartile of its column a lone value is, "lower" or "upper", if it is one."""
        for one in self.context.analysis.exploration.numbers:
            for side, value in (("lower", one.lower_quartile), ("upper", one.upper_quartile)):
                if where == (Setting(one.name, value),) and one.minimum < value < one.maximum:
                    return side
        return ""

    def as_quoted(self, predictions: Sequence[float]) -> list[float]:
        """Rates for the usual amount of exposure, and zero for what rounding leaves of a zero."""
        noise = 1e-12 * max(map(abs, predictions)) if self.found.scale == "difference" else 0
        return [0 if abs(value) < noise < math.inf else value * self.per for value in predictions]

    def predictions(self, *predictions: float, unit: bool = True, percent_digits: int = 2) -> list[str]:
        values = self.as_quoted(predictions)
        if self.binary:
            for digits in range(percent_digits, 6):
                texts = [self.numbers.percent(value, digits) for value in values]
                # In a list, two near ties need not be told apart.
                if len(set(texts)) >= min(2, len({round(value, 9) for value in values})):
                    break
            certain = (0 < min(value, 1 - value) < _ALMOST for value in values)
            near = (plain(self.context.say("phrases.almost", percent=100 * (value > 0.5))) for value in values)
            return [almost if sure else text for text, almost, sure in zip(texts, near, certain, strict=True)]
        texts = [self.numbers.rough(value) for value in values]
        texts = texts if len(set(texts)) == len(texts) else self.numbers.distinct(values)
        return (
            with_one_unit(texts, self.response.unit)
            if unit
            else [with_unit(t, self.response.unit, False) for t in texts]
        )

    def claims(self, changes: Sequence[Change]) -> list[Claim]:
        """For one sentence, which gives all its increases as multiples or all as percentages."""
        largest = max((change.size.value for change in changes), default=0)
        return [self.claim(change, beside=largest) for change in changes]

    def claim(self, change: Change, again: bool = False, beside: float = 0) -> Claim:
        value = change.size.value
        times = self.ratios and value > 1 and max(value, beside) >= _TIMES
        amount = self.amount(value, beside)
        start, end = (level_in_words(self.context, setting) for setting in (change.start, change.end))
        before, after = self.predictions(change.before, change.after)
        interval = self._interval(change, times)
        unclear = change.direction == "unclear" and self._sign(value) != 0
        return Claim(
            size=self._whole_size(value),
            amount=amount,
            hedged=self.phrase("estimated", amount=amount) if unclear else amount,
            aside=Markup(" ({})").format(interval) if interval else Markup(),
            unclear=unclear,
            times=times,
            than="as" if times else "than",
            start=start,
            end=end,
            when=self.when(change.where, again),
            before=before,
            after=after,
        )

    def amount_like(self, value: float, other: float) -> Markup:
        """As a multiple or a percentage, whichever the `other` was given as."""
        if self.ratios and 1 < other < _TIMES <= value < _TIMES**2:
            return self.phrase("higher", size=self._size(value))
        return self.amount(value, beside=other)

    def amount(self, value: float, beside: float = 0) -> Markup:
        """An increase is a multiple if it is large, or stands `beside` one that is."""
        if self.ratios and value > 1 and max(value, beside) >= _TIMES:
            return self.phrase("times", size=self.numbers.rough(value))
        return self.phrase(_WAYS[self._sign(value)], size=self._whole_size(value))

    def _whole_size(self, value: float) -> str:
        return self.numbers.rough(value) if self.ratios and value >= _TIMES else self._size(value, unit=True)

    def _sign(self, value: float) -> int:
        level = 1 if self.ratios else 0
        return (value > level) - (value < level)

    def _size(self, value: float, unit: bool = False, more_digits: int = 0) -> str:
        digits = self.numbers.digits + more_digits
        if self.ratios:
            return self.numbers.percent(abs(value - 1), digits)
        size = self.numbers.rough(abs(value) * (100 if self.binary else 1), digits if more_digits else None)
        return with_unit(size, difference_unit("%" if self.binary else self.response.unit), unit)

    def _ratio_name(self) -> str | None:
        return self.model.ratio if self.ratios else None

    def _interval(self, change: Change, times: bool) -> Markup:
        size = change.size
        name = self._ratio_name()
        value, *ratio_limits = ratio_texts(self.numbers, size.value, size.low, size.high)
        # "Three times as high" is the ratio already.
        ratio = self.phrase("ratio", name=name, value=value) if name and not times else None
        if not math.isfinite(size.low) or math.isnan(size.high):
            return ratio if ratio else Markup()
        ends = [size.low, size.high]
        if self.binary and not self.ratios:  # the delta method knows no bounds
            ends = [max(size.low, -1), min(size.high, 1)]
        if ratio or times:
            limits = ratio_limits
        elif change.direction == "unclear":
            limits = [self.phrase(_WAYS[self._sign(end)], size=self._size(end)) for end in ends]
        else:
            more = next((n for n in range(4) if len({self._size(end, more_digits=n) for end in ends}) > 1), 0)
            limits = [self._size(end, more_digits=more) for end in (ends if self._sign(size.value) > 0 else ends[::-1])]
        kind = self.interval_kind(from_table=self.found.scale != "prediction")
        span = self.phrase("unbounded", low=limits[0]) if math.isinf(size.high) else self.numbers.span(*limits)
        interval = self.phrase("interval", kind=kind, span=span)
        return Markup("{}, {}").format(ratio, interval) if ratio else interval

    @property
    def test_kind(self) -> str:
        return "corrected" if self.model.corrected else ""

    def interval_kind(self, from_table: bool = True) -> str:
        if self.model.corrected:
            return "corrected"
        if from_table and self.model.intervals == "bootstrap":
            return "bootstrap"
        return "" if self.model.std_errors == "classical" else "robust"
