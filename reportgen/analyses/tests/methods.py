"""The methods. A new one is a function, its passages in the prose file, its R call and a line here.

Importing scipy.stats takes a quarter of a report's time. The commonest tests do without it, and the rest reach it as
`scipy.stats`, which loads it on first use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.tests import correlations, counts, means, ranks, repeated
from reportgen.analyses.tests.checks import run_checks
from reportgen.analyses.tests.result import CellCount, GroupStatistics, Inference, Tested
from reportgen.analyses.tests.sample import Sample, Shape, arrange
from reportgen.data import Dataset
from reportgen.errors import InputError, blame
from reportgen.formula import deparse
from reportgen.results.common import most_severe_first
from reportgen.spec.keys import Spec


@dataclass(frozen=True)
class Method:
    run: Callable[[Sample], Inference]
    shapes: tuple[Shape, ...]
    keys: tuple[str, ...] = ()


# The first method that suits a shape is its default.
METHODS = {
    "t": Method(means.t_test, ("one", "paired", "two_groups"), ("alternative", "mu", "equal_variances")),
    "wilcoxon": Method(ranks.wilcoxon, ("one", "paired", "two_groups"), ("alternative", "mu")),
    "shapiro": Method(means.shapiro, ("one", "paired")),
    "anova": Method(means.anova, ("two_groups", "groups"), ("equal_variances",)),
    "kruskal": Method(ranks.kruskal, ("two_groups", "groups")),
    "levene": Method(means.levene, ("two_groups", "groups")),
    "variance": Method(means.variance_ratio, ("two_groups",), ("alternative",)),
    "repeated_anova": Method(repeated.anova, ("repeated", "factorial")),
    "friedman": Method(repeated.friedman, ("repeated",)),
    "chi_squared": Method(counts.chi_squared, ("shares", "table"), ("weights", "shares", "correct")),
    "fisher": Method(counts.fisher, ("table",), ("weights", "alternative")),
    "mcnemar": Method(counts.mcnemar, ("table",), ("weights", "success", "correct")),
    "proportion": Method(
        counts.proportion, ("shares", "table"), ("weights", "alternative", "shares", "success", "correct")
    ),
    "binomial": Method(counts.binomial, ("shares",), ("weights", "alternative", "shares", "success")),
    "pearson": Method(correlations.pearson, ("numbers",), ("alternative",)),
    "spearman": Method(correlations.spearman, ("numbers",), ("alternative",)),
    "kendall": Method(correlations.kendall, ("numbers",), ("alternative",)),
}
_SHAPES = {
    "one": "one column of numbers",
    "paired": "pairs of numbers",
    "two_groups": "numbers in two groups",
    "groups": "numbers in more than two groups",
    "repeated": "three or more measurements of each subject",
    "factorial": "repeated measurements on several factors",
    "numbers": "one number against another",
    "shares": "one column of categories",
    "table": "two columns of categories",
}
_KEYS_OF_SHAPES = {"equal_variances": ("two_groups", "groups"), "shares": ("shares",)}


def run(spec: Spec, dataset: Dataset) -> Tested:
    assert spec.test
    with blame("test"):
        sample = arrange(spec.test, spec.report.confidence, dataset)
        test = _method(sample).run(sample)
    checks = tuple(run_checks(sample, test, dataset.summary))
    return Tested(
        data=dataset.summary,
        confidence=sample.confidence,
        findings=most_severe_first(check for check in checks if check.facts["verdict"] != "passed"),
        test=test,
        groups=tuple(_groups(sample)),
        counts=tuple(_cells(sample)),
        sample=sample,
        checks=checks,
    )


def _method(sample: Sample) -> Method:
    suitable = [name for name, method in METHODS.items() if sample.shape in method.shapes]
    name, held = sample.keys.method or suitable[0], _SHAPES[sample.shape]
    if sample.values and len(sample.values[0]) < 2:
        raise InputError("needs two complete rows or more. Check the filter and the missing values.")
    if name not in suitable:
        hint = ', or give "subject"' if sample.shape == "groups" and "repeated" in METHODS[name].shapes else ""
        raise InputError(f"{name} does not suit {held}. Use one of {', '.join(suitable)}{hint}.", ("test", "method"))
    for key in sample.keys.model_dump(exclude_defaults=True, exclude={"formula", "method", "independent", "subject"}):
        if key not in METHODS[name].keys or sample.shape not in _KEYS_OF_SHAPES.get(key, (sample.shape,)):
            hint = ', or give the share under "shares"' if key == "mu" and sample.shape == "shares" else ""
            raise InputError(f"does not apply to the method {name} on {held}. Remove it{hint}.", ("test", key))
    return METHODS[name]


def _groups(sample: Sample) -> Iterator[GroupStatistics]:
    for name, values in zip(sample.groups or map(deparse, sample.nodes), sample.values, strict=False):
        q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
        yield GroupStatistics(name, len(values), values.mean(), values.std(ddof=1), median, q1, q3)


def _cells(sample: Sample) -> Iterator[CellCount]:
    if sample.levels:
        expected = (sample.counts + sample.counts.T) / 2 if sample.keys.method == "mcnemar" else sample.expected
        for (i, j), n in np.ndenumerate(sample.counts):
            yield CellCount(sample.levels[i], sample.groups[j] if sample.groups else None, n, float(expected[i, j]))
