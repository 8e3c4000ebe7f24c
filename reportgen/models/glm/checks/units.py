"""Repeated measurements: are the residuals of rows that belong to one unit alike?"""

from __future__ import annotations

import re
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from reportgen.arrays import Ints
from reportgen.formula import find_column, quote_name
from reportgen.models.glm.checks import corrections
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.too_few_rows import CLUSTERS
from reportgen.models.glm.checks.verdicts import DETECTED, CheckResult, judge
from reportgen.table import Column
from reportgen.tails import f_tail, ratio

_UNIT_NAME = re.compile(
    r"(?:^|[\W_])(?:id|subj|subject|patient|participant|person|individual|animal|unit|cluster|block|batch|plot|site"
    r"|school|firm|company|household|family|store|shop|tree|plant|litter"
    r"|hospital|clinic|centre|center|village|herd|teacher)(?:$|[\W_])|(?-i:[a-z](?:ID|Id)$)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\W*\d[\d.,]*\W*")  # unused columns are read as text
_FEWEST_NAMED, _FEWEST = 5, 12  # with fewer values, a column is more likely a predictor that was left out
_BALANCED = 0.6  # the share of units with one same number of rows, in a planned series of measurements
_UNEQUAL = 20  # the largest group over the smallest
_ALIKE = 0.2  # an intraclass correlation
_MATERIAL = 1.2  # clustered standard errors over the model's own, or the reverse


@dataclass(frozen=True, eq=False)
class Grouping:
    name: str
    column: Column  # at the rows of the fit's table
    codes: Ints  # from 0, at the rows of the evidence


def groupings(evidence: Evidence) -> list[Grouping]:
    """The columns that may name units: those that the spec gives such a role, then the file's unused ones."""
    fit, dataset, plan = evidence.fit, evidence.dataset, evidence.spec.evaluation
    group = plan.group and find_column(plan.group, fit.table.columns)
    named = dict.fromkeys(name for name in (fit.candidate.cluster, group, dataset.id) if name)
    found = [grouping(evidence, name, fit.table[name]) for name in named]
    if dataset.spare.columns:
        order = np.argsort(dataset.spare.rows, kind="stable")
        spare = dataset.spare.take(order[np.searchsorted(dataset.spare.rows, fit.table.rows, sorter=order)])
        unused = (grouping(evidence, name, column) for name, column in spare.columns.items())
        found += [one for one in unused if one and _looks_like_units(one)]
    return [one for one in found if one]


def grouping(evidence: Evidence, name: str, column: Column) -> Grouping | None:
    """None unless most rows share their value with another."""
    if column.missing.any():
        return None
    _, codes, sizes = np.unique(column.values[evidence.used], return_inverse=True, return_counts=True)
    return Grouping(name, column, codes) if len(sizes) > 1 and np.sum(sizes == 1) < evidence.n / 4 else None


def _looks_like_units(unit: Grouping) -> bool:
    sizes, levels = np.bincount(unit.codes), unit.column.levels
    numbers = any(_NUMBER.fullmatch(level) for level in levels)
    if _UNIT_NAME.search(unit.name):  # but a few small numbers under "family" are its size
        return len(sizes) >= (CLUSTERS if numbers and sizes.max() > _UNEQUAL * sizes.min() else _FEWEST_NAMED)
    if len(sizes) < _FEWEST:
        return False
    if not numbers:
        return True
    # Numbers may be measurements. Those that name units are whole, and come in equal shares or each in one run of rows.
    balanced = np.bincount(sizes)[2:].max() >= _BALANCED * len(sizes)
    in_runs = np.count_nonzero(np.diff(unit.codes)) == len(sizes) - 1 and np.sum(sizes > 1) >= CLUSTERS
    return bool(balanced or in_runs) and all(level.isalnum() for level in levels)


