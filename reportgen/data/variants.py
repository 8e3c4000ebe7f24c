"""A model's subgroups and sensitivity analyses, with every name tied to a column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.candidates import Candidate
from reportgen.errors import InputError, blame
from reportgen.formula import Formula, check_formula, column_or_name, find_column, parse, parse_expression
from reportgen.formula.nodes import Call, Name, Node, names_in, substitute
from reportgen.spec.keys import Cluster


def subgroup(candidate: Candidate, text: str, columns: Sequence[str]) -> Node:
    with blame(*candidate.key, "subgroups"):
        return Name(name) if (name := column_or_name(text, columns)) in columns else parse_expression(text, columns)


def sensitivity(main: Candidate, name: str, columns: Sequence[str]) -> tuple[Candidate, Node | None]:
    """The changed model, and the condition that its rows meet."""
    key, changes = (*main.key, "sensitivity", name), main.options.sensitivity[name]
    candidate = replace(main, key=key)
    if not changes.model_dump(exclude_none=True, warnings=False):
        raise InputError('changes nothing. Give it a "filter", a "formula" or "std_errors".', key)
    if changes.formula is not None:
        with blame(*key, "formula"):
            candidate = replace(candidate, formula=_updated(main.formula, parse(changes.formula), columns))
    if errors := changes.std_errors:
        with blame(*key, "std_errors"):
            cluster = find_column(errors.cluster, columns) if isinstance(errors, Cluster) else None
        options = main.options.model_copy(update={"std_errors": errors, "bootstrap": None})
        specials = tuple(one for one in candidate.formula.specials if one.function != "cluster")
        candidate = replace(
            candidate, options=options, cluster=cluster, formula=replace(candidate.formula, specials=specials)
        )
    with blame(*key, "filter"):
        return candidate, None if changes.filter is None else parse_expression(changes.filter, columns)


def _updated(formula: Formula, typed: Node, columns: Sequence[str]) -> Formula:
    """As R's update(): a dot stands for what was on its side."""
    if not isinstance(typed, Call) or typed.function != "~" or len(typed.args) != 2:
        raise InputError("needs both sides, as in . ~ . + x, where a dot is that side of the model's formula.")
    old = check_formula(formula.with_terms(formula.terms).node)
    sides = tuple(substitute(side, {".": was}) for side, was in zip(typed.args, old.args, strict=True))
    new = Formula.parse(Call("~", sides), columns)
    new = new.with_terms(new.terms)
    if new.text == formula.with_terms(formula.terms).text:
        raise InputError(f"changes nothing: the model is {formula.text} already.")
    return new


def further_expressions(candidate: Candidate, columns: Sequence[str]) -> Iterator[Node]:
    """All that they compute from the rows, so that those columns are read, and as the right types."""
    yield from (Call("factor", (subgroup(candidate, text, columns),)) for text in candidate.options.subgroups)
    for name in candidate.options.sensitivity:
        changed, condition = sensitivity(candidate, name, columns)
        formula = changed.formula
        yield from (formula.response, *formula.variables, *formula.offsets, *filter(None, [condition]))
        groupings: tuple[Node, ...] = (*formula.specials, *([Name(changed.cluster)] if changed.cluster else []))
        yield from (Call("factor", (Name(name),)) for node in groupings for name in names_in(node))
