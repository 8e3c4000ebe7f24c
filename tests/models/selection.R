# Writes selection.json: made-up rows, and what glmnet and step find in them. Run it in this folder.
library(glmnet); set.seed(7); n <- 70
d <- data.frame(round(matrix(rnorm(n * 4), n, dimnames = list(NULL, c("a", "b", "c", "e"))), 2), g = sample(c("p", "q", "r"), n, TRUE),
                w = sample(1:3, n, TRUE))
signal <- d$a + 0.6 * d$b * (d$g == "q") + 0.3 * d$c
d$y <- round(10 * (signal + rnorm(n)), 1); d$event <- rbinom(n, 1, plogis(signal)); d$count <- rpois(n, d$w * exp(signal / 2))
penalized <- function(formula, family, alpha, weights = NULL) {
  frame <- model.frame(as.formula(formula), d); x <- model.matrix(terms(frame), frame)[, -1]
  run <- function(f, ...) f(x, model.response(frame), family = family, alpha = alpha, offset = model.offset(frame),
                            weights = if (!is.null(weights)) d[[weights]], thresh = 1e-18, maxit = 1e8, ...)
  set.seed(1); tuned <- run(cv.glmnet)
  list(formula = formula, family = family, alpha = alpha, weights = weights, best = tuned$lambda.min, one_se = tuned$lambda.1se,
       errors = unname(tuned$cvm), estimate = as.vector(coef(run(glmnet, lambda = tuned$lambda.min))))
}
stepwise <- function(formula, family, direction) {
  search <- function(rows) {
    whole <- as.formula(formula); start <- if (direction == "forward") update(whole, . ~ 1) else whole
    step(if (family == "gaussian") lm(start, rows) else glm(start, family, rows), whole, direction = direction, trace = 0)
  }
  set.seed(1); fold <- sample(rep(1:3, length.out = n)); p <- numeric(n); fit <- search(d)
  for (k in 1:3) p[fold == k] <- predict(search(d[fold != k, ]), d[fold == k, ], type = "response")
  list(formula = formula, family = family, direction = direction, estimate = as.list(coef(fit)), aic = I(fit$anova$AIC),
       rmse = sqrt(mean((d[[all.vars(as.formula(formula))[1]]] - p)^2)))
}
jsonlite::write_json(list(rows = d,
  penalized = list(penalized("y ~ a + b * g + c + e", "gaussian", 1), penalized("y ~ a + b + c + g", "gaussian", 0, "w"),
    penalized("y ~ (a + b + c + e + g + w)^4", "gaussian", 0.5), penalized("event ~ a + b + c + e + g", "binomial", 0.5),
    penalized("count ~ a + b + c + g + offset(log(w))", "poisson", 1)),
  stepwise = list(stepwise("y ~ (a + b + g)^2 + c + e + I(2 * c)", "gaussian", "backward"), stepwise("y ~ (a + b + c + g)^2", "gaussian", "forward"),
    stepwise("event ~ a + b * g + c + e", "binomial", "both"), stepwise("count ~ a + b * g + e", "poisson", "forward"))),
  "selection.json", dataframe = "columns", digits = 10, auto_unbox = TRUE, null = "null")
