"""The outcome of a yes/no model, named as a person would: "survival", not "survived is yes"."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from reportgen.document.text import plain as plain_text
from reportgen.formula import Call, Name, Number, String, deparse, names_in, parse
from reportgen.report.context import Context
from reportgen.report.meaning.levels import are_names
from reportgen.report.prose import ColumnName
from reportgen.report.quantities import value_text

YES = ("1", "true", "yes", "y")
_CONDITIONS = ("<", "<=", ">", ">=", "==", "!=", "&", "|", "!", "%in%")
_LIMITS = {">": "phrases.above", ">=": "phrases.at_least", "<": "phrases.below", "<=": "phrases.at_most"}
# Each noun, with the other words by which a column or a level commonly names it.
_SPELLINGS = {
    "acceptance": "accepted",
    "admission": "admit admitted",
    "agreeing": "agree agreed",
    "approval": "approve approved",
    "attrition": "",
    "cancellation": "canceled cancelled",
    "churn": "churned",
    "clicking": "click clicked",
    "conversion": "converted",
    "damage": "damaged",
    "death": "dead deaths died killed",
    "default": "defaulted defaults",
    "denial": "denied deny",
    "diabetes": "",
    "disease": "diseased",
    "failure": "fail failed failures",
    "fraud": "",
    "germination": "germinated",
    "hatching": "hatched",
    "infection": "infected",
    "passing": "pass passed",
    "purchase": "bought purchased",
    "readmission": "readmitted",
    "recovery": "recovered",
    "rejection": "rejected",
    "relapse": "relapsed",
    "remission": "",
    "smoking": "smoke smoker smokes",
    "spam": "",
    "stroke": "",
    "success": "succeeded successes",
    "survival": "alive survive survived",
    "switching": "switch switched",
    "tipping": "tip tipped",
    "volunteering": "volunteer volunteered",
    "voting": "voted",
    "winning": "win wins won",
}
_NOUNS = {word: noun for noun, others in _SPELLINGS.items() for word in (noun, *others.split())}
# A list, since no ending tells "being released" from "being responded".
_ADJECTIVES = """absent arrested convicted cured delayed depressed diagnosed discharged divorced eligible employed
    enrolled exposed hired hospitalised hospitalized ill injured insured late malignant married obese overweight
    pregnant promoted released retained retired satisfied selected sick sold treated unemployed vaccinated"""
_STATES = {word: word for word in _ADJECTIVES.split()}
_STATES |= dict.fromkeys(("case", "cases", "ncases"), "a case")
_NOUN_ENDING = re.compile(r"[a-z]{3,}([ts]ion|ment|[ae]nce|ship|ism|ness)", re.IGNORECASE)
_PARTICIPLE = re.compile(r"[a-z]+ed [a-z]+s$", re.IGNORECASE)
_SINGULAR = re.compile(r"(is|us|ss)$|[^s] of ")  # as "diagnosis" and "onset of menses" are
_CONTROLS = re.compile(r"(n[._]?)?controls?", re.IGNORECASE)
_NEUTRAL = ("answer", "choice", "decision", "outcome", "response", "result", "status")  # every row has one
_AFTER_A_VERB = ("", "a", "an", "the", "at", "by", "for", "from", "in", "on", "to", "up", "with", "within")
_CLAUSE_OPENERS = ("has", "had", "is", "was", "did", "whether")


@dataclass(frozen=True)
class Event:
    form: Literal["noun", "counted", "state", "level", "limit", "condition", "outcome", "choice"]
    name: str  # "survival", "employed", a column's label, or R code
    level: str = ""  # for an "outcome" or a "choice", the other one, if it has a name

    @property
    def bare(self) -> bool:
        """Whether the name is a column's own, which can stand in an equation as a symbol would."""
        return isinstance(self.name, ColumnName)


