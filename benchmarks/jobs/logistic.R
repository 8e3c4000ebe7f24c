# The fits of logistic.yaml alone, with no report.
d <- as.data.frame(data.table::fread("logistic.csv"))
set.seed(1); fold <- sample(rep(1:10, length.out = nrow(d))); p <- numeric(nrow(d))
for (k in 1:10) p[fold == k] <- predict(glm(y ~ ., binomial, d[fold != k, ]), d[fold == k, ], type = "response")
print(-mean(log(ifelse(d$y == 1, p, 1 - p))))
print(summary(glm(y ~ ., binomial, d)))
