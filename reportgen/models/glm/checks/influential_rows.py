"""Rows that move the fit, on their own or as a small group, and what changes without them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.formula import Term, deparse, quote, quote_name
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.bends import is_straight
from reportgen.models.glm.checks.conclusions import conclusions_changed, p_values
from reportgen.models.glm.checks.evidence import FULL_LEVERAGE, Evidence, largest
from reportgen.models.glm.checks.masking import LARGEST_GROUP, masked_group
from reportgen.models.glm.checks.verdicts import CLEAR, DETECTED, CheckResult
from reportgen.models.glm.qr import back_solve
from reportgen.results.diagnostics import InfluentialRow, Verdict
from reportgen.table import Column, number_text
from reportgen.tails import two_sided

_NAMED = LARGEST_GROUP
_LONE_ROWS = 200  # how many rows of leverage 1 are looked into
_GROSS = 0.4  # one row's share of the squared residuals
_ALLY = 0.15  # of the strongest row's pull
_NEARLY = 0.75  # of the limit on Cook's distance
_NOTICEABLE = 0.3  # of a slope
_GLARING = 5.0  # a standardized residual
_FAR_OUT = 0.2  # a leverage
_SHOWN_COLUMNS, _OUTLIERS = 5, 3
_WEIGHT = " weight"  # names are trimmed when read, so no column of the user's has this one


def cooks_limit(evidence: Evidence) -> float:
    """The usual 0.5, or less in a large model: there a row at 4/p can move an estimate by two standard errors."""
    return min(0.5, 4 / max(evidence.n - evidence.fit.df_residual, 1))


def check(evidence: Evidence) -> CheckResult | None:
    if not evidence.testable or evidence.fit.rank == 0:
        return None
    top = float(np.fmax.reduce(evidence.cooks_distance))
    stored: dict[str, object] = {
        "max_cooks_distance": top,
        "largest_residuals": _describe(evidence, largest(np.abs(evidence.standardized), _NAMED)),
        "largest_leverage": _describe(evidence, largest(evidence.leverage, _NAMED)),
        "largest_cooks_distance": _describe(evidence, largest(evidence.cooks_distance, _NAMED)),
    }
    if evidence.tabulated:
        return CheckResult(None, stored=stored)  # a cell of many cases ought to move the fit
    verdict, rows, together = _stray_rows(evidence)
    lone = np.flatnonzero(evidence.leverage > FULL_LEVERAGE)
    props = lone[:_LONE_ROWS][_hold_up_a_slope(evidence, lone[:_LONE_ROWS])]
    facts: dict[str, object] = {"largest": top, "lone": len(lone) - len(props), "together": together}
    heaviest = largest(evidence.cooks_distance, 1)
    heaviest = heaviest[evidence.cooks_distance[heaviest] > cooks_limit(evidence) * evidence.excess_dispersion]
    if verdict == "failed" and len(rows) < _NAMED:
        rows = np.concatenate([heaviest[~np.isin(heaviest, rows)], rows])
    facts["heaviest"] = [evidence.row_name(row) for row in heaviest]
    facts["id"] = evidence.dataset.id
    facts["excess"] = evidence.excess_dispersion
    stored["influential_rows"] = _describe(evidence, rows[:_NAMED])
    if len(props) and verdict != "failed":
        return CheckResult("failed", {**facts, **_name(evidence, props), "props": True, "change": None}, stored=stored)
    if verdict == "passed" and (carried := _carried(evidence)):
        return CheckResult("failed", {**facts, **carried, "props": False, "change": None}, stored=stored)
    if not len(rows) and len(heaviest) and not evidence.factors_only and (without := _refit(evidence, heaviest)):
        change = _change(evidence, without.fit)
        if change and change["term"] in p_values(evidence) and _is_noticeable(change):
            facts |= {**_name(evidence, heaviest), "props": False, "change": change, "values": {}}
            return CheckResult("borderline", facts, stored=stored)
    if not len(rows):
        if verdict == "passed" and evidence.fit.least_squares:
            far = largest(np.abs(evidence.standardized), _OUTLIERS)
            far = far[_outlier_p_values(evidence, far) * evidence.n < CLEAR]
            facts |= {"outliers": evidence.standardized[far].tolist(), **_name(evidence, far)} if len(far) else {}
        return CheckResult(verdict, facts, stored=stored)
    without = _refit(evidence, rows[:_NAMED])
    if without and verdict == "failed" and len(rows) == 1 and (next_in_line := _judge(without))[0] == "failed":
        hidden: Ints = np.delete(np.arange(evidence.n), rows)[next_in_line[1]]
        glaring = hidden[np.abs(without.standardized[next_in_line[1]]) > _GLARING]
        if len(hidden := np.union1d(glaring, _allies(evidence, rows, hidden))):
            rows = np.concatenate([rows, hidden])
            without = _refit(evidence, rows[:_NAMED])
            stored["influential_rows"] = _describe(evidence, rows[:_NAMED])
    change = _change(evidence, without.fit) if without else None
    if change and (change["lost"] or change["reversed"]) and not evidence.few:
        verdict = "failed"  # a finding rests on these rows, however close they lie to the fit
    facts |= {**_name(evidence, rows), "props": False, "change": change, "values": _values(evidence, rows)}
    return CheckResult(verdict, facts, "serious" if change and change["reversed"] else "warning", stored, without)


def _is_noticeable(change: dict[str, Any]) -> bool:
    """A row may lie near the fit, and yet move a slope far, both for its error and for its size."""
    return bool(change["shift"] >= 1 and abs(change["after"] - change["before"]) >= _NOTICEABLE * abs(change["before"]))


def _carried(evidence: Evidence) -> dict[str, object] | None:
    """A row that no other rule catches may yet decide a conclusion: one far along the line, or one far off it."""
    far = largest(np.where(evidence.leverage > FULL_LEVERAGE, np.nan, evidence.leverage), 1)
    far = far[evidence.leverage[far] >= max(_FAR_OUT, 3 * evidence.fit.rank / evidence.n)]
    off = largest(evidence.cooks_distance, 1)
    off = off[evidence.cooks_distance[off] > _NEARLY * cooks_limit(evidence)]
    off = off[_outlier_p_values(evidence, off) < CLEAR]
    for row in np.union1d(far, off)[:, None]:
        without = _refit(evidence, row)
        gained, lost = conclusions_changed(evidence, without) if without else ((), ())
        if without and (terms := (*lost, *(gained if row in off else ()))):
            carries = {"term": terms[0], "p_value": p_values(without)[terms[0]], "lost": bool(lost)}
            return {**_name(evidence, row), "carries": carries, "qualified": True}
    return None


def screen(evidence: Evidence) -> CheckResult | None:
    """The verdict alone, without the cost of a refit."""
    if not evidence.testable or evidence.fit.rank == 0 or evidence.tabulated:
        return None
    return CheckResult(_stray_rows(evidence)[0])


def _stray_rows(evidence: Evidence) -> tuple[Verdict, Ints, bool]:
    """The verdict, the rows behind it, and whether it took a search for a group to find them."""
    verdict, rows = _judge(evidence)
    group = masked_group(evidence)
    if verdict != "failed":
        if not len(group):
            return verdict, rows, False
        group = group[np.argsort(-evidence.cooks_distance[group], kind="stable")]
        return "failed", np.sort(np.append(group[:1], _allies(evidence, group[:1], group[1:]))), True
    if evidence.cooks_distance[rows[0]] > 1:  # it needs no ally, and any that it hides will show without it
        return verdict, rows, False
    hidden = _allies(evidence, rows, group[~np.isin(group, rows)])
    return verdict, np.concatenate([rows, hidden]), bool(len(hidden))


def _allies(evidence: Evidence, rows: Ints, others: Ints) -> Ints:
    """Those `others` that add to the pull of the strongest of `rows`, on the coefficient that it moves most."""
    fit, both = evidence.fit, np.concatenate([rows[:1], others])
    pulls = evidence.matrix(both) @ fit.inverse_r_factor @ fit.inverse_r_factor.T * evidence.residual[both, None]
    most = np.argmax(np.abs(pulls[0] / fit.coefficient_errors[fit.kept]) * (evidence.terms > 0))
    return np.asarray(others[pulls[1:, most] * pulls[0, most] > _ALLY * pulls[0, most] ** 2])


def _judge(evidence: Evidence) -> tuple[Verdict, Ints]:
    """The verdict, and the rows behind it, strongest first.

    Among tens of rows one often weighs heavily by chance, so a row must also be out of line with the others.
    """
    heavy = evidence.cooks_distance > cooks_limit(evidence) * evidence.excess_dispersion
    if evidence.fit.least_squares:  # a row that moves no slope may still widen every interval
        huge = evidence.standardized**2 > _GROSS * evidence.fit.df_residual
        gross = np.flatnonzero(huge | (evidence.cooks_distance > _NEARLY * cooks_limit(evidence)))
        heavy[gross[_outlier_p_values(evidence, gross) * evidence.n < CLEAR]] = True
    rows = np.flatnonzero(heavy)
    rows = rows[np.argsort(-evidence.cooks_distance[rows], kind="stable")]
    distances, chances = evidence.cooks_distance[rows] / evidence.excess_dispersion, _outlier_p_values(evidence, rows)
    failed = chances * evidence.n < DETECTED  # Bonferroni's allowance for having picked the worst of n
    if not evidence.few:
        failed |= (distances > 1) & (chances < DETECTED)
    if failed.any():
        return "failed", rows[failed]
    borderline = (distances > 1) | ((chances < CLEAR) & (not evidence.few))
    return "borderline" if borderline.any() else "too_few" if evidence.few else "passed", rows[borderline]


def _outlier_p_values(evidence: Evidence, rows: Ints) -> Floats:
    """Of each row's studentized residual."""
    model, standardized, df = evidence.fit, evidence.standardized[rows], evidence.fit.df_residual
    if model.family.name == "gaussian" or not len(rows):
        return two_sided(standardized * np.sqrt((df - 1) / np.maximum(df - standardized**2, 0)), df - 1)
    # A rare outcome has a huge Pearson residual, which its deviance does not exaggerate.
    deviance = model.residuals("deviance")[evidence.positions(rows)]
    squares = deviance**2 + evidence.leverage[rows] * standardized**2 * model.dispersion
    dispersion = np.maximum(model.deviance - squares, 0) / (df - 1)  # of the other rows
    return two_sided(np.sqrt(squares / (dispersion if model.family.free_dispersion else dispersion.clip(1))), df - 1)


