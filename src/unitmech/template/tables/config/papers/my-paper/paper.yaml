title: My paper
question: Does a robust regression predict real tables better when some labels are gross errors?
estimand: The mean over splits of the log ratio of two learners' test errors.
claims:
  - id: beats_baseline
    central: true
    statement: With 20% gross errors in training, Huber regression beats least squares on Diabetes.
non_claims:
  - That it wins on any other table.
