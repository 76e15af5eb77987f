title: Which abduction family learns the predictive law in which world?
deviations:
  - >-
    The worlds' settings and the criteria are ours.
budget: {epochs: 100, patience: 15, learning_rate: 0.003}
worlds:
  cauchy_world: {use: bilinear, law: cauchy, units: 3000, coefficient_seed: null,
                 about: "Cauchy units and noise."}
  gaussian_world: {use: bilinear, law: gaussian, units: 3000, coefficient_seed: null,
                 about: "Gaussian units and noise."}
learners:
  cauchy_unit: {use: unit, abduction: cauchy, about: "A Cauchy belief."}
  gaussian_unit: {use: unit, abduction: gaussian, about: "A Gaussian belief."}
  point_unit_cauchy_noise: {use: unit, abduction: point, point_noise: cauchy}
  point_unit_gaussian_noise: {use: unit, abduction: point, point_noise: gaussian}
  direct_cauchy: {use: direct, hidden: [66, 66], about: A location and a scale from one network.}
  direct_gaussian: {use: direct, hidden: [66, 66], loss: gaussian, about: "The same, with a Gaussian law."}
metrics: [curve, point, law]
multiplicity: holm
gates:
  - {claim: cauchy_route, kind: log_effect, metric: cdf_error, world: cauchy_world,
     candidate: cauchy_unit, baseline: gaussian_unit}
  - {claim: gaussian_route, kind: log_effect, metric: cdf_error, world: gaussian_world,
     candidate: gaussian_unit, baseline: cauchy_unit}
  - {claim: belief_beats_point, kind: log_effect, metric: cdf_error, world: cauchy_world,
     candidate: cauchy_unit, baseline: [point_unit_cauchy_noise, direct_cauchy]}
  - {claim: belief_beats_point, kind: log_effect, metric: cdf_error, world: gaussian_world,
     candidate: gaussian_unit, baseline: [point_unit_gaussian_noise, direct_gaussian]}
tiers:
  smoke: {seeds: [9001, 9002], overrides: {budget: {epochs: 3}}}
  development: {seeds: {first: 1, count: 5}}
  confirmatory: {seeds: {first: 3001, count: 60}}
