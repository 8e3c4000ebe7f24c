"""Who won and why, in sentences."""

from __future__ import annotations

from functools import partial
from itertools import permutations
from math import isnan
from typing import Any

from markupsafe import Markup

from reportgen.document.blocks import Paragraph
from reportgen.document.text import Text
from reportgen.report import findings, scores
from reportgen.report.context import Context, sentences
from reportgen.report.sections.comparison.names import called, described, term_list, tied_names
from reportgen.results.evaluation import Comparison

_MOST_DIFFERENT = 3  # terms


def headline(context: Context) -> Text:
    comparison = context.analysis.comparison
    if comparison is None:
        return ()
    facts, rule = _facts(context, comparison), context.analysis.plan.rule
    chosen, tied = facts["chosen"], comparison.near_ties
    if rule == "named" and chosen is facts["best"]:
        passage = "named_best"
    elif rule == "named":
        passage = "named_tied" if chosen.near_tie else "named_beaten"
    elif rule == "one_se" or len(tied) < 2:
        passage = rule
    else:
        simpler = tied[0].parameters < chosen.parameters and not _rejected(context, comparison, tied[0].name)
        passage = "best_but_complex" if simpler else "best_tied"
    rival = next((one for one in tied if one.name != chosen.name), None)
    rejected = rival is not None and _rejected(context, comparison, rival.name)
    facts["difference"] = _difference(context, comparison)
    said = context.say(f"comparison.headline_{passage}", **facts, others=len(tied) - 1, rival=rival, rejected=rejected)
    return sentences([said, _challenge(context, comparison, facts)]).text


def _difference(context: Context, comparison: Comparison) -> Markup:
    """The few terms that set two candidates apart, with the test if one is within the other."""
    if len(comparison.standings) != 2 or any(model.method or model.sweep for model in context.analysis.models):
        return Markup()
    chosen, other = sorted(comparison.standings, key=lambda one: one.name != context.analysis.selected)
    own, others = ([term for term in one.terms if term not in two.terms] for one, two in permutations((chosen, other)))
    if not 0 < len(own) + len(others) <= _MOST_DIFFERENT or len(own) == len(chosen.terms):
        return Markup()
    p_value = next((test.p_value for test in comparison.nested if not isnan(test.p_value)), None)
    p_value = None if context.analysis.reported.corrected else p_value  # that test has the usual errors
    terms = {"own": term_list(context, own), "others": term_list(context, others)}
    return context.prose.markup(
        "comparison.difference", name=called(context, comparison, other.name), p=p_value, **terms
    )


def _rejected(context: Context, comparison: Comparison, name: str) -> bool:
    return any(test.smaller == name and test.p_value < 1 - context.analysis.confidence for test in comparison.nested)


def _challenge(context: Context, comparison: Comparison, facts: dict[str, Any]) -> Text:
    """The best of the models that only predict, against the best of the others."""
    ranked = sorted(comparison.standings, key=lambda one: (one.name != comparison.best, one.gap))
    flexible = next((one for one in ranked if one.name in facts["challenged"]), None)
    plain = next((one for one in ranked if one.name not in facts["challenged"]), None)
    if flexible is None or plain is None:
        return ()
    behind = plain if flexible is ranked[0] else flexible
    return context.say("comparison.challenge", **facts, flexible=flexible, plain=plain, gap=behind)


def verdict(context: Context, comparison: Comparison) -> Paragraph:
    analysis, plan, facts = context.analysis, context.analysis.plan, _facts(context, comparison)
    best, chosen, runner_up = facts["best"], facts["chosen"], facts["runner_up"]
    tied = [standing for standing in comparison.standings if standing.near_tie]
    simplest = comparison.near_ties[0]
    simpler = len(tied) > 1 and simplest is not chosen and simplest.parameters < chosen.parameters
    rejected = _rejected(context, comparison, simplest.name)
    # The gap that matters is the selected model's own, unless it is the best.
    rival = runner_up if chosen is best else chosen
    apart = rival is not None and not rival.near_tie and rival.gap > 0 and (len(tied) < 2 or rival is chosen)
    unpredicted = scores.metrics_of(analysis.winner).sets[plan.basis or "train"].unpredicted
    wanted = {
        "best": True,
        "one_se_best": plan.rule == "one_se" and chosen is best,
        "one_se_simpler": plan.rule == "one_se" and chosen is not best,
        "named_score": plan.rule == "named" and chosen is not best,
        "runner_up": apart and chosen is best,
        "clear_gap": apart and rival.gap > 2 * rival.gap_std_error,
        "unclear_gap": apart and rival.gap <= 2 * rival.gap_std_error,
        "tie": len(tied) > 1,
        "simpler": simpler and not rejected,
        "simpler_rejected": simpler and rejected,
        "large_errors": comparison.best_by_mae not in (None, analysis.selected),
        "wins": plan.repeats > 1 and best.wins is not None,
        "same_rows": unpredicted,
    }
    facts |= {"unpredicted": unpredicted, "simplest": simplest, "tie": tied_names(context, comparison, tied)}
    said = [context.say(f"comparison.{name}", **facts) for name, applies in wanted.items() if applies]
    edge = analysis.finding("sweep_edge")
    # Page one gives it where it is more than a note.
    return sentences([*said, findings.summary(context, edge) if edge and edge.severity == "note" else ()])


def _facts(context: Context, comparison: Comparison) -> dict[str, Any]:
    metric = context.analysis.plan.metric
    return scores.facts(context) | {
        "candidates": len(comparison.standings),
        "best": comparison.standing(comparison.best),
        "chosen": comparison.standing(context.analysis.selected),
        "runner_up": comparison.standing(comparison.runner_up) if comparison.runner_up else None,
        "comparison": comparison,
        "challenged": [model.name for model in context.analysis.models if not scores.metrics_of(model).train],
        "called": partial(called, context, comparison),
        "described": partial(described, context, comparison),
        "score": lambda value: scores.amount(context, metric, value),
        "margin": lambda value: scores.amount(context, metric, value, 2),
    }
