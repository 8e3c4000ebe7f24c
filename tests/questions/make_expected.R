# Makes pupils.csv and expected.json. Run it in this folder: Rscript make_expected.R
suppressMessages({library(car); library(emmeans); library(sandwich); library(splines)})
set.seed(14); n <- 150
d <- data.frame(hours = round(runif(n, 1, 12), 1), sleep = round(rnorm(n, 7, 1), 1), tutor = sample(c("no", "yes"), n, TRUE),
                school = sample(c("east", "north-west", "south side"), n, TRUE, c(.5, .3, .2)), year = sample(1:3, n, TRUE),
                bus = rbinom(n, 1, .3), days = sample(20:60, n, TRUE), class = sample(sprintf("c%02d", 1:15), n, TRUE))
d$score <- round(with(d, 40 + 2 * hours + sleep + (tutor == "yes") * (3 + 4 * (school == "east")) + year + rnorm(n, 0, 3 + hours / 2)), 1)
d$passed <- rbinom(n, 1, plogis((d$score - 65) / 8)); d$late <- rpois(n, d$days * exp(-3 + .4 * (d$school == "east")))
write.csv(d, "pupils.csv", row.names = FALSE); d <- read.csv("pupils.csv", stringsAsFactors = TRUE)

means <- function(m, spec, v = vcov(m)) {
  e <- suppressMessages(emmeans(m, spec, vcov. = v)); p <- summary(pairs(e, reverse = TRUE), infer = TRUE); s <- summary(e)
  back <- summary(e, type = "response"); k <- ncol(back) - 4
  list(estimate = s$emmean, std_error = s$SE, response = back[[k]], pairs = sort(p$estimate), p_value = sort(p$p.value), low = sort(p[[ncol(p) - 3]]))
}
test <- function(m, h, ...) { t <- linearHypothesis(m, h, ...); c(t[2, ncol(t) - 1], t[2, ncol(t)]) }
effect <- function(m, low, high, step = 1, v = vcov(m)) {
  at <- function(b) { m$coefficients <- b; mean(predict(m, high, type = "response") - predict(m, low, type = "response")) / step }
  g <- sapply(seq_along(coef(m)), function(j) { h <- 1e-5 * (seq_along(coef(m)) == j); (at(coef(m) + h) - at(coef(m) - h)) / 2e-5 })
  c(at(coef(m)), sqrt(g %*% v %*% g))
}
summed <- function(f) { old <- options(contrasts = c("contr.sum", "contr.poly")); on.exit(options(old)); f() }
linear <- lm(score ~ hours * tutor + tutor * school + factor(year) + bus, d); v <- vcovHC(linear)
logit <- glm(passed ~ poly(hours, 2) + tutor * sleep + school, binomial, d)
counts <- glm(late ~ school + hours + offset(log(days)), poisson, d)
logged <- lm(log(score) ~ school + ns(hours, df = 3), d)
third <- summed(function() Anova(update(linear), type = 3)); second <- Anova(linear)
steps <- anova(lm(score ~ hours, d), lm(score ~ hours + sleep + tutor, d))
jsonlite::write_json(list(
  means = list(linear = list(school = means(linear, ~school), "tutor:school" = means(linear, ~tutor:school),
                             "tutor | school" = means(linear, ~tutor | school), year = means(linear, ~year)),
               robust = list(school = means(linear, ~school, v)), logit = list(school = means(logit, ~school)),
               counts = list(school = means(counts, ~school)), logged = list(school = means(logged, ~school))),
  hypotheses = list(
    linear = list(one = test(linear, "hours + 2 * hours:tutoryes = 1"),
                  joint = test(linear, rbind(names(coef(linear)) == "schoolnorth-west", names(coef(linear)) == "schoolsouth side") + 0),
                  years = test(linear, "factor(year)3 = 2 * factor(year)2")),
    robust = list(joint = test(linear, c("hours = 2", "bus = 0"), vcov. = v)), logit = list(one = test(logit, "sleep = 0.5"))),
  effects = list(hours = effect(logit, transform(d, hours = hours - 1e-3), transform(d, hours = hours + 1e-3), 2e-3),
                 tutoryes = effect(logit, transform(d, tutor = "no"), transform(d, tutor = "yes"))),
  type3 = list(linear = third$`F value`[-nrow(third)], robust = head(summed(function() Anova(update(linear), type = 3, white.adjust = TRUE))$F, -1),
               logit = summed(function() Anova(update(logit), type = 3, test.statistic = "Wald"))$Chisq),
  sum_sq = third$`Sum Sq`, eta = head(second$`Sum Sq` / (second$`Sum Sq` + deviance(linear)), -1),
  knots = unname(attr(ns(d$hours, df = 3), "knots")), step_f = steps$F[2]), "expected.json", digits = I(12), auto_unbox = TRUE)
