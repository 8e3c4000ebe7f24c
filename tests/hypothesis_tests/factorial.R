# Writes factorial.json: made-up repeated measures on several factors, and R's answers. Run it in this folder.
set.seed(3); options(warn = -1)
designs <- list(list("a * b", "a * b", "1", 7), list("g * a", "a", "g", 11), list("a * g * b", "a * b", "g", 10))
sets <- lapply(designs, function(design) {
  n <- design[[4]]; within <- all.vars(reformulate(design[[2]]))
  measures <- expand.grid(list(a = c("a1", "a2", "a3"), b = c("b1", "b2"))[within]); k <- nrow(measures)
  g <- factor(rep_len(c("g1", "g2", "g3", "g1"), n))
  wide <- round(matrix(rnorm(n * k, rep(1:k / 2, each = n), rep(1:k, each = n)), n) + rnorm(n) + as.integer(g), 2)
  d <- data.frame(y = c(wide), id = factor(row(wide)), g = g[row(wide)], measures[col(wide), , drop = FALSE])
  fit <- lm(reformulate(design[[3]], "wide"))
  found <- summary(car::Anova(fit, idata = measures, idesign = reformulate(design[[2]])), multivariate = FALSE)
  strata <- summary(aov(as.formula(sprintf("y ~ %s + Error(id / (%s))", design[[1]], design[[2]])), d))
  key <- function(term) paste(sort(strsplit(trimws(term), ":")[[1]]), collapse = ":")
  effects <- list()
  for (stratum in strata) for (i in seq_len(nrow(table <- stratum[[1]]) - 1)) {
    error <- table[nrow(table), ]
    effects[[key(rownames(table)[i])]] <- list(
      sum_sq = table[i, 2], error_sum_sq = error[[2]], uncorrected_df = table[i, 1], uncorrected_df2 = error[[1]],
      statistic = table[i, 4], uncorrected_p_value = table[i, 5], p_value = table[i, 5]
    )
  }
  for (term in rownames(found$pval.adjustments)) {
    corrected <- c(found$pval.adjustments[term, 1:2], found$sphericity.tests[term, ])
    effects[[key(term)]][c("epsilon", "p_value", "mauchly_w", "mauchly_p_value")] <- corrected
  }
  list(formula = paste("y ~", design[[1]]), columns = as.list(d), effects = effects)
})
jsonlite::write_json(sets, "factorial.json", auto_unbox = TRUE, digits = I(12))
