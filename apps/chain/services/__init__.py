"""Changes to a table before its approval. Pages, the API and commands all call these; each is one transaction."""
