"""The stages of the unit regressor's fit. `fitting` puts them in order."""
