"""Services that change a table, up to its review. Pages, the API and commands call these; each is one transaction."""
