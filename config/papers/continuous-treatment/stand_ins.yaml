title: How do the learners do in the News and SCIGAN simulators, on stand-in covariates?
deviations:
  - The covariates are simulated stand-ins, not the real News or TCGA matrices.
  - SCIGAN's three treatments are fitted apart by every learner but boosting.
  - The baselines have the settings that were chosen on IHDP.
  - VCNet and DRNet are trained with Adam, and VCNet's splines are B-splines of the same span.
worlds:
  word_doses: {about: "The News simulator, on simulated counts of 60 words."}
  three_treatments:
    about: SCIGAN's three treatments with doses, on 60 simulated features.
    units: 1200
    test_units: 300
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
tiers:
  smoke:
    seeds: [9001]
    overrides:
      worlds:
        word_doses: {units: 60, test_units: 10}
        three_treatments: {units: 200, test_units: 10}
      budget: {epochs: 2}
      learners: {dose_unit: {steps: 2}, boosting: {n_estimators: 5}}
  confirmatory: {seeds: {first: 4001, count: 3}}