def check(evidence: Evidence, found: list[Grouping]) -> CheckResult | None:
    """A one-way analysis of variance of the residuals by unit, with Bonferroni's allowance for the columns tried."""
    fit = evidence.fit
    cluster = next((one for one in found if one.name == fit.candidate.cluster), None)
    # The residuals of a unit that has a coefficient of its own cancel, whatever the data.
    factors = fit.design.factor_columns if found else ()
    levels = [np.unique(fit.table[name].values[evidence.used], return_inverse=True)[1] for name in factors]
    tried = [one for one in found if one is cluster or one.name not in fit.candidate.formula.columns]
    tried = [one for one in tried if not any(_nested(codes, one.codes) for codes in levels)]
    # Units that decide the response, as sites decide a region, have like residuals by construction.
    outcomes = np.unique(fit.response[evidence.used], return_inverse=True)[1] if tried and evidence.yes_or_no else None
    tried = [one for one in tried if outcomes is None or one.name in fit.table or not _nested(one.codes, outcomes)]
    allowed_for = CheckResult("handled", {"basis": "clustered", "unit": cluster.name}) if cluster else None
    if not tried or evidence.tabulated:
        return allowed_for
    if matched := next((one for one in tried if _are_matched_sets(evidence, one.codes)), None):
        sets = {"basis": "matched", "unit": matched.name, "units": int(matched.codes.max()) + 1, "narrow": False}
        return CheckResult("failed", sets | {"unused": matched.name not in fit.table.columns, "harmless": False})
    tests = [(one, _analysis_of_variance(evidence, one.codes)) for one in tried]
    # The chosen clusters cover every unit that lies inside one of them.
    open_tests = [
        (one, test)
        for one, test in tests
        if test["p_value"] * len(tests) < DETECTED and not (cluster and _nested(one.codes, cluster.codes))
    ]
    if cluster and not open_tests:
        return allowed_for
    unit, test = min(open_tests or tests, key=lambda pair: (pair[1]["p_value"], -pair[1]["statistic"]))
    p_value = min(test["p_value"] * len(tests), 1.0)
    facts: dict[str, Any] = {**test, "p_value": p_value, "basis": "units", "unit": unit.name}
    facts["cluster"] = fit.candidate.cluster
    widening, clustered = 1.0, None
    if p_value < DETECTED:
        clustered = corrections.clustered(fit, unit.name, unit.column)
        facts |= corrections.consequences(evidence, clustered)
        low, high = facts["ratios"] or (1.0, 1.0)
        widening = high if high >= _MATERIAL or high * low >= 1 else low
        if 1 / _MATERIAL < widening < _MATERIAL and test["correlation"] >= _ALIKE:
            # The slopes may be spared, and the level of the fit not.
            widening = float(np.nanmax(clustered.coefficient_errors / fit.coefficient_errors))
    facts |= {
        "widening": widening,
        "harmless": False,
        "few_units": test["units"] < CLUSTERS,
        "narrow": widening > 1,
        "unused": unit.name not in fit.table.columns,
        "quoted": quote_name(unit.name),
        "mixed": (fit.family.least_squares or fit.family.canonical) and not (fit.family.quasi or fit.design.penalties),
    }
    if cluster and widening <= 1:
        return allowed_for  # the chosen clusters are the more cautious of the two
    # Overdispersion widens clustered errors too, and has a finding of its own.
    allowed = sqrt(evidence.excess_dispersion) if evidence.errors == "classical" else 1.0
    material = max(widening / allowed, 1 / widening) >= _MATERIAL
    verdict = judge(p_value, material=material, few=evidence.few)
    return CheckResult(verdict, facts, corrected=clustered if facts["narrow"] else None)


def _are_matched_sets(evidence: Evidence, codes: Ints) -> bool:
    """Groups of one size with one event each. In follow-up that ends with the event, the sizes differ."""
    if not evidence.yes_or_no or codes.max() + 1 < _FEWEST:
        return False
    sizes, events = np.bincount(codes), np.bincount(codes, evidence.fit.response[evidence.used])
    return bool(np.all(events == 1) and np.bincount(sizes).max() >= _BALANCED * len(sizes))


def _nested(inner: Ints, outer: Ints) -> bool:
    home = np.empty(inner.max() + 1, dtype=int)
    home[inner] = outer
    return np.array_equal(home[inner], outer)


def _analysis_of_variance(evidence: Evidence, codes: Ints) -> dict[str, float]:
    residual, sizes = evidence.residual - evidence.residual.mean(), np.bincount(codes)
    between = float(np.sum(np.bincount(codes, residual) ** 2 / sizes))
    df, df2 = len(sizes) - 1, evidence.n - len(sizes)
    statistic = ratio(between / df, max(float(residual @ residual) - between, 0) / df2)
    typical = (evidence.n - float(sizes @ sizes) / evidence.n) / df
    return {
        "statistic": statistic,
        "df": df,
        "df2": df2,
        "p_value": f_tail(statistic, df, df2),
        "units": len(sizes),
        "correlation": 1 - typical / (statistic + typical - 1),  # intraclass
    }
