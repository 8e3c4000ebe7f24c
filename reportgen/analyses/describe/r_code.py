"""A description in R."""

from __future__ import annotations

from reportgen.analyses.describe.estimates import DRAWS_AS_IN_R
from reportgen.formula import quote
from reportgen.report.rscript import data_code, script
from reportgen.report.rscript.code import call, column, strings
from reportgen.results.description import Description
from reportgen.spec.job import Job

_TESTS = {
    "t": "t.test({0} ~ {1})",
    "anova": "oneway.test({0} ~ {1}, var.equal = TRUE)",
    "kruskal": "kruskal.test({0}, factor({1}))",
    "chi_squared": "chisq.test(table({0}, {1}))",
    "fisher": "fisher.test(table({0}, {1}))",
}
_SUMMARY = "c(n = sum(!is.na(x)), mean = mean(x, na.rm = TRUE), sd = sd(x, na.rm = TRUE), quantile(x, na.rm = TRUE))"
_ESTIMATES = {
    "se": "sd(x) / sqrt(length(x))",
    "variance": "var(x)",
    "iqr": "IQR(x)",
    "skewness": "mean(scale(x)^3)",
    "kurtosis": "mean(scale(x)^4) - 3",
}
_BOOTSTRAP = """bootstrap <- function(x) {{
  set.seed(1); again <- rbind(replicate({}, estimate(x[sample(length(x), replace = TRUE)])))
  rbind(estimate = estimate(x), se = apply(again, 1, sd), apply(again, 1, quantile, (1 + c(-1, 1) * {}) / 2, TRUE))
}}"""
_WEIGHTED_SUMMARY = """summarize <- function(x, w) {
  known <- !is.na(x) & w > 0; w <- w[known][order(x[known])]; x <- sort(x[known]); n <- sum(w)
  if (!n) return(c(n = 0, mean = NA, sd = NA, q1 = NA, median = NA, q3 = NA))
  if (any(w %% 1 > 0)) w <- w / mean(w)  # weights that are not counts add up to the number of rows
  m <- weighted.mean(x, w); at <- (sum(w) - 1) * c(q1 = 0.25, median = 0.5, q3 = 0.75)
  nth <- function(k) x[pmin(findInterval(k, cumsum(w) - 1e-9) + 1, length(x))]
  quartiles <- (1 - at %% 1) * nth(floor(at)) + at %% 1 * nth(floor(at) + 1)
  c(n = n, mean = m, sd = sqrt(sum(w * (x - m)^2) / (sum(w) - 1)), quartiles)
}"""
_WEIGHTED_CORRELATION = """correlate <- function(x, y, w, ranks) {
  both <- !is.na(x + y); pair <- cbind(x, y)[both, ]; w <- w[both]
  if (ranks) pair <- apply(pair, 2, function(v) (cumsum(rowsum(w, v)) - rowsum(w, v) / 2)[factor(v)])
  cov.wt(pair, w / sum(w), cor = TRUE)$cor[1, 2]
}"""


def write(job: Job, analysis: Description, printed: bool) -> str:
    found, keys = analysis.describe, job.spec.describe
    assert keys is not None
    ends = (("head", found.rows), ("tail", found.last_rows))
    lines = [call(end, f"d[{strings(rows[0].cells)}]", str(len(rows))) for end, rows in ends if rows]
    by, weights = (name and column("d", name) for name in (found.by, found.weights))
    if numbers := list(dict.fromkeys(one.column for one in found.numbers)):
        lines += _WEIGHTED_SUMMARY.splitlines() if weights else [f"summarize <- function(x) {_SUMMARY}"]
        table = f"t({call('sapply', f'lapply(d[{strings(numbers)}], as.numeric)', 'summarize', w=weights)})"
        lines += [f"(numbers <- {table})", *([f"(by_group <- by(d, {by}, function(d) {table}))"] if by else [])]
    for name in dict.fromkeys(one.column for one in found.counts):
        sides = [column("d", name), *filter(None, [by])]
        counts = f"xtabs({weights} ~ {' + '.join(sides)})" if weights else call("table", *sides)
        margin = {"column": "2", "row": "1"}.get(keys.percent) if by else None
        lines += [f"(counts <- {counts})", call("proportions", "counts", margin=margin)]
    lines += [_TESTS[one.test].format(column("d", one.column), by) for one in found.comparisons if one.test]
    if keys.correlations:
        frame = f"d[{strings(dict.fromkeys(name for one in found.correlations for name in (one.first, one.second)))}]"
        matrix = call("cor", frame, use='"pairwise.complete.obs"', method=quote(keys.correlations))
        if weights:
            lines += _WEIGHTED_CORRELATION.splitlines()
            ranks = str(keys.correlations == "spearman").upper()
            matrix = f"sapply({frame}, function(y) sapply({frame}, correlate, y, {weights}, {ranks}))"
        lines.append(f"(correlations <- {matrix})")
        lines += [f"(group_correlations <- by(d, {by}, function(d) {matrix}))"] if by else []
    if found.estimates:
        lines += _estimates(analysis, keys.bootstrap, by)
    return script(data_code(job, analysis.data, printed, complete=False), lines)


def _estimates(analysis: Description, resamples: int | None, by: str | None) -> list[str]:
    found = analysis.describe.estimates
    names, columns = dict.fromkeys(one.statistic for one in found), dict.fromkeys(one.column for one in found)
    each = (f"quantile(x, {n[:-1]} / 100)" if "%" in n else f"{n} = {_ESTIMATES.get(n, f'{n}(x)')}" for n in names)
    lines = [f"estimate <- function(x) {call('c', *each)}"]
    lines += _BOOTSTRAP.format(resamples, analysis.confidence).splitlines() if resamples else []
    if (resamples or 0) * len(columns) * analysis.data.rows_used > DRAWS_AS_IN_R:
        lines.append("# The report drew other resamples, so its errors differ a little.")
    function = "bootstrap" if resamples else "estimate"
    table = f"lapply(d[{strings(columns)}], function(x) if (sum(!is.na(x)) > 1) {function}(x[!is.na(x)]))"
    return [*lines, f"(estimates <- {table})", *([f"by(d, {by}, function(d) {table})"] if by else [])]
