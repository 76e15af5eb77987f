"""Pages, LaTeX and figures, from the ledgers. Importing this package loads no matplotlib."""