def _name(evidence: Evidence, rows: Ints) -> dict[str, object]:
    names = [evidence.row_name(row) for row in rows[:_NAMED]]
    return {"names": names, "count": len(rows), "id": evidence.dataset.id, "filter": _filter(evidence, rows[:_NAMED])}


def _values(evidence: Evidence, rows: Ints) -> dict[str, float]:
    """The numbers of a lone row in a small model, in which a reader may see a slip."""
    table, columns = evidence.fit.table, evidence.fit.candidate.formula.columns
    numeric = [name for name in columns if table[name].kind == "number"]
    shown = numeric if len(rows) == 1 and len(numeric) <= _SHOWN_COLUMNS else []
    return {name: float(table[name].values[evidence.positions(rows)[0]]) for name in shown}


def _hold_up_a_slope(evidence: Evidence, rows: Ints) -> Bools:
    """Which rows of leverage 1 set a number's coefficient, and not just that of a level that is theirs alone."""
    if not len(rows):
        return np.zeros(0, dtype=bool)
    design, triangle = evidence.fit.design, evidence.fit.r_factor
    numeric = [
        number
        for number, term in enumerate(design.formula.terms, 1)
        if not any(deparse(node) in design.levels for node in term.variables)
    ]
    crossed = {name for term in design.formula.terms if len(term.variables) > 1 for name in term.columns}
    numeric = [number for number in numeric if crossed.isdisjoint(design.formula.terms[number - 1].columns)]
    moves = back_solve(triangle, back_solve(triangle, evidence.matrix(rows).T, transposed=True))
    sizes = np.abs(moves) * np.hypot.reduce(triangle, axis=0)[:, None]
    return np.asarray(sizes[np.isin(evidence.terms, numeric)].max(axis=0, initial=0) > 1e-4)


