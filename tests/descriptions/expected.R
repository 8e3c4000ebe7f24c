# Writes expected.json: made-up columns with gaps, and R's summaries of them. Run it in this folder.
set.seed(2); options(warn = -1); n <- 60
d <- data.frame(x = round(rnorm(n, 50, 9), 1), g = sample(c("a", "b"), n, TRUE), h = sample(c("p", "q", "r"), n, TRUE))
d$y <- round(d$x / 10 + rexp(n)); d$u <- sample(c("no", "yes"), n, TRUE); d$w <- sample(0:4, n, TRUE)
d$rare <- rep(c("no", "yes"), c(n - 5, 5)); d$x[c(3, 17)] <- NA; d$y[8] <- NA; d$u[c(5, 40)] <- NA
summarize <- function(x) c(sum(!is.na(x)), sum(is.na(x)), mean(x, na.rm = TRUE), sd(x, na.rm = TRUE), quantile(x, na.rm = TRUE))
described <- function(d) list(
  numbers = unname(c(summarize(d$x), unlist(tapply(d$x, d$g, summarize)))),
  counts = c(table(d$u), table(d$u, d$g)),
  pearson = cor(d$x, d$y, use = "complete.obs"), spearman = cor(d$x, d$y, use = "complete.obs", method = "spearman"))
means <- tapply(d$x, d$g, mean, na.rm = TRUE); p <- proportions(table(d$u, d$g), 2)[1, ]
percents <- function(margin) unname(round(100 * proportions(table(d$u, d$g), margin)["yes", ], 1))
jsonlite::write_json(list(
  columns = as.list(d), plain = described(d), weighted = described(d[rep(1:n, d$w), ]),
  percents = list(row = percents(1), column = percents(2), total = percents(NULL)),
  p_values = list(
    g = c(t.test(x ~ g, d)$p.value, kruskal.test(y ~ g, d)$p.value, chisq.test(d$u, d$g)$p.value, fisher.test(d$rare, d$g)$p.value),
    h = c(anova(lm(x ~ h, d))$P[1], kruskal.test(y ~ h, d)$p.value, chisq.test(d$u, d$h)$p.value, chisq.test(d$rare, d$h)$p.value)),
  standardized = unname(abs(c(diff(means) / sqrt(mean(tapply(d$x, d$g, var, na.rm = TRUE))), diff(p) / sqrt(mean(p * (1 - p)))))),
  paired = list(t = t.test(d$x, d$y, paired = TRUE)$statistic, wilcoxon = wilcox.test(d$x, d$y, paired = TRUE)$statistic)
), "expected.json", auto_unbox = TRUE, digits = I(12), na = "null")
