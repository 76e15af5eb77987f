title: What do finite types settle about a unit, and what is left to the coupling?
deviations:
  - The types, the marker and the bounds of the checks are ours.
  - The prior and the mechanism are public by design. Only the coupling and the answers are sealed.

worlds:
  shared:
    use: finite_types
    about: One draw of event noise gives both of a unit's outcomes.
    coupling: shared
  independent:
    use: finite_types
    about: The same laws and rows, with a draw of event noise for each action.
    coupling: independent
  rank_preserving:
    use: finite_types
    about: The same laws and rows, where an event has one rank under both actions.
    coupling: rank_preserving

learners:
  declares_shared:
    use: bayes_types
    about: Bayes' rule, and attribution under shared noise.
    coupling: shared
  declares_independent:
    use: bayes_types
    about: Bayes' rule, and attribution under independent noise.
    coupling: independent
  declares_rank:
    use: bayes_types
    about: Bayes' rule, and attribution under rank preservation.
    coupling: rank_preserving

metrics: [type_checks]

gates:
  - {claim: finite_posterior_is_exact, kind: check, metric: posterior_gap,
     candidate: declares_shared, aggregate: max, exact: true, high: 1.0e-9}
  - {claim: finite_posterior_is_exact, kind: check, metric: exact_update_gap,
     candidate: declares_shared, aggregate: max, exact: true, high: 1.0e-9}
  - {claim: sampled_update_matches_types, kind: check, metric: sampled_update_gap,
     candidate: declares_shared, aggregate: max, exact: true, high: 0.02}

  - {claim: declared_coupling_attributes, kind: check, metric: attribution_gap,
     candidate: declares_shared, worlds: [shared], aggregate: max, exact: true, high: 1.0e-9}
  - {claim: declared_coupling_attributes, kind: check, metric: attribution_gap,
     candidate: declares_independent, worlds: [independent], aggregate: max, exact: true,
     high: 1.0e-9}
  - {claim: declared_coupling_attributes, kind: check, metric: attribution_gap,
     candidate: declares_rank, worlds: [rank_preserving], aggregate: max, exact: true, high: 1.0e-9}

  # One learner has the right laws in all three worlds, and the wrong attribution in two.
  - {claim: equal_laws_differ_in_attribution, kind: check, metric: law_gap,
     candidate: declares_shared, aggregate: max, exact: true, high: 1.0e-9}
  - {claim: equal_laws_differ_in_attribution, kind: check, metric: attribution_gap,
     candidate: declares_shared, worlds: [independent, rank_preserving], aggregate: min, exact: true,
     low: 0.05}
  - {claim: bounds_hold, kind: check, metric: bounds_excess,
     candidate: declares_shared, aggregate: max, exact: true, high: 1.0e-9}

tiers:
  smoke:
    seeds: [9001]
    overrides: {worlds: {shared: {units: 8}, independent: {units: 8}, rank_preserving: {units: 8}}}
  development: {seeds: [1]}
  confirmatory: {seeds: {first: 201, count: 3}}
