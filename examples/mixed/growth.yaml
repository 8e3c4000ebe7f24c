title: Growth of seedlings in a simulated experiment
data: growth.csv
variables:
  height: {unit: cm}
  week: {label: time, unit: weeks}
models: height ~ week * soil + (week | plant)
predict:
  columns:
    plant: [P01, P99]
    soil: [clay, clay]
    week: [7, 7]
