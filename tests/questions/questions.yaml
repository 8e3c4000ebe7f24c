data: pupils.csv
evaluation: none
models:
  linear:
    formula: score ~ hours * tutor + tutor * school + factor(year) + bus
    means: [school, "tutor:school", tutor | school, year]
    hypotheses:
      one: hours + 2 * tutoryes:hours = 1
      joint: schoolnorth-west = `schoolsouth side` = 0
      years: factor(year)3 / 2 == factor(year)2
  robust:
    formula: score ~ hours * tutor + tutor * school + factor(year) + bus
    std_errors: HC3
    means: school
    hypotheses: {joint: [hours = 2, bus]}
  logit:
    formula: passed ~ poly(hours, 2) + tutor * sleep + school
    family: binomial
    means: school
    marginal_effects: true
    hypotheses: {one: sleep = 0.5}
  counts: {formula: late ~ school + hours + offset(log(days)), family: poisson, means: school}
  logged:
    formula: log(score) ~ school + ns(hours, df = 3)
    means: school
    bootstrap: 200
