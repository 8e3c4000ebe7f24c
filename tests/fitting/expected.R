# Writes expected.json: the data, and R's answers for it. Usage, in this folder: Rscript expected.R
suppressMessages({library(MASS); library(splines); library(sandwich); library(car); library(mgcv)})
options(useFancyQuotes = FALSE, width = 200)
set.seed(7)
n <- 60
d <- data.frame(x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 2), g = sample(c("a", "b", "c"), n, TRUE),
                h = sample(c("u", "v"), n, TRUE), w = sample(1:4, n, TRUE), site = rep(1:12, 5), trials = sample(3:12, n, TRUE))
eta <- with(d, 0.25 * (x - 5) + 0.4 * z + 0.5 * (g == "b"))
d <- transform(d, y = round(rgamma(n, 6, 6 / exp(1 + eta)), 3), count = rnbinom(n, 3, mu = exp(1.5 + eta)),
               yes = rbinom(n, 1, plogis(eta)), wins = rbinom(n, trials, plogis(eta)), wave = round(sin(x) + rnorm(n, 0, 0.3), 3),
               xz = x + z, w0 = replace(w, c(2, 9, 30), 0), rare = replace(h, 4:5, c("a", "x")), fold = rep(0:3, 15))
d$answer <- ifelse(d$yes == 1, "yes", "no")

case <- function(formula, ..., rows = n) list(formula = formula, options = list(...), rows = rows)
fit_of <- function(m, data) {
  o <- m$options
  data$answer <- factor(data$answer)
  arguments <- c(list(as.formula(m$formula), data = quote(data)), if (!is.null(o$weights)) list(weights = as.name(o$weights)))
  if (is.null(o$family)) return(do.call("lm", arguments))
  if (o$family == "negative_binomial") return(do.call("glm.nb", arguments))
  do.call("glm", c(arguments, list(family = do.call(sub("gamma", "Gamma", o$family), as.list(c(link = o$link))))))
}
answer <- function(cases, what) lapply(cases, function(m) c(m, what(m, fit_of(m, d[1:m$rows, ]))))
terms_of <- function(a) I(a[[ncol(a)]][!trimws(rownames(a)) %in% c("Residuals", "NULL") & !is.na(a$Df) & a$Df > 0])

generalized <- list(
  case("yes ~ x + z + g", family = "binomial"), case("answer ~ x * h", family = "binomial", link = "probit"),
  case("cbind(wins, trials - wins) ~ x + g", family = "binomial", link = "cloglog", weights = "w"),
  case("wins/trials ~ x + z", family = "binomial", weights = "trials"), case("cbind(wins, trials - wins) ~ x", family = "quasibinomial"),
  case("count ~ x + g + offset(log(trials))", family = "poisson"), case("count ~ x + z", family = "poisson", link = "sqrt"),
  case("count ~ x + z + xz", family = "quasipoisson", weights = "w0"), case("y ~ z + h", family = "gamma"),
  case("y ~ x + z", family = "gamma", link = "log", weights = "w"), case("count ~ x + g", family = "negative_binomial"),
  case("y ~ x + z", family = "gaussian", link = "log"))
linear <- list(
  case("y ~ x * g + z"), case("log(y) ~ poly(x, 2) + g * h", weights = "w"), case("y ~ x + z + xz + g"), case("y ~ 0 + g + x"),
  case("y ~ x + g", weights = "w0"), case("y ~ x + offset(z)"))
printed <- list(
  case("y ~ 1"), case("y ~ 0"), case("I(y * 1e+12) ~ x + I(z/1e+06)"), case("I(y/1e+09) ~ I(x * 1e+07) + z"), case("y ~ x + z", rows = 6),
  case("y ~ x + z", rows = 3), case("I(100 + x + z/100) ~ x + h"), case("y ~ 0 + x", weights = "w"), case("count ~ x", family = "poisson", rows = 6),
  case("count ~ 1", family = "poisson"), case("yes ~ 0 + x", family = "binomial"))

