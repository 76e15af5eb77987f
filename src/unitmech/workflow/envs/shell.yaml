# Jobs run on the Python that runs Snakemake, since keys and locks name its libraries.
# A shell is all that they need beside it.
channels: [conda-forge]
dependencies: [bash]
