"""Several events a unit: a mixed model whose mechanism is learned. `fit` tells the story."""
