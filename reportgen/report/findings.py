"""The words for a finding, from `templates/prose/findings/CODE.txt`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from reportgen.document.text import Text
from reportgen.report.context import Context, sentences
from reportgen.report.prose import listed, parsed
from reportgen.report.quantities import names_years, with_unit
from reportgen.report.term_names import reader_name
from reportgen.results.common import Finding

_MOST_NAMED, _MOST_ROWS, _MOST_NOTES = 3, 8, 2
# Not every kind of model measures these.
_OPTIONAL = """all_rows apart bend carries corrected curved dfbetas edge ends estimates excess factors_only fades first
    fix flattens funnel harmless heaviest interaction jointly one_row outliers ratios refitted side sparse square
    standardized straight stretches together turn turns unused well_filled wild without_rows zeros"""


def summary(context: Context, finding: Finding) -> Text:
    """One sentence on what the finding means for trust."""
    first = next((one for one in context.analysis.findings if one.facts.get("corrected")), finding)
    correction = context.prose.markup("trust.corrected" if first.code == finding.code else "trust.corrected_too")
    facts = {"severity": finding.severity, "correction": correction, "predicts": bool(context.job.spec.predict)}
    said = passage(context, finding.code, "summary", {**facts, **finding.facts})
    # Without a correction, the sentences may have claimed what the failed check undermines.
    unclear = () if finding.facts.get("corrected") or finding.severity == "note" else finding.facts.get("unclear", ())
    return sentences([said, parsed(_no_longer_clear(context, unclear)), _with_fix(context, finding)]).text


def _with_fix(context: Context, finding: Finding) -> Text:
    """The conclusions that change once a missed curve is mended."""
    fix = finding.facts.get("tried") if finding.code == "non_linearity" and finding.severity != "note" else None
    if not fix or not (fix["gained"] or fix["lost"]) or context.analysis.reported.corrected:  # the trial's are not
        return ()
    gained, lost = ([_predictor(context, term) for term in fix[key]] for key in ("gained", "lost"))
    return context.say("trust.with_fix", change=change_in_words(context, fix, "with"), gained=gained, lost=lost)


def is_idle(facts: Mapping[str, Any]) -> bool:
    """Whether a departure leaves the standard errors as they are, or the rows are many enough to bear it."""
    return bool(facts.get("harmless") or facts.get("many"))


def leading_notes(context: Context) -> list[Finding]:
    """The minor points that page one gives where it has no warning. Its answer has said if there is a tie."""
    found = context.analysis.findings
    notes = [one for one in found if one.code != "near_tie" and not is_idle(one.facts)]
    notes.sort(key=lambda note: note.code != "too_few_rows")
    return notes[:_MOST_NOTES] if all(one.severity == "note" for one in found) else []


def remedy(context: Context, finding: Finding) -> Text:
    """What to change in the spec. It is for the author, and never goes on the page."""
    return passage(context, finding.code, "remedy", {"severity": finding.severity, **finding.facts})


def passage(context: Context, code: str, name: str, facts: Mapping[str, Any]) -> Text:
    """Facts name columns as the data does. A passage has `label` and `labels` for the reader's names for them."""
    helpers = {
        "label": lambda column: context.variable(column).label,
        "labels": lambda columns: [context.variable(column).label for column in columns],
        "level_of": lambda column, level: context.variable(column).level_label(level),
        "named": lambda term: reader_name(context, term, first=False),
        "predictor": partial(_predictor, context),
        "coefficients_of": partial(_coefficients_of, context),
        "rows_called": partial(_rows_called, context),
        "codes": lambda texts: [Markup("<code>{}</code>").format(text) for text in texts],
        "degrees": context.numbers.df,
        **dict.fromkeys(_OPTIONAL.split()),
        "exactly": lambda value: value if isinstance(value, str) else context.numbers.exact(float(f"{value:.6g}")),
        "value_of": partial(_value_of, context),
        "quantity": partial(_quantity, context),
        "span": partial(_span, context),
        "times": lambda ends: " to ".join(dict.fromkeys(context.numbers.number(end, 2) for end in ends)),
        "no_longer_clear": _no_longer_clear(context, facts.get("unclear", ())),
        "advice": change_in_words(context, facts["fix"], "advice") if facts.get("fix") else None,
    }
    return context.say(f"findings/{code}.{name}", **{**helpers, **facts})


def change_in_words(context: Context, fix: Mapping[str, Any], form: str) -> Markup:
    """A change that was tried: `with` words it for the reader, and `advice` for the spec's author."""
    names = [context.variable(column).label for column in fix["columns"]]
    change = context.prose.markup(f"diagnostics.{form}_{fix['kind']}", names=names, **fix)
    return context.prose.markup("diagnostics.advice", change=change, **fix) if form == "advice" else change


def _predictor(context: Context, coefficient: str) -> str:
    """The name of its term, where that has no other coefficient: "sex", and not "sex: female"."""
    layouts = context.analysis.reported.layouts
    own = layouts.get(coefficient)
    alone = own and own.factors and sum(layout.term == own.term for layout in layouts.values()) == 1
    return reader_name(context, own.term if own and alone else coefficient, first=False)


def _value_of(context: Context, column: str, value: float) -> str:
    if 1000 < value < 3000 and names_years(context.variable(column)):
        return f"{value:g}"
    return min(context.numbers.exact(value), context.numbers.number(value, 4), key=len)


def _quantity(context: Context, column: str, value: float | str, shown: bool = True) -> str:
    """A date comes as text already."""
    text = value if isinstance(value, str) else context.numbers.exact(float(f"{value:.6g}"))
    return with_unit(text, context.variable(column).unit, shown)


def _span(context: Context, column: str, low: float | str, high: float | str) -> str:
    return f"{_quantity(context, column, low, shown=False)} to {_quantity(context, column, high)}"


def _no_longer_clear(context: Context, terms: Sequence[str]) -> Markup:
    names = [reader_name(context, term, first=False) for term in terms]
    return context.prose.markup("trust.no_longer_clear", names=names) if names else Markup()


def _coefficients_of(context: Context, terms: Sequence[str]) -> Markup:
    """As in "the coefficients of age and weight", or "six coefficients"."""
    if len(terms) > _MOST_NAMED:
        return context.prose.markup("diagnostics.many_coefficients", count=len(terms))
    names = listed(reader_name(context, term, first=False) for term in terms)
    return context.prose.markup("diagnostics.coefficients", names=names, count=len(terms))


def _rows_called(context: Context, names: Sequence[str], id: str | None, paired: bool = False) -> Markup:
    """As in "rows 4 and 9", "rows 15 to 20", "plot 12" or "Oslo and Bergen". If `paired`, they keep their order."""
    numbers = sorted(map(int, names)) if all(name.isdecimal() for name in names) else []
    names = sorted(names, key=int) if numbers and not paired else names
    if len(numbers) > _MOST_NAMED and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        called = context.prose.markup("diagnostics.run_of_rows", names=names)
    elif len(names) > _MOST_ROWS:
        rest = context.prose.markup("diagnostics.other_rows", count=len(names) - _MOST_NAMED)
        called = listed([*names[:_MOST_NAMED], rest])
    else:
        called = listed(names)
    if id is None:
        return context.prose.markup("diagnostics.row_numbers", called=called, names=names)
    return Markup("{} {}").format(context.variable(id).label, called) if numbers else escape(called)
