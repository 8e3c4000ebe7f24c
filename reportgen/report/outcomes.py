"""The two outcomes of a yes/no response, in the data's own labels."""

from __future__ import annotations

from dataclasses import dataclass

from reportgen.document.text import plain
from reportgen.formula import Call, Name, Node, String, deparse, parse
from reportgen.report.context import Context
from reportgen.report.meaning.events import Event, event_of

_WRAPPERS = ("I", "(", "as.numeric", "as.integer", "factor", "as.factor")
_OPPOSITES = {"==": "=≠", "!=": "≠=", ">": ">≤", ">=": "≥<", "<": "<≥", "<=": "≤>"}


@dataclass(frozen=True)
class Outcomes:
    event: str  # a cell or a header, such as "Rejected"
    other: str
    having: str  # the event after "have" or "with", such as "decision = Rejected"
    counted: bool = False  # whether the response counts the events among several trials


def outcomes(context: Context) -> Outcomes:
    model, response = context.analysis.winner, context.variable(context.analysis.data.response)
    formula = parse(model.formula)
    assert isinstance(formula, Call)
    node = formula.args[0]
    while isinstance(node, Call) and node.function in _WRAPPERS:
        node = node.args[0]

    def label(part: Node) -> str:
        return context.variable(part.name).label if isinstance(part, Name) else deparse(part)

    def whether(name: str) -> Outcomes:
        return Outcomes(name, plain(context.say("data.not_event", name=name)), name)

    if isinstance(node, Call) and node.function == "cbind":
        successes, failures = node.children
        other = label(failures) if isinstance(failures, Name) else plain(context.say("data.other_outcome"))
        return Outcomes(label(successes), other, label(successes), counted=True)
    if context.analysis.exploration.shown.outcome == "share":
        return Outcomes(label(node), plain(context.say("data.other_outcome")), label(node), counted=True)
    if isinstance(node, Call) and node.function in _OPPOSITES:
        left, right = (part.value if isinstance(part, String) else label(part) for part in node.args)
        event, other = (f"{left}\u00a0{sign}\u00a0{right}" for sign in _OPPOSITES[node.function])
        return Outcomes(event, other, event)
    if not isinstance(node, Name):
        return whether(deparse(node))
    levels = sorted(response.levels or ("0", "1"), key=lambda level: level == model.event)
    other, event = response.level_label(levels[0]), response.level_label(levels[-1])
    having = event if event_of(context) == Event("noun", event) else f"{response.label}\u00a0=\u00a0{event}"
    if event not in ("1", "TRUE"):
        return Outcomes(event, other, having)
    if response.label != response.name and event_of(context) == Event("noun", response.label):
        return whether(response.label)
    return Outcomes(having, f"{response.label}\u00a0=\u00a0{other}", having)
