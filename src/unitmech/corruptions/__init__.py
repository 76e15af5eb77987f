"""What a protocol can name as a corruption: one module each, with one Corruption class."""
