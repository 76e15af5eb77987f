title: How does weight change follow a change in smoking, in NHEFS?
previously_seen: true
deviations:
  - The whole table was fitted once before the freeze, to try `unitmech effect`.
  - The design is observational and has no oracle, so only factual predictions are scored.
  - The baselines have the settings that were chosen on Simu1.
  - VCNet and DRNet are trained with Adam, and VCNet's splines are B-splines of the same span.
worlds:
  nhefs:
    use: observed_doses
    about: The change in cigarettes a day from 1971 to 1982, against the change in kilograms.
    dataset: nhefs
    dose: smkintensity82_71
    outcome: wt82_71
    covariates: [sex, race, age, education, smokeintensity, smokeyrs, exercise, active, wt71]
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
    degree: 2
  boosting:
    use: sklearn.ensemble.GradientBoostingRegressor
    about: Gradient boosting, with the dose as a feature.
    n_estimators: 150
    max_depth: 6
    learning_rate: 0.05
    subsample: 0.6
    min_samples_leaf: 3
metrics: [dose_diagnostics, point, law]
tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    overrides:
      worlds: {small: {use: gapped_doses, units: 60, test_units: 20}}
      budget: {epochs: 2}
      learners: {dose_unit: {steps: 2}, boosting: {n_estimators: 5}}
  confirmatory: {seeds: {first: 1001, count: 4}}
