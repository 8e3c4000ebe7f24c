# Writes expected.json. Run it in this folder.
d <- read.csv("rows.csv")
grid <- function(d) data.frame(x = seq(min(d$x), max(d$x), length.out = 80))
band <- function(fit, se, critical, back = identity) lapply(c(0, -1, 1), function(side) unname(back(c(fit + side * critical * se))))
straight <- function(d, ...) { p <- predict(lm(y ~ x, d, ...), grid(d), se.fit = TRUE); band(p$fit, p$se.fit, qt(0.975, p$df)) }
local <- function(weights) {
  p <- predict(loess(y ~ x, d, weights, surface = "direct", statistics = "exact"), grid(d), se = TRUE)
  band(p$fit, p$se.fit, qt(0.975, p$df))
}
five <- function(y) {
  q <- unname(quantile(y, 1:3 / 4)); inside <- y[y >= q[1] - 1.5 * IQR(y) & y <= q[3] + 1.5 * IQR(y)]
  c(min(inside), q, max(inside))
}
spline <- mgcv::gam(y ~ s(x), data = d, method = "REML")
smooth <- predict(spline, grid(d), se.fit = TRUE)
logistic <- predict(glm(won == "yes" ~ x, binomial, d), grid(d), se.fit = TRUE)
weighted <- predict(lm(y ~ x, d, weights = w), grid(d), se.fit = TRUE)
kernel <- density(d$y, from = min(d$y), to = max(d$y), n = 4096)
kept <- round(seq(1, 4096, length.out = 40))
expected <- list(
  bins = hist(d$x, seq(0, 30, 2), right = FALSE, plot = FALSE)$counts,
  shares = unclass(unname(prop.table(xtabs(w ~ h + g, d), 2))),
  density = list(kernel$x[kept], kernel$y[kept]),
  boxes = unname(lapply(split(d$y, d$g), five)),
  log_boxes = unname(lapply(split(log10(d$x), d$g), function(x) 10^five(x))),
  means = unname(lapply(split(d$y, d$g), function(y) c(mean(y), t.test(y)$conf.int))),
  over_time = unname(c(tapply(d$y, d$day, mean))),
  qq = sort(qqnorm(d$y, plot.it = FALSE)$x),
  lm = straight(d),
  lm_by_group = unname(lapply(split(d, d$g), straight)),
  lm_weighted = band(weighted$fit, weighted$se.fit, qt(0.975, weighted$df)),
  slope = unname(c(coef(lm(y ~ x, d)), confint(lm(y ~ x, d))[2, ])),
  loess = local(rep(1, nrow(d))),
  loess_weighted = local(d$w),
  spline = band(smooth$fit, smooth$se.fit, qt(0.975, spline$df.residual)),
  logistic = band(logistic$fit, logistic$se.fit, qnorm(0.975), plogis),
  correlations = cor(d[c("x", "y", "w")])[lower.tri(diag(3))]
)
jsonlite::write_json(expected, "expected.json", digits = 9)
