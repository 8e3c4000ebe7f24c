"""A test's assumptions. On few rows a check cannot tell, and on many only a large departure fails it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen import normality
from reportgen.analyses.tests.means import MOST_FOR_SHAPIRO, constant, levene_f
from reportgen.analyses.tests.result import Inference
from reportgen.analyses.tests.sample import Sample
from reportgen.arrays import Floats
from reportgen.results.common import Finding, Severity
from reportgen.results.data import DataSummary
from reportgen.sampling import sample_rows
from reportgen.tails import f_tail

_FEW_ROWS = 15
_ENOUGH_IN_A_GROUP = 30  # for a mean to be near normal, unless the skew is strong


def run_checks(sample: Sample, test: Inference, data: DataSummary) -> Iterator[Finding]:
    """Each has a `verdict` among its facts: passed, untold, harmless or failed."""
    if test.method in ("t", "anova", "repeated_anova", "variance", "pearson"):
        yield _normality(sample)
    if test.variant in ("pooled", "anova"):
        yield _variances(sample.values)
    if (subjects := sample.subjects) and subjects.between:
        means = subjects.wide.mean(axis=0)
        yield _variances([means[subjects.groups == group] for group in np.unique(subjects.groups)], of_means=True)
    if test.method in ("chi_squared", "proportion"):
        expected = sample.expected
        verdict = "failed" if expected.min() < 1 or (expected < 5).mean() > 0.2 else "passed"
        facts = {"small": int((expected < 5).sum()), "cells": expected.size, "least": expected.min()}
        yield _finding("small_expected_counts", verdict, shape=sample.shape, **facts)
    lost = sum(loss.rows for loss in data.losses if loss.reason == "missing")
    if (share := (lost + sample.unpaired) / (lost + data.rows_used)) >= 0.1:
        facts = {
            "verdict": "failed",
            "rows": lost + sample.unpaired,
            "share": share,
            "column": None,
            "droppable": False,
        }
        yield Finding("rows_lost", "serious" if share >= 0.5 else "warning", facts)


def _finding(code: str, verdict: str, **facts: object) -> Finding:
    severity: Severity = "warning" if verdict == "failed" else "note"
    return Finding(code, severity, {"verdict": verdict, **facts})


def _normality(sample: Sample) -> Finding:
    if sample.shape == "numbers":
        y, x = sample.values
        x = (x - x.mean()) / np.ptp(x)
        groups, size = [y - y.mean() - x * (x @ (y - y.mean())) / (x @ x)], np.abs(y).max()
    elif sample.subjects and sample.shape != "paired":
        groups, size = [sample.subjects.residuals], 0
    else:
        groups, size = list(sample.values) if sample.groups else [sample.single], 0
    # Each group is put on its own scale, so that unequal spreads do not pass for heavy tails.
    scaled = [(group - group.mean()) / group.std() for group in groups if len(group) > 3 and not constant(group, size)]
    if sum(map(len, scaled)) < 4:
        return _finding("non_normal_values", "untold", p_value=None)
    errors = np.concatenate(scaled)
    w, p_value = normality.shapiro_wilk(np.sort(errors)[sample_rows(len(errors), size=MOST_FOR_SHAPIRO)])
    skewness, fewest = normality.skewness(errors), min(map(len, sample.values))
    if p_value >= 0.05:
        verdict = "untold" if len(errors) < _FEW_ROWS else "passed"
    else:
        verdict = "harmless" if fewest >= max(_ENOUGH_IN_A_GROUP, 25 * skewness**2) else "failed"  # Cochran's rule
    instead = {"numbers": "spearman", "groups": "kruskal", "repeated": "friedman"}.get(sample.shape, "wilcoxon")
    if sample.keys.method == "variance":  # more rows do not rescue this test, as they do a mean
        verdict, instead = "failed" if verdict == "harmless" else verdict, "levene"
    facts = {"statistic": w, "p_value": p_value, "skewness": skewness}
    return _finding("non_normal_values", verdict, shape=sample.shape, instead=instead, **facts)


def _variances(groups: Sequence[Floats], of_means: bool = False) -> Finding:
    if (found := levene_f(groups)) is None:
        return _finding("unequal_variances", "untold", p_value=None, of_means=of_means)
    f, df, df2 = found
    p_value, sds = f_tail(f, df, df2), [group.std(ddof=1) for group in groups]
    if p_value >= 0.05:
        verdict = "untold" if df2 < _FEW_ROWS else "passed"
    else:
        verdict = "failed" if max(sds) > 1.5 * min(sds) else "harmless"
    facts = {"statistic": f, "df": df, "df2": df2, "p_value": p_value, "least": min(sds), "most": max(sds)}
    return _finding("unequal_variances", verdict, of_means=of_means, **facts)
