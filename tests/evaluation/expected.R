# Writes expected.json: R's shuffles, and R's scores for each way of holding rows out.
# Run from this folder: Rscript expected.R
shuffles <- list()
for (sampler in c("Rejection", "Rounding")) for (seed in c(1, 3141, -7, 2147483647)) for (n in c(1, 2, 17, 65537, 100000)) {
  if (n > 100 && seed != 1) next
  suppressWarnings(set.seed(seed, sample.kind = sampler))
  first <- sample(n)
  shuffles[[length(shuffles) + 1]] <- list(sampler = tolower(sampler), seed = seed, n = n,
    head = I(head(first, 20)), tail = I(tail(first, 5)), then = sample(rep(1:3, length.out = 8)))
}

set.seed(20, sample.kind = "Rejection")
n <- 83
d <- data.frame(x = round(runif(n, 1, 9), 2), g = sample(c("west", "east", "north"), n, TRUE, c(5, 3, 2)),
                site = sample(101:119, n, TRUE), day = sample(40, n, TRUE), w = sample(0:4, n, TRUE))
d$y <- round(exp(0.5 + 0.25 * d$x + 0.3 * (d$g == "east") + rnorm(n, sd = 0.25)), 2)
d$won <- rbinom(n, 1, plogis(d$x / 2 - 2.5))
d$hits <- rbinom(n, 6, plogis(d$x / 3 - 2)); d$misses <- 6 - d$hits + d$w

shares <- c(train = 0.6, validation = 0.2, test = 0.2)
cuts <- function(n) rep(names(shares), diff(c(0, floor(n * cumsum(shares) + 1e-9))))
deal <- function(m) sample(rep(1:4, length.out = m))
plain <- function(n) replace(character(n), sample(n), cuts(n))
stratified <- function(s) {
  o <- sample(n)
  place <- ave(numeric(n), s[o], FUN = function(i) (seq_along(i) - 0.5) / length(i))
  set <- replace(character(n), o[order(place)], cuts(n))
  s <- s[set == "train"]; o <- sample(length(s))
  list(set = set, fold = replace(o, o[order(match(s, unique(s))[o])], rep(1:4, length.out = length(s))))
}
designs <- list(
  plain = function() { set <- plain(n); list(set = set, fold = deal(sum(set == "train"))) },
  stratified = function() stratified(d$g),
  quartiles = function() stratified(findInterval(d$y, quantile(d$y, 1:3 / 4))),
  grouped = function() {
    g <- match(d$site, unique(d$site)); set <- plain(max(g))[g]
    g <- match(g[set == "train"], unique(g[set == "train"]))
    list(set = set, fold = deal(max(g))[g])
  },
  timed = function() {
    set <- cuts(n)[rank(d$day, ties.method = "min")]
    day <- d$day[set == "train"]; t <- match(day, sort(unique(day)))
    list(set = set, fold = ((t - 1) * 5) %/% max(t))
  })

scores <- function(y, p) list(n = length(y), rmse = sqrt(mean((y - p)^2)), mae = mean(abs(y - p)), sd = sd(y),
  r_squared = 1 - sum((y - p)^2) / sum((y - mean(y))^2), rmse_relative = sqrt(mean((1 - p / y)^2)), rmse_log = sqrt(mean(log(y / p)^2)))
guess <- function(fitted, new) exp(predict(lm(log(y) ~ x, fitted), new))
cross <- function(train, fold, rolling = FALSE) {
  p <- rep(NA, nrow(train))
  for (k in 1:4) p[fold == k] <- guess(train[if (rolling) fold < k else fold != k, ], train[fold == k, ])
  scores(train$y[fold > 0], p[fold > 0])
}
held_out <- Map(function(name, design) {
  set.seed(5); plan <- design(); sets <- split(d, plan$set)
  c(lapply(sets, function(rows) scores(rows$y, guess(sets$train, rows))), list(cv = cross(sets$train, plan$fold, name == "timed")))
}, names(designs), designs)

set.seed(5)
repeated <- mean(replicate(3, cross(d, deal(n))$rmse))

# The one-standard-error rule: the simplest model within sd(fold scores) / sqrt(k) of the best.
one_se <- function(repeats) {
  set.seed(5); folds <- replicate(repeats, deal(n), simplify = FALSE)
  fits <- lapply(c(line = y ~ x, groups = y ~ x + g, curve = y ~ poly(x, 2) + g), function(formula) {
    errors <- lapply(folds, function(fold) lapply(1:4, function(k) d$y[fold == k] - predict(lm(formula, d[fold != k, ]), d[fold == k, ])))
    rmse <- function(e) sqrt(mean(unlist(e)^2))
    c(score = mean(sapply(errors, rmse)), se = sd(sapply(unlist(errors, recursive = FALSE), rmse)) / sqrt(4))
  })
  score <- sapply(fits, `[[`, "score"); best <- fits[[which.min(score)]]
  list(repeats = repeats, best = names(which.min(score)), std_error = best[["se"]], limit = sum(best), selected = names(which(score <= sum(best)))[1])
}

binary <- function(y, p, threshold) list(log_loss = -mean(log(ifelse(y == 1, p, 1 - p))), brier = mean((y - p)^2),
  accuracy = mean((p > threshold) == y), auc = unname(wilcox.test(p[y == 1], p[y == 0], exact = FALSE)$statistic) / sum(y) / sum(1 - y))
p <- fitted(glm(won ~ x, binomial, d))
counts <- fitted(glm(cbind(hits, misses) ~ x, binomial, d))
weighted <- lm(y ~ x, d, weights = w)
line <- lm(y ~ x, d)

jsonlite::write_json(list(
  shuffles = shuffles, data = as.list(d), held_out = held_out, repeated = repeated, one_se = lapply(c(1, 3), one_se),
  binary = binary(d$won, p, 0.3), confusion = c(table(p > 0.3, d$won)),
  trials = binary(rep(1:0, c(sum(d$hits), sum(d$misses))), c(rep(counts, d$hits), rep(counts, d$misses)), 0.5),
  weighted = list(n = nobs(weighted), rmse = sqrt(weighted.mean(resid(weighted)^2, d$w)), r_squared = summary(weighted)$r.squared),
  press = sqrt(mean(rstandard(line, type = "predictive")^2)),
  nested = anova(line, lm(y ~ x + g, d))$F[2],
  predicted = as.list(data.frame(exp(predict(lm(log(y) ~ x + g, d), data.frame(x = c(5, 12), g = "east"), interval = "prediction"))))
), "expected.json", auto_unbox = TRUE, digits = I(12))
