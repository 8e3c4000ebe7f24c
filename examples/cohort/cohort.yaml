title: Frailty and death after hospital discharge
subtitle: A cohort study and a prediction model, on simulated data
author: A. Researcher
abstract: >
  We followed {{ analyses.patients.data.rows_used }} patients from hospital discharge. Among the
  {{ analyses.association.fit.n }} with complete records, {{ analyses.association.fit.events }} died. Frailty went with
  a higher hazard of death: the adjusted hazard ratio was {{ analyses.association.coef.frailyes | exp }} ({{ level }} CI
  {{ analyses.association.coef.frailyes.conf_low | exp }} to {{ analyses.association.coef.frailyes.conf_high | exp }}).
  A model of four predictors ranked the risk of death within three years moderately well, with a cross-validated AUC of
  {{ analyses.prediction.cv.auc }}. It has not been validated in other patients.
data:
  path: patients.csv
  derive: {early: died == 1 & years <= 3}
  exclude: {Under 40 years old: age < 40, No follow-up: years == 0}
variables:
  frail: {label: frailty, level_labels: {"no": absent, "yes": present}}
  age: {label: age, unit: years, step: 10}
  sex: sex
  diabetes: {label: diabetes, level_labels: {"no": absent, "yes": present}}
  bmi: {label: body mass index, unit: kg/m², step: 5}
  years: {label: time since discharge, unit: years}
  died: death
  early: death within three years
report: {bibliography: references.bib, citations: numbered, summary: false}
analyses:
  methods:
    title: Aims and methods
    text: |
      We asked whether frailty at discharge goes with earlier death, and how well death within three years can be
      predicted at the bedside. The report follows the STROBE [@strobe] and TRIPOD [@tripod] statements.

      Every predictor was recorded at discharge.[^simulated] Patients under 40 and those never seen again were excluded
      ({{ ref.association.flow }}). The rest were followed until death or for three to eight years, so the outcome at
      three years is known for all. No sample size was calculated.

      The association was estimated by Cox regression, adjusted for age, sex, diabetes and body mass index. The
      prediction model is a logistic regression, with no selection of predictors. It leaves out body mass index, which
      is often missing. It was validated by ten-fold cross-validation and by the bootstrap.

      [^simulated]: The patients are simulated, with a true hazard ratio for frailty of 1.73.
  patients:
    title: Patients
    text: |
      Of {{ data.rows_read }} patients discharged, {{ data.rows_used }} were eligible. {{ ref.descriptives }} describes them.

      {{ show.association.flow }}
    report: {prose: false}
    describe: {columns: [age, sex, diabetes, bmi], by: frail, compare: standardized}
  association:
    title: Frailty and death
    report: {focus: frail}
    models:
      formula: Surv(years, died) ~ frail + age + sex + diabetes + bmi
      unadjusted: true
      subgroups: [sex, age >= 65]
      sensitivity:
        Alive at six months: {filter: years > 0.5}
        Age as a curve: {formula: ". ~ . - age + ns(age, 3)"}
      impute: 20
    show: [rates, survival, kaplan_meier, unadjusted, subgroups, forest, imputation, checks]
  prediction:
    title: Predicting death within three years
    report: {preset: prediction}
    models: {formula: early ~ frail + age + sex + diabetes, family: binomial, unadjusted: true}
    evaluation: {cross_validation: {folds: 10}, optimism: 200, threshold: 0.25}
    show: [score_intervals, optimism, performance_plots, decision_curve, unadjusted, equation]
  discussion:
    title: Discussion
    text: |
      Frail patients died sooner. They were also older and more often had diabetes ({{ ref.patients.descriptives }}),
      and adjustment explains part of the difference ({{ ref.association.unadjusted }}). Illness that was not recorded
      may explain more. Body mass index was missing more often in frail patients, but imputing it changed little.

      To predict a patient's risk, put their values into the equation under {{ ref.prediction.unadjusted }}. The model
      should be tested in another hospital before it guides care.
