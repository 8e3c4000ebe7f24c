"""Which claims a failed check undermines."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.results.common import Finding
from reportgen.results.effects import Effect
from reportgen.results.model import Coefficient

# These leave the estimates standing and put the intervals in doubt.
_INTERVALS = ("overdispersion", "serial_correlation", "non_constant_variance", "non_normality", "separation")
# In the order in which a reader should hear them.
_ESTIMATES = ("no_better_than_mean", "overfitting", "too_few_rows", "non_linearity", "influential_rows")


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
            return [context.say("meaning.rival", name=model.name, reversed=_sign(terms[0]))]
    return []


def _sign(row: Coefficient) -> int:
    return (row.conf_low > 0) - (row.conf_high < 0)


def hedge(context: Context, effect: Effect) -> list[Text]:
    """For page one: the doubts that bear on this very claim, in words that do not repeat the list of limits."""
    if withheld(context, effect):
        return []
    if failed(context, "no_better_than_mean"):
        return [context.say("trust.no_better_than_mean")]
    if failed(context, "too_few_rows"):
        return doubts(context, [effect])[:1]
    bent = failed(context, "non_linearity")
    if bent and effect.form in ("slope", "log_slope") and bent.facts.get("column") in (None, effect.column):
        return [context.say("trust.rough_slope")]
    return overlap(context, [effect])


def doubts(context: Context, effects: list[Effect]) -> list[Text]:
    """A sentence for each failed check that bears on these effects."""
    sized = [effect for effect in effects if not withheld(context, effect)]
    if not sized:
        return []
    bent = failed(context, "non_linearity")
    column = bent.facts.get("column") if bent else None
    slopes = any(effect.form in ("slope", "log_slope") and column in (None, effect.column) for effect in sized)
    facts = {
        "slopes": slopes,
        "name": context.variable(column).label
        if column and len(context.analysis.interpretation.predictors) > 1
        else None,
    }
    few = failed(context, "too_few_rows")
    lacking = few.facts["short"] if few else None
    said = [context.say(f"trust.{code}", lacking=lacking, **facts) for code in _ESTIMATES if failed(context, code)]
    said += overlap(context, sized)
    if code := doubted_intervals(context):
        said.append(context.say(f"trust.{code}"))
    return said
