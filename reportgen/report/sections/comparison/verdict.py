"""Who won and why, in sentences."""

from __future__ import annotations

from typing import Any

from reportgen.document.blocks import Paragraph
from reportgen.document.text import Text
from reportgen.report import scores
from reportgen.report.context import Context, sentences
from reportgen.report.sections.comparison.names import tied_names
from reportgen.results.evaluation import Comparison, Standing


def headline(context: Context) -> Text:
    comparison = context.analysis.comparison
    if comparison is None:
        return ()
    return context.say(f"comparison.headline_{context.analysis.plan.rule}", **_facts(context, comparison))


def verdict(context: Context, comparison: Comparison) -> list[Paragraph]:
    analysis, facts = context.analysis, _facts(context, comparison)
    held_out = scores.metrics_of(analysis.winner).sets[analysis.plan.basis or "train"]
    wanted = {
        f"won_{analysis.plan.rule}": True,
        "tie": facts["tie"],
        "margin": facts["runner_up"] and not facts["tie"],
        "large_errors": comparison.best_by_mae not in (None, analysis.selected),
        "wins": analysis.plan.repeats > 1 and facts["best"].wins is not None,
        "same_rows": held_out.unpredicted,
    }
    facts["unpredicted"] = held_out.unpredicted
    return [sentences(context.say(f"comparison.{name}", **facts) for name, applies in wanted.items() if applies)]


def _facts(context: Context, comparison: Comparison) -> dict[str, Any]:
    metric = context.analysis.plan.metric
    best, chosen = comparison.standing(comparison.best), comparison.standing(context.analysis.selected)
    runner_up = comparison.standing(comparison.runner_up) if comparison.runner_up else None
    tied = [standing for standing in comparison.standings if standing.tied]
    digits = _digits_to_tell_apart(context, best, runner_up if chosen is best else chosen)
    return scores.facts(context) | {
        "candidates": len(comparison.standings),
        "best": best,
        "chosen": chosen,
        "runner_up": runner_up,
        "comparison": comparison,
        "tie": tied_names(context, comparison, tied) if len(tied) > 1 else None,
        "pair": next((one.name for one in tied if one is not chosen), None) if len(tied) == 2 else None,
        "equally_simple": len({standing.parameters for standing in tied}) == 1,
        "score": lambda value: scores.amount(context, metric, value, digits),
        "margin": lambda value: scores.amount(context, metric, value, 2),
    }


def _digits_to_tell_apart(context: Context, one: Standing, other: Standing | None) -> int | None:
    numbers = context.numbers
    if other is None or not other.score or numbers.rough(one.score) != numbers.rough(other.score):
        return None
    more = range(numbers.digits + 1, numbers.digits + 3)
    return next((d for d in more if numbers.rough(one.score, d) != numbers.rough(other.score, d)), None)
