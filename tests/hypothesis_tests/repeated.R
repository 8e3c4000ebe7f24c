# Writes repeated.json: made-up repeated measures, and R's answers. Run it in this folder.
set.seed(2); options(warn = -1)
sets <- lapply(list(c(9, 3, 4), c(6, 4, 4), c(14, 5, 0), c(60, 4, 1)), function(size) {
  n <- size[1]; k <- size[2]
  wide <- round(matrix(rnorm(n * k, rep(1:k / 2, each = n), rep(1:k, each = n)), n) + rnorm(n), size[3])
  d <- data.frame(y = c(wide), time = letters[col(wide)], id = c(row(wide)))
  a <- anova(lm(wide ~ 1), X = ~1, test = "Spherical"); m <- mauchly.test(lm(wide ~ 1), X = ~1); f <- friedman.test(wide)
  pairs <- function(test) c(na.omit(c(test(d$y, d$time, paired = TRUE)$p.value)))
  list(
    columns = as.list(d), mauchly = unname(c(m$statistic, m$p.value)), uncorrected = a$`Pr(>F)`[1],
    repeated_anova = c(a$F[1], a$`G-G Pr`[1], pairs(pairwise.t.test)),
    friedman = unname(c(f$statistic, f$p.value, pairs(pairwise.wilcox.test)))
  )
})
jsonlite::write_json(sets, "repeated.json", auto_unbox = TRUE, digits = I(12))
