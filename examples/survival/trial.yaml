title: Relapse in a simulated trial
data: trial.csv
variables:
  months: {label: time to relapse, unit: months}
  arm: {label: treatment}
  stage: {label: stage}
  age: {label: age, unit: years}
models: Surv(months, relapse) ~ arm + age + stage
report:
  design: experiment
  focus: arm
