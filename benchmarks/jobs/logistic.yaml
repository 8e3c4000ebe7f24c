title: A logistic model, ten folds
data: logistic.csv
models:
  all: {formula: y ~ ., family: binomial}
evaluation:
  cross_validation: {folds: 10}