def _describe(evidence: Evidence, rows: Ints) -> tuple[InfluentialRow, ...]:
    numbers = evidence.fit.table.rows[evidence.positions(rows)]
    measures = (evidence.cooks_distance, evidence.leverage, evidence.standardized)
    return tuple(
        InfluentialRow(int(number), evidence.row_name(row), *(float(values[row]) for values in measures))
        for row, number in zip(rows, numbers, strict=True)
    )


def _filter(evidence: Evidence, rows: Ints) -> str | None:
    """An expression for `data.filter` that leaves out these rows, and no others."""
    id = evidence.dataset.id
    if id is None or (column := evidence.fit.table[id]).kind in ("date", "logical"):
        return None
    values = column.values[evidence.positions(rows)]
    if np.isin(column.values, values).sum() > len(rows) or column.take(evidence.positions(rows)).missing.any():
        return None
    texts = (quote(column.levels[value]) if column.coded else number_text(value) for value in values)
    return " & ".join(f"{quote_name(id)} != {text}" for text in texts)


def _change(evidence: Evidence, after: Fit) -> dict[str, Any] | None:
    """The coefficient that moves most, and those whose interval starts or ceases to exclude zero."""
    before = evidence.fit
    old, new = before.coefficients, after.coefficients
    old_errors, new_errors = before.coefficient_errors, after.coefficient_errors
    slopes = np.asarray(before.design.assign) > 0 if evidence.terms.any() else before.kept
    if evidence.interpreted.any():
        slopes = evidence.interpreted
    shifts = np.where(slopes, np.abs(new - old) / old_errors, np.nan)
    if not np.isfinite(shifts).any():
        return None
    most, confidence = int(np.nanargmax(shifts)), evidence.spec.report.confidence
    was = np.abs(old) > before.critical(confidence) * old_errors
    now = np.abs(new) > after.critical(confidence) * new_errors
    # One coefficient of a curve is no claim.
    curves = [None, *(_curve_in(evidence, term) for term in before.design.formula.terms)]
    claims = evidence.interpreted & np.array([curves[number] is None for number in before.design.assign])
    names, moved = (
        np.array(before.design.names, dtype=object),
        (np.abs(new - old) > 0.5 * np.fmin(old_errors, new_errors)) & claims,
    )
    matters = moved & ((was != now) | (was & (old * new < 0)))
    most = int(np.argmax(np.where(matters, shifts, -1))) if matters.any() and shifts[most] < 2 else most
    swayed = np.flatnonzero(matters | (claims & (shifts >= 2)))
    return {
        "swayed": {names[place]: [float(old[place]), float(new[place])] for place in swayed},
        "error_fall": 1 - float(np.sqrt(after.dispersion / before.dispersion)) if before.least_squares else 0.0,
        "term": names[most],
        "curve": curves[before.design.assign[most]],
        "before": float(old[most]),
        "after": float(new[most]),
        "shift": float(shifts[most]),
        "lost": names[moved & was & ~now].tolist(),
        "gained": names[moved & ~was & now].tolist(),
        "reversed": names[moved & was & now & (old * new < 0)].tolist(),
        "matters": bool(matters.any()),
    }


def _curve_in(evidence: Evidence, term: Term) -> str | None:
    plain = len(term.columns) == 1 and term.label not in evidence.fit.design.levels
    return term.columns[0] if plain and not is_straight(evidence, term.columns[0]) else None


def _refit(evidence: Evidence, rows: Ints) -> Evidence | None:
    """Zero weights drop the rows without copying the table, and keep the knots and centring that the terms learned."""
    model = evidence.fit
    table, candidate = model.table, model.candidate
    weights = table[candidate.weights].values.copy() if candidate.weights else np.ones(len(table))
    weights[evidence.positions(rows)] = 0
    again = evidence.refitted(replace(candidate, weights=_WEIGHT), table.assign({_WEIGHT: Column("number", weights)}))
    return again if again and again.fit.df_residual > 0 else None
