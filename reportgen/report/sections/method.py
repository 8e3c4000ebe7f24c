"""The plan in words: what was fitted to which rows, and how it was judged."""

from __future__ import annotations

from reportgen.document.blocks import Equation, Tabular
from reportgen.document.text import Styled, Text
from reportgen.report import scores
from reportgen.report.context import Context, Item, Teaching, sentences, tabular
from reportgen.spec.keys import Model

_FAMILIES = {
    "gaussian": "least squares",
    "binomial": "binomial",
    "quasibinomial": "quasi-binomial",
    "poisson": "Poisson",
    "quasipoisson": "quasi-Poisson",
    "gamma": "gamma",
    "negative_binomial": "negative binomial",
}
_MOST_LISTED = 25


def build(context: Context) -> list[Item]:
    analysis, plan = context.analysis, context.analysis.plan
    facts = scores.facts(context) | {
        "label": lambda name: context.variable(name).label,
        "candidates": len(analysis.models),
        "rows": analysis.data.rows_used,
    }

    def say(name: str, wanted: object = True) -> Text:
        return context.say(f"method.{name}", **facts) if wanted else ()

    def teach(name: str, wanted: object = True) -> list[Item]:
        return [Teaching(sentences([say(name)]))] if wanted else []

    several = len(analysis.models) > 1
    transformed = any(model.response_transform not in (None, "expression") for model in analysis.models)
    design = [
        say(f"split_{plan.split}", plan.split),
        _fitting(context),
        say(f"folds_{plan.folds_kind}", plan.folds_kind),
        say("seed", "random" in (plan.split, plan.folds_kind)),
    ]
    judging = [
        say(f"score_{plan.metric}"),
        say("own_scale", transformed),
        say("left_side", plan.scale),
        say("weighted", plan.weights),
        say("unweighted", not plan.weights and any(model.weights for model in analysis.models)),
        say(f"rule_{plan.rule}", several),
        say("test", "test" in plan.sizes),
        say("refit", plan.refit),
    ]
    paragraphs = [sentences(design), sentences(judging)] if plan.split or plan.folds else [sentences(design + judging)]
    formula = (
        [Teaching(Equation((scores.FORMULAS[plan.metric],), "score_formula"))] if plan.metric in scores.FORMULAS else []
    )
    return [
        *paragraphs,
        *([_candidates(context)] if len(context.job.spec.models) > 1 else []),
        *teach("why_hold_out", plan.split or plan.folds),
        *teach("why_cross_validate", plan.folds),
        *teach("why_one_se", several and plan.rule == "one_se"),
        *teach("formula", formula),
        *formula,
    ]


def _fitting(context: Context) -> Text:
    analysis, written = context.analysis, context.job.spec.models
    model, first = analysis.winner, next(iter(written.values()))
    kinds = {(one.family, one.link, bool(one.weights)) for one in analysis.models}
    method = None
    if len(kinds) == 1:
        method = context.prose.markup("method.fitted_by", model=model, family=_FAMILIES.get(model.family))
    passage = "fit_one" if len(analysis.models) == 1 else "fit_sweep" if len(written) == 1 else "fit_several"
    return context.say(
        f"method.{passage}",
        formula=first.formula,
        sweep=_sweep(context, first),
        method=method,
        candidates=len(analysis.models),
        rows=context.prose.markup("method.fitted_rows", plan=analysis.plan),
    )


def _sweep(context: Context, model: Model) -> str:
    """Such as "degree = 1 to 7" or "k = 2, 4, 6"."""

    def values(swept: list[float | str]) -> str:
        texts = [value if isinstance(value, str) else context.numbers.exact(value) for value in swept]
        numbers = [value for value in swept if not isinstance(value, str)]
        if len(numbers) > 2 and numbers == [numbers[0] + step for step in range(len(numbers))]:
            return f"{texts[0]} to {texts[-1]}"
        return ", ".join(texts if len(texts) <= 8 else [*texts[:3], "…", texts[-1]])

    return "; ".join(f"{name}\u00a0=\u00a0{values(numbers)}" for name, numbers in model.sweep.items())


def _candidates(context: Context) -> Tabular:
    written = context.job.spec.models
    models = dict(list(written.items())[:_MOST_LISTED])
    details = {
        "Tried with": [_sweep(context, model) for model in models.values()],
        "Family": [_FAMILIES[m.family] + (f", {m.link} link" if m.link else "") for m in models.values()],
        "Weights": [model.weights or "" for model in models.values()],
    }
    details = {
        name: cells for name, cells in details.items() if len(set(cells)) > 1 or (name == "Tried with" and cells[0])
    }
    formulas = [(Styled("code", (model.formula,)),) for model in models.values()]
    return tabular(
        "candidates",
        context.say("method.candidates_caption"),
        ["Model", "Formula", *details],
        zip(models, formulas, *details.values(), strict=True),
        text_columns=2 + len(details),
        note=context.say("method.more_candidates", count=len(written) - len(models))
        if len(written) > len(models)
        else (),
    )
