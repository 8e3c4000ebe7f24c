"""A test's finding: the size of the difference first, and then the evidence."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from reportgen.analyses.tests import factorial
from reportgen.analyses.tests.names import group_names, share_of, sides
from reportgen.analyses.tests.result import Tested
from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.prose import listed
from reportgen.report.sections.data.feeds import feed_account

# The passage that leads, and that states the hypotheses, for variants that share one.
_FAMILIES = {
    **dict.fromkeys(("welch", "pooled"), "means"),
    **dict.fromkeys(("anova", "welch_anova", "repeated"), "anova"),
    "friedman": "kruskal",
    **dict.fromkeys(("pearson", "spearman", "kendall"), "correlation"),
    **dict.fromkeys(("independence", "yates", "fisher", "odds_ratio"), "table"),
    **dict.fromkeys(("proportion", "binomial"), "share"),
}
_RELATIONS = {"two_sided": "is not", "less": "is less than", "greater": "is greater than"}
_DEPARTURES = _RELATIONS | {"two_sided": "differs from"}


def say(context: Context[Tested], passage: str, /, **facts: Any) -> Text:
    analysis, named = context.analysis, sides(context)
    left = named[0].variable
    shared = {
        "test": analysis.test,
        "y": left.label,
        "x": listed([side.variable.label for side in named[1:] or named]),
        "unit": f"\u00a0{left.unit}" if left.unit else "",
        "name": context.prose.markup("analyses/test.name", variant=analysis.test.variant),
        "shape": analysis.sample.shape,
        "mu": analysis.sample.keys.mu,
        "experiment": context.job.spec.report.design == "experiment",
    }
    return context.say(f"analyses/test.{passage}", **(shared | facts))


def effect_sizes(context: Context[Tested]) -> Iterator[tuple[Any, str, str]]:
    """Each one's name, value and interval."""
    test, numbers = context.analysis.test, context.numbers
    for key, value in test.effect_sizes.items():
        show = numbers.number if key in ("cohens_d", "cohens_w", "skewness") else numbers.bounded
        ends = test.effect_intervals.get(key)
        span = numbers.span(show(ends.low), show(ends.high)) if ends and not math.isnan(ends.low) else ""
        yield context.prose.markup("analyses/test.effect_name", key=key), show(value), span


def finding(context: Context[Tested]) -> list[Text]:
    analysis, report = context.analysis, context.job.spec.report
    test, keys = analysis.test, analysis.sample.keys
    family, alpha = _FAMILIES.get(test.variant, test.variant), round(1 - analysis.confidence, 10)
    facts = _of_counts(context) if analysis.counts else _of_numbers(context)
    facts |= {"clear": test.p_value < alpha, "alpha": alpha}
    facts |= {"relation": _RELATIONS[keys.alternative], "departure": _DEPARTURES[keys.alternative]}
    doubt = {"clear": facts["clear"], "side": keys.alternative, "excluded": test.conf_low * test.conf_high > 0}
    facts["unclear"] = context.prose.markup("analyses/test.unclear", **doubt)
    lines = [say(context, family, **facts)]
    if test.variant == "odds_ratio":
        lines.append(say(context, "odds_ratio", **facts))
    lines += factorial.sentences(context) if family == "factorial" else _evidence(context, family, facts)
    if len(test.posthoc) > 1:
        differing = sum(pair.p_value < alpha for pair in test.posthoc)
        lines.append(say(context, "pairs_found", count=differing, total=len(test.posthoc)))
    met = [check.code for check in analysis.checks if check.facts["verdict"] == "passed"]
    harmless = [check for check in analysis.checks if check.facts["verdict"] == "harmless"]
    lines += [say(context, f"{check.code}.summary", **check.facts) for check in harmless]
    if any(check.facts["verdict"] == "untold" for check in analysis.checks):
        lines.append(say(context, "untold"))
    elif met and report.preset != "coursework":  # which has the table of checks
        lines.append(say(context, "met", names=[context.prose.markup(f"analyses/test.{code}.topic") for code in met]))
    lines += feed_account(context)
    if lost := sum(loss.rows for loss in analysis.data.losses if loss.reason == "missing"):
        lines.append(say(context, "lost", lost=lost, used=analysis.data.rows_used))
    if (subjects := analysis.sample.subjects) and analysis.sample.unpaired:
        lines.append(say(context, "unpaired", rows=analysis.sample.unpaired, pairs=len(subjects.groups)))
    return lines


