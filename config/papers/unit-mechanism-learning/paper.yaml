title: Unit Mechanism Learning
question: Are point, Gaussian and Cauchy abduction a general way to learn predictive laws?
estimand: The predictive law p(y | O, x), the mechanism's law averaged over the belief q(u | O).
role: an independent paper
maturity: a working paper
boundary: Predictive laws on the observed support. A causal reading needs intervention semantics too.
five_questions:
  unit: The token behind a row, with one hidden embedding u. A row's index is not a unit.
  evidence: It gives a belief about u. In plain regression the predictors are the evidence.
  abduction: Point, Gaussian or Cauchy.
  query: The predictors x, or none where the query channel is removed.
  fixed: The belief. Another query reuses it, and is never fed back to the encoder.
assumptions:
  modelling:
    - The mechanism is bilinear in the query's features and in u.
    - The belief's coordinates and the event noise are independent and share one stable index.
  identification:
    - Where evidence and query are the same predictors, data constrain only that diagonal.
  support:
    - Other queries and local slopes are implied by the model, and not identified.
  coupling:
    - None is assumed. Only marginal laws are scored.
claims:
  - id: implementation
    statement: With its query channel removed, the unit model gives the law of Causal Regression.
  - id: modern_superiority
    statement: >-
      With its query channel removed, the unit model beats Huber and median networks and robust
      boosting on nine small tables, under both outliers and shuffled labels.
  - id: cauchy_route
    statement: >-
      In a Cauchy world, Cauchy abduction learns the law on the hidden grid better than Gaussian
      abduction.
  - id: gaussian_route
    statement: >-
      In a Gaussian world, Gaussian abduction learns the law on the hidden grid better than Cauchy
      abduction.
  - id: belief_beats_point
    statement: >-
      In both worlds, a belief of the world's family learns the law on the hidden grid better than
      point models of that family, with one constant scale or with a scale for each row.
    note: >-
      This scores one query at a time, in worlds that are drawn from the unit model, so the gain may
      be its mechanism's. The experiment beliefs tests what only a belief gives.
  - id: belief_predicts_jointly
    central: true
    statement: >-
      Where the spread is nearly all the unit's own, a belief predicts a unit's outcomes at several
      queries together better than a heteroscedastic point model does, whether that takes them as
      independent or as perfectly coupled.
  - id: joint_under_mixed_spread
    statement: >-
      Where about half of the spread is event noise, a belief predicts a unit's outcomes together
      better than that point model under either coupling.
  - id: belief_updates_better
    central: true
    statement: >-
      Where the spread is nearly all the unit's own, a belief that is updated with one factual
      outcome has less error on the unit's own curve than a heteroscedastic point model, whether
      that ignores the outcome or carries its residual over.
  - id: update_under_mixed_spread
    statement: >-
      Where about half of the spread is event noise, the updated belief has less error on the unit's
      own curve than both of those point models.
  - id: off_diagonal_is_not_identified
    statement: >-
      Where the evidence determines the factual query, in two worlds with the same public rows, the
      unit model's 90% intervals cover 85 to 95% of factual outcomes, and yet its mean error at
      other queries is at least 0.6.
non_claims:
  - New expressive power over structural causal models.
  - Proven robustness or interpretability.
provenance:
  - {label: Implementation, value: passes, experiment: g0,
     source: "The authors' G0 certificate", gate: {claim: implementation, field: verdict}}
  - {label: Modern superiority, value: open, experiment: g0,
     source: "The authors' G0 certificate", gate: {claim: modern_superiority, field: verdict}}
