# Writes mixed.json: made-up rows in unbalanced groups, and what R finds in them. Run it in this folder.
suppressMessages(library(lmerTest)); set.seed(3); n <- 150; options(width = 200)
d <- data.frame(x = round(rnorm(n), 2), f = sample(c("a", "b", "c"), n, TRUE), g = sample(15, n, TRUE),
                h = sample(letters[1:6], n, TRUE), k = sample(c("p", "q"), n, TRUE), w = sample(4, n, TRUE))
eta <- with(d, x * (0.5 + 0.6 * rnorm(15)[g]) + (f == "b") + rnorm(15)[g] + rnorm(6)[factor(h)] + 0.7 * rnorm(30)[interaction(g, k)])
d$y <- round(eta + rnorm(n), 2); d$hits <- rbinom(n, d$w, plogis(eta)); d$count <- rpois(n, d$w * exp(eta / 2))
new <- data.frame(x = c(0.5, -1, 1), f = c("b", "c", "a"), g = c(2, 99, 3), h = c("a", "b", "z"), k = "p", w = 2)
tight <- list(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
fit <- function(formula, family = "gaussian", weights = NULL) {
  d$prior <- if (is.null(weights)) 1 else d[[weights]]; formula <- as.formula(formula)
  if (family == "gaussian") lmer(formula, d, weights = prior, control = do.call(lmerControl, tight))
  else glmer(formula, d, family, control = do.call(glmerControl, c(tight, tolPwrss = 1e-13)))
}
models <- lapply(list(
  list(formula = "y ~ x + f + (x | g) + (1 | h)"), list(formula = "y ~ x + (x || g)", weights = "w"),
  list(formula = "y ~ f + (1 | g / k)"), list(formula = "y ~ x + (1 | g:k) + (x | g) + (1 | h)"),
  list(formula = "cbind(hits, w - hits) ~ x + f + (x | g)", family = "binomial"),
  list(formula = "count ~ x + offset(log(w)) + (1 | g) + (1 | h)", family = "poisson")), function(keys) {
  m <- do.call(fit, keys); v <- subset(as.data.frame(VarCorr(m)), is.na(var2) & grp != "Residual")
  list(keys = keys, table = unname(coef(summary(m))), sd = v$sdcor, log_likelihood = c(logLik(m)), aic = AIC(refitML(m)),
       predicted = unname(predict(m, new, type = "response", allow.new.levels = TRUE)))
})
full <- fit("y ~ x + f + (x | g) + (1 | h)"); modes <- ranef(full)$h
pairs <- summary(pairs(emmeans::emmeans(full, "f", lmer.df = "satterthwaite", data = d), reverse = TRUE))
jsonlite::write_json(list(rows = d, new = new, models = models, summary = capture.output(print(summary(full), correlation = FALSE)),
  anova = unname(as.matrix(anova(full, type = 2)[, 4:6])), nested = anova(fit("y ~ x + (1 | g) + (1 | h)"), full)$Chisq[2],
  modes = sort(modes[, 1]), mode_sds = sqrt(c(attr(modes, "postVar")))[order(modes[, 1])], leverage = unname(hatvalues(full)),
  pairs = cbind(pairs$df, pairs$p.value)), "mixed.json", dataframe = "columns", digits = I(9), auto_unbox = TRUE)