def _evidence(context: Context[Tested], family: str, facts: dict[str, Any]) -> Iterator[Text]:
    test, coursework = context.analysis.test, context.job.spec.report.preset == "coursework"
    if coursework:
        yield say(context, f"{family}_hypotheses", **facts)
    effect, side = next(effect_sizes(context), None), context.analysis.sample.keys.alternative
    yield say(context, "evidence", statistic=statistic(context), effect=effect, side=side)
    for one in test.effects:
        yield say(context, "sphericity", tested=not math.isnan(one.mauchly_w), **vars(one))
    if coursework:
        yield say(context, "decision", **facts)


def statistic(context: Context[Tested]) -> str:
    """Sums of ranks are given in full, and W near 1 must not be rounded to it."""
    test, numbers = context.analysis.test, context.numbers
    if test.method == "shapiro":
        return numbers.bounded(test.statistic)
    if test.symbol in ("W", "V", "S", "T", ""):
        return numbers.fixed(test.statistic, 1).removesuffix(".0")
    return numbers.number(test.statistic)


def _interval(context: Context[Tested], sign: float = 1, show: Any = None) -> Any:
    """As in " (95% CI 1.2 to 3.4)". A `sign` of -1 turns it round, for a sentence that says "lower"."""
    test, show = context.analysis.test, show or context.numbers.rough
    if math.isnan(test.conf_low) or math.isnan(test.conf_high):
        return ""
    low, high = sorted((sign * test.conf_low, sign * test.conf_high))
    sided = context.analysis.sample.keys.alternative != "two_sided"
    return " " + context.prose.markup("analyses/test.ci", sided=sided, span=context.numbers.span(show(low), show(high)))


def _of_numbers(context: Context[Tested]) -> dict[str, Any]:
    analysis, test = context.analysis, context.analysis.test
    names = group_names(context, in_sentence=True)
    measure = {"kruskal": "median", "friedman": "median", "levene": "sd"}.get(test.method, "mean")
    values = (getattr(group, measure) for group in analysis.groups)
    ranked = sorted(zip_longest(names, values), key=lambda one: one[1])
    return {
        "groups": names,
        "lowest": ranked[0],
        "highest": ranked[-1],
        "size": abs(test.estimate),
        "direction": "lower" if test.estimate < 0 else "higher",
        "size_ci": _interval(context, -1 if test.estimate < 0 else 1),
        "ci": _interval(context, show=context.numbers.bounded if analysis.sample.shape == "numbers" else None),
    }


def _of_counts(context: Context[Tested]) -> dict[str, Any]:
    sample, test, named = context.analysis.sample, context.analysis.test, sides(context)
    counts, row = sample.counts, sample.success
    if test.method == "mcnemar":
        counts = np.column_stack([counts.sum(axis=1), counts.sum(axis=0)])
    shares = counts / counts.sum(axis=0)
    if test.variant in ("goodness", "independence", "yates", "fisher", "odds_ratio", "bowker"):
        # The level that departs most from what is expected. Of two, the second is by custom the event.
        gaps = np.ptp(shares, axis=1) if test.method == "mcnemar" else abs(counts - sample.expected).sum(axis=1)
        row = 1 if len(counts) == 2 else int(gaps.argmax())
    order = np.argsort(shares[row], kind="stable")
    groups = [named[-1].group(level) for level in sample.groups]
    scale = 100 if test.variant in ("proportions", "mcnemar") else 1
    sign = -1 if test.estimate < 0 else 1
    return {
        "event": named[0].level(sample.levels[row]),
        "share_of": share_of(context, sample.levels[row]),
        "groups": groups,
        "shares": shares[row].tolist(),
        "least": int(order[0]),
        "most": int(order[-1]),
        "count": counts[row, 0],
        "total": counts[:, 0].sum(),
        "null": sample.expected[row, 0] / counts.sum() if sample.shape == "shares" else None,
        "size": abs(test.estimate) * scale,
        "direction": "lower" if sign < 0 else "higher",
        "size_ci": _interval(context, sign * scale),
        "ci": _interval(context, show=lambda share: context.numbers.percent(share, 3)),
    }
