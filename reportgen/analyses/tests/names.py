"""The reader's names for the sides of a test's formula, and for their levels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from reportgen.analyses.tests.result import Tested
from reportgen.document.text import plain
from reportgen.formula import Call, Name, Node, deparse
from reportgen.formula.natural_order import shown_order
from reportgen.report.context import Context
from reportgen.report.meaning.events import is_noun
from reportgen.results.data import Variable

_MEANINGLESS_ALONE = re.compile(r"[^A-Za-z].*|.|yes|no|true|false|low|medium|high|none|some", re.IGNORECASE)
_ANSWERS = dict.fromkeys(("1", "yes", "true"), "with") | dict.fromkeys(("0", "no", "false"), "without")


@dataclass(frozen=True)
class Side:
    variable: Variable
    heading: str
    axis: str

    def level(self, level: str) -> str:
        return self.variable.level_label(level)

    def group(self, level: str) -> str:
        """A level in a sentence, where "1" or "yes" needs its variable."""
        label = self.level(level)
        return f"{self.variable.label}\u00a0=\u00a0{label}" if _MEANINGLESS_ALONE.fullmatch(label) else label


def share_of(context: Context[Tested], level: str) -> Markup:
    """As in "with hypertension", to follow "The share"."""
    side = sides(context)[0]
    label = side.level(level)
    answer = _ANSWERS.get(label.lower()) if is_noun(side.variable.label.rpartition(" ")[2]) else None
    facts = {"answer": answer, "coded": side.group(level) != label, "y": side.variable.label, "level": label}
    return context.prose.markup("analyses/test.share_of", **facts)


def sides(context: Context[Tested]) -> list[Side]:
    sample, stack = context.analysis.sample, context.job.spec.data.stack
    if sample.shape == "paired" and sample.subjects and not (stack and sample.matched_by[2] == Name(stack.names)):
        return _halves(context, sample.subjects.levels[0])
    return [_side(context, node) for node in sample.nodes]


def _halves(context: Context[Tested], levels: Sequence[str]) -> list[Side]:
    """Of pairs that were matched up from rows, as in "sleep for drug = 1"."""
    values, _, factor = (_side(context, node) for node in context.analysis.sample.matched_by)
    halves = []
    for level in levels:
        label = plain(context.say("analyses/test.half", y=values.variable.label, group=factor.group(level)))
        headings = (f"{text}, {factor.group(level)}" for text in (values.heading, values.axis))
        halves.append(Side(replace(values.variable, label=label), *headings))
    return halves


def _side(context: Context[Tested], node: Node) -> Side:
    while isinstance(node, Call) and node.function in ("factor", "as.factor", "relevel", "I", "(") and node.args:
        node = node.args[0]
    if isinstance(node, Name):
        return Side(context.variable(node.name), context.heading(node.name), context.axis_label(node.name))
    text = deparse(node)
    return Side(Variable(text, "number", text), text, text)


def group_names(context: Context[Tested], in_sentence: bool) -> list[str]:
    """In the order of the sample's groups."""
    sample, named = context.analysis.sample, sides(context)[1:]
    name = Side.group if in_sentence else Side.level
    if sample.subjects and sample.shape == "factorial":
        cells = (list(map(name, named, cell)) for cell in sample.subjects.cells)
        return [f"{one[0]} ({', '.join(one[1:])})" if in_sentence else ", ".join(one) for one in cells]
    return [name(named[0], level) for level in sample.groups]


def places(levels: Sequence[str]) -> list[int]:
    """The levels' indices, in the order in which they are shown."""
    return [levels.index(level) for level in shown_order(levels)]
