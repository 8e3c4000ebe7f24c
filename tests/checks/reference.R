# Writes reference.json: simulated data, and what R's own tests say of models fitted to it.
# Run from this folder: Rscript reference.R
suppressMessages({library(car); library(lmtest); library(splines)})
set.seed(42)

simulate <- function(n) {
  d <- data.frame(x = round(runif(n, 1, 9), 2), g = sample(rep_len(c("a", "b", "c"), n)), w = round(runif(n, 0.5, 3), 1))
  d$z <- round(0.6 * d$x + rnorm(n), 2)
  d$t <- sample(n)
  d$y <- round(2 + d$x + 0.08 * d$x^2 - d$z + (d$g == "b") + rnorm(n, sd = 0.3 * d$x), 2)
  d$k <- rpois(n, exp(0.3 + 0.2 * d$x + rnorm(n, sd = 0.4)))
  d$hit <- rbinom(n, 1, plogis(d$x / 2 - d$z / 3 - 1.5))
  d
}
data <- list(tiny = simulate(5), small = simulate(11), medium = simulate(40), large = simulate(130))

test <- function(t) list(statistic = unname(t$statistic), p_value = unname(t$p.value))
inflation <- function(fit) {
  if (length(attr(terms(fit), "term.labels")) > 1) as.list(as.matrix(suppressMessages(vif(fit)))[, 1])
}

linear <- function(name, formula) {
  d <- data[[name]]
  fit <- lm(as.formula(formula), d)
  list(data = name, model = list(formula = formula), vif = inflation(fit), max_cooks_distance = max(cooks.distance(fit)),
       tests = list(reset = test(resettest(fit)), breusch_pagan = test(bptest(fit)),
                    shapiro_wilk = test(shapiro.test(resid(fit))),
                    durbin_watson = test(dwtest(fit, alternative = "two.sided", iterations = 100))))
}

# A weighted fit is tested as the plain fit of its rows times the roots of their weights.
weighted <- function(d = data$medium, s = sqrt(d$w)) {
  fit <- lm(y ~ x + z, d, weights = w)
  plain <- lm(I(s * y) ~ 0 + s + I(s * x) + I(s * z), d)
  added <- anova(fit, lm(y ~ x + z + I(fitted(fit)^2) + I(fitted(fit)^3), d, weights = w))
  list(data = "medium", model = list(formula = "y ~ x + z", weights = "w"), vif = inflation(fit),
       max_cooks_distance = max(cooks.distance(fit)),
       tests = list(reset = list(statistic = added$F[2], p_value = added$`Pr(>F)`[2]),
                    breusch_pagan = test(bptest(plain, ~ s + I(s * x) + I(s * z), data = d)),
                    shapiro_wilk = test(shapiro.test(weighted.residuals(fit))),
                    durbin_watson = test(dwtest(plain, alternative = "two.sided", iterations = 100))))
}

general <- function(formula, family) {
  fit <- glm(as.formula(formula), family, data$large)
  pearson <- sum(residuals(fit, "pearson")^2)
  dispersion <- list(statistic = pearson / df.residual(fit), p_value = pchisq(pearson, df.residual(fit), lower.tail = FALSE))
  list(data = "large", model = list(formula = formula, family = family), vif = inflation(fit),
       max_cooks_distance = max(cooks.distance(fit)), tests = if (family != "binomial") list(overdispersion = dispersion))
}

jsonlite::write_json(list(
  data = lapply(data, as.list),
  cases = list(
    linear("tiny", "y ~ x"), linear("small", "y ~ x + z"), linear("medium", "y ~ x + z + g"),
    linear("medium", "y ~ x * g + z"), linear("large", "y ~ poly(x, 2) + z + g"), linear("large", "y ~ x + I(x^2) + z"),
    linear("large", "y ~ ns(x, df = 3) + g"), weighted(),
    general("k ~ x + z + g", "poisson"), general("k ~ x + z", "quasipoisson"), general("hit ~ x + z + g", "binomial")),
  in_time = test(dwtest(y ~ x + z, order.by = ~ t, data = data$medium, alternative = "two.sided", iterations = 100))
), "reference.json", auto_unbox = TRUE, digits = I(13), null = "null")
