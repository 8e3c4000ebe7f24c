"""Rows that move the fit on their own, by Cook's distance, and what changes without them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.analysis.checks.evidence import FULL_LEVERAGE, Evidence
from reportgen.analysis.checks.verdicts import DETECTED, Outcome
from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import InputError
from reportgen.fitting import Fit, fit
from reportgen.fitting.qr import back_solve, row_squares
from reportgen.fitting.tails import two_sided
from reportgen.formula import Name, Number, String, deparse
from reportgen.results.diagnostics import InfluentialRow, Verdict
from reportgen.table import Column

_NAMED = 5
_LONE_ROWS = 200  # how many rows of leverage 1 are looked into
_WEIGHT = " weight"  # names are trimmed when read, so no column of the user's has this one


def cooks_limit(evidence: Evidence) -> float:
    """The usual 0.5, or less in a large model: there a row at 4/p can move an estimate by two standard errors."""
    return min(0.5, 4 / max(evidence.n - evidence.fit.df_residual, 1))


def check(evidence: Evidence) -> Outcome | None:
    if not evidence.testable or evidence.fit.rank == 0:
        return None
    distances = evidence.cooks_distance
    largest = float(np.fmax.reduce(distances))
    high = np.flatnonzero(distances > cooks_limit(evidence))
    high = high[np.argsort(-distances[high], kind="stable")]
    # Among few rows, one is bound to weigh heavily; it must then be an outlier as well.
    rows = high[_outlying(evidence, high) | ((distances[high] > 1) & (not evidence.few))]
    lone = np.flatnonzero(evidence.leverage > FULL_LEVERAGE)
    props = lone[:_LONE_ROWS][_hold_up_a_slope(evidence, lone[:_LONE_ROWS])]
    verdict: Verdict = "failed" if len(rows) or (len(props) and not evidence.few) else "too_few"
    if verdict == "too_few" and not evidence.few:
        rows = high[distances[high] > 0.5]
        verdict = "borderline" if len(rows) else "passed"
    elif len(props) and not len(rows):
        verdict = "failed"
    count = len(rows)
    rows = rows[:_NAMED]
    facts: dict[str, object] = {"largest": largest, "limit": cooks_limit(evidence), "lone": len(lone) - len(props)}
    change = _without(evidence, rows) if count else None
    if verdict in ("failed", "borderline"):
        named = rows if count else props[:_NAMED]
        facts |= {
            "names": [evidence.row_name(row) for row in named],
            "count": count or len(props),
            "props": not count,
            "id": evidence.dataset.id,
            "filter": _filter(evidence, named),
            "change": change,
        }
    stored = {"max_cooks_distance": largest, "influential_rows": tuple(_describe(evidence, row) for row in rows)}
    return Outcome(verdict, facts, "serious" if change and change["reversed"] else "warning", stored)


def _outlying(evidence: Evidence, rows: Ints) -> Bools:
    """Whether each row's studentized residual is extreme for the largest of n (Bonferroni)."""
    model, standardized = evidence.fit, evidence.standardized[rows]
    if not model.family.free_dispersion:
        # A rare outcome has a huge Pearson residual, which its deviance does not exaggerate.
        deviance = model.residuals("deviance")[evidence.positions(rows)] if len(rows) else standardized
        studentized = np.sqrt(deviance**2 + evidence.leverage[rows] * standardized**2)
        spread = max(1.0, float(np.sqrt(model.deviance / model.df_residual)))  # overdispersion is another check's
        return two_sided(studentized / spread, np.inf) * evidence.n < DETECTED
    df = model.df_residual
    studentized = standardized * np.sqrt((df - 1) / np.maximum(df - standardized**2, 0))
    return two_sided(studentized, df - 1) * evidence.n < DETECTED


def _hold_up_a_slope(evidence: Evidence, rows: Ints) -> Bools:
    """Which rows of leverage 1 set a number's coefficient, and not just that of a level that is theirs alone."""
    if not len(rows):
        return np.zeros(0, dtype=bool)
    design, triangle = evidence.fit.design, evidence.fit.triangle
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


def _describe(evidence: Evidence, row: int) -> InfluentialRow:
    number = int(evidence.fit.table.rows[evidence.positions(np.array([row]))[0]])
    values = (float(array[row]) for array in (evidence.cooks_distance, evidence.leverage, evidence.standardized))
    return InfluentialRow(number, evidence.row_name(row), *values)


def _filter(evidence: Evidence, rows: Ints) -> str | None:
    """An expression for `data.filter` that leaves out these rows, and no others."""
    id = evidence.dataset.id
    if id is None or (column := evidence.fit.table[id]).kind in ("date", "logical"):
        return None
    values = column.values[evidence.positions(rows)]
    if np.isin(column.values, values).sum() > len(rows) or column.take(evidence.positions(rows)).missing.any():
        return None
    nodes = (String(column.levels[value]) if column.coded else Number(float(value)) for value in values)
    return " & ".join(f"{deparse(Name(id))} != {deparse(node)}" for node in nodes)


def _without(evidence: Evidence, rows: Ints) -> dict[str, object] | None:
    """The coefficient that moves most, and those whose interval starts or ceases to exclude zero."""
    before, after = evidence.fit, _refit(evidence, rows)
    if after is None:
        return None
    old, new = before.coefficients, after.coefficients
    old_errors, new_errors = _errors(before), _errors(after)
    slopes = np.asarray(before.design.assign) > 0 if evidence.terms.any() else before.kept
    shifts = np.where(slopes, np.abs(new - old) / old_errors, np.nan)
    if not np.isfinite(shifts).any():
        return None
    most, confidence = int(np.nanargmax(shifts)), evidence.spec.report.confidence
    was = np.abs(old) > before.critical(confidence) * old_errors
    now = np.abs(new) > after.critical(confidence) * new_errors
    names, moved = np.array(before.design.names, dtype=object), shifts > 0.5
    return {
        "term": names[most],
        "before": float(old[most]),
        "after": float(new[most]),
        "shift": float(shifts[most]),
        "lost": names[moved & was & ~now].tolist(),
        "gained": names[moved & ~was & now].tolist(),
        "reversed": names[moved & was & now & (old * new < 0)].tolist(),
    }


def _refit(evidence: Evidence, rows: Ints) -> Fit | None:
    """Zero weights drop the rows without copying the table, and keep the knots and centring that the terms learned."""
    model = evidence.fit
    table, candidate = model.table, model.candidate
    weights = table[candidate.weights].values.copy() if candidate.weights else np.ones(len(table))
    weights[evidence.positions(rows)] = 0
    try:
        again = fit(replace(candidate, weights=_WEIGHT), table.assign({_WEIGHT: Column("number", weights)}))
    except InputError:
        return None
    return again if again.converged and again.df_residual > 0 else None


def _errors(model: Fit) -> Floats:
    errors = np.full(len(model.kept), np.nan)
    errors[model.kept] = np.sqrt(row_squares(model.covariance_root))
    return errors