summaries <- answer(c(linear, printed, generalized), function(m, fit) {
  lines <- sub(" +$", "", capture.output(print(summary(fit))))
  list(text = trimws(paste(lines[-seq_len(which(lines == "")[2])], collapse = "\n")), names = I(as.character(names(coef(fit)))),
       estimates = I(unname(coef(fit))), errors = I(unname(sqrt(diag(vcov(fit))))), aic = AIC(fit), bic = BIC(fit))
})
tests <- answer(c(linear, generalized), function(m, fit) {
  test <- if (isTRUE(m$options$family %in% c("binomial", "poisson", "negative_binomial"))) c("Chisq", "LR") else c("F", "F")
  list(type1 = terms_of(anova(fit, test = test[1])), type2 = terms_of(if (is.null(m$options$family)) Anova(fit) else Anova(fit, test.statistic = test[2])),
       limits = unname(t(confint(fit))), leverage = unname(hatvalues(fit)))
})
robust <- answer(unlist(lapply(list("HC0", "HC1", "HC2", "HC3", list(cluster = "site")), function(errors) list(
  case("y ~ x * h + z", std_errors = errors, weights = "w"), case("count ~ x + g", std_errors = errors, family = "poisson"),
  case("y ~ x + z", std_errors = errors, family = "gamma", link = "log"))), recursive = FALSE), function(m, fit) {
  errors <- m$options$std_errors
  v <- if (is.list(errors)) vcovCL(fit, d$site, type = "HC1") else vcovHC(fit, errors)
  wald <- if (is.null(m$options$family)) Anova(fit, vcov. = v) else Anova(fit, vcov. = v, test.statistic = "Wald")
  slopes <- coef(fit)[-1]
  list(errors = unname(sqrt(diag(v))), overall = c(slopes %*% solve(v[-1, -1], slopes)) / length(slopes),
       type2 = head(if (is.null(wald$F)) wald$Chisq / wald$Df else wald$F, length(labels(terms(fit)))))
})
folds <- answer(list(
  case("y ~ x + g"), case("y ~ poly(x, 3) + g"), case("y ~ ns(x, 3) + z"), case("y ~ x + rare"), case("y ~ poly(x, 2) + rare", weights = "w"),
  case("y ~ x + z + xz + offset(z)", weights = "w0"), case("y ~ z + I(x > 8.8) + as.numeric(site + fold == 1)"), case("yes ~ x + g", family = "binomial"),
  case("count ~ x + rare", family = "poisson"), case("y ~ bs(x, 4)", family = "gamma", link = "log"), case("count ~ x", family = "negative_binomial")
), function(m, fit) {
  one <- function(part, row) tryCatch(predict(part, d[row, ], type = "response"), error = function(e) NA_real_)
  parts <- lapply(0:3, function(k) fit_of(m, d[d$fold != k, ]))
  list(coefficients = lapply(parts, function(part) as.list(coef(part))),
       k_fold = sapply(1:n, function(row) unname(one(parts[[d$fold[row] + 1]], row))),
       loo = sapply(1:n, function(row) unname(one(fit_of(m, d[-row, ]), row))))
})
nested <- lapply(list(
  list(case("y ~ x"), case("y ~ poly(x, 3) + g")), list(case("y ~ h"), case("y ~ 0 + g:h")),
  list(case("yes ~ x", family = "binomial"), case("yes ~ x + g", family = "binomial")),
  list(case("count ~ x", family = "quasipoisson"), case("count ~ x + z", family = "quasipoisson")),
  list(case("count ~ x", family = "negative_binomial"), case("count ~ x + z", family = "negative_binomial"))), function(pair) {
  a <- anova(fit_of(pair[[1]], d), fit_of(pair[[2]], d), test = if (isTRUE(pair[[1]]$options$family %in% c("binomial", "negative_binomial"))) "Chisq" else "F")
  c(pair[[1]], larger = pair[[2]]$formula, p_value = a[2, ncol(a)])
})
smooths <- Map(function(m, family) {
  fit <- gam(as.formula(m$formula), family, d, method = "REML")
  c(m, list(fitted = unname(fitted(fit)), errors = c(unname(predict(fit, se.fit = TRUE)$se.fit)), edf = sum(fit$edf)))
}, list(case("wave ~ s(x) + g"), case("wave ~ s(x, k = 15) + s(z)"), case("wins ~ s(x) + offset(log(trials))", family = "poisson"), case("yes ~ s(x)", family = "binomial"),
        case("y ~ s(x) + z", family = "gamma", link = "log"), case("count ~ s(x)", family = "negative_binomial")),
   list(gaussian(), gaussian(), poisson(), binomial(), Gamma("log"), nb()))

jsonlite::write_json(list(data = as.list(d), summaries = summaries, tests = tests, robust = robust, folds = folds, nested = nested, smooths = smooths),
                     "expected.json", auto_unbox = TRUE, digits = I(10), na = "null")
