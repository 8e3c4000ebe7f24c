# Writes classes.json: made-up rows with frequency weights, and what R finds in them. Run it in this folder.
library(MASS); library(nnet); set.seed(6); n <- 150
d <- data.frame(x = round(rnorm(n), 2), z = round(runif(n), 2), g = sample(c("a", "b", "c"), n, TRUE), w = sample(0:3, n, TRUE))
d$y <- findInterval(d$x + (d$g == "b") + rlogis(n), c(-1, 0.3, 1.5)) + 1; d$fold <- rep(1:3, length.out = n)
new <- data.frame(x = c(0.5, -1), z = 0.5, g = c("b", "c"))
fit <- function(family, terms, rows = d) {
  arguments <- list(as.formula(paste("factor(y) ~", terms)), data = rows, weights = rows$w)
  if (family == "ordinal") do.call(polr, c(arguments, list(Hess = TRUE, control = list(reltol = 1e-15, maxit = 1000))))
  else do.call(multinom, c(arguments, trace = FALSE, reltol = 1e-15, abstol = 1e-15, maxit = 1000))
}
case <- function(family, terms) {
  m <- fit(family, terms); held <- matrix(0, n, 4)
  for (k in 1:3) held[d$fold == k, ] <- predict(fit(family, terms, d[d$fold != k, ]), d[d$fold == k, ], type = "probs")
  list(family = family, terms = terms, estimate = unname(c(t(coef(m)), m$zeta)), std_error = unname(sqrt(diag(vcov(m)))),
       aic = AIC(m), bic = BIC(m), type2 = car::Anova(m)[["LR Chisq"]], predicted = unname(predict(m, new, type = "probs")),
       log_loss = weighted.mean(-log(held[cbind(1:n, d$y)]), d$w), accuracy = weighted.mean(max.col(held, "first") == d$y, d$w))
}
models <- list(case("ordinal", "x + g"), case("ordinal", "x * g + z"), case("multinomial", "x + g"), case("multinomial", "x * g + z"))
shifted <- fit("ordinal", "g + offset(x)")

# Brant (1990), on one row for each case.
cases <- d[rep(1:n, d$w), ]; X <- model.matrix(~ x + g, cases)
splits <- lapply(1:3, function(j) glm(y > j ~ x + g, binomial, cases, epsilon = 1e-14))
block <- function(j, k) vcov(splits[[j]]) %*% crossprod(X * fitted(splits[[max(j, k)]]) * (1 - fitted(splits[[min(j, k)]])), X) %*% vcov(splits[[k]])
V <- do.call(rbind, lapply(1:3, function(j) do.call(cbind, lapply(1:3, block, j = j))))
D <- cbind(1, -diag(2)) %x% diag(4)[-1, ]; gaps <- D %*% c(sapply(splits, coef))

listing <- capture.output(summary(fit("ordinal", "x + g")))
jsonlite::write_json(list(rows = d, new = new, models = models, offset = unname(c(coef(shifted), shifted$zeta)),
  brant = drop(t(gaps) %*% solve(D %*% V %*% t(D), gaps)), summary = listing[grep("^Coefficients", listing):length(listing)]),
  "classes.json", dataframe = "columns", digits = NA, auto_unbox = TRUE)
