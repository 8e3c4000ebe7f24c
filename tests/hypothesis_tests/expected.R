# Writes expected.json: made-up columns, the keys of a test, and R's answer. Run it in this folder.
set.seed(1); options(warn = -1)
cases <- list()
add <- function(d, keys, t, ..., interval = TRUE) {
  found <- list(statistic = unname(t$statistic), p_value = t$p.value, df = unname(t$parameter[1]), ...)
  if (interval) found <- c(found, conf_low = t$conf.int[1], conf_high = t$conf.int[2])
  if (identical(keys$method, "binomial")) found$df <- NULL
  cases[[length(cases) + 1]] <<- list(columns = d, keys = keys, found = Filter(function(x) length(x) && is.finite(x), found))
}
for (size in list(c(8, 4), c(24, 4), c(24, 0), c(110, 1))) {
  n <- size[1]; untied <- size[2] == 4
  d <- data.frame(x = round(rnorm(n, 0, 3), size[2]), g = rep_len(c("a", "b"), n), h = rep_len(c("p", "q", "r"), n))
  d$y <- round(d$x / 3 + rnorm(n, 1, 3), size[2])
  d$u <- sample(rep_len(c("no", "yes", "yes"), n)); d$v <- sample(rep_len(c("no", "yes"), n))
  d$k <- sample(rep_len(c("k", "l", "m", "m", "n"), n))
  for (side in c("two.sided", "less", "greater")) {
    keys <- function(formula, method, ...) list(formula = formula, method = method, alternative = side, ...)
    add(d, keys("y ~ g", "t", mu = 1), t.test(y ~ g, d, mu = 1, alternative = side))
    add(d, keys("y ~ g", "t", equal_variances = TRUE), t.test(y ~ g, d, var.equal = TRUE, alternative = side))
    add(d, keys("y ~ 1", "t", mu = 2), t.test(d$y, mu = 2, alternative = side))
    add(d, keys("Pair(y, x) ~ 1", "t"), t.test(d$y, d$x, paired = TRUE, alternative = side))
    add(d, keys("y ~ g", "wilcoxon"), wilcox.test(y ~ g, d, alternative = side, conf.int = TRUE), interval = untied)
    add(d, keys("y ~ 1", "wilcoxon", mu = 1), wilcox.test(d$y, mu = 1, alternative = side, conf.int = TRUE), interval = untied)
    add(d, keys("Pair(y, x) ~ 1", "wilcoxon"), wilcox.test(d$y, d$x, paired = TRUE, alternative = side))
    for (method in c("pearson", "spearman", "kendall")) {
      t <- cor.test(d$y, d$x, method = method, alternative = side)
      add(d, keys("y ~ x", method), t, estimate = unname(t$estimate))
    }
    add(d, keys("u ~ g", "fisher"), fisher.test(d$u, d$g, alternative = side), interval = FALSE)
    add(d, keys("u ~ g", "proportion"), prop.test(table(d$g, d$u), alternative = side))
    add(d, keys("u ~ 1", "proportion", shares = list(no = 0.3)), prop.test(table(d$u), p = 0.3, alternative = side))
    add(d, keys("u ~ 1", "binomial", success = "yes"), binom.test(rev(table(d$u)), alternative = side))
  }
  keys <- function(formula, method, ...) list(formula = formula, method = method, ...)
  add(d, keys("y ~ 1", "shapiro"), shapiro.test(d$y))
  add(d, keys("y ~ h", "anova"), oneway.test(y ~ h, d, var.equal = TRUE))
  add(d, keys("y ~ h", "anova", equal_variances = FALSE), oneway.test(y ~ h, d))
  add(d, keys("y ~ h", "kruskal"), kruskal.test(y ~ h, d))
  add(d, keys("y ~ h", "levene"), list(p.value = car::leveneTest(y ~ factor(h), d)[1, 3]))
  add(d, keys("u ~ g", "chi_squared"), chisq.test(d$u, d$g))
  add(d, keys("k ~ h", "chi_squared"), chisq.test(d$k, d$h))
  add(d, keys("k ~ 1", "chi_squared", shares = list(m = 0.4)), chisq.test(table(d$k), p = c(0.2, 0.2, 0.4, 0.2)))
  add(d, keys("k ~ h", "fisher"), fisher.test(d$k, d$h, workspace = 2e7))
  add(d, keys("u ~ v", "mcnemar"), mcnemar.test(d$u, d$v))
}
frames <- unique(lapply(cases, `[[`, "columns"))
sets <- lapply(frames, function(d) list(columns = as.list(d), tests = lapply(Filter(function(one) identical(one$columns, d), cases), `[`, -1)))
jsonlite::write_json(sets, "expected.json", auto_unbox = TRUE, digits = I(12))
