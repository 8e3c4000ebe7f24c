"""A draft as commented YAML."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from reportgen.formula import quote_name
from reportgen.spec.reader import Tree
from reportgen.spec.writer import to_yaml
from reportgen.starter.draft import Draft

_FAMILY_REASONS = {
    "binomial": "The response has two outcomes, so this is a logistic regression.",
    "poisson": "The response looks like a count.",
    "negative_binomial": "The response looks like a count, and varies more than a Poisson model allows.",
}
_MOST_LISTED = 20


def spec_text(draft: Draft, path: str, purpose: str | None) -> str:
    body = _PURPOSES[purpose](draft) if purpose else [_models(draft), _evaluation(draft)]
    parts = (_data(draft, path), _variables(draft), *body)
    head = "# title: What the report is about\n# author: Your name"
    if draft.screened:
        head += "\nsubtitle: Predictors were screened on these same rows, which flatters the p-values and scores"
    return "\n\n".join([head, *("\n".join(part) for part in parts)]) + "\n"


def _data(draft: Draft, path: str) -> Iterator[str]:
    yield "data:"
    yield _entry("path", path)
    if draft.id:
        yield _entry("id", draft.id) + "  # names unusual rows"
    if draft.missing:
        yield f"  missing: [{', '.join(f'{code:g}' for code in draft.missing)}]  # looks like a code for no value"


def _variables(draft: Draft) -> Iterator[str]:
    example = _entry(draft.response, {"label": "what it measures", "unit": "its unit"}, 0)
    yield "# Labels and units go into the sentences, tables and figures."
    if draft.codes:
        yield "variables:"
        yield from (_entry(name, {"type": "factor"}) + "  # these numbers seem to name groups" for name in draft.codes)
    else:
        yield "# variables:"
    yield from (f"  # {line}" if draft.codes else f"#   {line}" for line in example.splitlines())


def _models(draft: Draft, alone: bool = False) -> Iterator[str]:
    """`alone` gives one model, with no rivals. It comes last, so that further keys can follow."""
    response, right = quote_name(draft.response), " + ".join(map(quote_name, draft.predictors))
    logs = " + ".join(f"log({quote_name(n)})" if n in draft.logged else quote_name(n) for n in draft.predictors)
    yield "models:"
    if draft.screened:
        yield from _comment(
            "These predictors go most closely with the response in this file. Prefer those that your question "
            "calls for, and then remove the subtitle."
        )
    unused = {
        "Left out, since they seem to be computed from the response, or it from them": draft.tied,
        "Left out, since they seem to be names, codes or row numbers": draft.identifiers,
        "Left out, since some of their cells cannot be read": draft.unreadable,
        "Not used": draft.others,
    }
    for reason, names in unused.items():
        if names:
            more = " and more" if len(names) > _MOST_LISTED else ""
            yield from _comment(f"{reason}: {', '.join(map(quote_name, names[:_MOST_LISTED]))}{more}.")
    if draft.family != "gaussian":
        yield from _comment(_FAMILY_REASONS[draft.family])
        yield from ("  main:", _entry("formula", f"{response} ~ {logs}", 2), _entry("family", draft.family, 2))
    elif alone:
        formula = f"log({response}) ~ {logs}" if draft.transform == "log" else f"{response} ~ {right}"
        yield from ("  main:", _entry("formula", formula, 2))
    elif draft.curved:
        yield from _comment("Degree 1 is a straight line; higher degrees bend more.")
        formula = f"{response} ~ poly({right}, degree)"
        yield from ("  curve:", _entry("formula", formula, 2), "    sweep: {degree: 1..4}")
    else:
        yield _entry("linear", f"{response} ~ {right}")
    if draft.transform and not alone:
        key, word = ("logged", "logarithm") if draft.transform == "log" else ("square root", "square root")
        yield from _comment(f"The response is skewed, so its {word} may be easier to explain.")
        yield _entry(key, f"{draft.transform}({response}) ~ {logs}")


def _evaluation(draft: Draft) -> Iterator[str]:
    yield "evaluation:"
    if draft.rows < 50:
        yield "  cross_validation: {folds: loo}  # with so few rows, each is left out in turn"
    elif draft.rows < 200:
        yield "  cross_validation: {folds: 10}  # too few rows to spare some for a test"
    else:
        yield "  split: {train: 0.8, test: 0.2}  # the test rows are used once, to score the final model"
        yield f"  cross_validation: {{folds: {10 if draft.rows < 100_000 else 5}}}"
    if draft.family == "binomial" and draft.rows >= 50:
        yield _entry("stratify", draft.response)
    if draft.curved:
        yield "  select: {rule: one_se}  # the simplest model that predicts about as well as the best"


def _coursework(draft: Draft) -> list[Iterable[str]]:
    response, first = quote_name(draft.response), quote_name(draft.predictors[0])
    first = f"as.numeric({first})" if draft.by_date else first
    # Two outcomes may be coded as numbers, and are groups all the same.
    x, y = (f"factor({response})", first) if draft.family == "binomial" else (first, response)
    exercises = [
        _analysis("sample", "Exercise 1", _entry("describe", [draft.response, *draft.predictors], 0)),
        _analysis("picture", "Exercise 2", _entry("plot", {"x": x, "y": y}, 0)),
        _analysis("comparison", "Exercise 3", _entry("test", f"{y} ~ {x}", 0)),
        _analysis(
            "regression",
            "Exercise 4",
            *_models(draft, alone=True),
            "show: [coefficients, r_summary, residual_plots]  # the tables and figures that the question asks for",
            "text: The model uses {{ fit.n }} rows.  # your own words, with numbers that follow the data",
        ),
    ]
    return [["report: {preset: coursework, summary: false}"], ["analyses:", *exercises]]


def _review(draft: Draft) -> list[Iterable[str]]:
    by: dict[str, Tree] = {"by": draft.response} if draft.family == "binomial" else {}
    table: Tree = {"columns": [*draft.predictors] if by else [draft.response, *draft.predictors], **by}
    analyses = [
        _analysis("sample", "The sample", _entry("describe", table, 0)),
        _analysis(
            "estimates",
            "Estimates",
            *_models(draft, alone=True),
            f"    unadjusted: {str(len(draft.predictors) > 1).lower()}  # each predictor alone, beside the full model",
            "    # subgroups: [COLUMN]",
            "    # sensitivity: {Robust errors: {std_errors: robust}}",
            "# report: {focus: COLUMN}  # the predictor in question, which subgroups and sensitivity need",
        ),
    ]
    return [["# report: {bibliography: references.bib}  # then cite as [@key] in any text"], ["analyses:", *analyses]]


def _schedule(draft: Draft) -> list[Iterable[str]]:
    column = next(iter(draft.newest), None)
    monitor = "# monitor: {column: DATE, days: 7}  # predicts the newest days, and looks for drift"
    if column:
        monitor = "# The last days up to the run date are predicted and checked for drift. A stopped feed fails.\n"
        monitor += _entry("monitor", {"column": column, "days": "7"}, 0)
    expect = [
        "expect:  # a failure is stated on page one, and gives exit status 3",
        f"  min_rows: {draft.rows // 2}",
        "  # max: {cv_rmse: 100}",
        "  # no_findings: serious",
    ]
    rest = [
        "# batch: COLUMN  # one report for each of its values, which must each meet `expect`",
        "report: {preset: brief}",
    ]
    return [_models(draft, alone=True), ["evaluation: {cross_validation: 5}"], [monitor], expect, rest]


_PURPOSES = {"coursework": _coursework, "review": _review, "schedule": _schedule}


def _analysis(name: str, title: str, *lines: str) -> str:
    return f"  {name}:\n" + textwrap.indent("\n".join([f"title: {title}", *lines]), "    ")


def _entry(key: str, value: Tree, depth: int = 1) -> str:
    return textwrap.indent(to_yaml({key: value}).strip(), "  " * depth)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="  # ", subsequent_indent="  # ")
