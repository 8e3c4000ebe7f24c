# One report per shop, every Monday. The data ends on 2 March 2026, so give a run date:
#   reportgen build weekly.yaml --as-of 2026-03-02 --history history --out reports
title: Daily sales at ${group}
subtitle: The ${days} days to ${as_of}
author: Retail analytics

params:
  days: 56

data:
  path: sales.csv
  window: {column: date, days: "${days}"}
  id: date

variables:
  sales: {label: Daily revenue, unit: euros}
  temperature: {label: Temperature, unit: °C}
  promotion: Promotion
  day: Type of day
  shop: Shop

models: log(sales) ~ promotion + day + temperature

evaluation:
  cross_validation: 5

batch: shop

expect:
  min_rows: 40
  max_age: {column: date, days: 3}
  max: {cv_rmse: 200}
  no_findings: serious

report:
  preset: brief
  focus: promotion
  name: sales-${group}
