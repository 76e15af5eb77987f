title: Token causation
question: Where does predicting a token's response end and attributing a cause begin?
estimand: >-
  A token's predictive law at each query, and its probabilities of benefit, necessity and
  sufficiency: bounds from the marginal laws, or a point under a declared coupling.
role: an independent paper
maturity: early work, in progress
boundary: Worked examples and numerical checks. None is a benchmark or a proof.
five_questions:
  unit: One token, of a fixed and hidden type.
  evidence: It shifts the probabilities of the token's types, and need not settle them.
  abduction: An exact Bayesian posterior over finite types, or a Cauchy belief.
  query: The action whose outcome is asked.
  fixed: The token's type. Whether its event noise stays fixed is the declared coupling.
assumptions:
  modelling:
    - The mechanism and the population of types are known in the worked examples.
  identification:
    - Marginal laws identify only the Fréchet bounds of an attribution.
  support:
    - The observed evidence has a positive probability under the prior.
  coupling:
    - A point attribution needs a declared coupling of event noise across queries.
claims:
  - id: finite_posterior_is_exact
    statement: >-
      In the worked example, abduction from the marker, and the update with the factual outcome,
      give the exact posterior over types.
  - id: sampled_update_matches_types
    statement: >-
      In the worked example, the sampled update is within 0.02 of the exact posterior of every type.
  - id: declared_coupling_attributes
    statement: >-
      Where the declared coupling is the world's own, the probabilities of benefit, necessity and
      sufficiency are exact.
  - id: equal_laws_differ_in_attribution
    central: true
    statement: >-
      Three worlds have equal laws at every query, and the attribution under shared noise is off by
      at least 0.05 in the other two.
  - id: bounds_hold
    central: true
    statement: >-
      In all three worlds the true attributions lie within the Fréchet bounds.
  - id: cauchy_quartiles_match
    statement: >-
      On random cases, sampled quartiles of an affine function of Cauchy coordinates lie within
      0.022 scales of the closed form.
  - id: gaussian_update_is_exact
    statement: >-
      On random cases, the closed-form update of a Gaussian bilinear belief gives the response that
      the posterior's precision matrix gives.
  - id: sampled_update_matches_gaussian
    statement: >-
      On random cases, the sampled update gives the exact Gaussian response's mean and standard
      deviation, within 0.03 of that deviation.
non_claims:
  - That a predictive law is a singular attribution.
theorems:
  - id: finite_type_posterior
    statement: With finitely many types and a known likelihood, abduction is Bayes' rule.
    kind: bayesian_special_case
    numerical_check: token-causation/types, claim finite_posterior_is_exact
  - id: marginals_do_not_attribute
    statement: Worlds with equal laws at every query can differ in their attributions.
    kind: theory_only
    numerical_check: token-causation/types, claim equal_laws_differ_in_attribution
  - id: cauchy_affine_closure
    statement: An affine function of independent Cauchy coordinates is Cauchy.
    kind: active_method
    numerical_check: token-causation/affine, claim cauchy_quartiles_match
