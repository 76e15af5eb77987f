"""Papers and protocols, from their YAML to the design of one run."""
