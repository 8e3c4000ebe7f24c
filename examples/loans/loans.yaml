title: Which loans are repaid late
data: loans.csv
variables:
  late: {label: late repayment}
  debt: {label: debt ratio, unit: "%"}
  housing: {label: housing}
  income: {label: yearly income, unit: euros}
models:
  debt only:
    formula: late ~ debt
    family: binomial
  full:
    formula: late ~ debt + log(income) + housing
    family: binomial
evaluation:
  split: {train: 0.75, test: 0.25}
  cross_validation: {folds: 10}
  stratify: late
  threshold: 0.3
