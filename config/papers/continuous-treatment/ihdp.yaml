title: How close are unit curves to the truth on GIKS's IHDP draw?
previously_seen: true
deviations:
  - A prototype was scored on 12 of these splits. Every setting here was chosen on fresh draws.
  - The outcome is one shape in the dose times a unit's scale, the main term of DoseResponse's prior.
  - The 50 splits reshuffle the same 747 units, so they are not independent replications.
  - VCNet and DRNet are trained with Adam, and VCNet's splines are B-splines of the same span.
worlds:
  published:
    use: ihdp_doses
    about: GIKS's exact draw. The seed is the number of its split.
    draws: published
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
multiplicity: holm
gates:
  - {claim: ihdp_unit_curves, kind: check, metric: root_mise, candidate: dose_unit, high: 0.8}
  - {claim: ihdp_population_curve, kind: check, metric: amse, candidate: dose_unit,
     against: [vcnet], high: 0.5}
  - {claim: vcnet_is_strong, kind: log_effect, metric: root_mise, candidate: vcnet,
     baseline: [drnet, propensity_score, boosting]}
tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    overrides:
      worlds: {small: {use: gapped_doses, units: 60, test_units: 20}}
      budget: {epochs: 2}
      learners: {dose_unit: {steps: 2}, boosting: {n_estimators: 5}}
  development:
    seeds: {first: 101, count: 5}
    worlds: [fresh]
    overrides:
      worlds: {fresh: {use: ihdp_doses, about: A fresh draw of doses and outcomes.}}
  confirmatory: {seeds: {first: 0, count: 50}}
