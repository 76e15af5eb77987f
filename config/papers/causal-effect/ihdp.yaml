title: How near are unit effects to the truth on IHDP?
previously_seen: true
deviations:
  - Replications 11 to 50 are scored, where published figures average 100 or 1,000.
  - The replications share their covariates and treatments with the ten used in development.
  - The single-index regression contains the exponential and linear forms that simulate IHDP's outcomes.
worlds:
  ihdp: {about: "Real covariates and simulated outcomes. The seed is the replication."}
learners:
  unit_effect:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: UnitEffect at its defaults.}
  without_index:
    {use: unit_effect, regressions: [terms, features],
     about: UnitEffect without its single-index regression.}
  cauchy_unit:
    use: unit
    about: The programme's own model, with the settings of `attribution`.
    activation: elu
    budget: {epochs: 250, patience: 40, batch_size: 128, learning_rate: 0.01, weight_decay: 1,
             averaging: 0.95}
  bayesian_forest: {about: "stochtree's Bayesian causal forest, at its defaults."}
  causal_forest: {about: "EconML's CausalForestDML, with random forests for both nuisances."}
  t_learner: {about: "EconML's T-learner, with gradient boosting for each arm."}
metrics: [effect]
multiplicity: holm
gates:
  - {claim: ihdp_accuracy, kind: check, metric: pehe, candidate: unit_effect, high: 0.58}
  - {claim: ihdp_beats_forest, kind: log_effect, metric: pehe, candidate: unit_effect,
     baseline: [causal_forest, t_learner, bayesian_forest], world: ihdp}
  - {claim: ihdp_intervals, kind: check, metric: effect_coverage, candidate: unit_effect,
     low: 0.9, high: 0.98}
tiers:
  smoke:
    seeds: [9001]
    worlds: [stand_in]
    learners: [unit_effect]
    overrides: {worlds: {stand_in: {use: treatment, units: 200, test_units: 20}}}
  development: {seeds: {first: 1, count: 10}}
  confirmatory: {seeds: {first: 11, count: 40}}
