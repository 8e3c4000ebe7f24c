# Simulates cohort.csv and writes expected.json. Run it in this folder.
library(survival)
set.seed(16)
n <- 400
d <- data.frame(exposed = sample(c("no", "yes"), n, TRUE), age = sample(15:85, n, TRUE), sex = sample(c("f", "m"), n, TRUE),
                stage = sample(c("I", "II", "III"), n, TRUE), bmi = round(rnorm(n, 26, 4), 1), centre = sample(25, n, TRUE))
risk <- with(d, 0.6 * (exposed == "yes") + 0.03 * (age - 50) + 0.4 * (stage == "III") + rnorm(25, 0, 0.6)[centre])
time <- ceiling(rexp(n, exp(risk) / 900))
d <- transform(d, days = pmin(time, 700), died = as.integer(time <= 700), score = round(10 + 3 * risk + rnorm(n), 2))
d$days[sample(n, 9)] <- 0
d$bmi[sample(n, 30)] <- NA
d$age[sample(n, 12)] <- NA
d$stage[sample(n, 7)] <- NA
write.csv(d, "cohort.csv", row.names = FALSE)

d <- subset(d, days > 0 & !(age < 18) %in% TRUE & !(bmi > 34) %in% TRUE & !is.na(age) & !is.na(stage))
fitters <- list(
  linear = function(right, rows, ...) lm(reformulate(right, "score"), rows),
  logistic = function(right, rows, ...) glm(reformulate(right, "died"), binomial, rows),
  poisson = function(right, rows, ...) glm(reformulate(c(right, "offset(log(days))"), "died"), poisson, rows),
  cox = function(right, rows, ...) coxph(reformulate(right, quote(Surv(days, died))), rows, model = TRUE))
table_of <- function(fit, kept) {
  rows <- cbind(coef(fit), sqrt(diag(vcov(fit))), rbind(suppressMessages(confint(fit))))
  unname(rows[grep(kept, names(coef(fit))), , drop = FALSE])
}
terms <- c("exposed", "age", "stage")
expected <- lapply(fitters, function(fit) {
  groups <- c(split(d, d$sex), split(d, d$stage), split(d, d$age >= 60))
  own <- function(name) if (name %in% d$stage) terms[-3] else terms
  fits <- c(list(fit(terms, d)), Map(function(name, rows) fit(own(name), rows), names(groups), groups),
            list(fit(terms, subset(d, bmi < 30)), fit(c(terms[-2], "bmi"), d)))
  main <- fits[[1]]
  V <- if (inherits(main, "coxph")) vcov(coxph(Surv(days, died) ~ exposed + age + stage, d, cluster = centre)) else
    sandwich::vcovCL(main, d$centre, type = "HC1")
  p <- sapply(list(d$sex, d$stage, d$age >= 60), function(g) {
    d$g <- g
    tests <- anova(fit(c(terms, "g"), d), fit(c(terms, "g", "exposed:g"), d), test = if (class(main)[1] == "lm") "F" else "Chisq")
    tests[2, ncol(tests)]
  })
  list(unadjusted = do.call(rbind, lapply(terms, function(x) table_of(fit(x, d), x))),
       focus = do.call(rbind, lapply(fits, table_of, "exposed")), interaction = p,
       clustered = sqrt(V["exposedyes", "exposedyes"]))
})
expected$counts <- list(n = as.vector(table(d$stage)), events = as.vector(tapply(d$died, d$stage, sum)))
expected$mixed <- lme4::fixef(lme4::lmer(score ~ exposed + (1 | centre), d))[[2]]
mixed <- lme4::lmer(score ~ exposed + age + stage + sex + (1 | centre), d, REML = FALSE)
expected$mixed_interaction <- anova(mixed, update(mixed, . ~ . + exposed:sex))[2, "Pr(>Chisq)"]
jsonlite::write_json(expected, "expected.json", digits = 10, auto_unbox = TRUE)
