title: A review of response functions
question: How does the literature describe a unit's response as a function of what is asked of it?
estimand: Not applicable. It is a narrative review.
role: a review of the literature
maturity: a narrative, with no experiments
boundary: It runs no experiment, and takes no evidence from its sibling papers.
five_questions:
  unit: Not applicable.
  evidence: Not applicable.
  abduction: Not applicable.
  query: Not applicable.
  fixed: Not applicable.
non_claims:
  - That the experiments of sibling papers are outside evidence.
