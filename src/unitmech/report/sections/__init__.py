"""The parts of an experiment's page, each a function from a run to blocks."""
