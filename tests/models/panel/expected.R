# Writes rows.csv and expected.json: Rscript expected.R
suppressMessages({library(AER); library(jsonlite)})
set.seed(1); n <- 150
d <- data.frame(firm = sample(20, n, TRUE), year = sample(2001:2005, n, TRUE), g = sample(c("a", "b", "c"), n, TRUE),
                z1 = rnorm(n), z2 = rnorm(n), z3 = rnorm(n), w = runif(n, 0.5, 3))
d$year <- d$year + 10 * (d$firm > 15)  # two sets of firms that share no year
d$firm[1] <- 21                        # a firm of one row
d$region <- d$firm %% 4; u <- rnorm(n)
d$x <- d$z1 + d$z2 + u + d$firm / 10; d$v <- d$z3 - d$z1 + rnorm(n)
d$y <- d$x - d$v + (d$g == "b") + sin(d$firm) + d$year %% 3 + u + rnorm(n) * (1 + abs(d$z1))
d <- data.frame(lapply(d, function(x) if (is.numeric(x)) round(x, 3) else x))
write.csv(d, "rows.csv", row.names = FALSE, quote = FALSE)
d <- d[-1, ]  # its leverage of 1 leaves sandwich's HC3 undefined
errors <- list(classical = vcov, HC1 = function(m) vcovHC(m, type = "HC1"), HC3 = function(m) vcovHC(m, type = "HC3"),
               cluster = function(m) vcovCL(m, d$firm, type = "HC1"))
# Without aliased columns, which ivreg's tests cannot take.
levels <- model.matrix(~ factor(firm) + factor(year), d); levels <- levels[, !is.na(coef(lm(d$y ~ 0 + levels)))][, -1]
fits <- list(
  one = lm(y ~ x + v + g + factor(firm), d),
  two = lm(y ~ x + v + g + factor(firm) + factor(year), d, weights = w),
  three = lm(y ~ x + v + g + factor(firm) + factor(year) + factor(region), d),
  iv = ivreg(y ~ x + v + g | v + g + z1 + z2, data = d),
  iv_weighted = ivreg(y ~ x + v + g | v + g + z1 + z2, data = d, weights = w),
  iv_both = ivreg(y ~ x + v + g + levels | g + z1 + z2 + z3 + levels, data = d))
shown <- c("x", "v", "gb", "gc")
answers <- lapply(fits, function(m) {
  s <- summary(m); iv <- inherits(m, "ivreg")
  list(estimate = unname(coef(m)[shown]), df_residual = m$df.residual, r_squared = s$r.squared,
       adj_r_squared = s$adj.r.squared, sigma = s$sigma, aic = if (iv) NA else AIC(m),
       std_error = lapply(errors, function(f) unname(sqrt(diag(f(m)))[shown])),
       tests = if (iv) lapply(errors[1:2], function(f) unname(summary(m, vcov. = f, diagnostics = TRUE)$diagnostics[, 3])))
})
answers$two$within_r_squared <- 1 - deviance(fits$two) / deviance(update(fits$two, . ~ factor(firm) + factor(year)))
answers$two$predictions <- unname(suppressWarnings(predict(fits$two, d[1:3, ], interval = "prediction", weights = 1)))
answers$joint <- as.list(drop1(fits$two, ~ factor(year) + factor(firm), test = "F")[-1, c("Df", "F value", "Pr(>F)")])
linked <- lm(y ~ x + v + g + factor(firm) + factor(year %% 10), d, weights = w)
years <- diag(length(coef(linked)))[grep("year", names(coef(linked))), ]
answers$robust_joint <- lapply(errors, function(f) linearHypothesis(linked, years, vcov. = f(linked))$F[2])
write_json(answers, "expected.json", digits = 12, auto_unbox = TRUE, na = "null")
