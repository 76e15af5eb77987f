title: Token causation
question: Where does predicting a token's response end and attributing a cause begin?
estimand: >-
  A token's predictive law at each query, and its probabilities of benefit, necessity and
  sufficiency: bounds from the marginal laws, or a point under a declared coupling.
role: independent
maturity: active seed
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
non_claims:
  - That a predictive law is a singular attribution.
theorems:
  - id: finite_type_posterior
    statement: With finitely many types and a known likelihood, abduction is Bayes' rule.
    kind: bayesian_special_case
  - id: marginals_do_not_attribute
    statement: Worlds with equal laws at every query can differ in their attributions.
    kind: theory_only
