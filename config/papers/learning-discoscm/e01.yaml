title: Does the unit factorisation resist mislinked outcomes?
deviations:
  - >-
    Training and validation rows are shuffled apart, where the authors shuffled them pooled. The
    same number of outcomes moves, but none crosses between the two sets.
  - >-
    The authors published no code, simulator coefficients or training settings. Ours are an
    independent reconstruction.
  - The formula of the negative-control ceiling is our reading of the authors' 10%.

budget: {epochs: 100, patience: 15, batch_size: 256, learning_rate: 0.001, weight_decay: 0.01}

worlds:
  matched:
    use: bilinear
    about: Does the candidate win where it is right?
  no_heterogeneity:
    use: bilinear
    about: Does it invent an advantage where all units respond alike?
    heterogeneity: 0
  weak_evidence:
    use: bilinear
    about: Do intervals widen honestly when the evidence says little?
    unit_scale: 0.6
  narrow_support:
    use: bilinear
    about: Does extrapolation beyond the factual queries fail visibly?
    query_range: 0.3

corruptions:
  shuffle:
    about: Chosen rows swap outcomes, and none keeps its own.
    levels: [0, 0.1, 0.2, 0.3, 0.4]

learners:
  cauchy_unit:
    use: unit
    about: A Cauchy belief about the unit, answered through a bilinear mechanism.
  direct_cauchy:
    use: direct
    about: One network of evidence and query, with a Cauchy law.
    hidden: [66, 66]
  gaussian_unit:
    use: unit
    about: The unit model with a Gaussian belief and Gaussian noise.
    abduction: gaussian
  deterministic_unit:
    use: unit
    about: A point belief, with Cauchy event noise.
    abduction: point
    hidden: [66, 66]
  direct_gaussian:
    use: direct
    about: One network of evidence and query, with a Gaussian law.
    loss: gaussian
    hidden: [66, 66]
  varying_coefficient_cauchy:
    use: varying_coefficient
    about: The evidence gives an intercept, a slope and a scale, with no latent belief.
    hidden: [66, 66]
  cauchy_mixture:
    use: mixture
    about: Four Cauchy experts and a gate.
    hidden: [62, 62]

matched_size: [[cauchy_unit, direct_cauchy]]
metrics: [curve, point, law]

gates:
  - claim: unit_resists_mislinking
    kind: log_effect
    metric: curve_error
    candidate: cauchy_unit
    baseline: direct_cauchy
    world: matched
    corruption: shuffle
    level: 0.4
    control: {world: no_heterogeneity}

tiers:
  smoke:
    seeds: [9001, 9002]
    worlds: [matched, no_heterogeneity]
    levels: [0.4]
    learners: [cauchy_unit, direct_cauchy]
    overrides: {budget: {epochs: 3}}
  development:
    seeds: {first: 1, count: 5}
  confirmatory:
    seeds: {first: 101, count: 10}
