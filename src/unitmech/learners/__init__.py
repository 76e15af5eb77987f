"""What a protocol can name as a learner: one module each, with one Learner class."""
