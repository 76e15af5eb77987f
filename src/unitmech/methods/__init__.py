"""The fitting methods, and the numerical parts that they share."""
