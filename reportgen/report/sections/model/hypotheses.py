"""What a marker looks for: each hypothesis, its statistic with its degrees of freedom, and the decision."""

from __future__ import annotations

import math
from dataclasses import asdict

from markupsafe import Markup

from reportgen.document.blocks import Block, Bullets
from reportgen.document.text import Text
from reportgen.report.context import Context, asks_for, sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import failed
from reportgen.report.term_names import term_name, variable_name
from reportgen.results.effects import TermTest
from reportgen.results.model import AnovaRow

_LISTED_TERMS = 12


def tests(words: Phrases) -> list[Block]:
    if _untestable(words.context):
        return []
    rows = [row for row in words.model.anova.type2 if math.isfinite(row.p_value)] if words.model.anova else []
    # With one term, the test of the model is the test of that term.
    joint = any(row.df > 1 for row in rows)
    said = _whole_model(words, joint, tested=len(rows) > 1)
    if not rows or len(rows) > _LISTED_TERMS or factorial(words.context):
        return [sentences(said)] if said else []
    terms = [_term(words, row) for row in rows]
    said.append(words.say("hypotheses.terms", several=len(rows) > 1, joint=joint, alpha=_alpha(words)))
    if len(terms) == 1:
        return [sentences([*said, *terms])]
    return [sentences(said), Bullets.of(terms)]


def factorial(context: Context) -> list[Text]:
    """For APA style and coursework, each term of a model of several factors, or of one whose effect sizes are shown."""
    model, spec = context.analysis.reported, context.job.spec
    decided = spec.report.preset == "coursework"
    if not (model.anova and model.effect_sizes and (decided or context.numbers.apa)) or _untestable(context):
        return []
    layouts = {layout.term: layout for layout in model.layouts.values() if layout.factors}
    factors = {factor.expression: factor for layout in layouts.values() for factor in layout.factors}
    crossed = len(factors) > 1 and all(factor.level is not None or factor.suffix for factor in factors.values())
    nested = not set(factors) <= set(layouts)  # such a term is no interaction
    if nested or not (crossed or asks_for(spec, "effect_sizes")) or len(layouts) > _LISTED_TERMS:
        return []
    third = bool(model.anova_type3) and asks_for(spec, "anova_type3")
    tests = {row.term: row for row in (model.anova_type3 if third else model.anova.type2)}
    alpha = round(1 - context.analysis.confidence, 10)
    said = [context.say("hypotheses.factorial", third=third, robust=model.std_errors != "classical")]
    said += [context.say("analyses/test.effect_hypotheses", alpha=alpha)] if decided else []
    for size in (size for size in model.effect_sizes if math.isfinite(tests[size.term].p_value)):
        effect = asdict(tests[size.term]) | {"df2": model.df_test}
        effect["partial_eta_squared"] = size.partial_eta_squared_type3 if third else size.partial_eta_squared
        names = [variable_name(context, factor, first=False) for factor in layouts[size.term].factors]
        facts = {"names": names, "clear": effect["p_value"] < alpha, "decided": decided}
        said.append(context.say("analyses/test.effect", effect=effect, **facts))
        said += [_once_corrected(context, size.term)] if facts["clear"] else []
    return said


def _untestable(context: Context) -> bool:
    return any(failed(context, code) for code in ("perfect_fit", "separation", "non_convergence"))


def _alpha(words: Phrases) -> str:
    return f"{100 * (1 - words.context.analysis.confidence):g}%"


def _decision(words: Phrases, p_value: float) -> Markup:
    return words.context.prose.markup("hypotheses.reject" if words.rejects(TermTest(1, p_value)) else "hypotheses.keep")


def _whole_model(words: Phrases, joint: bool, tested: bool) -> list[Text]:
    fit = words.model.fit
    if not words.least_squares:
        return [words.say("hypotheses.deviance", fit=fit)] if math.isfinite(fit.null_deviance + fit.df_null) else []
    known = math.isfinite(fit.sigma + fit.adj_r_squared)
    said = [words.say("hypotheses.residual_error", fit=fit, joint=joint)] if known else []
    if tested and math.isfinite(fit.f_p_value):
        df = words.model.df_test
        decision = _decision(words, fit.f_p_value)
        said.append(words.say("hypotheses.overall", fit=fit, df=df, alpha=_alpha(words), decision=decision))
    return said


def _term(words: Phrases, row: AnovaRow) -> Text:
    """By its coefficient's t or z where that tests the whole term, and otherwise as in the table of terms."""
    model, found = words.model, words.found
    layout = next(layout for layout in (*found.layout, *found.smooths) if layout.term == row.term)
    own = [c for other, c in zip(found.layout, model.coefficients, strict=True) if other.term == row.term]
    expressions = {factor.expression for factor in layout.factors}
    contained = any(expressions < {factor.expression for factor in other.factors} for other in found.layout)
    df_test = model.df_test if math.isnan(row.df_residual) else row.df_residual
    if len(own) == 1 and not contained and math.isfinite(own[0].p_value):
        value, p_value = own[0].statistic, own[0].p_value
        letter, df = ("z" if math.isnan(model.df_test) else "t"), [df_test]
    elif model.anova and model.anova.statistic == "F":
        value, p_value, letter, df = row.statistic, row.p_value, "F", [row.df, df_test]
    else:
        value, p_value, letter, df = row.statistic, row.p_value, "χ²", [row.df]
    name, decision = term_name(words.context, layout, first=False), _decision(words, p_value)
    said = words.say("hypotheses.term", name=name, value=value, letter=letter, df=df, p=p_value, decision=decision)
    doubt = _once_corrected(words.context, row.term) if words.rejects(TermTest(1, p_value)) else ()
    return sentences([said, doubt]).text


def _once_corrected(context: Context, term: str) -> Text:
    """For a term that is clear only while a failed assumption is taken to hold."""
    failures = (finding for finding in context.analysis.findings if finding.severity != "note")
    p_value = next((p for finding in failures if (p := finding.facts.get("unclear", {}).get(term))), None)
    return context.say("hypotheses.corrected", p=p_value) if p_value else ()
