"""What the learners of a binary treatment's effect are made of."""
