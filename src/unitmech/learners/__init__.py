"""What a protocol can name as a learner. The registry lists them."""
