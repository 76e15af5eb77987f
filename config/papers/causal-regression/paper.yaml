title: Causal Regression
question: How well does a Cauchy belief with a linear outcome, and no query channel, predict facts?
estimand: The factual conditional law p(y | O).
role: the forerunner of the flagship, kept for provenance
maturity: not being taken further
boundary: The factual precursor of the unit model. It answers no query.
five_questions:
  unit: The individual behind a row of a table.
  evidence: The row's predictors give the location and scale of a latent code.
  abduction: Independent Cauchy coordinates.
  query: Not applicable. The model has no query channel.
  fixed: Not applicable. It states no counterfactual.
assumptions:
  modelling:
    - The outcome is linear in the latent code, with Cauchy noise.
  identification:
    - Only the factual conditional law is identified.
  support:
    - Test rows come from the law of the training rows.
  coupling:
    - Not applicable.
claims:
  - id: resists_outliers
    central: true
    statement: >-
      On nine small tables with 10% gross outliers, Causal Regression has a lower test RMSE than
      both a squared-error network and default gradient boosting.
    note: >-
      These rivals have no robust loss. Against rivals that have one, the same model won on 4 of the
      9 tables (unit-mechanism-learning/g0).
  - id: resists_shuffles
    central: true
    statement: >-
      On nine small tables with 20% of labels shuffled, Causal Regression has a lower test RMSE
      than both a squared-error network and default gradient boosting.
non_claims:
  - Anything counterfactual.
  - Evidence for the flagship paper.
