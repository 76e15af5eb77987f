title: Does sampling agree with the closed forms of an affine mechanism?
deviations:
  - The random cases and the bounds of the checks are ours.
  - Each case's parameters are public by design. Only the exact answers are sealed.

worlds:
  cauchy:
    use: affine_cases
    about: Cauchy coordinates and noise, whose outcome is Cauchy.
    alpha: 1
  gaussian:
    use: affine_cases
    about: Gaussian coordinates and noise, whose posterior is Gaussian.
    alpha: 2

learners:
  sampled_affine:
    about: Draws states and noise through the mechanism, and updates a belief by both routes.

metrics: [affine_checks]

gates:
  # Five standard errors of a Cauchy quartile of 400,000 draws are 0.022 scales.
  - {claim: cauchy_quartiles_match, kind: check, metric: quartiles_gap,
     candidate: sampled_affine, worlds: [cauchy], aggregate: max, exact: true, high: 0.022}
  - {claim: gaussian_update_is_exact, kind: check, metric: exact_update_gap,
     candidate: sampled_affine, worlds: [gaussian], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: sampled_update_matches_gaussian, kind: check, metric: sampled_update_gap,
     candidate: sampled_affine, worlds: [gaussian], aggregate: max, exact: true, high: 0.03}

tiers:
  smoke: {seeds: [9001]}
  development: {seeds: [1]}
  confirmatory: {seeds: {first: 201, count: 3}}
