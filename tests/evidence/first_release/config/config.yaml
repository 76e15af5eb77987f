# What a bare `snakemake` runs. An experiment runs at its development tier until it is frozen.
default: [my-paper]
