"""The plan in words: what was fitted to which rows, and how it was judged."""

from __future__ import annotations

from reportgen.document.blocks import Equation, Paragraph, Tabular
from reportgen.document.text import Styled, Text
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences, tabular
from reportgen.report.sections.data import weightless
from reportgen.spec.keys import Model

_SETS = {"train": "training", "validation": "validation", "test": "testing"}
_LINKS = {
    "cloglog": "a complementary log-log",
    "sqrt": "a square-root",
    "identity": "an identity",
    "inverse": "an inverse",
}
_MOST_LISTED = 25


def build(context: Context) -> list[Item]:
    analysis, plan = context.analysis, context.analysis.plan
    facts = scores.facts(context) | {
        "label": lambda name: context.variable(name).label,
        "candidates": len(analysis.models),
        "rows": analysis.data.rows_used,
        "sizes": [f"{context.numbers.count(size)} for {_SETS[name]}" for name, size in plan.sizes.items()],
    }

    def say(name: str, wanted: object = True) -> Text:
        return context.say(f"method.{name}", **facts) if wanted else ()

    several, held_out = len(analysis.models) > 1, plan.split or plan.folds
    design = [say(f"split_{plan.split}", plan.split), _fitting(context), say("weights", plan.weights)]
    if not held_out:
        return [sentences(design), *_formula(context, say("formula"), OnRequest)]
    transformed = any(model.response_transform not in (None, "expression") for model in analysis.models)
    design += [say(f"folds_{plan.folds_kind}", plan.folds_kind), say("seed", "random" in (plan.split, plan.folds_kind))]
    design.append(say("whole_rows", analysis.exploration.cases))
    judging = [
        say(f"score_{plan.metric}", context.prose.has(f"method.score_{plan.metric}")),
        say("own_scale", transformed and plan.metric != "rmse_log"),
        say("left_side", plan.scale),
        say("weighted", plan.weights),
        say("unweighted", not plan.weights and any(model.weights for model in analysis.models)),
        say(f"rule_{plan.rule}", several and not (plan.rule == "best" and context.summarised)),
        say("test", several and "test" in plan.sizes),
        say("refit", plan.refit),
    ]
    candidates = [_candidates(context)] if len(context.job.spec.models) > 1 else []
    return [
        *(sentences(part) for part in (design, judging) if any(part)),
        *_formula(context, say("formula"), Teaching),
        *candidates,
    ]


def _formula(context: Context, lead: Text, when: type[Teaching | OnRequest]) -> list[Item]:
    plan = context.analysis.plan
    formula = None if plan.target == "classes" else scores.FORMULAS.get(plan.metric)
    return [when(Paragraph(lead)), when(Equation((formula,), "score_formula"))] if formula else []


def _fitting(context: Context) -> Text:
    analysis, written, markup = context.analysis, context.job.spec.models, context.prose.markup
    model, first, sizes = analysis.winner, next(iter(written.values())), analysis.plan.sizes
    method = ""
    if len({(m.kind, m.method, m.family, m.link, bool(m.weights), bool(m.smooths)) for m in analysis.models}) == 1:
        family = "Gaussian" if model.family == "gaussian" else scores.family_name(model.family)
        method = markup("method.fitted_by", model=model, family=family, link=_LINKS.get(model.link, f"a {model.link}"))
    which = "training" if len(sizes) > 1 else "weighty" if weightless(context) else "all"
    passage = "fit_several" if len(written) > 1 else "fit_one"
    if len(written) == 1 < len(analysis.models):
        passage = "fit_sweep"
    return context.say(
        f"method.{passage}",
        formula=first.formula,
        sweep=_sweep(context, first),
        method=method,
        candidates=len(analysis.models),
        rows=markup(f"method.{which}_rows", rows=sizes["train"] - weightless(context)),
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
    methods = {context.analysis.expansions[model.name].key: model.method for model in context.analysis.models}
    details = {
        "Method": [methods.get(key, "") for key in models],
        "Tried with": [_sweep(context, model) for model in models.values()],
        "Family": ["" if m.learner else scores.family_name(m.family, m.link) for m in models.values()],
        "Weights": [model.weights or "" for model in models.values()],
    }
    if any(methods.values()):
        pairs = zip(details["Method"], details.pop("Family"), strict=True)
        details["Method"] = [", ".join(filter(None, pair)).removesuffix(", least squares") for pair in pairs]
    details = {name: own for name, own in details.items() if len(set(own)) > 1 or (name == "Tried with" and own[0])}
    unlisted = len(written) - len(models)
    formulas = [(Styled("code", (model.formula,)),) for model in models.values()]
    return tabular(
        "candidates",
        context.say("method.candidates_caption"),
        ["Model", "Formula", *details],
        zip(models, formulas, *details.values(), strict=True),
        text_columns=2 + len(details),
        note=context.say("method.more_candidates", count=unlisted) if unlisted else (),
    )
