"""The mean of each group, for a model of one or two factors. Its coefficients give only differences."""

from __future__ import annotations

from math import isfinite

from reportgen.report.context import Item, tabular
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import withheld
from reportgen.report.quantities import setting_text
from reportgen.report.sections.model.coefficients import centred, limits_cell

_CELLS = range(4, 13)  # a sentence gives fewer, and more are left to the figure


def table(words: Phrases) -> list[Item]:
    context, found = words.context, words.found
    effect = max(found.effects, key=lambda effect: effect.groups, default=None)
    if effect is None or effect.view is None or words.model.means or not words.predicts:
        return []
    view, crossed = effect.view, set(found.predictors) == {effect.column, *effect.partners}
    # Dummies that are tied through a derived one cannot take every combination of their values.
    if not crossed or view.traces[0].classes or (effect.carries and len(effect.partners) > 1):
        return []
    if not all(one.groups and not withheld(context, one) for one in found.effects):
        return []
    cells = [
        ((*trace.where, group), values)
        for trace in view.traces
        for group, *values in zip(view.groups, trace.fit, trace.low, trace.high, strict=True)
        if isfinite(values[0])
    ]
    if len(cells) not in _CELLS or view.groups_left_out or view.traces_left_out:
        return []
    numbers = words.as_quoted([float(value) for _, values in cells for value in values])
    margin = min(high - low for low, high in zip(numbers[1::3], numbers[2::3], strict=True)) / 2
    digits = words.numbers.digits_within(max(numbers, key=abs), margin)
    texts = [words.numbers.percent(one, 3) if words.binary else words.numbers.number(one, digits) for one in numbers]
    rows = [
        [*(setting_text(context, setting) for setting in settings), mean, limits_cell(words, low, high)]
        for (settings, _), mean, low, high in zip(cells, texts[::3], texts[1::3], texts[2::3], strict=True)
    ]
    names = [*effect.partners, effect.column]
    interval = f"Corrected {context.level} CI" if words.model.corrected else f"{context.level} CI"
    unit = None if words.binary or found.exposure else words.response.unit
    caption = words.say("model.group_means", names=list(map(words.label, names)), unit=unit)
    headers = [*map(context.heading, names), "Estimate", interval]
    return [centred(tabular("group_means", caption, headers, rows, text_columns=len(names)), len(headers) - 1)]
