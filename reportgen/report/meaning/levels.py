"""How a person names a level: "males", "the smoker group", Maxima, “urgent” or district 3."""

from __future__ import annotations

import re

from markupsafe import Markup

from reportgen.report.context import Context
from reportgen.report.prose import ColumnName
from reportgen.report.quantities import setting_text
from reportgen.results.effects import Setting

_SEXES = {"male": "males", "female": "females", **{word: word for word in ("men", "women", "boys", "girls")}}
_INITIALS = {"m": "males", "f": "females"}
_PROPER = re.compile("[A-Z][a-z]{2,}")
_CODE = re.compile(r"[A-Z][A-Z\d]{0,4}")
_WORDS = re.compile(r"[^\W\d_][^\W\d]{2,}([ -][^\W\d]+){0,2}")
_PHRASE = re.compile(r"[^\W\d], |\b(and|or|is|did|does|not|until|than|with|without) [^\W\d]", re.IGNORECASE)
# These say nothing without the name of their column.
_RELATIVE = re.compile(
    "yes|true|good|bad|poor|high|low|medium|large|small|short|long|other|none|present|absent|before|after"
)


def names_groups(context: Context, column: str) -> bool:
    """Whether a column's levels name their groups unaided, so that "smoking is smoker" would be said of them."""
    variable = context.variable(column)
    names = [variable.level_label(level).lower() for level in variable.levels or variable.level_labels]
    if not names or not all(_WORDS.fullmatch(name) and not _RELATIVE.fullmatch(name) for name in names):
        return False
    others = (one for one in context.analysis.data.variables if one.name != column)
    if any(other.level_label(level).lower() in names for other in others for level in other.levels):
        return False  # "the premium group" could be that of either column
    stems = {word[:4] for word in variable.label.lower().split() if len(word) > 3}
    echoes = any(name.startswith("non") or name[:4] in stems for name in names)
    return not isinstance(variable.label, ColumnName) and (echoes or bool(variable.level_labels))


def _is_proper(level: str) -> bool:
    return all(map(_PROPER.fullmatch, level.split(" ")))


def are_names(*levels: str) -> bool:
    """As those of people, places and makes are, which need no word on what they are levels of."""
    return all(_is_proper(level) and not _RELATIVE.fullmatch(level.lower()) for level in levels)


def people(context: Context, setting: Setting) -> str | None:
    """Such as "males", for a level that names a sex."""
    sexes = _SEXES | _INITIALS if context.variable(setting.column).label.lower() in ("sex", "gender") else _SEXES
    return sexes.get(setting_text(context, setting).lower())


def level_in_words(context: Context, setting: Setting) -> str:
    """What follows "where x is". Levels that are phrases would run into the sentence, so all of theirs are quoted."""
    text, variable = setting_text(context, setting), context.variable(setting.column)
    phrases = any(_PHRASE.search(variable.level_label(level)) for level in variable.levels)
    return f"“{text}”" if phrases and not (setting.names or setting.span) else text


def lone_level(context: Context, setting: Setting) -> Markup:
    """A level that must be known for one without "where x is". All of a factor's are quoted, or none."""
    text, variable = setting_text(context, setting), context.variable(setting.column)
    names = [text, *map(variable.level_label, variable.levels)]
    if setting.names or setting.span or not re.search(r"[^\W\d_]", "".join(names)):
        return context.prose.markup("phrases.coded_level", name=variable.label, level=text)
    return Markup("{}" if all(_is_proper(name) or _CODE.fullmatch(name) for name in names) else "“{}”").format(text)
