data:
  path: cohort.csv
  exclude:
    No follow-up: days == 0
    Under 18: age < 18
    Severe obesity: bmi > 34
report: {focus: exposed}
evaluation: none
models:
  linear:
    formula: score ~ exposed + age + stage
    unadjusted: true
    subgroups: &subgroups [sex, stage, age >= 60]
    sensitivity: &sensitivity
      Not obese: {filter: bmi < 30}
      BMI for age: {formula: . ~ . - age + bmi}
      Clustered: {std_errors: {cluster: centre}}
  logistic:
    formula: died ~ exposed + age + stage
    family: binomial
    unadjusted: true
    subgroups: *subgroups
    sensitivity: *sensitivity
  poisson:
    formula: died ~ exposed + age + stage + offset(log(days))
    family: poisson
    unadjusted: true
    subgroups: *subgroups
    sensitivity: *sensitivity
  cox:
    formula: Surv(days, died) ~ exposed + age + stage
    unadjusted: true
    subgroups: *subgroups
    sensitivity: *sensitivity
  mixed:
    formula: score ~ exposed + age + stage + (1 | centre)
    unadjusted: true
    subgroups: sex
