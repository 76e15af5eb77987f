title: Can survey controls reproduce a job-training experiment?
previously_seen: true
deviations:
  - These same rows were used while the overlap checks were developed, so the run has no gate.
  - The benchmark, 1,794, is the experiment's own estimate, with a standard error near 670.
worlds:
  experiment: {use: lalonde, about: The randomised controls.}
  psid: {use: lalonde, about: Controls from the Panel Study of Income Dynamics., controls: psid}
  cps: {use: lalonde, about: Controls from the Current Population Survey., controls: cps}
learners:
  unit_effect:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: UnitEffect at its defaults.}
  causal_forest: {about: "EconML's CausalForestDML, with random forests for both nuisances."}
metrics: [effect]
tiers:
  smoke:
    seeds: [9001]
    worlds: [stand_in]
    learners: [unit_effect]
    overrides: {worlds: {stand_in: {use: treatment, units: 200, test_units: 20}}}
  development: {seeds: [1]}
  confirmatory: {seeds: [101]}
