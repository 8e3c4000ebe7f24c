# Writes smooth.json: mgcv's penalized fits of a bumpy curve, on few rows and on more than s() has knots.
set.seed(2)
case <- function(n, k) {
  x <- round(60 * rbeta(n, 1.5, 2), 2)
  y <- round(100 * sin(x / 4) * exp(-((x - 25) / 12)^2) + rnorm(n, sd = 15), 1)
  fit <- mgcv::gam(y ~ s(x, k = k), method = "REML")
  grid <- seq(-5, 65, 2.5)
  list(k = k, x = x, y = y, edf = sum(fit$edf), grid = grid, curve = c(unname(predict(fit, data.frame(x = grid)))))
}
jsonlite::write_json(list(case(120, 20), case(500, 10)), "smooth.json", auto_unbox = TRUE, digits = I(9))
