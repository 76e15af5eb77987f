title: Does the pointwise 95% band cover the population curve?
worlds:
  linear:
    use: gapped_doses
    about: A straight line whose slope differs by unit.
    shape: linear
    units: 200
    test_units: 100
  saturating:
    use: gapped_doses
    about: A plateau whose height and half-dose differ by unit.
    shape: saturating
    units: 200
    test_units: 100
  peaked:
    use: gapped_doses
    about: A peak whose place differs by unit.
    shape: peaked
    units: 200
    test_units: 100
  threshold:
    use: gapped_doses
    about: A steep step whose height and place differ by unit.
    shape: threshold
    units: 200
    test_units: 100
  wave:
    use: gapped_doses
    about: A wave whose height differs by unit.
    shape: wave
    units: 200
    test_units: 100
learners:
  dose_unit:
    about: DoseResponse at its defaults.
    estimand: mean
    support: false  # no curve depends on it
metrics: [dose_errors, dose_diagnostics, law]
gates:
  - {claim: band_covers, kind: check, metric: band_coverage, candidate: dose_unit,
     low: 0.92, high: 0.98}
tiers:
  smoke:
    seeds: [9001]
    worlds: [wave]
    overrides: {learners: {dose_unit: {steps: 2}}}
  development: {seeds: {first: 1, count: 4}}
  confirmatory: {seeds: {first: 4001, count: 100}}
