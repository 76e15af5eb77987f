# What a bare `snakemake` runs. See docs/clusters.md for the other settings.
default:
  - learning-discoscm/e01/confirmatory
  - ualbm/diabetes
