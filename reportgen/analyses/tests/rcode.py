"""The same test in R."""

from __future__ import annotations

from reportgen.analyses.tests.result import Tested
from reportgen.analyses.tests.sample import Sample
from reportgen.formula import find_column, quote
from reportgen.report.rscript import data_code, script
from reportgen.report.rscript.code import call, column, confidence_level, strings, vector, within
from reportgen.report.rscript.rows import column_names
from reportgen.spec.job import Job
from reportgen.table import number_text


def r_code(job: Job, analysis: Tested, printed: bool) -> str:
    sample, test = analysis.sample, analysis.test
    left, *right = (within("d", node) for node in sample.nodes)
    if sample.shape == "factorial":
        return script(data_code(job, analysis.data, printed), _factorial(sample))
    if sample.levels:
        names = column_names(job, analysis.data)
        weights = sample.keys.weights and find_column(sample.keys.weights, names)
        lines = _table(sample, test.method, left, right, weights)
    elif sample.matched_by:
        values, subjects, times = (within("d", node) for node in sample.matched_by)
        lines = [f"wide <- na.omit(tapply({values}, list(factor({subjects}), factor({times})), c))"]
        lines += ["y <- wide[, 1]", "x <- wide[, 2]"] if sample.shape == "paired" else []
    else:
        lines = [f"y <- {left}", *(f"x <- factor({side})" if sample.groups else f"x <- {side}" for side in right)]
    lines.append(f"(test <- {_test(sample, test.method)})")
    if test.variant == "anova":
        lines.append(call("TukeyHSD", "aov(y ~ x)", conf_level=confidence_level(sample.confidence)))
    if test.variant == "kruskal":
        lines.append("pairwise.wilcox.test(y, x)")
    if any(effect.mauchly_w > 0 for effect in test.effects):
        lines.append("mauchly.test(lm(wide ~ 1), X = ~1)")
    if sample.shape == "repeated":
        each = "t" if test.effects else "wilcox"
        lines.append(f"pairwise.{each}.test(c(wide), colnames(wide)[col(wide)], paired = TRUE)")
    return script(data_code(job, analysis.data, printed), lines)


def _factorial(sample: Sample) -> list[str]:
    """The factors are named a, b and c, in the formula's order."""
    assert sample.subjects
    values, subject, *factors = (within("d", node) for node in sample.matched_by)
    inner, outer = (["abc"[i] for i in some] for some in (sample.subjects.within, sample.subjects.between))
    columns = (f"{name} = factor({factor})" for name, factor in zip("abc", factors, strict=False))
    return [
        f"long <- {call('data.frame', f'y = {values}', f'subject = factor({subject})', *columns)}",
        f"wide <- na.omit(with(long, tapply(y, list(subject, {call('interaction', *inner)}), c)))",
        "subjects <- long[match(rownames(wide), long$subject), ]",
        f"measures <- expand.grid(lapply(long[{strings(inner)}], levels))",
        f"fit <- lm(wide ~ {outer[0] if outer else 1}, subjects)",
        f"(test <- summary(car::Anova(fit, idata = measures, idesign = ~ {' * '.join(inner)}), multivariate = FALSE))",
    ]


def _table(sample: Sample, method: str, left: str, right: list[str], weights: str | None) -> list[str]:
    levels = list(sample.levels)
    if method in ("proportion", "binomial"):
        levels.insert(0, levels.pop(sample.success))
    lines = [f"y <- factor({left}, {strings(levels)})"]
    lines += [f"x <- factor({side}, {strings(sample.groups)})" for side in right]
    counted = column("d", weights) + " " if weights else ""
    return [*lines, f"(counts <- xtabs({counted}~ {'y + x' if right else 'y'}))"]


def _test(sample: Sample, method: str) -> str:
    keys = sample.keys
    sided = {"alternative": None if keys.alternative == "two_sided" else quote(keys.alternative)}
    sided["conf_level"] = confidence_level(sample.confidence)
    mu, correct = number_text(keys.mu) if keys.mu else None, None if keys.correct else "FALSE"
    values = {"one": "y", "paired": "y, x, paired = TRUE"}.get(sample.shape, "y ~ x")
    shares = [number_text(share) for share in sample.expected[:, 0] / sample.counts.sum()] if keys.shares else []
    share = shares[sample.success] if shares else None
    calls = {
        "t": call("t.test", values, mu=mu, var_equal="TRUE" if keys.equal_variances else None, **sided),
        "wilcoxon": call("wilcox.test", values, mu=mu, conf_int="TRUE", **sided),
        "shapiro": call("shapiro.test", "y - x" if sample.shape == "paired" else "y"),
        "anova": call("oneway.test", values, var_equal=None if keys.equal_variances is False else "TRUE"),
        "kruskal": call("kruskal.test", values),
        "levene": "oneway.test(abs(y - ave(y, x, FUN = median)) ~ x, var.equal = TRUE)",
        "variance": call("var.test", values, **sided),
        "repeated_anova": 'anova(lm(wide ~ 1), X = ~1, test = "Spherical")',
        "friedman": "friedman.test(wide)",
        "chi_squared": call("chisq.test", "counts", p=vector(shares) if shares else None, correct=correct),
        "fisher": call("fisher.test", "counts", workspace="2e7" if sample.counts.size > 4 else None, **sided),
        "mcnemar": call("mcnemar.test", "counts", correct=correct),
        "proportion": call("prop.test", "t(counts)", p=share, correct=correct, **sided),
        "binomial": call("binom.test", "counts", p=share, **sided),
    }
    return calls.get(method) or call("cor.test", "y", "x", method=quote(method), **sided)
