"""Rows that move the fit, on their own or as a small group."""

from __future__ import annotations

from typing import Any

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.formula import deparse, quote, quote_name
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.conclusions import conclusions_changed, p_values
from reportgen.models.glm.checks.corrections import as_quoted
from reportgen.models.glm.checks.evidence import FULL_LEVERAGE, Evidence, largest
from reportgen.models.glm.checks.masking import LARGEST_GROUP, masked_group
from reportgen.models.glm.checks.row_removal import change_without, refit_without
from reportgen.models.glm.checks.trimmed_squares import outlying_group
from reportgen.models.glm.checks.verdicts import CLEAR, DETECTED, CheckResult
from reportgen.models.glm.qr import back_solve
from reportgen.models.shifts import NOTICEABLE
from reportgen.models.unusual_values import unusual_values
from reportgen.results.diagnostics import InfluentialRow, Verdict
from reportgen.table import number_text
from reportgen.tails import two_sided

_NAMED = LARGEST_GROUP
_LONE_ROWS = 200  # how many rows of leverage 1 are looked into
_GROSS = 0.4  # one row's share of the squared residuals
_ALLY = 0.15  # of the strongest row's pull
_NEARLY = 0.75  # of the limit on Cook's distance
_SOME_WEIGHT = 0.1  # a Cook's distance
_GLARING = 5.0  # a standardized residual
_DWARFING = 0.5  # the fall in the residual SD without one row
_FAR_OUT = 0.2  # a leverage
_SEVERAL_DOZEN = 40  # rows
_OUTLIERS = 3


def cooks_limit(evidence: Evidence) -> float:
    """The usual 0.5, or less in a large model: there a row at 4/p can move an estimate by two standard errors."""
    return min(0.5, 4 / max(evidence.n - evidence.fit.df_residual, 1))


def check(evidence: Evidence, corrected: Fit | None = None) -> CheckResult | None:
    """Where the report quotes `corrected` errors, they decide which conclusions change."""
    if not evidence.testable or evidence.fit.rank == 0:
        return None
    top = float(np.fmax.reduce(evidence.cooks_distance))
    stored: dict[str, object] = {
        "max_cooks_distance": top,
        "largest_residuals": describe_rows(evidence, largest(np.abs(evidence.standardized), _NAMED)),
        "largest_leverage": describe_rows(evidence, largest(evidence.leverage, _NAMED)),
        "largest_cooks_distance": describe_rows(evidence, largest(evidence.cooks_distance, _NAMED)),
    }
    if evidence.tabulated:
        return CheckResult(None, stored=stored)  # a cell of many cases ought to move the fit
    verdict, rows, together = _stray_rows(evidence)
    group = outlying_group(evidence)
    if apart := not np.isin(group, rows[:_NAMED] if verdict == "failed" else []).all():
        verdict, rows, together = "failed", group, False
    most = len(rows) if apart else _NAMED  # to leave out in a trial
    lone = np.flatnonzero(evidence.leverage > FULL_LEVERAGE)
    props = lone[:_LONE_ROWS][_hold_up_a_slope(evidence, lone[:_LONE_ROWS])]
    facts: dict[str, object] = {"largest": top, "lone": len(lone) - len(props), "together": together}
    facts["apart"] = apart
    heaviest = largest(evidence.cooks_distance, 1)
    heaviest = heaviest[evidence.cooks_distance[heaviest] > cooks_limit(evidence) * evidence.excess_dispersion]
    if verdict == "failed" and len(rows) < most:
        rows = np.concatenate([heaviest[~np.isin(heaviest, rows)], rows])
    facts["heaviest"] = [evidence.row_name(row) for row in heaviest]
    facts["id"] = evidence.dataset.id
    facts["excess"] = evidence.excess_dispersion
    stored["influential_rows"] = describe_rows(evidence, rows[:_NAMED])
    if len(props) and verdict != "failed":
        return CheckResult("failed", {**facts, **_name(evidence, props), "props": True, "change": None}, stored=stored)
    # Among a few dozen rows, one that is borderline often tips some conclusion by chance.
    doubted = verdict == "borderline" and evidence.n >= _SEVERAL_DOZEN
    if (verdict == "passed" or doubted) and (carried := _carried(evidence, corrected)):
        facts["heaviest"] = [evidence.row_name(row) for row in largest(evidence.cooks_distance, 1)]  # often another row
        stored["influential_rows"] = describe_rows(evidence, carried[0])
        return CheckResult("failed", {**facts, **carried[1], "props": False, "change": None}, stored=stored)
    if not len(rows) and len(heaviest) and not evidence.factors_only and (without := refit_without(evidence, heaviest)):
        change = change_without(evidence, without, corrected)
        if change and change["term"] in p_values(evidence) and _is_noticeable(change):
            facts |= {**_name(evidence, heaviest), "props": False, "change": change, "values": {}}
            if change["lost"] and not evidence.few:
                stored["influential_rows"] = describe_rows(evidence, heaviest)
                return CheckResult("failed", facts, stored=stored)
            return CheckResult("borderline", facts, stored=stored)
    if not len(rows):
        far = largest(np.abs(evidence.standardized), _OUTLIERS)
        far = far if verdict == "passed" and evidence.fit.least_squares else far[:0]
        chances = _outlier_p_values(evidence, far) * evidence.n
        named, far = far[chances < DETECTED], far[chances < CLEAR]
        if not _decide(evidence, far, corrected):
            facts |= {"outliers": evidence.standardized[named].tolist(), **_name(evidence, named)} if len(named) else {}
            return CheckResult("slight" if verdict == "passed" and len(heaviest) else verdict, facts, stored=stored)
        verdict, rows, stored["influential_rows"] = "failed", far, describe_rows(evidence, far)
    without = refit_without(evidence, rows[:most])
    if without and len(rows) > 1 and without.fit.rank < evidence.fit.rank:
        # They are all of some level, so that without them the comparison is gone, and not changed.
        rows, without = rows[:1], refit_without(evidence, rows[:1])
        stored["influential_rows"] = describe_rows(evidence, rows)
    if without and verdict == "failed" and len(rows) == 1 and (next_in_line := _judge(without))[0] == "failed":
        hidden: Ints = np.delete(np.arange(evidence.n), rows)[next_in_line[1]]
        glaring = hidden[np.abs(without.standardized[next_in_line[1]]) > _GLARING]
        both = np.concatenate([rows, np.union1d(glaring, _allies(evidence, rows, hidden))])
        if len(both) > 1 and (again := refit_without(evidence, both[:_NAMED])) and again.fit.rank == without.fit.rank:
            rows, without = both, again
            stored["influential_rows"] = describe_rows(evidence, rows[:_NAMED])
    change = change_without(evidence, without, corrected) if without else None
    worst = rows[largest(np.abs(evidence.standardized[rows]), 1)]
    if change and not apart and len(rows) > 1 and change["shift"] < 1 and (alone := refit_without(evidence, worst)):
        # Left out along with rows that pull the other way, a gross outlier would seem to do little.
        own = change_without(evidence, alone, corrected)
        if own and own["shift"] >= 1 and own["error_fall"] >= _DWARFING:
            rows, without, change = worst, alone, own
            stored["influential_rows"] = describe_rows(evidence, rows)
    if change and (change["lost"] or change["reversed"]) and not evidence.few:
        verdict = "failed"  # a finding rests on these rows, however close they lie to the fit
    facts |= {**_name(evidence, rows, most), "props": False, "change": change, "side": _side(evidence, rows)}
    facts["standardized"] = float(evidence.standardized[rows[0]]) if len(rows) == 1 and not evidence.yes_or_no else None
    fit = evidence.fit
    facts |= unusual_values(fit.table, evidence.used, rows, fit.candidate.formula, normal=fit.least_squares)
    return CheckResult(verdict, facts, "serious" if change and change["reversed"] else "warning", stored, without)


