"""Trial fits with a further random term, which show what a failed check does to one coefficient."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reportgen.errors import InputError
from reportgen.formula import Call, Name, Number, deparse, parse
from reportgen.models.mixed.fit import MixedFit, fit_mixed
from reportgen.models.shifts import claims

NO_TRIAL: dict[str, Any] = {"trial": None, "unsettled": False}
_MOST_ROWS = 20_000  # on more, a second fit would take longer than the rest of the report


def with_random_slope(fit: MixedFit, term: str, group: str, confidence: float) -> dict[str, Any]:
    """Where these groups have only intercepts of their own."""
    bars = fit.candidate.formula.specials
    own = next((bar for bar in bars if deparse(bar) == f"1 | {group}"), None)
    if own is None:
        return NO_TRIAL
    slope = Call("|", (parse(term), own.args[1]))
    return _trial(fit, [slope if bar == own else bar for bar in bars], term, confidence)


def with_random_times(fit: MixedFit, time: str, confidence: float) -> dict[str, Any]:
    """With an effect for each time, beside its trend."""
    bars = [*fit.candidate.formula.specials, Call("|", (Number(1.0), Name(time)))]
    return _trial(fit, bars, deparse(Name(time)), confidence)


def _trial(fit: MixedFit, bars: Sequence[Call], term: str, confidence: float) -> dict[str, Any]:
    """The facts `trial`, and whether it leaves the direction of a clear coefficient `unsettled`."""
    formula = fit.candidate.formula
    labels = [one.label for one in formula.terms]
    place = fit.design.slices[labels.index(term)].start if term in labels else None
    if fit.n > _MOST_ROWS or place is None or not claims(fit)[place]:
        return NO_TRIAL
    wider = replace(fit.candidate, formula=replace(formula, specials=tuple(bars)).with_terms(formula.terms))
    try:
        tried = fit_mixed(wider, fit.table)
    except InputError:
        return NO_TRIAL
    before, after = (
        {"estimate": float(one.coefficients[place]), "p_value": float(one.coefficient_p_values[place])}
        for one in (fit, tried)
    )
    widening = float(tried.coefficient_errors[place] / fit.coefficient_errors[place])
    trial = {"coefficient": fit.design.names[place], "before": before, "after": after, "widening": widening}
    # In an interaction, the coefficient holds only at its partners' reference levels, or where they are zero.
    own = formula.terms[labels.index(term)].columns
    crossed = (formula.terms[number - 1].columns for number in sorted(formula.containing(labels.index(term) + 1)))
    partners = list(dict.fromkeys(name for columns in crossed for name in columns if name not in own))
    factors = set(fit.design.factor_columns)
    lost = before["p_value"] < 1 - confidence <= after["p_value"]
    return {"trial": trial | {"partners": partners}, "unsettled": lost and factors.issuperset(partners)}
