title: Growth of seedlings in simulated soils
data: growth.csv
variables:
  height: {label: height, unit: cm}
  week: {label: age, unit: weeks}
  soil: {label: soil}
models: height ~ week * soil + (week | plant)
predict:
  columns:
    plant: [P01, P99]
    soil: [clay, clay]
    week: [7, 7]