def _decide(evidence: Evidence, rows: Ints, corrected: Fit | None) -> bool:
    """Whether a finding rests on these outliers together, though none weighs much alone."""
    if evidence.cooks_distance[rows].sum() < _SOME_WEIGHT or not (without := refit_without(evidence, rows)):
        return False
    return bool(conclusions_changed(as_quoted(evidence, corrected), as_quoted(without, corrected))[1])


def _is_noticeable(change: dict[str, Any]) -> bool:
    """A row may lie near the fit, and yet move a slope far, both for its error and for its size."""
    return bool(change["shift"] >= 1 and abs(change["after"] - change["before"]) >= NOTICEABLE * abs(change["before"]))


def _carried(evidence: Evidence, corrected: Fit | None) -> tuple[Ints, dict[str, object]] | None:
    """A row that no other rule catches may yet decide a conclusion: one far along the line, or one far off it."""
    far = largest(np.where(evidence.leverage > FULL_LEVERAGE, np.nan, evidence.leverage), 1)
    far = far[evidence.leverage[far] >= max(_FAR_OUT, 3 * evidence.fit.rank / evidence.n)]
    off = largest(evidence.cooks_distance, 1)
    if evidence.n >= _SEVERAL_DOZEN:
        heavy = evidence.cooks_distance[off] > 2 * cooks_limit(evidence) * evidence.excess_dispersion
        far = np.union1d(far, off[heavy])
    off = off[evidence.cooks_distance[off] > _NEARLY * cooks_limit(evidence)]
    off = off[_outlier_p_values(evidence, off) < CLEAR]
    for row in np.union1d(far, off)[:, None]:
        refit = refit_without(evidence, row)
        without = refit and as_quoted(refit, corrected)
        gained, lost = conclusions_changed(as_quoted(evidence, corrected), without) if without else ((), ())
        if without and (terms := (*lost, *(gained if row in off else ()))):
            carries = {"term": terms[0], "p_value": p_values(without)[terms[0]], "lost": bool(lost), "off": row in off}
            return row, {**_name(evidence, row), "carries": carries, "qualified": True}
    return None


def screen(evidence: Evidence) -> CheckResult | None:
    """The verdict alone, without the cost of a refit."""
    if not evidence.testable or evidence.fit.rank == 0 or evidence.tabulated:
        return None
    return CheckResult("failed" if len(outlying_group(evidence)) else _stray_rows(evidence)[0])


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


def _name(evidence: Evidence, rows: Ints, most: int = _NAMED) -> dict[str, object]:
    names = [evidence.row_name(row) for row in rows[:most]]
    return {"names": names, "count": len(rows), "id": evidence.dataset.id, "filter": _filter(evidence, rows[:most])}


def _side(evidence: Evidence, rows: Ints) -> str | None:
    """The side of the fit that they all lie on."""
    own = evidence.fit.table.take(evidence.positions(rows))
    errors = evidence.fit.observed(own) - evidence.fit.predict(own)
    return None if evidence.yes_or_no else "above" if all(errors > 0) else "below" if all(errors < 0) else None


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


def describe_rows(evidence: Evidence, rows: Ints) -> tuple[InfluentialRow, ...]:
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
