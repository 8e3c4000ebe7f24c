# One report per shop, every Monday. The exports end in March 2026, so give run dates:
#   reportgen build weekly.yaml --as-of 2026-03-02 --history history --out reports
#   reportgen build weekly.yaml --as-of 2026-03-09 --history history --out reports
# The first run is clean. The second exits with status 3: Harbour's temperatures have switched from °F to °C.
title: Daily sales at ${group}
subtitle: The ${days} days to ${as_of}
author: Retail analytics

params:
  days: 56

data:
  path: exports/week-*.csv
  join: {path: shops.csv, by: code}
  window: {column: date, days: "${days}"}
  id: date

variables:
  sales: {label: Daily revenue, unit: euros}
  temperature: {label: Temperature, unit: °F}
  promotion: Promotion
  day: Type of day
  shop: Shop

models: log(sales) ~ promotion + day + temperature

evaluation:
  cross_validation: 5

batch: shop

monitor: {column: date, days: 7}

expect:
  min_rows: 40
  max_age: {column: date, days: 3}
  max: {new_rmse: 300}
  min: {new_coverage: 0.5}
  no_findings: serious

report:
  preset: brief
  focus: promotion
  name: sales-${group}