def event_of(context: Context) -> Event:
    analysis = context.analysis
    model, node = analysis.reported, parse(analysis.interpretation.outcome)
    if isinstance(node, Call) and node.function == "cbind":
        first = node.args[0]
        name = context.variable(first.name).label if isinstance(first, Name) else deparse(first)
        # The column counts things, as "germinated seeds" does, and its name is seldom that of the event.
        named = known_event(name) or known_event(name.partition(" ")[0] if _PARTICIPLE.match(name) else "")
        if named or is_noun(name) or not (isinstance(name, ColumnName) or name.endswith("s") or name == deparse(first)):
            return named or Event("noun", name)
        if not isinstance(name, ColumnName) and name != deparse(first):
            return Event("noun" if _SINGULAR.search(name) else "counted", name)
        second = node.args[1] if len(node.args) > 1 else None
        return Event("outcome", name, context.variable(second.name).label if isinstance(second, Name) else "")
    while isinstance(node, Call) and node.function in ("I", "(", "as.numeric", "as.integer"):
        node = node.args[0]
    if isinstance(node, Call) and node.function in _CONDITIONS:
        return _comparison(context, node) or Event("condition", deparse(node))
    response = context.variable(model.scale or analysis.data.response)
    if model.event is None:
        return known_event(response.label) or Event("noun", response.label)
    level = response.level_label(model.event)
    plain = Event("level", response.label, level)
    if re.search(rf"\b{re.escape(response.label)}\b.", level, re.IGNORECASE):  # as "ESR > 20" is, of ESR
        return Event("noun", level)
    if level.lower() not in YES:
        neutral = response.label.lower() in _NEUTRAL and not level.isdigit()
        others = [name for name in map(response.level_label, response.levels) if name != level]
        if len(others) == 1 and not known_event(level) and are_names(level, *others):
            return Event("choice", level, others[0])
        return known_event(level) or (Event("outcome", level) if neutral else plain)
    if response.label.lower() in _NEUTRAL:
        return plain
    labelled = response.label != response.name and not is_clause(response.label)
    nounlike = labelled or is_noun(re.split(r"[_.]", response.label)[-1])  # as in cancer_death
    return known_event(response.label.removeprefix("is_").removeprefix("has_")) or (
        Event("noun", response.label) if nounlike else plain
    )


def _comparison(context: Context, node: Call) -> Event | None:
    """A column against a constant, as in `price > 100`."""
    match node.function, node.args:
        case "==", (Name(name), String(value)):
            variable = context.variable(name)
            level = variable.level_label(value)
            neutral = variable.label.lower() in _NEUTRAL
            return known_event(level) or (Event("outcome", level) if neutral else Event("level", variable.label, level))
        case operator, (Name(name), Number(value)) if operator in _LIMITS:
            limit = value_text(context, name, value)
            return Event("limit", context.variable(name).label, plain_text(context.say(_LIMITS[operator], limit=limit)))
    return None


def is_case_control(context: Context) -> bool:
    """Whether the other outcome is that of being a control. The study then chose the share of cases."""
    analysis = context.analysis
    names = (*names_in(parse(analysis.interpretation.outcome)), *context.variable(analysis.data.response).levels)
    return analysis.reported.binary and any(map(_CONTROLS.fullmatch, names))


def known_event(word: str) -> Event | None:
    if noun := _NOUNS.get(word.lower()):
        return Event("noun", noun)
    return Event("state", state) if (state := _STATES.get(word.lower())) else None


def is_noun(word: str) -> bool:
    """Whether it is sure to read well after "with" or "the odds of", as "insurance" does and "foreign" does not."""
    return word.lower() in _SPELLINGS or bool(_NOUN_ENDING.fullmatch(word))


def is_clause(label: str) -> bool:
    """As "passed the exam" and "has a car" are, which cannot follow "the odds of"."""
    first, second, *_ = *label.lower().split(" "), ""
    return first in _CLAUSE_OPENERS or (first.endswith("ed") and second in _AFTER_A_VERB) or label.endswith("?")
