title: My paper
question: Which classifier stays accurate when some training labels are flipped?
estimand: The mean over seeds of the log ratio of two classifiers' test accuracies.
claims:
  - id: beats_baseline
    central: true
    statement: With 20% of labels flipped, logistic regression is more accurate than one tree.
non_claims:
  - That it wins in any world but the simulated ones.
