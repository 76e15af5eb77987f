title: Are unsupported doses marked, and how do errors differ outside the support?
deviations:
  - The baselines have the settings that were chosen on Simu1.
  - VCNet and DRNet are trained with Adam, and VCNet's splines are B-splines of the same span.
worlds:
  linear:
    use: gapped_doses
    about: A straight line whose slope differs by unit.
    shape: linear
  saturating:
    use: gapped_doses
    about: A plateau whose height and half-dose differ by unit.
    shape: saturating
  peaked:
    use: gapped_doses
    about: A peak whose place differs by unit.
    shape: peaked
  threshold:
    use: gapped_doses
    about: A steep step whose height and place differ by unit.
    shape: threshold
  wave:
    use: gapped_doses
    about: A wave whose height differs by unit.
    shape: wave
  narrow:
    use: gapped_doses
    about: The plateau again, where each unit can be given only 40% of the doses.
    window: 0.4
learners:
  dose_unit:
    about: DoseResponse at its defaults.
    estimand: mean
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
  - {claim: support_flags_agree, kind: check, metric: support_agreement, candidate: dose_unit,
     low: 0.9}
  - {claim: accurate_inside_support, kind: check, metric: root_mise_inside, candidate: dose_unit,
     within_world: mean, aggregate: geometric_mean,
     against: [vcnet, drnet, propensity_score, boosting], high: 0.8}
tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    overrides:
      worlds: {small: {use: gapped_doses, units: 60, test_units: 20}}
      budget: {epochs: 2}
      learners: {dose_unit: {steps: 2}, boosting: {n_estimators: 5}}
  development: {seeds: [1]}
  confirmatory: {seeds: {first: 5001, count: 12}}
