title: Bee visits to field margins
course: Statistics for ecologists
abstract: |
  Simulated counts of bees on {{ data.rows_used }} plots are modelled as rates per hour watched.
  Meadows drew {{ coef.habitatmeadow | exp }} times as many visits as open fields with the same flower cover.
data: bees.csv
variables:
  bees: {label: bee visits}
  flowers: {label: flower cover, unit: "%"}
  hours: {label: time watched, unit: hours}
  habitat: {label: habitat, levels: [field, hedge, meadow]}
models:
  visits:
    formula: bees ~ flowers + habitat + offset(log(hours))
    family: negative_binomial
evaluation:
  cross_validation: {folds: 10}
report:
  preset: coursework
  focus: habitat
  sections:
    - summary
    - title: The question
      text: |
        Do bees favour some habitats beyond what their flowers explain? Plots were watched for different
        times, so the model is of the rate $\mu / t$. {{ ref.coefficients }} gives the estimates.
    - data
    - method
    - {use: model, title: Results}
    - performance
    - diagnostics
    - appendix
