"""The scikit-learn and EconML-style faces of the learners."""
