title: Robust regression with unit models
question: Can one unit model match boosting on clean labels, and beat it by far on bad ones?
estimand: The law of a correctly recorded outcome, given the predictors.
role: a paper of this project's own, outside the authors' programme
maturity: two frozen experiments
boundary: Fourteen fresh tables of up to 1,200 rows, and nine previously seen ones of up to 500.
five_questions:
  unit: A row of a table. No row is linked to another.
  evidence: The row's predictors.
  abduction: Gaussian coordinates from each of five members, which set only the spread of a prediction.
  query: The same predictors, so only the factual diagonal is scored.
  fixed: Not applicable. No counterfactual is scored.
assumptions:
  modelling:
    - A label is sound, a draw from the outcomes' marginal law, or a gross error.
    - Whether a label is bad does not depend on its row.
  identification:
    - Test rows are drawn like training rows, and their labels are clean.
    - The share of mislinked labels is identified only as far as the predictors foretell the outcome.
  support:
    - Splits are by random rows, so some test rows repeat the predictors of a training row.
  coupling:
    - None is assumed. Only factual laws are scored.
claims:
  - id: accurate_on_clean_labels
    statement: >-
      On this suite of nine previously seen tables with clean labels, the geometric mean of
      UnitRegressor's test RMSE is at most 0.95 times that of the best of five untuned peers.
    note: >-
      The bound of 0.95 was an engineering goal. It was set after a prototype had scored these nine
      tables.
  - id: accurate_under_outliers
    statement: >-
      On this suite, with 10% of labels moved by five standard deviations, that ratio is at most
      0.70.
    note: >-
      The bound of 0.70 was an engineering goal. It was set after a prototype had scored these nine
      tables.
  - id: accurate_under_shuffles
    statement: >-
      On this suite, with 20% of labels shuffled, that ratio is at most 0.70.
    note: >-
      The bound of 0.70 was an engineering goal. It was set after a prototype had scored these nine
      tables.
  - id: intervals_cover
    statement: >-
      On this suite, UnitRegressor's 90% intervals cover 87 to 93% of clean test outcomes on
      average, with clean labels, under outliers and under shuffles.
  - id: beats_peers_on_clean_labels
    central: true
    statement: >-
      On most of 14 fresh tables with clean labels, UnitRegressor's test RMSE is below that of
      CatBoost, of robust boosting, of a robust Gaussian process and of a direct Cauchy network.
  - id: beats_peers_on_bad_labels
    central: true
    statement: >-
      On most of those tables, it is below each of those peers' both with 10% gross outliers and
      with 20% of labels shuffled.
  - id: stack_beats_its_parts
    statement: >-
      On most of those tables with clean labels, it is below that of its own Gaussian process, its
      trees and its unit networks, each alone.
  - id: covers_on_fresh_tables
    statement: >-
      On those tables, UnitRegressor's 90% intervals cover at least 87% of clean test outcomes on
      average, with clean labels, under outliers and under shuffles.
non_claims:
  - Accuracy in general, on long tables, or against peers that are tuned or that clean their labels.
  - That the unit factorisation, and not the kernel or the likelihood, explains any gap.
  - Coverage for a given row or a given table.
  - Resistance to bad labels that depend on the predictors.
  - Anything causal, or that local slopes are identified.
