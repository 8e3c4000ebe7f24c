title: What flats rent for
data:
  path: flats.csv
  id: flat
  derive:
    age_squared: age^2
variables:
  rent: {label: monthly rent, unit: euros}
  area: {label: floor area, unit: m²}
  rooms: {label: number of rooms}
  age: {label: building age, unit: years}
  age_squared: {label: building age squared}
  district: {label: district, reference: Suburbs}
models:
  rent: log(rent) ~ log(area) + rooms + age + age_squared + district
evaluation:
  split: {train: 0.8, test: 0.2}
  cross_validation: {folds: 5}
  refit: true
predict: vacant.csv
