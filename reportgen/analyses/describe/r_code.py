"""A description in R."""

from __future__ import annotations

from reportgen.formula import quote
from reportgen.report.rscript import data_code, script
from reportgen.report.rscript.code import call, column, strings
from reportgen.results.description import Description
from reportgen.spec.job import Job

_TESTS = {"t": "t.test({0} ~ {1})", "anova": "oneway.test({0} ~ {1}, var.equal = TRUE)"}
_TESTS |= {"kruskal": "kruskal.test({0}, factor({1}))"}
_TESTS |= {"chi_squared": "chisq.test(table({0}, {1}))", "fisher": "fisher.test(table({0}, {1}))"}
_SUMMARY = "c(n = sum(!is.na(x)), mean = mean(x, na.rm = TRUE), sd = sd(x, na.rm = TRUE), quantile(x, na.rm = TRUE))"


def write(job: Job, analysis: Description, printed: bool) -> str:
    found, keys = analysis.describe, job.spec.describe
    assert keys is not None
    lines = []
    if found.weights:
        weights = column("d", found.weights)
        lines.append(f"stopifnot({weights} %% 1 == 0)  # base R's summaries take counts, and no other weights")
        lines.append(f"d <- d[rep(seq_len(nrow(d)), {weights}), , drop = FALSE]")
    by = found.by and column("d", found.by)
    numbers = list(dict.fromkeys(one.column for one in found.numbers))
    if numbers:
        lines.append(f"summarize <- function(x) {_SUMMARY}")
        table = f"t(sapply(lapply(d[{strings(numbers)}], as.numeric), summarize))"
        lines += [f"(numbers <- {table})", *([f"(by_group <- by(d, {by}, function(d) {table}))"] if by else [])]
    for name in dict.fromkeys(one.column for one in found.counts):
        counts = call("table", column("d", name), *filter(None, [by]))
        margin = {"column": "2", "row": "1"}.get(keys.percent) if by else None
        lines += [counts, call("proportions", counts, margin=margin)]
    lines += [_TESTS[one.test].format(column("d", one.column), by) for one in found.comparisons if one.test]
    if keys.correlations:
        correlated = strings(dict.fromkeys(name for pair in found.correlations for name in (pair.first, pair.second)))
        matrix = call("cor", f"d[{correlated}]", use='"pairwise.complete.obs"', method=quote(keys.correlations))
        lines.append(f"(correlations <- {matrix})")
    return script(data_code(job, analysis.data, printed, complete=False), lines)
