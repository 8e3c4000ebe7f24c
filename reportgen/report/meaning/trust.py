"""Which claims a failed check undermines."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.quantities import rounded, value_text
from reportgen.results.common import Finding
from reportgen.results.effects import Change, Effect
from reportgen.results.model import ModelResult

# These leave the estimates standing and put the intervals in doubt.
_INTERVALS = (
    "overdispersion",
    "serial_correlation",
    "non_constant_variance",
    "non_normality",
    "separation",
    "varying_slopes",
)
_BOUNDLESS = 200  # the width of an interval for the log of a ratio
_OVERLAP = 1.5  # a ratio of standard errors
_NEARLY_STRAIGHT = 0.98  # an R-squared
_FAINT, _ALL_CURVE, _NOTHING_ELSE = 0.1, 0.7, 0.9  # of the variation in the residuals


def failed(context: Context, code: str) -> Finding | None:
    """A note is borderline or harmless, and changes no claim."""
    finding = context.analysis.finding(code)
    return finding if finding and finding.severity != "note" else None


def touches(context: Context, code: str, effect: Effect) -> bool:
    facts = finding.facts if (finding := failed(context, code)) else {}
    columns = facts.get("by_outcome", {}).get(context.analysis.reported.event, facts.get("columns", ()))
    return bool({effect.column, *effect.carries} & set(columns))


def doubted_intervals(context: Context) -> str | None:
    """The code of the check that the intervals rest on, that failed, and that no correction answers."""
    # With many rows, or the bootstrap, the shape of the errors matters only to prediction intervals.
    shape = failed(context, "non_normality")
    shape_matters = shape and not (shape.facts["many"] or shape.facts["bootstrap"])
    codes = [code for code in _INTERVALS if code != "non_normality" or shape_matters]
    codes += (finding.code for finding in context.analysis.findings if finding.facts.get("doubts_intervals"))
    findings = filter(None, (failed(context, code) for code in codes))
    return next((one.code for one in findings if not (one.facts.get("harmless") or one.facts.get("corrected"))), None)


def uneven(context: Context) -> bool:
    """Whether the errors are plainly larger in some parts of the data than in others."""
    diagnostics = context.analysis.reported.diagnostics
    check = diagnostics.check("non_constant_variance") if diagnostics else None
    return bool(check and check.verdict == "failed" and check.facts["spread"])


def withheld(context: Context, effect: Effect) -> str | None:
    """The code of the check that makes this effect's size meaningless."""
    codes = ("separation", *(finding.code for finding in context.analysis.findings if finding.facts.get("withholds")))
    if code := next((code for code in codes if touches(context, code, effect)), None):
        return code
    if failed(context, "separation") and effect.changes and all(map(_is_boundless, effect.changes)):
        return "separation"  # another predictor's separation has left nothing to estimate this one from
    return "non_convergence" if failed(context, "non_convergence") else None


def _is_boundless(change: Change) -> bool:
    return change.linear.high - change.linear.low > _BOUNDLESS


def overlap(context: Context, effects: list[Effect]) -> list[Text]:
    names = [context.variable(effect.column).label for effect in effects if touches(context, "collinearity", effect)]
    return [context.say("trust.collinearity", names=names)] if names else []


def rivalry(context: Context, effect: Effect) -> list[Text]:
    """Where a predictor has one coefficient of a clear sign, and another candidate does not bear it out.

    That one must tie, or add terms that overlap with the predictor.
    """
    analysis = context.analysis
    if not analysis.comparison or effect.partners or len(effect.terms) > 1 or withheld(context, effect):
        return []
    rows = zip(analysis.interpretation.layout, analysis.winner.coefficients, strict=False)
    own = [row for layout, row in rows if layout.term in effect.terms]
    if len(own) != 1 or not own[0].side:
        return []
    own_terms = {row.term for row in analysis.winner.coefficients}
    for model in analysis.models:
        terms = [row for row in model.coefficients if effect.column in row.term]
        comparable = [row.term for row in terms] == [own[0].term] and "inverse" not in (
            model.link,
            analysis.winner.link,
        )
        if not comparable or not math.isfinite(terms[0].conf_low) or model.name == analysis.selected:
            continue
        tied = analysis.comparison.standing(model.name).tied
        wider = own_terms < {row.term for row in model.coefficients} and _alike_but_for_terms(model, analysis.winner)
        overlaps = wider and terms[0].std_error >= _OVERLAP * own[0].std_error
        if (tied or overlaps) and terms[0].side != own[0].side:
            name = context.variable(effect.column).label
            return [context.say("meaning.rival", name=name, model=model, reversed=terms[0].side, tied=tied)]
    return []


def _alike_but_for_terms(one: ModelResult, other: ModelResult) -> bool:
    first, second = ((m.kind, m.family, m.link, m.response_transform, m.weights, m.std_errors) for m in (one, other))
    return one.kind == "glm" and first == second


def missed_curve(context: Context, effect: Effect) -> Mapping[str, Any]:
    """The facts of the failed check of shape, where it is about this slope."""
    finding = failed(context, "non_linearity")
    if not finding or effect.form not in ("slope", "log_slope") or finding.facts.get("interaction"):
        return {}
    if len(context.analysis.interpretation.predictors) == 1 or finding.facts.get("column") == effect.column:
        return finding.facts
    own: Mapping[str, Any] = finding.facts.get("turns", {}).get(effect.column, {})
    return own


def bent(context: Context, effect: Effect) -> bool:
    """Whether a line misses a curve that turns, or leaves little but a curve, so that its slope describes nothing."""
    curve = missed_curve(context, effect)
    if curve.get("without_rows") and curve.get("share", 0) < _FAINT:
        return False  # such a curve is not to be seen in the rows that the report shows
    close = context.analysis.reported.fit.r_squared >= _NEARLY_STRAIGHT
    return bool(curve.get("turn") or (curve.get("share", 0) >= _ALL_CURVE and not close))


def no_slope(context: Context, effect: Effect) -> dict[str, object]:
    """The facts for the sentence that stands in for a `bent` slope."""
    curve = missed_curve(context, effect)
    turn = curve.get("turn")
    way = effect.changes[0].direction if len(effect.changes) == 1 and not turn else None
    name, ratio = context.variable(effect.column).label, context.analysis.reported.ratio
    exact = curve.get("share", 0) >= _NOTHING_ELSE
    at, place = curve.get("turns_at") if turn else None, None
    for seen in (one for one in context.analysis.exploration.numbers if one.name == effect.column and at is not None):
        place = value_text(context, seen.name, rounded(at or 0.0, seen.sd))
    return {"name": name, "shape": turn or way, "ratio": ratio, "exact": exact, "place": place}
