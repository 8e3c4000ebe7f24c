# Writes validation.json: Rscript validation.R, in this folder.
suppressMessages({library(pROC); library(survival); library(sandwich)})
set.seed(11)
n <- 160
d <- data.frame(x = round(rnorm(n), 1), z = round(rnorm(n), 1), g = rep(1:40, each = 4), w = round(runif(n, .5, 3), 2),
                trials = sample(1:5, n, TRUE), set = rep(c("train", "test"), each = n / 2), fold = rep(1:4, n / 4))
d$y <- rbinom(n, 1, plogis(d$x + .4 * d$z - .4)); d$hits <- rbinom(n, d$trials, plogis(d$x))
d$v <- round(d$x + rnorm(n), 2); d$t <- round(rexp(n, exp(d$x)), 2) + .01
train <- d[d$set == "train", ]; test <- d[d$set == "test", ]
exact <- glm.control(1e-14, 50)
wald <- function(m, k, V = vcov(m), q = qnorm(.975)) unname(coef(m)[k] + c(0, -q, q) * sqrt(V[k, k]))
share <- function(x) c(mean(x), prop.test(sum(x), length(x), correct = FALSE)$conf.int)
logged <- function(loss) mean(loss) * exp(c(0, -1, 1) * qt(.975, length(loss) - 1) * sd(loss) / sqrt(length(loss)) / mean(loss))
slope <- function(y, eta, w = NULL) suppressWarnings(glm(y ~ eta, binomial, weights = w, control = exact))
binary <- function(y, eta) {
  p <- plogis(eta); up <- p > .4
  list(scores = list(auc = c(ci.auc(roc(y, round(eta, 10), direction = "<", quiet = TRUE)))[c(2, 1, 3)],
                     accuracy = share(up == y), brier = logged((y - p)^2), calibration_slope = wald(slope(y, eta), 2),
                     calibration_intercept = wald(glm(y ~ offset(eta), binomial, control = exact), 1)),
       at_threshold = list(sensitivity = share(up[y == 1]), specificity = share(!up[y == 0]), ppv = share(y[up]), npv = share(1 - y[!up])),
       net_benefit = sapply(1:99 / 100, function(t) mean(y * (p > t) - (1 - y) * (p > t) * t / (1 - t))))
}
eta <- predict(glm(y ~ x, binomial, train), test)
counted <- predict(glm(cbind(hits, trials - hits) ~ x, binomial, train), test)
each <- c(test$hits, test$trials - test$hits)
weighted <- slope(test$y, predict(suppressWarnings(glm(y ~ x, binomial, train, weights = w)), test), test$w)
errors <- test$v - predict(lm(v ~ x, train), test)
C <- concordance(coxph(Surv(t, y) ~ x, train), newdata = test)

auc_of <- function(m, rows) c(auc(roc(rows$y, round(predict(m, rows), 10), direction = "<", quiet = TRUE)))
choose <- function(rows) {
  formulas <- list(y ~ x, y ~ x + z)
  loss <- sapply(formulas, function(f) sum(sapply(1:4, function(k) {
    held <- rows[rows$fold == k, ]
    -sum(dbinom(held$y, 1, predict(glm(f, binomial, rows[rows$fold != k, ]), held, "response"), log = TRUE))
  })))
  glm(formulas[[which.min(loss)]], binomial, rows)
}
set.seed(1)
gaps <- replicate(20, {
  rows <- d[sample(n, replace = TRUE), ]; m <- choose(rows)
  c(auc_of(m, rows) - auc_of(m, d), 1 - coef(slope(d$y, predict(m, d)))[[2]], length(coef(m)) == 3)
})
jsonlite::write_json(digits = 10, auto_unbox = TRUE, path = "validation.json", list(
  data = as.list(d), plain = binary(test$y, eta), trials = binary(rep(rep(1:0, each = n / 2), each), rep(c(counted, counted), each)),
  grouped_slope = wald(weighted, 2, vcovCL(weighted, test$g, "HC0"), qt(.975, 19)),
  rmse = sqrt(logged(errors^2)), mae = logged(abs(errors)), concordance = C$concordance + c(0, -1, 1) * qnorm(.975) * sqrt(C$var),
  martingale = unname(residuals(coxph(Surv(t, y) ~ x + strata(fold), d))),
  optimism = list(auc = mean(gaps[1, ]), calibration_slope = mean(gaps[2, ]), wins = sum(gaps[3, ]))))
