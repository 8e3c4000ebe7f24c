# Writes cox.json: made-up rows with tied times, and what R finds in them. Run it in this folder.
library(survival); set.seed(4); n <- 90
d <- data.frame(x = round(rnorm(n), 2), g = sample(c("a", "b", "c"), n, TRUE), site = sample(c("p", "q"), n, TRUE), id = rep(1:30, 3))
d$time <- ceiling(10 * rexp(n, exp(0.6 * d$x + 0.5 * (d$g == "b")))); d$status <- rbinom(n, 1, 0.75)
new <- data.frame(x = c(0.5, -1), g = c("b", "c"), site = "p", id = 1)
models <- lapply(c("x + g", "x * g + strata(site)", "x + g + cluster(id)", "g + offset(x)"), function(terms) {
  fit <- coxph(as.formula(paste("Surv(time, status) ~", terms)), d)
  list(terms = terms, estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))), aic = AIC(fit),
       concordance = unname(fit$concordance["concordance"]), zph = unname(cox.zph(fit)$table["GLOBAL", "chisq"]))
})
plain <- coxph(Surv(time, status) ~ x + g, d); curves <- summary(survfit(Surv(time, status) ~ g, d))$table
jsonlite::write_json(list(rows = d, new = new, models = models, risk = unname(predict(plain, new, type = "risk")),
  summary = capture.output(summary(plain))[-(1:2)], medians = unname(curves[, c("median", "0.95LCL", "0.95UCL")]),
  in_order = anova(coxph(Surv(time, status) ~ x * g + site, d))$Chisq[-1],
  square = coxph(Surv(time, status) ~ x + g + I(x^2), d, init = c(coef(plain), 0), iter.max = 0)$score,
  log_rank = survdiff(Surv(time, status) ~ g, d)$chisq), "cox.json", dataframe = "columns", digits = NA, auto_unbox = TRUE, na = "null")
