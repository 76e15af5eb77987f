title: How near are unit effects to the truth on ACIC 2016?
previously_seen: true
deviations:
  - Instances 4 to 10 of the ten that causallib ships are scored, on our own 90/10 split.
  - The instances share their covariates with the three used in development.
worlds:
  acic: {about: "Real covariates, simulated treatments and outcomes. The seed is the instance."}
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
  - {claim: acic_accuracy, kind: check, metric: pehe, candidate: unit_effect,
     against: [causal_forest], high: 0.5}
  - {claim: acic_beats_peers, kind: log_effect, metric: pehe, candidate: unit_effect,
     baseline: [causal_forest, t_learner, bayesian_forest], world: acic}
tiers:
  smoke:
    seeds: [9001]
    worlds: [stand_in]
    learners: [unit_effect]
    overrides: {worlds: {stand_in: {use: treatment, units: 200, test_units: 20}}}
  development: {seeds: {first: 1, count: 3}}
  confirmatory: {seeds: {first: 4, count: 7}}
