"""Which claims a failed check undermines."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.results.common import Finding
from reportgen.results.effects import Effect
from reportgen.results.model import Coefficient

# These leave the estimates standing and put the intervals in doubt.
_INTERVALS = (
    "overdispersion",
    "serial_correlation",
    "non_constant_variance",
    "non_normality",
    "separation",
    "varying_slopes",
)
_ALL_CURVE = 0.7  # of the variation in the residuals


def failed(context: Context, code: str) -> Finding | None:
    """A note is borderline or harmless, and changes no claim."""
    finding = context.analysis.finding(code)
    return finding if finding and finding.severity != "note" else None


def touches(context: Context, code: str, effect: Effect) -> bool:
    finding = failed(context, code)
    return bool(finding and {effect.column, *effect.carries} & set(finding.facts.get("columns", ())))


def doubted_intervals(context: Context) -> str | None:
    """The code of the check that the intervals rest on and that failed."""
    model = context.analysis.reported
    # With many rows the intervals of coefficients hold whatever the shape of the errors.
    shape_matters = model.fit.df_residual < 100 and model.intervals != "bootstrap"
    codes = (code for code in _INTERVALS if code != "non_normality" or shape_matters)
    return next((code for code in codes if failed(context, code)), None)


def withheld(context: Context, effect: Effect) -> str | None:
    """The code of the check that makes this effect's size meaningless."""
    if touches(context, "separation", effect):
        return "separation"
    return "non_convergence" if failed(context, "non_convergence") else None


def overlap(context: Context, effects: list[Effect]) -> list[Text]:
    names = [context.variable(effect.column).label for effect in effects if touches(context, "collinearity", effect)]
    return [context.say("trust.collinearity", names=names)] if names else []


def rivalry(context: Context, effect: Effect) -> list[Text]:
    """Where a predictor has one coefficient of a clear sign, and a candidate in a near tie does not bear it out."""
    analysis = context.analysis
    if not analysis.comparison or effect.partners or len(effect.terms) > 1 or withheld(context, effect):
        return []
    rows = zip(analysis.interpretation.layout, analysis.winner.coefficients, strict=False)
    own = [row for layout, row in rows if layout.term in effect.terms]
    if len(own) != 1 or not _sign(own[0]):
        return []
    for model in analysis.models:
        terms = [row for row in model.coefficients if effect.column in row.term]
        comparable = [row.term for row in terms] == [own[0].term] and "inverse" not in (
            model.link,
            analysis.winner.link,
        )
        if comparable and analysis.comparison.standing(model.name).tied and _sign(terms[0]) != _sign(own[0]):
            name = context.variable(effect.column).label
            return [context.say("meaning.rival", name=name, model=model, reversed=_sign(terms[0]))]
    return []


def _sign(row: Coefficient) -> int:
    return (row.conf_low > 0) - (row.conf_high < 0)


def _missed_curve(context: Context, effect: Effect) -> Finding | None:
    """The failed check of shape, where it is about this slope."""
    finding = failed(context, "non_linearity")
    if not finding or effect.form not in ("slope", "log_slope") or finding.facts.get("interaction"):
        return None
    alone = len(context.analysis.interpretation.predictors) == 1
    return finding if alone or finding.facts.get("column") == effect.column else None


def bent(context: Context, effect: Effect) -> bool:
    """Whether a line leaves little but a curve in its residuals, so that its slope describes nothing."""
    finding = _missed_curve(context, effect)
    return bool(finding and finding.facts.get("share", 0) >= _ALL_CURVE)


def hedge(context: Context, effect: Effect) -> list[Text]:
    """What a failed check does to this very claim. The check itself is in the list of limits."""
    if withheld(context, effect) or bent(context, effect):
        return []
    if failed(context, "no_better_than_mean"):
        return [context.say("trust.no_better_than_mean")]
    if _missed_curve(context, effect):
        return [context.say("trust.rough_slope", name=context.variable(effect.column).label)]
    return []
