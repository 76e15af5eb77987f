title: My paper
question: Is my classifier more accurate than the baseline?
estimand: The mean over seeds of the log ratio of two classifiers' test accuracies.
claims:
  - id: beats_baseline
    central: true
    statement: On the two moons, my classifier is more accurate than the baseline.
non_claims:
  - That it wins on any other problem.
