title: Which abduction family learns the predictive law in which world?
deviations:
  - >-
    The worlds' settings and the criteria are ours.
budget: {epochs: 100, patience: 15, learning_rate: 0.003}
worlds:
  cauchy_world: {use: bilinear, law: cauchy, units: 3000, about: "Cauchy units and noise."}
  gaussian_world: {use: bilinear, law: gaussian, units: 3000, about: "Gaussian units and noise."}
learners:
  cauchy_unit: {use: unit, abduction: cauchy, about: "A Cauchy belief."}
  gaussian_unit: {use: unit, abduction: gaussian, about: "A Gaussian belief."}
  point_unit_cauchy_noise: {use: unit, abduction: point, point_noise: cauchy}
  point_unit_gaussian_noise: {use: unit, abduction: point, point_noise: gaussian}
metrics: [curve, point, law]
multiplicity: bonferroni
gates:
  - {claim: cauchy_route, kind: log_effect, metric: cdf_error, world: cauchy_world,
     candidate: cauchy_unit, baseline: gaussian_unit}
  - {claim: gaussian_route, kind: log_effect, metric: cdf_error, world: gaussian_world,
     candidate: gaussian_unit, baseline: cauchy_unit}
  - {claim: belief_beats_point, kind: log_effect, metric: cdf_error, world: cauchy_world,
     candidate: cauchy_unit, baseline: point_unit_cauchy_noise}
  - {claim: belief_beats_point, kind: log_effect, metric: cdf_error, world: gaussian_world,
     candidate: gaussian_unit, baseline: point_unit_gaussian_noise}
tiers:
  smoke: {seeds: [9001, 9002], overrides: {budget: {epochs: 3}}}
  development: {seeds: {first: 1, count: 5}}
  confirmatory: {seeds: {first: 101, count: 20}}
