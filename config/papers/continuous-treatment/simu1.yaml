title: How close are the curves to the truth on Simu1?
deviations:
  - VCNet runs without targeted regularisation, which raised its error here in development.
  - VCNet and DRNet are trained with Adam, and VCNet's splines are B-splines of the same span.
worlds:
  simu1: {about: "Six uniform covariates, and doses that they nearly determine."}
learners:
  dose_unit:
    about: DoseResponse at its defaults.
    estimand: mean
    support: false  # no curve depends on it
  vcnet:
    use: dose_network
    about: VCNet, whose weights are splines of the dose.
    penalty: 0.006
    targeting: 0
  drnet:
    use: dose_network
    about: DRNet, with a head for each of five strata of the dose.
    head: stratified
    penalty: 0.009
    budget: {learning_rate: 0.04}
  propensity_score:
    about: The generalised propensity score method.
    degree: 5
  boosting:
    use: sklearn.ensemble.GradientBoostingRegressor
    about: Gradient boosting, with the dose as a feature.
    n_estimators: 150
    max_depth: 6
    learning_rate: 0.05
    subsample: 0.6
    min_samples_leaf: 3
metrics: [dose_errors, dose_diagnostics, point, law]
multiplicity: holm
gates:
  - {claim: simu1_population_curve, kind: check, metric: amse, candidate: dose_unit,
     against: [vcnet], high: 0.5}
  - {claim: simu1_unit_curves, kind: log_effect, metric: root_mise, candidate: dose_unit,
     baseline: vcnet}
tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    overrides:
      worlds: {small: {use: simu1, units: 60, test_units: 20}}
      budget: {epochs: 2}
      learners: {dose_unit: {steps: 2}, boosting: {n_estimators: 5}}
  development: {seeds: {first: 1, count: 8}}
  confirmatory: {seeds: {first: 4001, count: 100}}
