title: Firing temperature and tile strength
data: kiln.csv
variables:
  strength: {label: tile strength, unit: MPa}
  temperature: {label: firing temperature, unit: °C}
models:
  polynomial:
    formula: strength ~ poly(temperature, degree)
    sweep: {degree: 1..7}
evaluation:
  seed: 5
  split: {train: 0.5, validation: 0.25, test: 0.25}
