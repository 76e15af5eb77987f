title: Learning DiscoSCM
question: Can one token-modulated mechanism be learned from one factual row per token?
estimand: The conditional response law p(y | O, x), and its location as a curve in the query x.
role: the flagship paper of the programme
maturity: early work, not yet a submission
boundary: Simulated worlds with one outcome node. Nothing here is evidence about real interventions.
five_questions:
  unit: A simulated token with one fixed hidden embedding u and one factual outcome.
  evidence: It narrows the law of u and does not determine u. Only k1 adds the token's factual outcome.
  abduction: Independent Cauchy coordinates, with Gaussian and point beliefs for comparison.
  query: One number x, which enters the mechanism and never the encoder.
  fixed: The belief about u, abducted once. Event noise is coupled across queries only where declared.
assumptions:
  modelling:
    - One mechanism y = f(x, e; u) is shared by all tokens, and context is fixed.
    - Given the evidence, the coordinates of u are independent and symmetric stable.
  identification:
    - The simulator draws the factual query independently of u, given the evidence.
    - A factual fit identifies the conditional law, and not u or the split between unit and event noise.
  support:
    - Answers are identified only at queries inside the factual support.
  coupling:
    - E01 scores marginal laws, and assumes no coupling across queries.
    - K=1 declares how much of the spread is event noise, and scores a new event of the same unit.
claims:
  - id: unit_resists_mislinking
    statement: >-
      In the matched world with 40% of outcomes shuffled, the Cauchy unit model has less hidden
      curve error than a direct Cauchy network of the same size, and its advantage is at most 10% in
      a world without heterogeneity.
    note: >-
      Ten seeds of one mechanism gave this test 10% power. e03 asks the question again over 200
      mechanisms.
  - id: aware_likelihood_helps
    statement: >-
      In the matched world with 40% of outcomes shuffled, the Cauchy unit model has less hidden
      curve error under the linkage-aware likelihood than under the plain one, and its advantage is
      at most 10% when no outcome is shuffled.
  - id: aware_unit_beats_aware_direct
    statement: >-
      In the matched world with 40% of outcomes shuffled, and with both under the linkage-aware
      likelihood, the Cauchy unit model has less hidden curve error than a direct Cauchy network of
      the same size, and its advantage is at most 10% in a world without heterogeneity.
    note: >-
      Most of this advantage is there with no outcome shuffled, and it describes one mechanism. e03
      tests the two apart.
  - id: update_helps
    statement: >-
      In a simulated world whose spread is mostly the unit's own, a belief updated once with the
      factual outcome has less same-unit curve error than evidence-only abduction and than a direct
      network, and no such advantage where the spread is event noise.
    note: >-
      The event share of 0.2 that the learner declares was chosen on the sealed grids of development
      seeds. repeated-events/simulated tests the update with an estimated share. A direct network
      that carries its residual over gives most of the gain.
  - id: update_beats_carried_residual
    statement: >-
      In that world, with its event noise declared, the updated belief has less same-unit curve
      error than a direct network that carries its factual residual over.
    note: >-
      The event share of 0.2 that the learner declares was chosen on the sealed grids of development
      seeds. repeated-events/simulated tests the update with an estimated share. unit-mechanism-
      learning/beliefs repeats this comparison with nothing declared.
  - id: update_harms_under_event_noise
    statement: >-
      In a world with the same public rows whose spread is all event noise, the update raises the
      same-unit curve error.
    note: >-
      The event share of 0.2 that the learner declares was chosen on the sealed grids of development
      seeds. repeated-events/simulated tests the update with an estimated share.
  - id: factorisation_helps
    central: true
    statement: >-
      Over random mechanisms of the matched world, with no outcome shuffled, the Cauchy unit model
      has less hidden curve error than a direct Cauchy network of the same size, and its advantage
      is at most 10% in a world without heterogeneity.
    note: >-
      The matched world is simulated from the unit model itself, so its assumptions hold there.
      Curve error is the mean gap between a test unit's predicted and true responses.
  - id: gain_grows_with_mislinking
    central: true
    statement: >-
      Over those mechanisms, the unit model's advantage is larger with 40% of outcomes shuffled than
      with none.
  - id: intervals_widen
    statement: >-
      Where the evidence leaves the state four times as uncertain, the unit model's 90% intervals
      have 0.8 to 1.25 times the true width, and cover 87 to 93%.
  - id: extrapolation_fails_visibly
    statement: >-
      Where factual queries span 30% of the range, the unit model's curve error outside them is at
      least 1.25 times that inside, and its intervals show it: relative to the true ones, they are
      at least 1.1 times as wide outside as inside.
non_claims:
  - That the true u was recovered.
  - Individual counterfactuals, or the joint law across worlds.
  - Anything about real interventions. Shuffling is no intervention.
  - Distribution-consistency.
  - A full multi-node model.
  - General superiority over other learners.
  - That same-token reuse is a theorem. It is a contract of the code.
theorems:
  - id: factual_diagonal_learnability
    statement: From one row per token, the response law is learnable on the factual diagonal.
    kind: active_method
    numerical_check: tests/identities/test_learnability.py
  - id: latent_code_equivalence
    statement: >-
      Latent codes related by a shift, a rescaling or a permutation, with the matching change of
      mechanism, are observationally equivalent.
    kind: active_method
    numerical_check: tests/identities/test_checks.py::test_recoded_states_give_the_same_law
provenance:
  - {label: Mean log effect, value: -0.00715, interval: [-0.0496, 0.0353], experiment: e01,
     source: &confirmatory "The authors' confirmatory run of E01", gate: {claim: unit_resists_mislinking}}
  - {label: Wins, value: 4, out_of: 10, experiment: e01,
     source: *confirmatory, gate: {claim: unit_resists_mislinking, field: wins}}
  - {label: Sign test p, value: 0.8281, experiment: e01,
     source: *confirmatory, gate: {claim: unit_resists_mislinking, field: sign_p}}
  - {label: Control bound, value: 0.0601, experiment: e01,
     source: *confirmatory, gate: {claim: unit_resists_mislinking, field: control_upper}}
  - {label: Verdict, value: not_confirmed, experiment: e01,
     source: *confirmatory, gate: {claim: unit_resists_mislinking, field: verdict}}
  - {label: Mean log effect (approximate), value: 0.030, interval: [-0.168, 0.228], experiment: e01,
     tier: development, source: &development "The authors' development run of E01",
     gate: {claim: unit_resists_mislinking}}
  - {label: Wins, value: 3, out_of: 5, experiment: e01, tier: development,
     source: *development, gate: {claim: unit_resists_mislinking, field: wins}}
  - {label: Sign test p, value: 0.5, experiment: e01, tier: development,
     source: *development, gate: {claim: unit_resists_mislinking, field: sign_p}}
  - {label: Control bound, value: 0.156, experiment: e01, tier: development,
     source: *development, gate: {claim: unit_resists_mislinking, field: control_upper}}
  - {label: Diagnostic verdict, value: not_confirmed, experiment: e01, tier: development,
     source: *development, gate: {claim: unit_resists_mislinking, field: verdict}}
