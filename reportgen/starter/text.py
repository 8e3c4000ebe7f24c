"""A draft as commented YAML."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from reportgen.formula import quote_name
from reportgen.spec.writer import to_yaml
from reportgen.starter.draft import Draft

_FAMILY_REASONS = {
    "binomial": "The response has two outcomes, so this is a logistic regression.",
    "poisson": "The response looks like a count.",
    "negative_binomial": "The response looks like a count, and varies more than a Poisson model allows.",
}
_MOST_LISTED = 20


def spec_text(draft: Draft, path: str) -> str:
    parts = (_data(draft, path), _variables(draft), _models(draft), _evaluation(draft))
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


def _models(draft: Draft) -> Iterator[str]:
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
    elif draft.curved:
        yield from _comment("Degree 1 is a straight line; higher degrees bend more.")
        yield from (
            "  curve:",
            _entry("formula", f"{response} ~ poly({right}, degree)", 2),
            "    sweep: {degree: 1..4}",
        )
    else:
        yield _entry("linear", f"{response} ~ {right}")
    if draft.transform:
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


def _entry(key: str, value: str | dict[str, str], depth: int = 1) -> str:
    return textwrap.indent(to_yaml({key: value}).strip(), "  " * depth)  # type: ignore[dict-item]


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="  # ", subsequent_indent="  # ")
