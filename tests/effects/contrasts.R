# Writes contrasts.json: simulated rows, and R's answers for the comparisons that a report words.
library(jsonlite)
library(sandwich)
set.seed(4)
n <- 80
d <- data.frame(x = round(runif(n, 1, 9), 1), z = round(rnorm(n, 50, 10)), g = sample(c("a", "b"), n, TRUE))
d$y <- round(10 + d$x * (1 + (d$g == "b")) + 0.1 * d$z + rnorm(n, 0, d$x / 2), 2)
d$won <- rbinom(n, 1, plogis(-2 + 0.45 * d$x))

limits <- function(value, error, critical) value + c(0, -1, 1) * critical * error
slope_in_b <- function(fit, v) {
  w <- as.numeric(names(coef(fit)) %in% c("x", "x:gb"))
  limits(sum(w * coef(fit)), sqrt(c(w %*% v %*% w)), qt(0.975, fit$df.residual))
}

crossed <- lm(y ~ x * g + z, d)
logistic <- glm(won ~ x + z, binomial, d)
probit <- glm(won ~ x + z, binomial("probit"), d)
# With b as the baseline, its slope is one coefficient, which confint() can profile.
from_b <- glm(won ~ x * relevel(factor(g), "b"), binomial, d)
start <- floor(median(d$x))
rows <- cbind(1, c(start, start + 1), median(d$z))
eta <- c(rows %*% coef(probit))
gradient <- dnorm(eta[2]) * rows[2, ] - dnorm(eta[1]) * rows[1, ]

write_json(list(
  data = as.list(d),
  slope = slope_in_b(crossed, vcov(crossed)),
  robust_slope = slope_in_b(crossed, vcovHC(crossed, "HC3")),
  odds_ratio = unname(exp(c(coef(logistic)["x"], confint(logistic)["x", ]))),
  odds_ratio_in_b = unname(exp(c(coef(from_b)["x"], confint(from_b)["x", ]))),
  probit_start = start,
  probit = limits(diff(pnorm(eta)), sqrt(c(gradient %*% vcov(probit) %*% gradient)), qnorm(0.975)),
  unadjusted = unname(coef(lm(y ~ g, d))[2]),
  powers = unname(coef(lm(y ~ x + I(x^2) + I(x^3), d))),
  added_x = unname(resid(lm(x ~ z + g, d))),
  added_y = unname(resid(lm(y ~ z + g, d)))
), "contrasts.json", digits = 10, auto_unbox = TRUE)
