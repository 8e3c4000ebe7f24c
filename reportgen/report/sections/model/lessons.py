"""What a coursework report explains about the model, with the formulas."""

from __future__ import annotations

import math

from reportgen.document.blocks import Block, Equation, Paragraph
from reportgen.report.context import sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import failed
from reportgen.report.term_names import coefficient_name

_PREDICTOR = r"\beta_0 + \beta_1 x_{i1} + \cdots + \beta_k x_{ik}"


def estimation(words: Phrases) -> list[Block]:
    model, found = words.model, words.found
    if words.least_squares:
        general = Equation((f"y_i = {_PREDICTOR}", r"+ \varepsilon_i"), "general_form")
        said = [words.say("lessons.least_squares", weighted=model.weights is not None)]
    else:
        general = Equation((rf"g(\mu_i) = {_PREDICTOR}",), "general_form")
        said = [words.say("lessons.likelihood", model=model), words.say(f"lessons.link_{model.link}")]
    said.append(words.say("lessons.smooth") if found.smooths else ())
    said.append(words.say("lessons.offset") if found.exposure else ())
    logged = found.scale == "ratio" and model.response_transform is not None
    said.append(words.say("lessons.logged_response") if logged else ())
    said.append(words.say("lessons.logged_predictor") if any(e.form == "log_slope" for e in found.effects) else ())
    return [Paragraph(words.say("lessons.general")), general, sentences(said)]


def table(words: Phrases) -> list[Block]:
    found, model = words.found, words.model
    if not found.layout:
        return []
    said = [words.say("lessons.table", model=model, least_squares=words.least_squares)]
    pairs = zip(found.layout, model.coefficients, strict=True)
    curved = {term for effect in found.effects if effect.form == "curve" for term in effect.terms}
    usable = [(layout, row) for layout, row in pairs if layout.factors and layout.term not in curved]
    example = next(((layout, row) for layout, row in usable if math.isfinite(row.statistic)), None)
    if example and not failed(words.context, "perfect_fit"):
        said.append(words.say("lessons.example", name=coefficient_name(words.context, example[0]), row=example[1]))
    if found.predictors and not found.layout[0].factors and found.intercept is None:
        said.append(words.say("lessons.intercept"))
    return [sentences(said)]


def summary(words: Phrases) -> Paragraph:
    fit = words.model.fit
    if not words.least_squares:
        return Paragraph(words.say("lessons.summary_deviance", fit=fit, null=math.isfinite(fit.null_deviance)))
    if fit.df_residual <= 0:
        return Paragraph(words.say("lessons.summary_saturated"))
    known = math.isfinite(fit.f_p_value) and math.isfinite(fit.r_squared)
    centred = bool(words.found.layout) and not words.found.layout[0].factors
    return Paragraph(words.say("lessons.summary", fit=fit, known=known, centred=centred))
