title: The lasso
data: lasso.csv
models:
  all: {formula: y ~ ., penalty: lasso}
