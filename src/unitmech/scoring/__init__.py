"""What a protocol can name as a metric: one module each, with one Metric class."""
