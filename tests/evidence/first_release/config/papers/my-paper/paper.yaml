title: My paper
question: Does my model predict well when some outcomes are gross errors?
estimand: The mean over seeds of the log ratio of two learners' test errors.
five_questions:
  unit: One simulated row.
  evidence: Its features.
  abduction: Not applicable.
  query: Not applicable.
  fixed: Not applicable.
claims:
  - id: beats_baseline
    statement: With 20% gross errors in training, my model's test error is below the baseline's.
non_claims:
  - That it wins in any world but the simulated one.
