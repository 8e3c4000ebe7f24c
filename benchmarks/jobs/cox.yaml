title: A Cox model
data: survival.csv
models: Surv(time, status) ~ x1 + x2 + x3 + x4 + x5 + g
