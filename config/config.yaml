# What a bare `snakemake` runs. See docs/running.md for the other settings.
default:
  - learning-discoscm/e01/confirmatory
  - ualbm/diabetes
