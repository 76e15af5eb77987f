title: Does the IHDP result hold under VCNet's own weighting?
previously_seen: true
deviations:
  - Each seed is a fresh draw of doses and outcomes, where VCNet's paper splits one draw.
  - VCNet and DRNet are trained with Adam, and VCNet's splines are B-splines of the same span.
worlds:
  reweighted:
    use: ihdp_doses
    about: Fresh draws, with the outcome weighted as in VCNet's code.
    weights: [1.5, 0.5]
learners:
  dose_unit:
    about: DoseResponse at its defaults.
    estimand: mean
    support: false  # no curve depends on it
  vcnet:
    use: dose_network
    about: VCNet, whose weights are splines of the dose.
    penalty: 0.003
    targeting: 1
  drnet:
    use: dose_network
    about: DRNet, with a head for each of five strata of the dose.
    head: stratified
    penalty: 0.003
    budget: {learning_rate: 0.04}
  propensity_score:
    about: The generalised propensity score method.
    degree: 8
  boosting:
    use: sklearn.ensemble.GradientBoostingRegressor
    about: Gradient boosting, with the dose as a feature.
    n_estimators: 150
    max_depth: 6
    learning_rate: 0.05
    subsample: 0.6
    min_samples_leaf: 3
metrics: [dose_errors, dose_diagnostics, point, law]
gates:
  - {claim: reweighted_population_curve, kind: check, metric: amse, candidate: dose_unit,
     against: [vcnet], high: 0.5}
tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    overrides:
      worlds: {small: {use: gapped_doses, units: 60, test_units: 20}}
      budget: {epochs: 2}
      learners: {dose_unit: {steps: 2}, boosting: {n_estimators: 5}}
  confirmatory: {seeds: {first: 4001, count: 20}}
