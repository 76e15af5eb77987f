title: Do the model's identities hold in the code that trains it?
deviations:
  - These are numerical checks on random cases, with bounds of our choosing. None is a proof.
  - Each case's parameters are public by design. Only the exact answers are sealed.

worlds:
  cauchy: {use: affine_cases, about: Stable index 1., alpha: 1}
  gaussian: {use: affine_cases, about: Stable index 2., alpha: 2}
  heavier: {use: affine_cases, about: "Stable index 0.7, with heavier tails than Cauchy's.", alpha: 0.7}
  between: {use: affine_cases, about: "Stable index 1.5, with a mean and no variance.", alpha: 1.5}

learners:
  identities:
    about: Works each identity through the networks and losses that training uses.
  sampled_affine:
    about: Draws states and noise through the mechanism.

metrics: [affine_checks]

gates:
  - {claim: identity_closed_form, kind: check, metric: quartiles_gap,
     candidate: sampled_affine, aggregate: max, exact: true, high: 0.04}
  - {claim: identity_closed_form, kind: check, metric: closed_form_gap,
     candidate: identities, worlds: [cauchy, gaussian], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: identity_bilinear_form, kind: check, metric: bilinear_form_gap,
     candidate: identities, worlds: [cauchy, gaussian], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: identity_recoding, kind: check, metric: recoded_gap,
     candidate: identities, worlds: [cauchy, gaussian], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: identity_varying_coefficients, kind: check, metric: varying_coefficients_gap,
     candidate: identities, worlds: [cauchy, gaussian], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: identity_bounded_score, kind: check, metric: largest_score_gap,
     candidate: identities, worlds: [cauchy], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: identity_proper_score, kind: check, metric: best_parameters_gap,
     candidate: identities, worlds: [cauchy, gaussian], aggregate: max, exact: true, high: 0.001}
  # The lower end fails a bound so loose that any expansion would pass it.
  - {claim: identity_taylor_bound, kind: check, metric: remainder_ratio,
     candidate: identities, worlds: [cauchy, gaussian], aggregate: max, exact: true,
     low: 0.2, high: 1}

tiers:
  smoke: {seeds: [9001]}
  development: {seeds: [1]}
  confirmatory: {seeds: {first: 201, count: 3}}
